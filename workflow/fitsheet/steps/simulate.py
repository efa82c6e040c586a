"""Run a coverage simulation for one error law."""

from fitsheet.config.schema import Simulation
from fitsheet.jobs import Job
from fitsheet.stats.simulation import simulate
from fitsheet.steps import stored


def run(job: Job) -> None:
    settings = job.settings
    stored.save(job, simulate(Simulation(**settings["simulation"]), settings["seed"], settings["name"]))

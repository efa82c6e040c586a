"""Run jobs without Snakemake, whose start-up takes longer than a preview or a single report may.

It writes to a folder of its own, since Snakemake's records would not know of files changed behind its back.
"""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from fitsheet.pipeline import receipts
from fitsheet.pipeline.hashes import hash_of
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.plan import Plan
from fitsheet.pipeline.workers import Workers


class Runner:
    def __init__(self, workers: Workers, folder: Path) -> None:
        self.workers, self.folder = workers, folder
        # Where each result is: in results/ if the last build left it current, and otherwise in the folder.
        self.found: dict[str, Path] = {}
        self._done: dict[str, object] = {}
        self._supplied: set[Job] = set()

    def supply(self, job: Job, outputs: Mapping[str, Path]) -> None:
        """Take a job's outputs as given."""
        self.found |= {job.outputs[role]: path for role, path in outputs.items()}
        self._supplied.add(job)

    def run(self, plan: Plan, targets: Iterable[Job]) -> None:
        jobs = plan.graph.closure(targets)
        plan.require_files(jobs)
        order = TopologicalSorter({job: plan.graph.needs(job) for job in jobs})
        order.prepare()
        running: dict[Future[None], Job] = {}
        with ThreadPoolExecutor(os.cpu_count() or 1) as threads:
            try:
                while order.is_active():
                    running |= {threads.submit(self._perform, plan, job): job for job in order.get_ready()}
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        future.result()
                        order.done(running.pop(future))
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                while wait([future for future in running if future.running()], timeout=0.01).not_done:
                    self.workers.interrupt()
                raise

    def _perform(self, plan: Plan, job: Job) -> None:
        if job in self._supplied:
            return
        read = {path: self.found[path] for path in job.inputs.values()} | {
            path: plan.root / path for path in job.files
        }
        hashes, written = (
            {path: hash_of(actual) for path, actual in read.items()},
            [*job.outputs.values(), job.log],
        )
        if receipts.is_current(plan.root, job, hashes):
            self.found |= {path: plan.root / path for path in written}
            return
        self.found |= {path: self.folder / path for path in written}
        if self._done.pop(job.name, None) != (job.digest, hashes):
            inputs, outputs = (
                {role: str(self.found[path]) for role, path in paths.items()}
                for paths in (job.inputs, job.outputs)
            )
            self.workers.run(job, inputs, outputs, job.recipe, str(self.found[job.log]))
            plan.refuse_changed(job.files)
        self._done[job.name] = job.digest, hashes

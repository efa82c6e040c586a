"""Write a model's results.json."""

import textwrap

from fitsheet.describe import advice, findings
from fitsheet.describe.naming import Naming
from fitsheet.describe.verdicts import assemble_report
from fitsheet.jobs import Job
from fitsheet.results.comparison import Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.steps import Notes, stored


def run(job: Job) -> Notes:
    fit = stored.read(job.inputs["fit"], FitResult)
    diagnostics = stored.read(job.inputs["diagnose"], Diagnostics)
    naming = Naming(fit, job.settings["columns"], job.settings["case"])
    report = assemble_report(fit, diagnostics, stored.read(job.inputs["transform"], Search), naming)
    stored.stage(job, report.model_dump_json(indent=1) + "\n")
    finding = [*findings.findings(naming, report), findings.explained(naming)]
    paragraphs = finding, advice.reliability(naming, report), advice.next_steps(naming, report, report)
    return Notes(
        summary="\n\n".join(
            textwrap.fill(" ".join(sentences), 100, break_on_hyphens=False) for sentences in paragraphs
        )
    )

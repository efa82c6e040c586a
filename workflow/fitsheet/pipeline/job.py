"""One run of one rule. workflow/rules/ names these same files, and a test holds the two together."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.pipeline.fingerprint import fingerprint


class Rule(NamedTuple):
    # A module of pipeline/steps/ and the function in it.
    step: str
    outputs: dict[str, str]


_MODEL, _VARIANT = "results/models/{model}", "results/variants/{document}/{variant}"
RULES = {
    "load": Rule(
        "data.load",
        {"table": "results/data/{dataset}.parquet", "source": "results/data/{dataset}.source.json"},
    ),
    "share": Rule("data.share", {"csv": "results/shared/{dataset}.csv"}),
    "fit": Rule("models.fit", {"fit": f"{_MODEL}/fit.json", "solution": f"{_MODEL}/solution.json"}),
    "diagnose": Rule(
        "models.diagnose", {"diagnostics": f"{_MODEL}/diagnostics.json", "plots": f"{_MODEL}/plots.json"}
    ),
    "transform": Rule("models.transform", {"scales": f"{_MODEL}/scales.json"}),
    "results_json": Rule("summaries.results_json", {"results": f"{_MODEL}/results.json"}),
    "predict": Rule("exports.predict", {"csv": f"{_MODEL}/predictions.csv"}),
    "residuals": Rule("exports.residuals", {"csv": f"{_MODEL}/residuals.csv"}),
    "compare": Rule("models.compare", {"comparison": "results/comparisons/{comparison}/comparison.json"}),
    "simulate": Rule("models.simulate", {"scenarios": "results/simulations/{simulation}/{errors}.json"}),
    "draw_figure": Rule("figures.draw", {"figures": "results/{section}/{subject}/figures/{kind}.json"}),
    "compose": Rule("documents.compose", {"tree": "results/documents/{document}.json"}),
    "html": Rule("documents.html", {"page": "results/documents/{document}.html"}),
    "pdf": Rule("printing.pdf", {"page": "results/documents/{document}.pdf"}),
    "listings": Rule("documents.listings", {"code": "results/documents/{document}.{suffix}"}),
    "variant": Rule(
        "variants.draw",
        {"csv": f"{_VARIANT}/data.csv", "pin": f"{_VARIANT}/data.json", "fits": f"{_VARIANT}/fits.json"},
    ),
    "variant_figures": Rule("figures.draw", {"figures": f"{_VARIANT}/figures.json"}),
    "sheet": Rule(
        "printing.sheet",
        {
            "sheet": f"{_VARIANT}/sheet.pdf",
            "key": f"{_VARIANT}/key.pdf",
            "answers": f"{_VARIANT}/answers.json",
        },
    ),
    "version": Rule(
        "documents.version", {"student": f"{_VARIANT}/student.json", "key": f"{_VARIANT}/key.json"}
    ),
    "gradebook": Rule("classes.gradebook", {"csv": "results/classes/{document}/answers.csv"}),
    "binder": Rule("classes.binder", {"pdf": "results/classes/{document}/all-sheets.pdf"}),
    "mail_merge": Rule("classes.merge", {"csv": "results/classes/{document}/mail-merge.csv"}),
    "feedback_zip": Rule("classes.feedback", {"zip": "results/classes/{document}/moodle-feedback.zip"}),
    "bank": Rule(
        "classes.bank",
        {
            "moodle": "results/classes/{document}/moodle.xml",
            "canvas": "results/classes/{document}/canvas.zip",
        },
    ),
    "publish": Rule("publishing.publish", {"manifest": "results/manifest.json"}),
}


@dataclass(eq=False)
class Job:
    rule: str
    wildcards: dict[str, str]
    settings: Any = field(repr=False)
    # Other jobs' outputs, by role, and the files of the project that it reads.
    inputs: dict[str, str] = field(repr=False)
    files: list[str] = field(repr=False)
    # Where the config asks for it.
    place: str | None = None
    # The place of one of its settings.
    locate: Callable[[str], str | None] | None = field(default=None, repr=False)

    def placed(self, error: InputError) -> InputError:
        return error.at(self.locate(error.setting) if error.setting and self.locate else self.place)

    @property
    def step(self) -> str:
        return RULES[self.rule].step

    @cached_property
    def outputs(self) -> dict[str, str]:
        return {role: path.format_map(self.wildcards) for role, path in RULES[self.rule].outputs.items()}

    @cached_property
    def name(self) -> str:
        return "/".join([self.rule, *self.wildcards.values()])

    @property
    def log(self) -> str:
        """It holds the job's warnings, or why it failed."""
        return f"results/logs/{self.name}.log"

    @cached_property
    def recipe(self) -> str:
        """Its settings and a hash of the code that it runs, as sorted JSON."""
        return json.dumps(
            {"code": fingerprint(self.step), "settings": to_jsonable_python(self.settings)}, sort_keys=True
        )

    @cached_property
    def digest(self) -> str:
        return files.digest(self.recipe)

"""The rules, and a job, which is one run of a rule.

workflow/rules/ declares the same outputs to Snakemake, and a test checks that the two agree.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.pipeline.fingerprint import fingerprint, programs
from fitsheet.pipeline.settings import EachGroup, GatherGroups

# A role, such as "table" or "fit", is the name by which a step finds one of its inputs or outputs.
PathsByRole = dict[str, str]


class Rule(NamedTuple):
    """What a rule runs, and the files that it writes, with wildcards in braces."""

    # A module of pipeline/steps/ and the function in it.
    step: str
    outputs: PathsByRole


_MODEL = "results/models/{model}"
_GROUPS = "results/groups/{model}"
_VARIANT = "results/variants/{document}/{variant}"
_MARKS = "results/marks/{document}"
_FEEDBACK = "results/feedback/{document}"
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
    "require": Rule("models.require", {"met": f"{_MODEL}/conditions-met.json"}),
    "results_json": Rule("summaries.results_json", {"results": f"{_MODEL}/results.json"}),
    "predict": Rule("exports.predict", {"csv": f"{_MODEL}/predictions.csv"}),
    "residuals": Rule("exports.residuals", {"csv": f"{_MODEL}/residuals.csv"}),
    "split_groups": Rule("groups.split", {"split": f"{_GROUPS}/split.json"}),
    "analyse_groups": Rule("groups.analyse", {"listing": f"{_GROUPS}/analyses/{{batch}}.json"}),
    "overview": Rule("groups.overview", {"overview": f"{_GROUPS}/groups.json", "fit": f"{_GROUPS}/fit.json"}),
    "compose_groups": Rule("group_reports.compose", {"listing": f"{_GROUPS}/trees/{{batch}}.json"}),
    "write_groups": Rule("group_reports.each", {"listing": f"{_GROUPS}/written/{{file}}/{{batch}}.json"}),
    "gather_groups": Rule("group_reports.gather", {"gathered": f"{_GROUPS}/gathered/{{file}}.json"}),
    "compare": Rule("models.compare", {"comparison": "results/comparisons/{comparison}/comparison.json"}),
    "simulate": Rule("models.simulate", {"scenarios": "results/simulations/{simulation}/{errors}.json"}),
    "draw_figure": Rule("figures.draw", {"figures": "results/{section}/{subject}/figures/{kind}.json"}),
    "compose": Rule(
        "documents.compose",
        {"tree": "results/documents/{document}.json", "paper": "results/papers/{document}.json"},
    ),
    "html": Rule("pages.html", {"page": "results/documents/{document}.html"}),
    "pdf": Rule("printing.pdf", {"page": "results/documents/{document}.pdf"}),
    "docx": Rule("word.docx", {"page": "results/documents/{document}.docx"}),
    "tables": Rule("tables.tables", {"listing": "results/tables/{document}.json"}),
    "slides_html": Rule("pages.slides", {"page": "results/slides/{document}.html"}),
    "slides_pdf": Rule("printing.slides", {"page": "results/slides/{document}.pdf"}),
    "listings": Rule("pages.listings", {"code": "results/documents/{document}.{suffix}"}),
    "variant": Rule(
        "variants.draw",
        {"csv": f"{_VARIANT}/data.csv", "pin": f"{_VARIANT}/data.json", "fits": f"{_VARIANT}/fits.json"},
    ),
    "variant_figures": Rule("figures.draw", {"figures": f"{_VARIANT}/figures.json"}),
    "sheet": Rule(
        "sheets.sheet",
        {
            "sheet": f"{_VARIANT}/sheet.pdf",
            "key": f"{_VARIANT}/key.pdf",
            "answers": f"{_VARIANT}/answers.json",
            "paper": f"{_VARIANT}/paper.json",
            "key_tree": f"{_VARIANT}/key-tree.json",
            "sheet_tree": f"{_VARIANT}/sheet-tree.json",
        },
    ),
    "sheet_docx": Rule("word.sheet", {"sheet": f"{_VARIANT}/sheet.docx", "key": f"{_VARIANT}/key.docx"}),
    "version": Rule(
        "versions.version",
        {
            "student": f"{_VARIANT}/student.json",
            "key": f"{_VARIANT}/key.json",
            "paper": f"{_VARIANT}/key-paper.json",
        },
    ),
    "gradebook": Rule("classes.gradebook", {"csv": "results/classes/{document}/answers.csv"}),
    "binder": Rule("classes.binder", {"pdf": "results/classes/{document}/all-sheets.pdf"}),
    "mail_merge": Rule("classes.mail_merge", {"csv": "results/classes/{document}/mail-merge.csv"}),
    "feedback_zip": Rule("classes.feedback_zip", {"zip": "results/classes/{document}/moodle-feedback.zip"}),
    "bank": Rule(
        "classes.bank",
        {
            "moodle": "results/classes/{document}/moodle.xml",
            "canvas": "results/classes/{document}/canvas.zip",
        },
    ),
    "response_table": Rule("marking.response_table", {"csv": "results/classes/{document}/responses.csv"}),
    "scheme": Rule("marking.scheme", {"scheme": f"{_MARKS}/scheme.json"}),
    "collect": Rule("marking.collect", {"collected": f"{_MARKS}/collected.json"}),
    "mark": Rule(
        "marking.mark",
        {
            "marked": f"{_MARKS}/marked.json",
            "progress": f"{_MARKS}/progress.json",
            "item_marks": f"{_MARKS}/items.csv",
            "grades": f"{_MARKS}/grades.csv",
        },
    ),
    "practice": Rule("practice.page", {"page": "results/practice/{document}.html"}),
    "upload": Rule("marking.upload", {"csv": f"{_MARKS}/upload.csv"}),
    "feedback": Rule("feedback.feedback", {"listing": f"{_FEEDBACK}/batches/{{batch}}.json"}),
    "feedback_parcels": Rule(
        "feedback.parcels",
        {
            "folder": f"{_FEEDBACK}/files.json",
            "zip": f"{_FEEDBACK}/moodle.zip",
            "csv": f"{_FEEDBACK}/mail-merge.csv",
        },
    ),
    "marking_pages": Rule(
        "marking_pages.pages",
        {"summary": f"{_FEEDBACK}/summary.html", "listing": f"{_FEEDBACK}/written.json"},
    ),
    "publish": Rule("publishing.publish", {"manifest": "results/manifest.json"}),
}


@dataclass(eq=False)
class Job:
    """One run of a rule, with its wildcards filled in."""

    rule: str
    wildcards: dict[str, str]
    # What the step is told, which is usually a record from settings.py.
    settings: Any = field(repr=False)
    # The outputs of other jobs that it reads.
    inputs: PathsByRole = field(repr=False)
    # The files of the project that it reads.
    files: list[str] = field(repr=False)
    # The line of the config that asks for it.
    place: str | None = None
    # Finds the line of one of its settings.
    place_of_setting: Callable[[str], str | None] | None = field(default=None, repr=False)

    def placed(self, error: InputError) -> InputError:
        """Return an error of this job's step, with the line of the config that is to blame."""
        if error.setting and self.place_of_setting:
            return error.at(self.place_of_setting(error.setting))
        return error.at(self.place)

    def forget_recipe(self) -> None:
        """Have the recipe worked out again, after a change to the settings."""
        vars(self).pop("recipe", None)
        vars(self).pop("digest", None)

    @property
    def step(self) -> str:
        """The function that does the work, such as "models.fit"."""
        return RULES[self.rule].step

    @property
    def programs(self) -> dict[str, str]:
        """The version of each program that its step runs, or that the step does which it repeats."""
        is_repeated = isinstance(self.settings, EachGroup | GatherGroups)
        return programs(self.settings.step if is_repeated else self.step)

    @cached_property
    def outputs(self) -> PathsByRole:
        """The files that the job writes."""
        return {role: path.format_map(self.wildcards) for role, path in RULES[self.rule].outputs.items()}

    @cached_property
    def name(self) -> str:
        """The rule and its wildcards, such as "fit/birds"."""
        return "/".join([self.rule, *self.wildcards.values()])

    @property
    def log(self) -> str:
        """The file that holds the job's warnings, or why it failed."""
        return f"results/logs/{self.name}.log"

    @cached_property
    def recipe(self) -> str:
        """The job's settings and a hash of the code that it runs, as sorted JSON."""
        return json.dumps(
            {"code": fingerprint(self.step), "settings": to_jsonable_python(self.settings)}, sort_keys=True
        )

    @cached_property
    def digest(self) -> str:
        """A short hash of the recipe."""
        return files.digest(self.recipe)

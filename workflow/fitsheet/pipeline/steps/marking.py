"""The steps that take what students handed in to their marks."""

from pathlib import Path

from fitsheet import delimited
from fitsheet.config.student import Student
from fitsheet.marking.collecting import collect as collecting
from fitsheet.marking.collecting.tables import read_table
from fitsheet.marking.grading import uploads
from fitsheet.marking.grading.grades import grades_csv, items_csv, mark_class, unsettled
from fitsheet.marking.grading.overrides import apply_marks
from fitsheet.marking.grading.progress import progress
from fitsheet.marking.results import Collected, Marked
from fitsheet.marking.scheme import Scheme
from fitsheet.pipeline.settings import Collect, GatherPapers, MarkClass, Upload
from fitsheet.pipeline.steps import Files
from fitsheet.record.papers import Paper
from fitsheet.record.store import recorded


def response_table(inputs: Files, outputs: Files, settings: list[Student]) -> None:
    """Write the empty table that these students' responses can be typed into."""
    papers = [Paper.load(path) for path in inputs.values()]
    outputs["csv"].write_bytes(collecting.empty_table(settings, papers))


def scheme(inputs: Files, outputs: Files, settings: GatherPapers) -> None:
    """Gather a document's papers, taking each from the record if it is there."""
    gathered = Scheme()
    for path in inputs.values():
        composed = Paper.load(path)
        gathered.add(composed, recorded(settings.name, composed.holder))
    gathered.save(outputs["scheme"])


def collect(inputs: Files, outputs: Files, settings: Collect) -> None:
    """Read what the students handed in."""
    gathered = Scheme.load(inputs["scheme"])
    collected = collecting.collect(
        Path(settings.responses),
        settings.students,
        list(gathered.papers.values()),
        settings.name,
        file=settings.responses,
        id_column=settings.id_column,
        dropped=gathered.dropped,
    )
    collected.save(outputs["collected"])


def mark(inputs: Files, outputs: Files, settings: MarkClass) -> None:
    """Mark a class, add the instructor's own marks, and write the result as a record and as tables."""
    gathered = Scheme.load(inputs["scheme"])
    collected = Collected.load(inputs["collected"]) if "collected" in inputs else Collected()
    marked = mark_class(gathered, settings.students, collected)
    if settings.marks:
        attended_to = apply_marks(settings.marks, marked.scripts, settings.students, gathered.dropped)
        marked.notices = unsettled(marked, attended_to)
    marked.save(outputs["marked"])
    progress(settings.name, marked).save(outputs["progress"])
    outputs["item_marks"].write_bytes(items_csv(marked.scripts))
    outputs["grades"].write_bytes(grades_csv(marked.scripts))


def upload(inputs: Files, outputs: Files, settings: Upload) -> None:
    """Fill in the roster, as Moodle or Canvas gave it, with the grades that are final."""

    def is_header(cells: list[str]) -> bool:
        return bool(delimited.find_name(settings.id_column, cells))

    table = read_table(Path(settings.roster), settings.roster, is_header, f"a column {settings.id_column}")
    scripts = Marked.load(inputs["marked"]).scripts
    if settings.system == "moodle":
        content = uploads.moodle_worksheet(
            table, settings.id_column, scripts, settings.grade_column, settings.decimal_mark
        )
    else:
        content = uploads.canvas_gradebook(table, settings.id_column, scripts, settings.grade_column)
    outputs["csv"].write_bytes(content)

"""The steps that take what students handed in to their marks."""

from pathlib import Path

from fitsheet.marking.grades import grades_csv, items_csv, mark_class
from fitsheet.marking.results import Collected, Submission
from fitsheet.marking.scheme import Scheme
from fitsheet.pipeline import settings as told
from fitsheet.pipeline.steps import Files
from fitsheet.record.papers import Paper
from fitsheet.record.store import recorded
from fitsheet.writers.spreadsheets import read_table


def scheme(inputs: Files, outputs: Files, settings: told.Scheme) -> None:
    """Gather a document's papers, taking each from the record if it is there."""
    gathered = Scheme()
    for path in inputs.values():
        composed = Paper.load(path)
        gathered.add(composed, recorded(settings.name, composed.holder))
    gathered.save(outputs["scheme"])


def collect(inputs: Files, outputs: Files, settings: told.Collect) -> None:
    """Read what the students handed in."""
    rows = read_table(Path(settings.responses))
    submissions = [Submission(id=row["id"], version=row.get("version", ""), responses=row) for row in rows]
    Collected(submissions=submissions).save(outputs["collected"])


def mark(inputs: Files, outputs: Files, settings: told.Mark) -> None:
    """Mark a class, and write its marks both as a record and as tables."""
    collected = Collected.load(inputs["collected"]) if "collected" in inputs else Collected()
    marked = mark_class(Scheme.load(inputs["scheme"]), settings.students, collected)
    marked.save(outputs["marked"])
    outputs["item_marks"].write_bytes(items_csv(marked.scripts))
    outputs["grades"].write_bytes(grades_csv(marked.scripts))

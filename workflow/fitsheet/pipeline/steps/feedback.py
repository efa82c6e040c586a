"""The steps that make students' feedback, and the files that hand it back."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from fitsheet import files
from fitsheet.config.student import Student
from fitsheet.document.tree import Document
from fitsheet.marking.results import Marked, Script
from fitsheet.marking.returning.batches import batch_of
from fitsheet.marking.returning.feedback import feedback as feedback_of
from fitsheet.marking.returning.typed import visible
from fitsheet.pipeline.fingerprint import fingerprint
from fitsheet.pipeline.settings import Feedback, Returns
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.folders import save_listing
from fitsheet.pipeline.steps.printing import FORMULA_CACHE
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.writers import parcels as parcel_writers
from fitsheet.writers.coverage import coverage
from fitsheet.writers.page import Theme
from fitsheet.writers.pdf import to_pdf


def feedback(inputs: Files, outputs: Files, settings: Feedback) -> None:
    """Write the feedback of one batch of students, and list it. The keys are inputs by their papers' stems.

    Snakemake reruns every batch when any mark changes, so a PDF is kept for as long as it would be the same.
    """
    theme = read_theme(settings.page)
    can_show = coverage(settings.page.fonts)
    load_key = cache(Document.load)
    look = _look(theme, settings.page.fonts)
    folder = outputs["listing"].with_suffix("")
    listing = {}
    for script in Marked.load(inputs["marked"]).scripts:
        if not (script.has_feedback and batch_of(script.id) == settings.batch):
            continue
        key = inputs[script.paper]
        recipe = files.digest(look, files.file_sha256(key), script.to_json())
        path = _kept(folder, recipe)
        if not path:
            pdf = _printed(load_key(key), script, theme, settings.page.fonts, can_show)
            path = folder / _name(recipe, files.sha256(pdf))
            files.write(path, pdf)
        listing[f"{script.id}.pdf"] = path
    save_listing(outputs["listing"], listing)


def parcels(inputs: Files, outputs: Files, settings: Returns) -> None:
    """List the whole class's feedback, and write its mail merge and the zip for Moodle."""
    listing: dict[str, str] = {}
    for role, path in inputs.items():
        if role != "marked":
            listing |= files.read_json(path)
    outputs["folder"].write_text(files.to_json(listing), "utf-8")

    scripts = [script for script in Marked.load(inputs["marked"]).scripts if script.has_feedback]
    enrolled = {student.id: student for student in settings.students}
    students = [enrolled.get(script.id, Student(id=script.id, name=script.name)) for script in scripts]
    provisional = {script.id for script in scripts if not script.is_final}
    outputs["csv"].write_bytes(parcel_writers.feedback_mail_merge(students, provisional))
    # Moodle replaces a file of the same name, so final feedback takes the place of provisional.
    attachments = {student.id: {"feedback.pdf": Path(listing[f"{student.id}.pdf"])} for student in students}
    participants = [student for student in students if student.participant]
    parcel_writers.feedback_zip(participants, attachments, outputs["zip"])


def _printed(
    key: Document, script: Script, theme: Theme, fonts: list[str], can_show: Callable[[str], bool]
) -> bytes:
    """Printing the key has already given any warning that the author can act on."""
    student = Student(id=visible(script.id, can_show), name=visible(script.name, can_show))
    pdf, _warnings = to_pdf(feedback_of(key, script, can_show), theme, fonts, FORMULA_CACHE, student)
    return pdf


def _look(theme: Theme, fonts: list[str]) -> str:
    """A hash of all that a PDF depends on, besides its key and its marks."""
    pictures_and_fonts = [files.file_sha256(Path(path)) for path in filter(None, [theme.logo, *fonts])]
    code = fingerprint("feedback.feedback")
    return files.digest(code, dict(theme.sources), theme.course.model_dump(mode="json"), pictures_and_fonts)


def _name(recipe: str, sha256: str | None) -> str:
    return f"{recipe}.{files.digest(sha256)}.pdf"


def _kept(folder: Path, recipe: str) -> Path | None:
    """An earlier PDF of this recipe, if it is undamaged."""
    paths = folder.glob(f"{recipe}.*")
    return next((path for path in paths if path.name == _name(recipe, files.file_sha256(path))), None)

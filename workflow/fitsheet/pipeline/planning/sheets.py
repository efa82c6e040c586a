"""The jobs of printed sheets: one for each student on a roster, or for each version of an exam."""

from dataclasses import dataclass, replace
from typing import Literal

from fitsheet.config.student import Student
from fitsheet.errors import suggestion
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.classes import ClassSet, VariantId
from fitsheet.pipeline.planning.pages import page_files, word_files
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.pipeline.roster import read_roster
from fitsheet.record.holder import Holder

SheetKind = Literal["student", "exam"]


@dataclass(frozen=True)
class _SheetJobs:
    student_id: str
    sheet: Job
    draw: Job | None


def add_student_sheets(class_set: ClassSet, roster: str) -> None:
    """Add each student's sheet, key and data, and the files that hand them out."""
    graph = class_set.graph
    students = _enrolled(class_set, roster)
    class_set.students = students
    sheets = _add_sheets(class_set, students, "student")
    recipients = settings.Recipients(students, has_data=bool(class_set.dataset))
    mail_merge = graph.add("mail_merge", recipients, document=class_set.name)
    _publish(class_set, "mail-merge.csv", mail_merge, "csv")

    # Either every student has a Moodle participant number, or none has.
    if students[0].participant:
        inputs = {f"{jobs.student_id} sheet": jobs.sheet.outputs["sheet"] for jobs in sheets}
        inputs |= {f"{jobs.student_id} data": jobs.draw.outputs["csv"] for jobs in sheets if jobs.draw}
        feedback_zip = graph.add("feedback_zip", recipients, inputs, document=class_set.name)
        _publish(class_set, "moodle-feedback.zip", feedback_zip, "zip")


def add_exam_sheets(class_set: ClassSet, versions: list[str]) -> None:
    """Add the sheet, key and any data of each version of an exam."""
    _add_sheets(class_set, [Student(id=version, name="") for version in versions], "exam")


def add_sample_pages(class_set: ClassSet) -> dict[str, Output]:
    """Add web pages of one sheet and its key. The preview serves them, at the paths that are returned."""
    composition = class_set.first_sheet
    if not composition:  # the roster is absent
        stand_in = VariantId("sample", identity=["probe", 1], data_file="data.csv", turn=0)
        composition = class_set.add_variant(stand_in).composition
    name = class_set.name
    documents = class_set.documents
    links = {"All files": "../index.html", "Sample sheet": "sample.html", "Its key": "sample-key.html"}
    pages = {}
    for file, is_key in (("sample", False), ("sample-key", True)):
        copy = composition.with_settings(is_key=is_key)
        compose = documents.add_compose(f"{name}.{file}", copy, class_set.place)
        html = documents.pages.add_html(compose, links)
        pages[f"private/{name}/{file}.html"] = Output(html, "page", owners=(name,), format="html")
    return pages


def _enrolled(class_set: ClassSet, roster: str) -> list[Student]:
    """Read the roster. An issued id keeps its letter case, however a new export spells it."""
    root = class_set.project.root
    students = read_roster((root / roster).read_bytes(), class_set.document)
    issued_ids = {
        holder.id.casefold(): holder.id for holder in class_set.issued_to.values() if holder.kind == "student"
    }
    return [
        student.model_copy(update={"id": issued_ids.get(student.id.casefold(), student.id)})
        for student in students
    ]


def _add_sheets(class_set: ClassSet, students: list[Student], kind: SheetKind) -> list[_SheetJobs]:
    """Add every sheet, then the table of all their answers and the PDF of them all."""
    _refuse_unknown_redraws(class_set, students, kind)
    sheets = [_add_sheet(class_set, student, kind, position) for position, student in enumerate(students)]

    def gather(rule: str, role: str) -> Job:
        inputs = {jobs.sheet.wildcards["variant"]: jobs.sheet.outputs[role] for jobs in sheets}
        return class_set.graph.add(rule, settings.NoSettings(), inputs, document=class_set.name)

    _publish(class_set, "answers.csv", gather("gradebook", "answers"), "csv")
    _publish(class_set, "all-sheets.pdf", gather("binder", "sheet"), "pdf")
    return sheets


def _refuse_unknown_redraws(class_set: ClassSet, students: list[Student], kind: SheetKind) -> None:
    ids = [student.id for student in students]
    expected = "a version" if kind == "exam" else "on the roster"
    for id in class_set.document.redraw:
        if id not in ids and Holder("student", id).stem not in class_set.issued_to:
            problem = f"'{id}' is not {expected}. {suggestion(id, ids)}"
            raise class_set.project.error(problem, "documents", class_set.name, "redraw", id)


def _add_sheet(class_set: ClassSet, student: Student, kind: SheetKind, position: int) -> _SheetJobs:
    document = class_set.document
    holder = _holder(class_set, student, kind)
    variant = VariantId(
        name=holder.stem,
        identity=[kind, student.id, holder.redraw],
        data_file=f"{student.id}.csv",
        turn=position if kind == "exam" else None,
        holder=holder,
    )
    planned = class_set.add_variant(variant)
    composition = planned.composition
    if kind == "exam":
        composition = composition.with_settings(version=student.id)
    if not class_set.first_sheet:
        class_set.first_sheet = composition

    page = class_set.documents.pages.pdf
    # The address and participant number are left out, so that a change to them reprints nothing.
    printed_on_sheet = Student(id=student.id, name=student.name)
    job = class_set.graph.add(
        "sheet",
        settings.Sheet(composition.settings, page, printed_on_sheet, is_drawn=bool(planned.draw)),
        inputs=composition.inputs,
        files=[*composition.files, *page_files(page)],
        place=class_set.place,
        document=class_set.name,
        variant=variant.name,
    )
    class_set.documents.note_paper(class_set.name, PlannedPaper(holder, job, planned.draw))
    for format, maker in (("pdf", job), ("docx", _add_word_files(class_set, job, kind))):
        file = f"{student.id}.{format}"
        _publish(class_set, f"sheets/{file}", maker, "sheet", not document.is_private, format)
        _publish(class_set, f"keys/{file}", maker, "key", document.key == "public", format)
    if planned.draw:
        _publish(class_set, f"data/{student.id}.csv", planned.draw, "csv", is_public=not document.is_private)
    return _SheetJobs(student.id, job, planned.draw)


def _add_word_files(class_set: ClassSet, sheet: Job, kind: SheetKind) -> Job:
    """They are written from the very trees that were printed."""
    page = class_set.documents.pages.word
    printed = sheet.settings
    word = settings.WordSheet(class_set.name, page, printed.student, kind == "exam", printed.is_drawn)
    inputs = {role: sheet.outputs[role] for role in ("sheet_tree", "key_tree", "answers")}
    return class_set.graph.add("sheet_docx", word, inputs, word_files(page), sheet.place, **sheet.wildcards)


def _holder(class_set: ClassSet, student: Student, kind: SheetKind) -> Holder:
    """Once a redraw has been issued, the record keeps it, and the config's line for it may go."""
    holder = Holder("version" if kind == "exam" else "student", student.id, student.name)
    issued = class_set.issued_to.get(holder.stem, holder)
    return replace(holder, redraw=max(class_set.document.redraw.get(student.id, 0), issued.redraw))


def _publish(
    class_set: ClassSet, file: str, job: Job, role: str, is_public: bool = False, format: str = "pdf"
) -> None:
    """The private folder always has the whole set, and a public file is a copy."""
    output = Output(job, role, owners=(class_set.name,), format=format)
    class_set.graph.outputs[f"private/{class_set.name}/{file}"] = output
    if is_public:
        class_set.graph.outputs[f"public/{class_set.name}/{file}"] = output

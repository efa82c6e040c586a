"""The jobs that mark a document."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

from fitsheet import delimited, files
from fitsheet.config.student import Student
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.documents import Documents
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.pipeline.roster import read_header
from fitsheet.record.check import is_recorded

MOODLE_GRADE = "Grade"
_MOODLE_MAXIMUM = "Maximum Grade"


@dataclass(frozen=True)
class Marking:
    """The jobs that mark one document, from which its feedback and summary are made."""

    name: str
    # Those that students hold, by their holders' stems, as a Script names them.
    papers: dict[str, PlannedPaper]
    # It is empty without a roster, and the class is then whoever has responded.
    students: list[Student]
    # Its output "scheme" is a Scheme.
    scheme: Job
    # Its output "marked" is a Marked.
    mark: Job


def add_response_table(documents: Documents, name: str, students: list[Student]) -> None:
    """Add the empty responses.csv of a document that has papers."""
    papers = _held_papers(documents, name)
    if papers:
        named = [Student(id=student.id, name=student.name) for student in students]
        job = documents.graph.add("response_table", named, _composed(papers), document=name)
        publish(documents, name, "responses.csv", job, "csv")


def add_marking(
    documents: Documents, name: str, students: list[Student], responses: str | None, marks: str | None
) -> Marking | None:
    """Add the jobs that mark a document from these files, either of which may be absent.

    There are none if it has no papers, as when its roster is absent.
    """
    graph = documents.graph
    place = partial(documents.project.place, "documents", name)
    papers = _held_papers(documents, name)
    if not papers:
        return None

    gathering = settings.Scheme(name, _record_state(documents, name))
    scheme = graph.add("scheme", gathering, _composed(papers), document=name)
    inputs = dict(scheme.outputs)
    if responses:
        id_column = documents.config.documents[name].id_column
        collecting = settings.Collect(name, responses, students, id_column)
        inputs |= graph.add("collect", collecting, inputs, [responses], place("responses"), document=name).outputs
    marking = settings.Mark(name, students, marks)
    mark = graph.add("mark", marking, inputs, filter(None, [marks]), place("marks"), document=name)
    publish(documents, name, "marks/items.csv", mark, "item_marks")
    publish(documents, name, "marks/grades.csv", mark, "grades")
    return Marking(name, papers, students, scheme, mark)


def add_upload(documents: Documents, marking: Marking, roster: str) -> list[str]:
    """Add the roster filled in with grades, if it is Moodle's or Canvas's own. Return any remarks."""
    name = marking.name
    project = documents.project
    document = documents.config.documents[name]
    header = read_header((project.root / roster).read_bytes(), document)
    is_canvas = header[0] in delimited.CANVAS_NAME_COLUMNS and "Section" in header
    is_moodle = bool(marking.students[0].participant)
    if document.decimal_mark and not is_moodle:
        problem = f"{roster} is not Moodle's grading worksheet, so `decimal_mark` has no use. Remove it."
        raise project.error(problem, "documents", name, "decimal_mark")
    if document.grade_column and not (is_moodle or is_canvas):
        problem = (
            f"{roster} is neither Moodle's grading worksheet nor Canvas's gradebook. Remove `grade_column`, "
            "or set `participant_column` if it is a worksheet that is not in English."
        )
        raise project.error(problem, "documents", name, "grade_column")
    if is_moodle and not document.grade_column and not delimited.find_name(_MOODLE_MAXIMUM, header):
        return [
            f"{name} has no grades to upload, since {roster} has no column '{_MOODLE_MAXIMUM}'. If Moodle is "
            "not in English, set `grade_column`. If it grades by a scale, change that to points."
        ]
    if is_moodle or is_canvas:
        upload = settings.Upload(
            system="moodle" if is_moodle else "canvas",
            roster=roster,
            id_column=document.id_column,
            grade_column=document.grade_column or (MOODLE_GRADE if is_moodle else None),
            decimal_mark=document.decimal_mark,
            titles=list(filter(None, [document.title, name])),
        )
        inputs = {"marked": marking.mark.outputs["marked"]}
        job = documents.graph.add("upload", upload, inputs, [roster], document=name)
        job.place_of_setting = partial(project.place, "documents", name)
        publish(documents, name, f"marks/{upload.system}-grades.csv", job, "csv")
    return []


def unissued_remarks(documents: Documents, marking: Marking) -> list[str]:
    """Return a remark if none of a document's papers is on record. A build speaks of late ones anyway."""
    issued = documents.issued.get(marking.name)
    if issued:
        return []
    return [
        f"{marking.name} is marked against the papers of this build, since it was never issued. "
        f"To put them on record: fitsheet issue {marking.name}"
    ]


def publish(documents: Documents, name: str, file: str, job: Job, role: str) -> None:
    """Put a file in a document's private folder. Like answers.csv, that of a class goes with its PDFs."""
    format = "pdf" if documents.config.documents[name].has_sheets else None
    documents.graph.outputs[f"private/{name}/{file}"] = Output(job, role, owners=(name,), format=format)


def _held_papers(documents: Documents, name: str) -> dict[str, PlannedPaper]:
    """An LMS marks the versions of a bank."""
    return {each.holder.stem: each for each in documents.papers.get(name, []) if each.holder.kind != "bank"}


def _composed(papers: Mapping[str, PlannedPaper]) -> dict[str, str]:
    return {stem: paper.key.outputs["paper"] for stem, paper in papers.items()}


def _record_state(documents: Documents, name: str) -> str:
    issued = documents.issued.get(name)
    return files.digest(issued.index.files) if issued and issued.index else ""

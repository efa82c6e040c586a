"""The jobs that mark a document."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from fitsheet import files
from fitsheet.config.student import Student
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.documents import Documents
from fitsheet.pipeline.planning.papers import PlannedPaper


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

    gathering = settings.GatherPapers(name, _record_state(documents, name))
    scheme = graph.add("scheme", gathering, _composed(papers), document=name)
    inputs = dict(scheme.outputs)
    if responses:
        id_column = documents.config.documents[name].id_column
        collecting = settings.Collect(name, responses, students, id_column)
        collect = graph.add("collect", collecting, inputs, [responses], place("responses"), document=name)
        inputs |= collect.outputs
    marking = settings.MarkClass(name, students, marks)
    mark = graph.add("mark", marking, inputs, filter(None, [marks]), place("marks"), document=name)
    publish(documents, name, "marks/items.csv", mark, "item_marks")
    publish(documents, name, "marks/grades.csv", mark, "grades")
    return Marking(name, papers, students, scheme, mark)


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

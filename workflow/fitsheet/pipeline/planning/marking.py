"""The jobs that mark a document."""

from dataclasses import dataclass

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


def add_marking(documents: Documents, name: str, students: list[Student]) -> Marking | None:
    """Add the jobs that mark a document, if there is anything to mark yet."""
    graph = documents.graph
    project = documents.project
    document = documents.config.documents[name]
    papers = {each.holder.stem: each for each in documents.papers.get(name, []) if each.holder.kind != "bank"}
    if not (papers and document.responses):
        return None
    responses = project.path(document.responses, "documents", name, "responses")
    if not (project.root / responses).exists():
        return None

    composed = {stem: paper.key.outputs["paper"] for stem, paper in papers.items()}
    scheme = graph.add(
        "scheme", settings.Scheme(name, _record_state(documents, name)), composed, document=name
    )
    collect = graph.add(
        "collect",
        settings.Collect(name, responses, students),
        scheme.outputs,
        [responses],
        project.place("documents", name, "responses"),
        document=name,
    )
    mark = graph.add("mark", settings.Mark(students, None), scheme.outputs | collect.outputs, document=name)
    publish(documents, name, "marks/items.csv", mark, "item_marks")
    publish(documents, name, "marks/grades.csv", mark, "grades")
    return Marking(name, papers, students, scheme, mark)


def publish(documents: Documents, name: str, file: str, job: Job, role: str) -> None:
    """Put a file in a document's private folder. Like answers.csv, that of a class goes with its PDFs."""
    format = "pdf" if documents.config.documents[name].has_sheets else None
    documents.graph.outputs[f"private/{name}/{file}"] = Output(job, role, owners=(name,), format=format)


def _record_state(documents: Documents, name: str) -> str:
    issued = documents.issued.get(name)
    return files.digest(issued.index.files) if issued and issued.index else ""

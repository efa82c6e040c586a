"""The jobs of what goes back once a class is marked: students' feedback, and the instructor's pages."""

from collections.abc import Mapping
from dataclasses import replace

from fitsheet.marking.returning.batches import BATCHES, batch_of
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.documents import Documents
from fitsheet.pipeline.planning.marking import Marking, publish
from fitsheet.pipeline.planning.pages import SCREEN_TEMPLATES, page_files
from fitsheet.pipeline.planning.papers import PlannedPaper

_ZIP = "feedback-for-moodle.zip"
_MAIL_MERGE = "feedback-mail-merge.csv"
_PAGE_TEMPLATES = ("marks.html.j2", "marks.css", "marks.js")


def add_feedback(documents: Documents, marking: Marking) -> None:
    """Add each student's feedback, the files that hand it back, and the instructor's pages."""
    name = marking.name
    inputs = {"marked": marking.mark.outputs["marked"]}
    inputs |= {job.name: job.outputs["listing"] for job in _add_batches(documents, marking)}
    parcels = documents.graph.add(
        "feedback_parcels", settings.Returns(marking.students), inputs, document=name
    )
    roles = {"feedback/": "folder", _MAIL_MERGE: "csv"}
    # Either every student has a Moodle participant number, or none has.
    if marking.students and marking.students[0].participant:
        roles[_ZIP] = "zip"
    for file, role in roles.items():
        documents.graph.outputs[f"private/{name}/marks/{file}"] = Output(parcels, role, (name,), "pdf")
    _add_pages(documents, marking)


def _add_batches(documents: Documents, marking: Marking) -> list[Job]:
    """A personal sheet's key goes to its student's batch, and any other key to every batch."""
    keys: dict[int, dict[str, PlannedPaper]] = {}
    for stem, paper in marking.papers.items():
        batches = [batch_of(paper.holder.id)] if paper.holder.kind == "student" else range(BATCHES)
        for batch in batches:
            keys.setdefault(batch, {})[stem] = paper
    page = documents.pages.pdf
    return [
        documents.graph.add(
            "feedback",
            settings.Feedback(page, batch),
            _inputs(marking, papers),
            page_files(page),
            document=marking.name,
            batch=str(batch),
        )
        for batch, papers in sorted(keys.items())
    ]


def _add_pages(documents: Documents, marking: Marking) -> None:
    name = marking.name
    templates = documents.library.templates([*SCREEN_TEMPLATES, *_PAGE_TEMPLATES])
    look = replace(documents.pages.html, templates=templates)
    links = {"All files": "../../index.html", "Grades": "grades.csv", "Marks by item": "items.csv"}
    page = settings.WebPage(**vars(look), links=links)
    is_exam = bool(documents.config.documents[name].versions)
    job = documents.graph.add(
        "marking_pages",
        settings.MarkingPages(name, page, is_exam),
        _inputs(marking, marking.papers),
        page_files(page),
        document=name,
    )
    publish(documents, name, "marks/summary.html", job, "summary")
    publish(documents, name, "marks/written/", job, "listing")


def _inputs(marking: Marking, papers: Mapping[str, PlannedPaper]) -> dict[str, str]:
    """The marks, and the tree of each paper's key. A handout's key is a document of its own."""
    trees = {
        stem: paper.key.outputs["key_tree" if paper.key.rule == "sheet" else "tree"]
        for stem, paper in papers.items()
    }
    return {"marked": marking.mark.outputs["marked"], **trees}

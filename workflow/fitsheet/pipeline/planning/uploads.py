"""The job that fills in a roster from Moodle or Canvas with the grades."""

import re
from typing import Literal

from fitsheet import delimited
from fitsheet import formatting as fmt
from fitsheet.config.project import Project
from fitsheet.errors import suggestion
from fitsheet.pipeline import settings
from fitsheet.pipeline.planning.documents import Documents
from fitsheet.pipeline.planning.marking import Marking, publish
from fitsheet.pipeline.roster import read_header

_MOODLE_GRADE = "Grade"
_MOODLE_MAXIMUM = "Maximum Grade"
# Canvas heads an assignment's column with its title and its number.
_ASSIGNMENT = re.compile(r"(?P<title>.+) \(\d+\)")


def add_upload(documents: Documents, marking: Marking, roster: str) -> list[str]:
    """Add the file to upload, if the roster is a grading worksheet or a gradebook. Return any remarks."""
    name = marking.name
    project = documents.project
    document = documents.config.documents[name]
    header = read_header((project.root / roster).read_bytes(), document)

    def add(system: Literal["moodle", "canvas"], column: str) -> None:
        upload = settings.Upload(system, roster, document.id_column, column, document.decimal_mark)
        inputs = {"marked": marking.mark.outputs["marked"]}
        job = documents.graph.add("upload", upload, inputs, [roster], document=name)
        publish(documents, name, f"marks/{system}-grades.csv", job, "csv")

    if marking.students[0].participant:
        if not (document.grade_column or delimited.find_name(_MOODLE_MAXIMUM, header)):
            return [
                f"{name} has no grades to upload, since {roster} has no column '{_MOODLE_MAXIMUM}'. If "
                "Moodle is not in English, set `grade_column`. If it grades by a scale, use points."
            ]
        column = document.grade_column or _MOODLE_GRADE
        if not delimited.find_name(column, header):
            problem = f"{roster} has no column '{column}'. Set `grade_column`. {suggestion(column, header)}"
            raise project.error(problem, "documents", name, "grade_column")
        add("moodle", column)
        return []

    if document.decimal_mark:
        problem = f"{roster} is not Moodle's grading worksheet, so `decimal_mark` has no use. Remove it."
        raise project.error(problem, "documents", name, "decimal_mark")
    if header[0] in delimited.CANVAS_NAME_COLUMNS and "Section" in header:
        assignment = _assignment(project, name, header)
        add("canvas", assignment or document.title or name)
        if not assignment:
            return [
                f"Canvas will take the grades of {name} for a new assignment, '{document.title or name}'. "
                "To fill in one that it has, set `grade_column`."
            ]
    elif document.grade_column:
        problem = (
            f"{roster} is neither Moodle's grading worksheet nor Canvas's gradebook. Remove `grade_column`, "
            "or set `participant_column` if it is a worksheet that is not in English."
        )
        raise project.error(problem, "documents", name, "grade_column")
    return []


def _assignment(project: Project, name: str, header: list[str]) -> str | None:
    """The heading that `grade_column` names, or else that of an assignment with the document's title."""
    document = project.config.documents[name]
    titles = {match[0]: match["title"] for match in map(_ASSIGNMENT.fullmatch, header) if match}
    names = [document.grade_column] if document.grade_column else [name, document.title or name]
    wanted = {delimited.tidy(text).casefold() for text in names}
    found = [heading for heading, title in titles.items() if wanted & {heading.casefold(), title.casefold()}]
    key = ("documents", name, "grade_column")
    if len(found) > 1:
        headings = fmt.series([f"'{heading}'" for heading in found])
        raise project.error(f"{document.roster} has {headings}. Set `grade_column` to one of them.", *key)
    if document.grade_column and not found:
        advice = suggestion(document.grade_column, titles.values()) if titles else "Export it again."
        raise project.error(f"{document.roster} has no assignment '{document.grade_column}'. {advice}", *key)
    return found[0] if found else None

"""Reading what earlier jobs saved."""

from typing import TypeVar

from fitsheet import files
from fitsheet.document.sources import Sources, read_source
from fitsheet.pipeline.settings import Page, Templates
from fitsheet.pipeline.steps import Files
from fitsheet.results.base import Result
from fitsheet.writers.page import Theme

R = TypeVar("R", bound=Result)


class Saved:
    """Results by subject and role. A variant's come together in one file."""

    def __init__(self, inputs: Files) -> None:
        self.inputs = inputs
        self.refitted: dict[str, str] = files.read_json(inputs["fits"]) if "fits" in inputs else {}

    def has(self, subject: str, role: str) -> bool:
        return f"{subject} {role}" in {*self.refitted, *self.inputs}

    def read(self, subject: str, role: str, kind: type[R]) -> R:
        key = f"{subject} {role}"
        return (
            kind.model_validate_json(self.refitted[key])
            if key in self.refitted
            else kind.load(self.inputs[key])
        )


def sources(templates: Templates) -> Sources:
    return {name: read_source(name, name in templates.own) for name in (*templates.own, *templates.built_in)}


def theme(page: Page) -> Theme:
    return Theme(sources(page.templates), page.course, page.logo)

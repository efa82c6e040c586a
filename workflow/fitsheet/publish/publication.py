"""What the publishing step is told."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitsheet.errors import InputError
from fitsheet.publish import manifest


@dataclass
class Offer:
    """A finished file, which is among the step's inputs under its path in reports/."""

    job: str
    log: str
    # Its document's tree, or its student's answers.
    about: str | None


@dataclass
class Copies:
    """The trees of a document that the check for leaks reads."""

    students: list[str]
    keys: list[str]
    # The same with every question of each pool, which is what other documents are held against.
    all_students: list[str]
    all_keys: list[str]
    reaches_students: bool
    has_public_key: bool

    @property
    def paths(self) -> list[str]:
        return [*self.students, *self.keys, *self.all_students, *self.all_keys]


@dataclass
class Publication:
    offers: dict[str, Offer]
    # Every path that the config produces, with a hash of all that it depends on.
    planned: dict[str, str]
    # Folders whose contents cannot be planned, because their roster is absent.
    unknown: list[str]
    trees: dict[str, Copies]
    # The diagnostics of each model that this build used.
    verdicts: dict[str, str]
    fits: list[str]
    # By saved source: the names under its `columns`, and their places in the config.
    columns: dict[str, dict[str, str | None]]
    # For the manifest, and for explaining the next build.
    record: dict[str, Any]
    causes: dict[str, str]

    refusal: str | None

    def warnings(self) -> dict[str, dict[str, list[str]]]:
        """As the manifest holds them."""
        return {
            path: {"warnings": Path(offer.log).read_text("utf-8").splitlines()}
            for path, offer in self.offers.items()
        }

    def refuse_warnings(self) -> None:
        if warnings := manifest.warnings(self.warnings()):
            raise InputError("\n".join([*warnings, "Nothing was published, because of --strict."]))

"""What the record holds of one paper."""

from typing import Any

from pydantic import Field

from fitsheet import files
from fitsheet.document.layout import Layout
from fitsheet.record.holder import Holder
from fitsheet.results.base import Result
from fitsheet.results.stamp import Edition

WRITTEN = "written"
_WORDING = {"label", "step", "decision"}
_ACCEPTED = {"ranges", "mistakes"}


class Item(Result):
    """One thing to be marked: a blank, a choice, or the writing that a question asks for."""

    # The author's `id=`, or else its place, such as "2b-1".
    item_id: str = ""
    # The number of the question or part that holds it, such as "2b". It is empty outside any.
    question: str = ""
    label: str = ""
    unit: str = ""
    # "numeric", "text" or "written" for a blank, and "one", "all", "true_false" or "match" for a choice.
    kind: str
    points: float = 0
    # As answers.csv gives it: a number, words, letters such as "A, C", or the model answer.
    answer: str

    # For a choice: its options in the order of the paper, and the indices of the right ones.
    options: list[str] = []
    correct: list[int] = []
    # For short text: every wording that is right.
    wordings: list[str] = []
    # For either: how the right answer follows from the working, as `hand.cases` reads it.
    decision: list[dict[str, Any]] = []

    # The rest are for a number.
    value: float | None = None
    decimals: int = 0
    # What is accepted, with both ends included. Only a set that 0.2.0 issued has more than one range.
    ranges: list[tuple[float, float]] = []
    # The author's own `tolerance`, if there is one.
    stated_tolerance: str = ""
    # The wrong answer that each common mistake gives.
    mistakes: dict[str, float] = {}
    # The index in the paper's `working` of the step that gives it.
    step: int | None = None


class Question(Result):
    """A question or part as it was printed. The one with no number is all that lies outside the others."""

    number: str
    # The author's, or "".
    id: str = ""
    # A hash of its words, by which one that has been moved is noticed.
    wording: str = ""
    # The distinct numbers that it prints. Outside the questions, only computed ones count.
    given: list[str] = []
    # Those in its worked answer.
    worked: list[str] = []
    # The kinds of figure that students see in it, and a hash of each of the author's own pictures.
    figures: list[str] = []
    pictures: list[str] = []


class Paper(Result):
    """What one student or version was given, with its key. The drawn data lie beside it."""

    holder: Holder
    # These two are in the order of the paper.
    questions: list[Question] = []
    items: list[Item] = []
    # The document's setting of how students calculate: "hand", "software", or "" if it has none.
    work: str = ""
    # The key's calculations as steps. Their last bits vary by processor, so they are never compared.
    working: list[dict[str, Any]] = []
    # A hash of the size and rounded coefficients of each model that it draws on.
    fits: list[str] = []
    # Those of the models whose data are the same for everyone.
    common_fits: list[str] = []
    layout: Layout = Field(default_factory=Layout)
    # Whether an earlier release issued it, and no build has yet added what its key did not list.
    is_partial: bool = False
    # What a form of it says that it is. A correction adds another, since the earlier forms are out.
    editions: list[Edition] = []
    # What it would be without `drop`, if that is set. The record never holds this.
    whole: "Paper | None" = None

    @property
    def answers_digest(self) -> str:
        """A hash of what is right for each item, which neither `drop` nor a new tolerance changes."""
        items = (self.whole or self).items
        return files.digest(
            [(item.item_id, item.answer, item.options) for item in items if item.kind != WRITTEN]
        )

    @property
    def digests(self) -> tuple[str, str]:
        """A hash of all but its prose and its accepted ranges, and then a hash of those ranges.

        Pictures are left out, since a clone that draws its own may not get the same bytes.
        """
        marked = [item for item in self.items if item.kind != WRITTEN]
        substance = files.digest(
            [(each.number, each.given, each.worked, each.figures) for each in self.questions],
            [(item.item_id, item.points) for item in self.items],
            [item.model_dump(exclude=_WORDING | _ACCEPTED) for item in marked],
            [list(pool.members) for pool in self.layout.pools.values()],
            self.fits,
            self.work,
        )
        return substance, files.digest(substance, [item.ranges for item in marked])

"""What collecting and marking give, for the grades, the feedback and the instructor's pages to read."""

from typing import Literal

from fitsheet.results.base import Result

Outcome = Literal["right", "carried", "mistake", "wrong", "blank", "unreadable", "by_hand"]
# Why a submission, or the lack of one, needs the instructor's attention.
NoticeKind = Literal["damaged", "flattened", "other_paper", "unknown_id", "repeated", "missing", "other"]
POINTS_DECIMALS = 4
# As an item's id in the table of marks, this stands for a whole paper that was not handed in.
WHOLE_PAPER = "*"


class Submission(Result):
    """What one student handed in, exactly as they wrote it."""

    id: str
    # That of their exam paper.
    version: str = ""
    # Where it was found, such as "responses.csv, line 4" or a file's name.
    source: str = ""
    # By item id. An item that was left empty has "", and one that was not collected at all is absent.
    responses: dict[str, str] = {}
    # By item id, the different responses of a student who handed in more than once.
    conflicts: dict[str, list[str]] = {}
    # By item id, why a response may not be what the student wrote, as when a spreadsheet made it a date.
    doubts: dict[str, str] = {}


class Notice(Result):
    """Something that the instructor must look at."""

    kind: NoticeKind
    # The student's, if that is known.
    id: str = ""
    source: str = ""
    # What is wrong and what to do, as whole sentences.
    message: str


class Collected(Result):
    """All that a class handed in. It has at most one submission for each student."""

    submissions: list[Submission] = []
    notices: list[Notice] = []


class Mark(Result):
    """What one response earned, and why."""

    item_id: str
    question: str
    label: str
    response: str
    outcome: Outcome
    # It is None until the instructor has marked a written or unreadable response.
    points: float | None
    out_of: float
    # The name of the common mistake, such as "using z for t".
    mistake: str = ""
    # The ids of the student's own earlier answers that a carried one follows from.
    carried_from: list[str] = []
    # Those of earlier answers that it depends on, but from which nothing can be carried, such as a 0.
    not_carried_from: list[str] = []
    # Why it is unreadable, as a sentence.
    problem: str = ""
    # The instructor's own.
    comment: str = ""


class Script(Result):
    """One student's marked work."""

    id: str
    name: str = ""
    version: str = ""
    # The stem of the holder of their paper.
    paper: str
    # Without one, no item is marked until the instructor gives it points.
    has_submission: bool
    # In the order of the paper, without any that are dropped.
    marks: list[Mark]
    # The instructor's own, on the paper as a whole.
    comment: str = ""

    @property
    def has_feedback(self) -> bool:
        """Whether the student handed anything in, or was given any marks."""
        is_marked = any(mark.points is not None or mark.comment for mark in self.marks)
        return self.has_submission or is_marked or bool(self.comment)

    @property
    def took_part(self) -> bool:
        """Whether the marks say anything of the paper, as a 0 for handing nothing in does not."""
        return self.has_submission or self.total > 0

    @property
    def total(self) -> float:
        """The points that have been earned so far."""
        return round(sum(mark.points or 0 for mark in self.marks), POINTS_DECIMALS)

    @property
    def out_of(self) -> float:
        """The points that the paper is worth."""
        return round(sum(mark.out_of for mark in self.marks), POINTS_DECIMALS)

    @property
    def unmarked(self) -> float:
        """The points that still wait for the instructor. A grade is final once there are none."""
        return round(sum(mark.out_of for mark in self.marks if mark.points is None), POINTS_DECIMALS)

    @property
    def is_final(self) -> bool:
        """Whether the total is the student's grade."""
        return not self.unmarked


class Resemblance(Result):
    """A student's answers that their own key rejects and that another paper's key accepts."""

    id: str
    # The student or version that the other paper is for.
    other: str
    item_ids: list[str]


class Marked(Result):
    """A whole class, once it is marked."""

    scripts: list[Script] = []
    notices: list[Notice] = []
    resemblances: list[Resemblance] = []

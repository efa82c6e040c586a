"""The results of a model with `by`: its groups, what they have in common, and their estimates."""

from typing import Literal

from fitsheet.results.base import CovarianceName, Point, Result
from fitsheet.results.diagnostics import Trust
from fitsheet.results.fit import ChangeKind, LeadingEffect

FORMAT_VERSION = 1


class Group(Result):
    """The rows that share one value of the column `by`."""

    label: str
    # The name of the folder that holds its report.
    folder: str
    # The condition that picks its rows from the file.
    condition: str
    rows: int
    # Why it could not be fitted, if it could not.
    problem: str | None = None


class RelatedRows(Result):
    """Clusters, by one column or two that cross, or a series in one column."""

    kind: Literal["clustered", "serial"]
    columns: list[str]
    is_guess: bool


class CommonErrors(Result):
    """The kind of standard errors that every group leads with."""

    leading: CovarianceName
    related: RelatedRows | None = None


class CommonChange(Result):
    """A change in one predictor, as a model's frame holds its values, but with dates counted from 1970."""

    predictor: str
    context: Point
    kind: ChangeKind
    start: float | str
    end: float | str


class CommonContrast(Result):
    """One comparison that is estimated in every group. With no change, it is the mean."""

    changes: list[CommonChange]
    is_averaged: bool = False


class Split(Result):
    """How the rows fall into groups, and what is settled for all of them before any is reported."""

    by: str
    # With any dot spelt out.
    formula: str
    groups: list[Group]
    # How many rows have no value of `by`.
    ungrouped: int
    errors: CommonErrors
    # A column of clusters or subjects that have rows in several groups, which are then not independent.
    shared_units: str | None
    contrasts: list[CommonContrast]
    # By predictor, the size of the step that its effect is given for.
    steps: dict[str, float]


class GroupEstimate(Result):
    """One common contrast in one group."""

    effect: LeadingEffect
    trust: Trust
    # Whether it separates the outcomes, so that the data set it no limit.
    is_unlimited: bool


class GroupResult(Group):
    """What the overview says of one group."""

    n: int | None = None
    # One for each common contrast, or None where the group's rows cannot give it.
    estimates: list[GroupEstimate | None] = []
    # Of the test of the effect as a whole.
    p: float | None = None
    trust: Trust | None = None
    # A column by which its own rows look related, which the common errors do not allow for.
    set_aside: str | None = None
    # Why it has no prediction at some of the points that were asked for, by the point's index.
    unpredicted: dict[int, str] = {}


class EqualityTest(Result):
    """Welch's test that one contrast is truly the same in every group."""

    groups: int
    statistic: float
    df1: int
    # None stands for infinity, where the statistic times `df1` is a chi-squared.
    df2: float | None
    p: float
    # The labels of the groups that have an estimate which the test cannot use.
    left_out: list[str] = []


class Overview(Result):
    """The contents of groups.json."""

    by: str
    formula: str
    subset: str | None
    level: float
    ungrouped: int
    errors: CommonErrors
    shared_units: str | None
    groups: list[GroupResult]
    # One for each common contrast, or None where there is no test.
    equality: list[EqualityTest | None]
    format_version: int = FORMAT_VERSION
    generator: str = "fitsheet"

    @property
    def fitted(self) -> list[GroupResult]:
        """The groups that have a report."""
        return [group for group in self.groups if not group.problem]

    def estimates(self, contrast: int) -> dict[str, GroupEstimate]:
        """The estimates of one common contrast, by the labels of the groups that have one."""
        return {group.label: estimate for group in self.fitted if (estimate := group.estimates[contrast])}

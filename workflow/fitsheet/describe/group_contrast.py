"""One comparison that is estimated in each of a model's groups, in words and as a table."""

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.estimates import WithEnds, with_ends
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.tables import ABSENT, Cell, CompoundCell, NumberCell, ResultTable, p_cell
from fitsheet.describe.tables.report import measure_texts, measure_title
from fitsheet.describe.text.leading import column_decimals, comparison, leading_label, measure_name
from fitsheet.describe.text.trust import TRUST_STATUS_NAMES
from fitsheet.errors import listing
from fitsheet.results.groups import GroupEstimate, GroupResult, Overview

NOT_FITTED = "not fitted"
NOT_ESTIMABLE = "no estimate"
MOST_GROUPS_NAMED = 6


class GroupContrast:
    """The common contrast with this index. At least one group has an estimate of it."""

    def __init__(self, overview: Overview, index: int, naming: Naming) -> None:
        self.overview = overview
        self.naming = naming
        self.by = naming.label(overview.by)
        self._index = index
        self._leading = overview.errors.leading
        # What is compared is the same in every group's estimate.
        self.effect = next(iter(overview.estimates(index).values())).effect
        self.label = leading_label(self.effect, naming) + (", on average" if self.effect.is_averaged else "")
        self.measure_title = measure_title(self.effect.measure, naming)
        # What an estimate is multiplied by when it is shown.
        self.factor = 100 if self.effect.measure == "relative" else 1

        # By label, for each group that has an estimate to which the data set a limit.
        self.values: dict[str, WithEnds] = {}
        for group in overview.fitted:
            estimate = group.estimates[index]
            if estimate and not estimate.is_unlimited:
                self.values[group.label] = with_ends(naming, estimate.effect, self._leading)
        decimals = column_decimals(list(self.values.values()), self.factor)
        self._decimals = dict(zip(self.values, decimals, strict=True))

    def estimate_in(self, group: GroupResult) -> GroupEstimate | None:
        """Return a group's estimate, if it has one."""
        return None if group.problem else group.estimates[self._index]

    def p_in(self, group: GroupResult) -> float | None:
        """Return the p-value of a group's estimate, if it has one."""
        estimate = self.estimate_in(group)
        return estimate.effect.by(self._leading).p if estimate and group.label in self.values else None

    def texts(self, group: GroupResult) -> tuple[str, str]:
        """Print a group's estimate and its interval, or say why it has none."""
        estimate = self.estimate_in(group)
        if not estimate:
            return NOT_FITTED if group.problem else NOT_ESTIMABLE, ABSENT
        if estimate.is_unlimited:
            return phrases.NO_LIMIT, ABSENT
        values = self.values[group.label]
        centre, lower, upper = measure_texts(
            values, self.effect.measure, self.naming, self._decimals[group.label]
        )
        has_interval = self.naming.interval_by(self._leading, estimate.effect)
        return centre, f"{lower} to {upper}" if has_interval else ABSENT

    def finding(self) -> list[str]:
        """Give the lowest and the highest estimate, and say whether the groups clearly differ."""
        groups = [group for group in self.overview.groups if group.label in self.values]
        if not groups:
            return []
        groups.sort(key=lambda group: self.values[group.label].estimate)
        lowest, highest = (
            f"{self._amount(group)} ({self.by} = {group.label})" for group in (groups[0], groups[-1])
        )
        extent = f"is {lowest}" if len(groups) == 1 else f"runs from {lowest} to {highest}"
        measure, changes = self._subject()
        opening = f"For {changes}, the {measure}" if changes else f"The {measure}"
        return [f"{opening} {extent}.", *self._on_equality()]

    def caption(self) -> str:
        """Say what the figure shows."""
        measure, changes = self._subject()
        kind = COVARIANCES[self._leading].in_sentence
        subject = f"{measure} for {changes}" if changes else measure
        return f"The {subject}, by {self.by}, with {kind}{self.naming.level} intervals."

    def table(self) -> ResultTable:
        """Tabulate each group's estimate."""
        header = [fmt.sentence_case(self.by), "n", self.measure_title, f"{self.naming.level} interval"]
        header += ["p", "Reliable?"] if self.effect.changes else ["Reliable?"]
        rows = [self._row(group) for group in self.overview.groups]
        return ResultTable(header, rows, self.caption(), self._note(), stub=1, aligns_points=False)

    def _row(self, group: GroupResult) -> list[Cell]:
        estimate = self.estimate_in(group)
        centre, interval = self.texts(group)
        # The reason for having no estimate goes in the column of words, which leaves the others to numbers.
        row: list[Cell] = [group.label, count_cell(group), centre if estimate else ABSENT, interval]
        if group.label in self.values and self.factor == 1:
            row[2:] = _with_values(centre, interval, self.values[group.label])
        if self.effect.changes:
            p = self.p_in(group)
            row.append(ABSENT if p is None else p_cell(p))
        return [*row, TRUST_STATUS_NAMES[estimate.trust.status] if estimate else centre.capitalize()]

    def _amount(self, group: GroupResult) -> str:
        centre, _interval = self.texts(group)
        if self.effect.measure != "difference":
            return centre
        return phrases.as_difference(fmt.with_unit(centre, self.naming.y_unit))

    def _subject(self) -> tuple[str, str]:
        """Such as "difference in mean weight" and "each increase of 1 in dose"."""
        effect = self.effect
        measure = measure_name(effect, self.naming, is_causal=self.naming.fit.design == "randomised")
        if not effect.changes:
            return measure, ""
        first, *others = (comparison(change, self.naming) for change in effect.changes)
        where = f", at {self.naming.point(effect.context)}" if effect.context else ""
        if not others:
            return f"average {measure}" if effect.is_averaged else measure, first + where
        kind = "ratio in" if effect.measure == "ratio" else "change in"
        return f"{kind} the {measure} for {first}", fmt.series(others) + where

    def _on_equality(self) -> list[str]:
        test = self.overview.equality[self._index]
        if not test:
            return []
        groups = "The groups"
        if test.groups < len(self.values):
            groups = f"The {test.groups:,} groups that are large and sound enough to test"
        p = f"Welch’s test, {fmt.p_statement(test.p)}"
        if phrases.evidence(test.p, self.naming.fit.alpha) == "clear":
            return [f"{groups} clearly differ ({p})."]
        return [f"{groups} do not clearly differ ({p})."]

    def _note(self) -> str:
        sentences = [
            "Each interval is for one group by itself. A group’s report gives the reason for its mark."
        ]
        test = self.overview.equality[self._index]
        if test and test.left_out:
            sentences.append(
                f"Welch’s test leaves out {listing(test.left_out, MOST_GROUPS_NAMED)}, since it needs "
                "an estimate that is not marked “No”, and a standard error with enough degrees of freedom."
            )
        if not all(map(self.estimate_in, self.overview.fitted)):
            sentences.append("A group has no estimate if its rows lack the values that are compared.")
        return " ".join(sentences)


def _with_values(centre: str, interval: str, values: WithEnds) -> list[Cell]:
    """The cells of an estimate and its interval, which keep their unrounded values."""
    cells: list[Cell] = [NumberCell(centre, values.estimate), interval]
    if interval != ABSENT and values.lower is not None and values.upper is not None:
        lower, upper = interval.split(" to ")
        ends: list[str | NumberCell] = [
            NumberCell(lower, values.lower),
            " to ",
            NumberCell(upper, values.upper),
        ]
        cells[1] = CompoundCell(ends, ["Lower", "Upper"])
    return cells


def count_cell(group: GroupResult) -> str:
    """Print how many rows a group's fit uses."""
    return ABSENT if group.n is None else f"{group.n:,}"

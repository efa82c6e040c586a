"""The overview of a model with `by`: its sentences, its table and the rows of its forest plot."""

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.estimates import WithEnds, with_ends
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.tables import ABSENT, Cell, ResultTable, p_cell
from fitsheet.describe.tables.report import measure_texts, measure_title
from fitsheet.describe.text import page
from fitsheet.describe.text.leading import comparison, leading_label, measure_name
from fitsheet.describe.text.trust import TRUST_STATUS_NAMES
from fitsheet.errors import listing
from fitsheet.results.fit import LeadingEffect
from fitsheet.results.groups import EqualityTest, GroupEstimate, GroupResult, Overview

NOT_FITTED = "not fitted"
NOT_ESTIMABLE = "no estimate"
MOST_GROUPS_NAMED = 6


class GroupsCompared:
    """Words for all of a model's groups. `naming` is that of any one of their fits."""

    def __init__(self, overview: Overview, naming: Naming) -> None:
        self.overview = overview
        self.naming = naming
        self.by = naming.label(overview.by)
        self.contrasts = [
            ContrastCompared(self, index)
            for index in range(len(overview.equality))
            if overview.estimates(index)
        ]

    def title(self) -> str:
        """Name the effect and the column that gives the groups."""
        return f"{page.title(self.naming)}, by {self.by}"

    def finding(self) -> list[str]:
        """Say how each contrast varies over the groups."""
        sentences = [sentence for contrast in self.contrasts for sentence in contrast.finding()]
        if not sentences:
            sentences.append("The effect has no single estimate that the groups can be compared by.")
        if self.naming.fit.design != "randomised" and self.naming.fit.effect_tests:
            sentences.append("These are associations and need not be causal.")
        return sentences

    def sample(self) -> list[str]:
        """Say what was fitted, to which rows."""
        overview = self.overview
        rows = fmt.count(sum(group.n or 0 for group in overview.fitted), self.naming.row)
        groups = fmt.count(len(overview.fitted), "group")
        condition = f" that meet the condition {overview.subset}" if overview.subset else ""
        sentences = [
            f"A {self.naming.family.model_name} regression was fitted separately to {groups} by {self.by}, "
            f"using {rows}{condition}."
        ]
        incomplete = sum(group.rows - (group.n or 0) for group in overview.fitted)
        if incomplete:
            sentences.append(
                f"The groups’ reports account for {fmt.count(incomplete, 'row')} that they leave out."
            )
        if overview.ungrouped:
            verb = "has" if overview.ungrouped == 1 else "have"
            sentences.append(f"Another {fmt.count(overview.ungrouped, 'row')} {verb} no value of {self.by}.")
        return sentences

    def errors(self) -> list[str]:
        """Name the kind of standard errors that all groups use, and any group that it may not suit."""
        errors = self.overview.errors
        kind = COVARIANCES[errors.leading].in_caption or "classical "
        text = f"Every group uses {kind}standard errors"
        if not errors.related:
            sentences = [f"{text}."]
        else:
            columns = " and by ".join(map(self.naming.label, errors.related.columns))
            how = "for a series in" if errors.related.kind == "serial" else "clustered by"
            sentences = [f"{text}, {how} {columns}."]
            if errors.related.is_guess:
                setting = "order" if errors.related.kind == "serial" else "cluster"
                sentences.append(
                    f"That is a guess: set {setting} to confirm it, "
                    "or cluster to none if the rows are independent."
                )
        doubtful = [
            f"{group.label} (by {group.set_aside})" for group in self.overview.fitted if group.set_aside
        ]
        if doubtful:
            groups = listing(doubtful, MOST_GROUPS_NAMED)
            sentences.append(f"The rows look related in {groups}, which these errors leave out.")
        return sentences

    def failures(self) -> list[str]:
        """Name each group that could not be fitted, with the reason."""
        return [
            f"{self.by} = {group.label}, with {fmt.count(group.rows, 'row')}: {group.problem}"
            for group in self.overview.groups
            if group.problem
        ]

    def tests_table(self) -> ResultTable:
        """Tabulate the test of the effect in each group, for an effect that has no common contrast."""
        rows: list[list[Cell]] = []
        for group in self.overview.groups:
            p = ABSENT if group.p is None else p_cell(group.p)
            mark = TRUST_STATUS_NAMES[group.trust.status] if group.trust else NOT_FITTED
            rows.append([group.label, _count(group), p, mark])
        header = [fmt.sentence_case(self.by), "n", "p", "Reliable?"]
        return ResultTable(header, rows, "The test of the effect in each group.", stub=1, aligns_points=False)


class ContrastCompared:
    """Words for one comparison that is estimated in every group."""

    def __init__(self, groups: GroupsCompared, index: int) -> None:
        self.naming = groups.naming
        self.overview = groups.overview
        self.by = groups.by
        self.index = index
        self.leading = self.overview.errors.leading
        self.test: EqualityTest | None = self.overview.equality[index]
        # What is compared is the same in every group's estimate.
        self.effect: LeadingEffect = self.overview.estimates(index)[0].effect
        self.label = leading_label(self.effect, self.naming) + (
            ", on average" if self.effect.is_averaged else ""
        )
        self.measure_title = measure_title(self.effect.measure, self.naming)

    def estimate_in(self, group: GroupResult) -> GroupEstimate | None:
        """Return a group's estimate, if it has one."""
        return None if group.problem else group.estimates[self.index]

    def values(self, group: GroupResult) -> WithEnds | None:
        """Return a group's estimate with its interval, unless it has none or the data set it no limit."""
        estimate = self.estimate_in(group)
        if not estimate or estimate.is_unlimited:
            return None
        return with_ends(self.naming, estimate.effect, self.leading)

    def texts(self, group: GroupResult) -> tuple[str, str]:
        """Print a group's estimate and its interval, or say why it has none."""
        estimate = self.estimate_in(group)
        values = self.values(group)
        if not (estimate and values):
            return phrases.NO_LIMIT if estimate else NOT_FITTED if group.problem else NOT_ESTIMABLE, ABSENT
        centre, lower, upper = measure_texts(values, self.effect.measure, self.naming)
        has_interval = self.naming.interval_by(self.leading, estimate.effect)
        return centre, f"{lower} to {upper}" if has_interval else ABSENT

    def finding(self) -> list[str]:
        """Give the lowest and the highest estimate, and say whether the groups clearly differ."""
        values = {
            group.label: values.estimate for group in self.overview.groups if (values := self.values(group))
        }
        if not values:
            return []
        by_label = {group.label: group for group in self.overview.groups}
        lowest, highest = (
            f"{self.texts(by_label[label])[0]} ({self.by} = {label})"
            for label in (min(values, key=values.__getitem__), max(values, key=values.__getitem__))
        )
        extent = f"is {lowest}" if len(values) == 1 else f"runs from {lowest} to {highest}"
        return [f"{self._subject()} {extent}.", *self._on_equality()]

    def caption(self) -> str:
        """Say what the table and the figure show."""
        kind = COVARIANCES[self.leading].in_sentence
        return f"{self._subject()} in each group, with {kind}{self.naming.level} intervals."

    def table(self) -> ResultTable:
        """Tabulate each group's estimate."""
        is_tested = bool(self.effect.changes)
        rows: list[list[Cell]] = []
        for group in self.overview.groups:
            estimate = self.estimate_in(group)
            p = estimate.effect.by(self.leading).p if estimate and not estimate.is_unlimited else None
            tested: list[Cell] = [ABSENT if p is None else p_cell(p)] if is_tested else []
            mark = TRUST_STATUS_NAMES[estimate.trust.status] if estimate else ABSENT
            rows.append([group.label, _count(group), *self.texts(group), *tested, mark])
        header = [fmt.sentence_case(self.by), "n", self.measure_title, f"{self.naming.level} interval"]
        header += ["p", "Reliable?"] if is_tested else ["Reliable?"]
        return ResultTable(header, rows, self.caption(), self._note(), stub=1, aligns_points=False)

    def _subject(self) -> str:
        """Such as "For each increase of 1 in dose, the difference in mean weight"."""
        measure = measure_name(self.effect, self.naming, self.naming.fit.design == "randomised")
        if not self.effect.changes:
            return f"The {measure}"
        first, *others = (comparison(change, self.naming) for change in self.effect.changes)
        where = f", at {self.naming.point(self.effect.context)}" if self.effect.context else ""
        if not others:
            average = " on average" if self.effect.is_averaged else ""
            return f"For {first}{where}, the {measure}{average}"
        kind = "ratio of" if self.effect.measure == "ratio" else "gap in"
        return f"For {fmt.series(others)}{where}, the {kind} the {measure} for {first}"

    def _on_equality(self) -> list[str]:
        if self.overview.groups_overlap:
            return ["The groups share clusters, so no test says whether they differ."]
        if not self.test:
            return []
        p = f"Welch’s test, {fmt.p_statement(self.test.p)}"
        if phrases.evidence(self.test.p, self.naming.fit.alpha) == "clear":
            return [f"The groups differ by more than chance would explain ({p})."]
        return [f"The groups do not clearly differ ({p})."]

    def _note(self) -> str:
        sentences = [
            "Each interval is for one group by itself, and its report gives the reason for any doubt."
        ]
        if any(not self.estimate_in(group) for group in self.overview.fitted):
            sentences.append(
                "A group has no estimate if its rows do not include the values that are compared."
            )
        return " ".join(sentences)


def _count(group: GroupResult) -> str:
    return ABSENT if group.n is None else f"{group.n:,}"

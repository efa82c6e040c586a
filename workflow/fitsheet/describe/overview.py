"""The overview of a model with `by`: what it says of all the groups together."""

from fitsheet import formatting as fmt
from fitsheet.describe.group_contrast import MOST_GROUPS_NAMED, NOT_FITTED, GroupContrast, count_cell
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.tables import ABSENT, Cell, ResultTable, p_cell
from fitsheet.describe.text import page
from fitsheet.describe.text.trust import TRUST_STATUS_NAMES
from fitsheet.errors import listing
from fitsheet.results.groups import Overview

MOST_CONTRASTS_TOLD = 3


class GroupsCompared:
    """Words for all of a model's groups. `naming` is that of any one of their fits."""

    def __init__(self, overview: Overview, naming: Naming) -> None:
        self.overview = overview
        self.naming = naming
        self.by = naming.label(overview.by)
        estimated = [index for index in range(len(overview.equality)) if overview.estimates(index)]
        self.contrasts = [GroupContrast(overview, index, naming) for index in estimated]

    def title(self) -> str:
        """Name the effect and the column that gives the groups."""
        return f"{page.title(self.naming)}, by {self.by}"

    def finding(self) -> list[str]:
        """Say how the first contrasts vary over the groups, and which groups to set aside."""
        told = self.contrasts[:MOST_CONTRASTS_TOLD]
        sentences = [sentence for contrast in told for sentence in contrast.finding()]
        if not self.contrasts:
            sentences.append("The effect has too many estimates to compare, so each group has only its test.")
        elif len(self.contrasts) > len(told):
            sentences.append(
                f"The overview has {fmt.count(len(self.contrasts) - len(told), 'more comparison')}."
            )
        if self.naming.fit.design != "randomised" and self.naming.fit.effect_tests:
            sentences.append("These are associations and need not be causal.")
        unreliable = [
            group.label for group in self.overview.fitted if group.trust and group.trust.status == "no"
        ]
        if unreliable:
            groups = listing(unreliable, MOST_GROUPS_NAMED)
            sentences.append(f"Do not rely on the estimate for {self.by} = {groups}.")
        return sentences

    def sample(self) -> list[str]:
        """Say what was fitted, to which rows."""
        overview = self.overview
        rows = fmt.count(sum(group.n or 0 for group in overview.fitted), self.naming.row)
        groups = fmt.count(len(overview.fitted), "group")
        if len(overview.fitted) < len(overview.groups):
            groups = f"{len(overview.fitted):,} of {len(overview.groups):,} groups"
        condition = f" that meet the condition {overview.subset}" if overview.subset else ""
        sentences = [
            f"A {self.naming.family.model_name} regression was fitted separately to {groups} by {self.by}, "
            f"using {rows}{condition}."
        ]
        unused = sum(group.rows - (group.n or 0) for group in overview.fitted)
        if unused:
            sentences.append(
                f"It leaves out {fmt.count(unused, 'row')} of those groups, as their reports explain."
            )
        if overview.ungrouped:
            sentences.append(
                f"It leaves out {fmt.count(overview.ungrouped, 'row')} with no value of {self.by}."
            )
        return sentences

    def errors(self) -> list[str]:
        """Name the kind of standard errors that all groups use, and what they suppose."""
        sentences = self._kind_of_errors()
        doubtful = [
            f"{group.label} (by {group.set_aside})" for group in self.overview.fitted if group.set_aside
        ]
        if doubtful:
            groups = listing(doubtful, MOST_GROUPS_NAMED)
            sentences.append(f"The rows look related in {groups}, which these errors leave out.")
        if self.overview.shared_units:
            unit = self.naming.label(self.overview.shared_units)
            sentences.append(
                f"The same {unit} is in several groups, so no test says whether the groups differ."
            )
        elif any(self.overview.equality):
            sentences.append("Welch’s test supposes that no subject is in two groups.")
        elif any(len(contrast.values) > 1 for contrast in self.contrasts):
            sentences.append("Too few groups are large and sound enough for a test of whether they differ.")
        return sentences

    def failures(self) -> list[str]:
        """Name each group that could not be fitted, with the reason."""
        return [
            f"{self.by} = {group.label}, with {fmt.count(group.rows, 'row')}: {group.problem}"
            for group in self.overview.groups
            if group.problem
        ]

    def tests_table(self) -> ResultTable:
        """Tabulate the test of the effect as a whole in each group."""
        rows: list[list[Cell]] = []
        for group in self.overview.groups:
            p = ABSENT if group.p is None else p_cell(group.p)
            mark = TRUST_STATUS_NAMES[group.trust.status] if group.trust else NOT_FITTED.capitalize()
            rows.append([group.label, count_cell(group), p, mark])
        header = [fmt.sentence_case(self.by), "n", "p", "Reliable?"]
        return ResultTable(header, rows, "The test of the effect in each group.", stub=1, aligns_points=False)

    def _kind_of_errors(self) -> list[str]:
        errors = self.overview.errors
        kind = COVARIANCES[errors.leading].in_caption or "classical "
        text = f"Every group uses {kind}standard errors"
        if not errors.related:
            return [f"{text}."]
        is_series = errors.related.kind == "serial"
        columns = " and by ".join(map(self.naming.label, errors.related.columns))
        sentences = [f"{text}, {'for a series in' if is_series else 'by'} {columns}."]
        if errors.related.is_guess:
            confirm = f"set {'order' if is_series else 'cluster'} to confirm it"
            sentences.append(f"That is a guess: {confirm}, or cluster to none if the rows are independent.")
        return sentences

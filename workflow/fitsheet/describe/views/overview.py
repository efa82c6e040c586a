"""A model with `by` as a template sees it."""

from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe.group_contrast import GroupContrast
from fitsheet.describe.naming import Naming
from fitsheet.describe.overview import GroupsCompared
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.results.groups import GroupResult, Overview


class OverviewView(View):
    """What a template gets as `models.NAME`, if that model has `by`. Contrasts are counted from 1."""

    def __init__(self, subject: str, overview: Overview, naming: Naming, context: Context) -> None:
        super().__init__(subject, context)
        self._overview = overview
        self._compared = GroupsCompared(overview, naming)
        self.title = protect(self._compared.title())
        self.formula = protect(overview.formula)
        self.by = protect(self._compared.by)
        self.level = overview.level
        self.contrasts = [protect(contrast.label) for contrast in self._compared.contrasts]

    @property
    def groups(self) -> list[Record]:
        """Each group, with its estimate of the first contrast."""
        return [self._record(group) for group in self._overview.groups]

    def sentences(self, topic: str) -> list[str]:
        """Give the sentences on the "finding", the "sample", the "errors" or the "failures"."""
        compared = self._compared
        topics = {
            "finding": compared.finding,
            "sample": compared.sample,
            "errors": compared.errors,
            "failures": compared.failures,
        }
        return [protect(sentence) for sentence in choose(topic, "topic", topics)()]

    def say(self, topic: str = "finding") -> str:
        """Join the sentences on one topic."""
        return protect(" ".join(self.sentences(topic)))

    def table(
        self,
        kind: str = "groups",
        contrast: int = 1,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set each group's estimate of one contrast, or its test of the effect if there is no contrast."""
        has_only_tests = not self.contrasts and contrast == 1
        tables = {
            "groups": self._compared.tests_table
            if has_only_tests
            else lambda: self._contrast(contrast).table(),
            "tests": self._compared.tests_table,
        }
        return self._table(choose(kind, "table", tables)(), caption, id, blank, tolerance)

    def figure(
        self,
        kind: str = "forest",
        contrast: int = 1,
        caption: str | None = None,
        id: str | None = None,
        width: float | None = None,
    ) -> Markup:
        """Set the forest plot of one contrast."""
        chosen = choose(kind, "figure", {"forest": self._contrast(contrast)})
        self._is_narrow(width)  # It refuses a width that is out of range.

        def paint() -> list[Any]:
            from fitsheet.describe.figures.overview import forest_of_groups  # matplotlib is slow to load

            return forest_of_groups(chosen)

        panels = self._context.paint(f"{self._subject} forest {contrast}", paint)
        images = self._images(panels, kind, width, interpret=lambda _topic: " ".join(chosen.finding()))
        return self._builder.figure(images, self._caption(caption, chosen.caption()), id)

    def _contrast(self, number: int) -> GroupContrast:
        contrasts = self._compared.contrasts
        if not (isinstance(number, int) and 1 <= number <= len(contrasts)):
            known = fmt.count(len(contrasts), "contrast")
            raise InputError(f"The groups are compared by {known}, counted from 1, so there is no {number}.")
        return contrasts[number - 1]

    def _record(self, group: GroupResult) -> Record:
        contrasts = self._compared.contrasts
        values = contrasts[0].values.get(group.label) if contrasts else None
        estimate = contrasts[0].estimate_in(group) if contrasts else None
        numbers = values._asdict() if values else dict.fromkeys(("estimate", "lower", "upper"))
        numbers["p"] = contrasts[0].p_in(group) if contrasts else group.p
        return Record(
            Record.of(numbers),
            label=protect(group.label),
            folder=protect(group.folder),
            n=group.n,
            trust=estimate.trust.status if estimate else "",
            problem=protect(group.problem or ""),
        )

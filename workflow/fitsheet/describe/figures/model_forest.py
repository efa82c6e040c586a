"""What a model's forest plot shows: its rows and its words. `forest.py` paints them."""

from typing import Any

from fitsheet import formatting as fmt
from fitsheet.describe import shown_coefficients as coefficients
from fitsheet.describe.figures.canvas import Panel
from fitsheet.describe.figures.forest import ForestRow, draw_forest
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import NO_LIMIT
from fitsheet.describe.text.coefficients import role
from fitsheet.describe.text.inference import interval_name
from fitsheet.describe.text.trust import concerns
from fitsheet.errors import InputError
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import Coefficient


class ModelForest:
    """A model's ratios, or its coefficients if it has none. The numbers are those of `model_table`."""

    def __init__(
        self,
        naming: Naming,
        diagnostics: Diagnostics,
        covariance: CovarianceName,
        terms: Any = None,
        per: Any = None,
    ) -> None:
        self._naming = naming
        self._diagnostics = diagnostics
        self._covariance = covariance
        self._is_ratio = bool(naming.log_of_base)
        self._listed = self._usual() if terms is None else self._named(terms)
        [self._per] = coefficients.step_sizes(per, [naming])
        coefficients.refuse_idle_steps(self._per, self._listed)
        self.rows = self._rows()

    def _is_drawable(self, coefficient: Coefficient) -> bool:
        return bool(coefficient.parts) and not self._naming.is_part_of_a_curve(coefficient)

    def _usual(self) -> list[Coefficient]:
        naming = self._naming
        drawable = list(filter(self._is_drawable, naming.fit.coefficients))
        if not drawable:
            raise InputError(
                'This model has no slope or level for a forest plot. Use figure("effect") for a curve.'
            )
        return sorted(drawable, key=lambda coefficient: not coefficients.is_of_effect(coefficient, naming))

    def _named(self, terms: Any) -> list[Coefficient]:
        listed = {}
        for name in coefficients.term_names(terms):
            coefficients.require_named(name, [self._naming], "terms")
            for coefficient in coefficients.named(name, self._naming):
                if not self._is_drawable(coefficient):
                    raise InputError(
                        f"A forest plot shows no intercept or curve. Remove {name} from `terms`."
                    )
                listed[coefficient.term] = coefficient
        return list(listed.values())

    def _rows(self) -> list[ForestRow]:
        naming = self._naming
        rows = []
        for term, of_term in coefficients.by_term(self._listed).items():
            variable = term[0]
            if len(term) > 1 or variable not in naming.fit.factor_levels:
                rows += [self._row(coefficient, self._label(coefficient)) for coefficient in of_term]
                continue
            rows.append(ForestRow(naming.describe(variable), None, None, None, ""))
            baseline = coefficients.baseline(variable, of_term[0], naming)
            if baseline is not None:
                null = 1 if self._is_ratio else 0
                rows.append(ForestRow(f"  {baseline}", null, null, null, "Reference"))
            rows += [self._row(coefficient, f"  {coefficient.parts[0][1]}") for coefficient in of_term]
        return rows

    def _step(self, coefficient: Coefficient) -> float:
        return coefficients.step_size(coefficient, self._naming, self._per, self._is_ratio)

    def _label(self, coefficient: Coefficient) -> str:
        return " × ".join(coefficients.part_labels(coefficient, self._naming, self._step(coefficient)))

    def _row(self, coefficient: Coefficient, label: str) -> ForestRow:
        mark = coefficients.mark_of(coefficient, self._naming, self._diagnostics)
        sign = coefficients.SIGNS[mark.status] if mark else ""
        per = self._step(coefficient)
        numbers = coefficients.shown(coefficient, self._naming, self._covariance, self._is_ratio, per)
        if not numbers:
            return ForestRow(label, None, None, None, NO_LIMIT + sign)
        estimate, *ends = numbers.texts(numbers.has_interval)
        if not numbers.has_interval:
            point = numbers.values.estimate
            return ForestRow(label, point, point, point, estimate + sign)
        return ForestRow(label, *numbers.values, f"{estimate}{sign} ({' to '.join(ends)})")

    @property
    def _measure(self) -> str:
        return self._naming.family.ratio_name if self._is_ratio else "coefficient"

    @property
    def _subject(self) -> str:
        return fmt.sentence_case(
            f"{self._measure}s for {self._naming.y if self._is_ratio else self._naming.modelled}"
        )

    @property
    def caption(self) -> str:
        """What the plot shows."""
        naming = self._naming
        intervals = "" if naming.fit.exact else f", with {interval_name(naming, self._covariance)}s"
        sentences = [f"{self._subject}{intervals}."]
        if any(self._step(coefficient) != 1 for coefficient in self._listed):
            sentences.append("A slope is for one unit, unless its label says otherwise.")
        elif any(level is None for coefficient in self._listed for _, level in coefficient.parts):
            sentences.append("A slope is for one unit.")
        return " ".join(sentences)

    @property
    def note(self) -> str:
        """What a reader could be misled by. It follows any caption."""
        naming = self._naming
        marks = [coefficients.mark_of(coefficient, naming, self._diagnostics) for coefficient in self._listed]
        sentences = [
            f"{coefficients.sign_key(mark)}: {concerns(mark, self._diagnostics, naming.label)}."
            for mark in marks
            if mark
        ]
        rest = coefficients.labels_of_the_rest(self._listed, naming)
        if rest:
            sentences.append(f"Not shown: {rest}.")
        if naming.fit.absorbed:
            sentences.append(f"Absorbed: {fmt.series(map(naming.label, naming.fit.absorbed))}.")
        held = coefficients.held_in_interactions(self._listed, naming)
        if held:
            sentences.append(f"A term that also interacts is given at {held}.")
        if any(role(coefficient, naming) == "curve" for coefficient in self._listed):
            sentences.append(coefficients.ON_CURVES)
        if naming.fit.separation:
            sentences.append("Because of separation, the estimates are Firth’s penalised ones.")
        return " ".join(dict.fromkeys(sentences))

    def paint(self) -> list[Panel]:
        """Draw the rows."""
        naming = self._naming
        measure = fmt.sentence_case(self._measure)
        if self._is_ratio:
            axis = f"{measure} (log scale)"
        else:
            axis = f"Difference in {naming.axis(naming.response, starts_sentence=False)}"
        heading = measure if naming.fit.exact else f"{measure} ({naming.level} interval)"
        return draw_forest(self.rows, axis, heading, f"A forest plot. {self._subject}.", self._is_ratio)

"""The two tables of a report's estimates: the main one, in the terms of the finding, and the coefficients."""

from math import ceil
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import WithEnds, is_separated, with_ends
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.phrases import NO_LIMIT, difference_unit
from fitsheet.describe.precision import (
    coefficient_decimals,
    per_cent_change_text,
    ratio_texts,
    without_noise,
)
from fitsheet.describe.shown_coefficients import by_term
from fitsheet.describe.tables import ABSENT, Cell, ResultTable, p_cell
from fitsheet.describe.text.leading import comparison_label, leading_label, shared_decimals
from fitsheet.describe.text.page import fitted_name
from fitsheet.describe.text.trust import TRUST_STATUS_NAMES, concerns
from fitsheet.formula.derived import term_as_columns
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import reads
from fitsheet.results.diagnostics import WORST_FIRST, Diagnostics, Trust
from fitsheet.results.fit import Coefficient, Effect, Estimate, LeadingEffect, Measure, Predictor

# The lines of the main table, unless its page has less room.
USUAL_LINES = 16
# A longer label takes another line.
LABEL_LENGTH = 52
# A control that needs more rows than this is one line.
MOST_ROWS_OF_A_CONTROL = 4
# In the table of coefficients, so is a term with more than this.
MOST_COEFFICIENTS_OF_A_CONTROL = 8
MOST_COEFFICIENTS = 60
MOST_NAMED = 3


class Line(NamedTuple):
    """One row of the main table."""

    label: str
    estimate: str = ""
    interval: str = ""
    p: Cell = ""
    mark: str = ""


def main_table(naming: Naming, diagnostics: Diagnostics, lines: int = USUAL_LINES) -> ResultTable:
    """Tabulate the leading effects and then the controls, all in one measure, in about so many lines."""
    return _MainTable(naming, diagnostics).table(lines)


class _MainTable:
    def __init__(self, naming: Naming, diagnostics: Diagnostics) -> None:
        self.naming = naming
        self.fit = naming.fit
        self.diagnostics = diagnostics
        self.leading = diagnostics.leading
        self.predictors_of = {
            coefficient.term: _predictors_of(coefficient, naming) for coefficient in self.fit.coefficients
        }
        if self.fit.leading_effects:
            self.measure: Measure = self.fit.leading_effects[0].measure
        elif naming.family.is_linear:
            self.measure = "relative" if self.fit.response.scale.log_of_base else "difference"
        else:
            self.measure = "ratio"

    def table(self, lines: int) -> ResultTable:
        absorbed = [Line(_absorbed_label(self.naming))] if self.fit.absorbed else []
        room = lines - _height(absorbed)
        controls = self._controls()
        effects = _cut(self._effects(), room - bool(controls), "estimate")
        blocks = {
            "Of interest": effects,
            "Adjusted for": self._fitted_into(controls, room - _height(effects)),
            "Absorbed": absorbed,
        }
        header = [
            "Comparison",
            measure_title(self.measure, self.naming),
            f"{self.naming.level} interval",
            "p",
            "Reliable?",
            "Role",
        ]
        rows: list[list[Cell]] = [
            [*line, "" if index else role]
            for role, block in blocks.items()
            for index, line in enumerate(block)
        ]
        shown = blocks["Adjusted for"]
        marks = [TRUST_STATUS_NAMES[status] for status in WORST_FIRST]
        lower = marks[: WORST_FIRST.index(self.diagnostics.trust["effect"].status)]
        is_unexplained = any(line.mark in lower for line in shown)
        # The role is read first, and only where there are several.
        columns = [5, 0, 1] if controls or absorbed else [0, 1]
        stub = len(columns) - 1
        if not self.fit.exact:
            columns += [2, 4] if self.measure == "mean" else [2, 3, 4]
        return ResultTable(
            [header[column] for column in columns],
            [[row[column] for column in columns] for row in rows],
            self._caption(),
            "The table of coefficients says why a control’s mark is lower." if is_unexplained else "",
            stub=stub,
            aligns_points=False,
        )

    def _caption(self) -> str:
        naming = self.naming
        subject = {
            "difference": f"Differences in {fitted_name(naming)}",
            "relative": f"Percentage differences in {naming.y}",
            "ratio": f"{naming.family.ratio_name.capitalize()}s for {naming.y}",
            "transformed": f"Differences in mean {naming.modelled}",
            "mean": fmt.sentence_case(fitted_name(naming)),
        }[self.measure]
        kind = COVARIANCES[self.leading].in_sentence
        text = f"{subject}, with {kind}intervals." if kind and not self.fit.exact else f"{subject}."
        picked_from = max((effect.picked_from for effect in self.fit.leading_effects), default=0)
        if picked_from and not self.fit.exact:
            text += f" The interval allows for picking the most extreme of {picked_from:,} comparisons."
        return text

    def _effects(self) -> list[Line]:
        lines: list[Line] = []
        for effect in self.fit.leading_effects:
            mark = (
                self.diagnostics.lowest_mark(effect.contrast) if lines else self.diagnostics.trust["effect"]
            )
            lines.append(self._leading_line(effect, mark))
        told = [effect.predictors for effect in self.fit.leading_effects]
        for test in self.fit.effect_tests:
            if test.predictors not in told:
                label = " × ".join(map(self.naming.label, test.predictors))
                lines.append(Line(f"{label} (joint test)", p=_p(test.by(self.leading).p)))
        return lines

    def _leading_line(self, effect: LeadingEffect, mark: Trust | None) -> Line:
        label = leading_label(effect, self.naming)
        if effect.is_averaged:
            label += ", on average"
        if effect.measure == "transformed" != self.measure:
            label += f", in {self.naming.modelled}"
        predictors = [change.predictor for change in effect.changes]
        return self._line(label, predictors, effect, effect.measure, effect.by(self.leading).p, mark)

    def _line(
        self,
        label: str,
        predictors: list[str],
        estimate: Estimate,
        measure: Measure,
        p: float | None,
        mark: Trust | None,
    ) -> Line:
        status = TRUST_STATUS_NAMES[mark.status] if mark else ""
        if any(is_separated(name, self.naming) for name in predictors) and self._is_unlimited(mark):
            return Line(label, NO_LIMIT, ABSENT, ABSENT, status)
        values = with_ends(self.naming, estimate, self.leading)
        centre, lower, upper = measure_texts(values, measure, self.naming)
        has_interval = self.naming.interval_by(self.leading, estimate)
        return Line(label, centre, f"{lower} to {upper}" if has_interval else ABSENT, _p(p), status)

    def _is_unlimited(self, mark: Trust | None) -> bool:
        """Of a predictor that separates the outcomes, only some levels may do so."""
        return self.fit.is_fully_separated or mark is None or "separation" in mark.because

    def _controls(self) -> dict[str, list[Line]]:
        """The rows of each predictor that the effects do not account for."""
        told = {name for test in self.fit.effect_tests for name in test.predictors}
        for effect in self.fit.leading_effects:
            told.update(change.predictor for change in effect.changes)
        controls = {}
        for predictor in self.fit.predictors:
            if predictor.name in told or predictor.name in self.fit.absorbed:
                continue
            effects = [effect for effect in self.fit.effects if effect.predictor == predictor.name]
            is_listed = 0 < len(effects) <= MOST_ROWS_OF_A_CONTROL and not predictor.partners
            controls[predictor.name] = (
                list(map(self._control_line, effects)) if is_listed else [self._one_line(predictor)]
            )
        return controls

    def _control_line(self, effect: Effect) -> Line:
        told = {"ratio": effect.ratio, "relative": effect.relative, "difference": effect.absolute}
        coefficients = [
            coefficient
            for coefficient in self.fit.coefficients
            if effect.predictor in self.predictors_of[coefficient.term]
        ]
        of_level = [coefficient for coefficient in coefficients if coefficient.parts[0][1] == effect.end]
        return self._line(
            comparison_label(effect, self.naming),
            [effect.predictor],
            told.get(self.measure) or effect,
            self.measure,
            effect.by(self.leading).p,
            self.diagnostics.lowest_mark(coefficient.term for coefficient in of_level or coefficients),
        )

    def _one_line(self, predictor: Predictor) -> Line:
        """A control without its estimates, and with the test of all its terms."""
        details = []
        if len(predictor.levels) > 2:
            details.append(fmt.count(len(predictor.levels), "level"))
        if predictor.partners:
            details.append(f"interacts with {_some(list(map(self.naming.label, predictor.partners)))}")
        label = f"{self.naming.label(predictor.name)} ({'; '.join(details) or 'a curve'})"
        # Errors that are clustered by a column cannot test that column.
        if any(clusters.column == predictor.name for clusters in self.diagnostics.errors.clusters):
            return Line(label)
        return Line(label, p=_p(predictor.by(self.leading).p))

    def _fitted_into(self, controls: dict[str, list[Line]], room: int) -> list[Line]:
        """Give the longest controls one line each, and then count the last ones, until the rest fit."""
        controls = dict(controls)
        for name in sorted(controls, key=lambda name: -len(controls[name])):
            if len(controls[name]) > 1 and sum(map(_height, controls.values())) > room:
                controls[name] = [self._one_line(self.naming.predictors[name])]
        return _cut([line for lines in controls.values() for line in lines], room, "predictor")


def _predictors_of(coefficient: Coefficient, naming: Naming) -> set[str]:
    term = tuple(parse(variable) for variable, _ in coefficient.parts)
    return set(reads(term_as_columns(term, naming.derived)))


def _absorbed_label(naming: Naming) -> str:
    absorbed = naming.fit.absorbed
    return fmt.series(f"{naming.label(name)} ({fmt.count(size, 'level')})" for name, size in absorbed.items())


def _height(lines: list[Line]) -> int:
    return sum(ceil(len(line.label) / LABEL_LENGTH) for line in lines)


def _cut(lines: list[Line], room: int, noun: str) -> list[Line]:
    """The first lines that fit the room, and a last that counts the others."""
    if _height(lines) <= room or len(lines) < 2:
        return lines
    # The leading estimate is always shown.
    kept = lines[:1] if noun == "estimate" else []
    while _height(lines[: len(kept) + 1]) < room:
        kept = lines[: len(kept) + 1]
    others = f"other {noun}" if kept else noun
    return [*kept, Line(f"{fmt.count(len(lines) - len(kept), others)} (see the coefficients)")]


def _p(p: float | None) -> Cell:
    return ABSENT if p is None else p_cell(p)


def measure_title(measure: Measure, naming: Naming) -> str:
    """Return the heading of a column of estimates in this measure."""
    if measure == "ratio":
        return naming.family.ratio_name.capitalize()
    if measure == "mean":
        return "Estimate"
    unit = difference_unit(naming.y_unit) if measure == "difference" else None
    return titled_with_unit("Difference", unit)


def measure_texts(
    values: WithEnds, measure: Measure, naming: Naming, decimals: int | None = None
) -> list[str]:
    """Print an estimate and its two ends, by default to the figures that the finding gives them."""
    if decimals is None:
        decimals = shared_decimals(values, 100 if measure == "relative" else 1)
    if measure == "ratio":
        texts = ratio_texts(values)
    elif measure == "mean":
        texts = [naming.amount(value) for value in values]
    elif measure == "relative":
        texts = [f"{fmt.signed(per_cent_change_text(value or 0, decimals))}%" for value in values]
    else:
        texts = [fmt.signed(fmt.number(value, decimals)) for value in values]
    return [NO_LIMIT if value is None else text for value, text in zip(values, texts, strict=True)]


def _some(labels: list[str]) -> str:
    if len(labels) > MOST_NAMED + 1:
        labels = [*labels[:MOST_NAMED], f"{len(labels) - MOST_NAMED:,} others"]
    return fmt.series(labels)


def coefficient_table(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the coefficients on the model's scale, the effect's first, each with its interval and mark."""
    fit = naming.fit
    listed, summaries = _coefficients_to_list(naming)
    header = ["Term", "Estimate", "SE", f"{naming.level} interval", "p", "Reliable?"]
    rows = [[naming.term(each), *_coefficient_cells(each, naming, diagnostics)] for each in listed]
    rows += [[summary, "", "", "", "", ""] for summary in summaries]
    width = 2 if fit.exact else len(header)

    caption = "Coefficients"
    if not naming.family.is_linear:
        caption += f" on the scale of the {naming.family.link_scale_name}"
    elif fit.scale != "identity":
        caption += f" on the scale of {naming.modelled}"
    kind = COVARIANCES[diagnostics.leading].in_caption
    if kind and not fit.exact:
        caption += f", with {kind}standard errors"

    notes = [] if fit.exact else _reasons_for_marks(listed, naming, diagnostics)
    if any(map(naming.is_part_of_a_curve, listed)):
        notes.append("The parts of a curve mean nothing one by one.")
    if fit.separation:
        notes.append("Because of separation, the estimates are Firth’s penalised ones.")
    if len(listed) < len(fit.coefficients):
        notes.append("results.json has every coefficient.")
    return ResultTable(header[:width], [row[:width] for row in rows], f"{caption}.", " ".join(notes), stub=1)


def _coefficients_to_list(naming: Naming) -> tuple[list[Coefficient], list[str]]:
    """The coefficients that get a row each, and the labels of the rows that stand for the rest."""
    fit = naming.fit
    terms = by_term(fit.coefficients)
    effects = [set(test.predictors) for test in fit.effect_tests]

    of_effects = []
    of_controls = []
    summaries = []
    intercept = terms.pop((), [])
    for term, coefficients in terms.items():
        if _predictors_of(coefficients[0], naming) in effects:
            of_effects += coefficients
        elif len(coefficients) <= MOST_COEFFICIENTS_OF_A_CONTROL:
            of_controls += coefficients
        else:
            summaries.append(f"{' × '.join(map(naming.describe, term))} ({len(coefficients):,} coefficients)")
    listed = of_effects + of_controls
    if len(listed) + len(summaries) > MOST_COEFFICIENTS:
        listed = listed[:MOST_COEFFICIENTS]
        summaries = [fmt.count(len(fit.coefficients) - len(listed) - len(intercept), "other coefficient")]
    if fit.absorbed:
        summaries.append(f"Absorbed: {_absorbed_label(naming)}")
    return listed + intercept, summaries


def _coefficient_cells(coefficient: Coefficient, naming: Naming, diagnostics: Diagnostics) -> list[Cell]:
    if naming.fit.exact:
        return [fmt.exact(without_noise(coefficient, naming.fit))]
    mark = diagnostics.marks.get(coefficient.term)
    status = TRUST_STATUS_NAMES[mark.status] if mark else ""
    if naming.fit.is_unbounded(coefficient):
        return [NO_LIMIT, ABSENT, ABSENT, ABSENT, status]
    inference = coefficient.by(diagnostics.leading)
    decimals = coefficient_decimals(coefficient)
    estimate, lower, upper = (
        fmt.signed(fmt.number(value, decimals))
        for value in with_ends(naming, coefficient, diagnostics.leading)
    )
    if not inference.se:
        return [estimate, ABSENT, ABSENT, ABSENT, status]
    return [estimate, fmt.number(inference.se, decimals), f"{lower} to {upper}", _p(inference.p), status]


def _reasons_for_marks(listed: list[Coefficient], naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """A sentence for each reason that lowers a mark, with the coefficients that it bears on."""
    terms_by_reason: dict[tuple[str, str], list[str]] = {}
    for coefficient in listed:
        mark = diagnostics.marks.get(coefficient.term)
        if mark and mark.status != "yes":
            reason = (TRUST_STATUS_NAMES[mark.status], concerns(mark, diagnostics, naming.label))
            terms_by_reason.setdefault(reason, []).append(naming.term(coefficient))
    return [
        f"“{status}” {'throughout' if len(terms) == len(listed) else f'for {_some(terms)}'}: {reason}."
        for (status, reason), terms in terms_by_reason.items()
    ]

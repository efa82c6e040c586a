"""The note below a table of models: how to read it, and what a reader could be misled by."""

from collections.abc import Callable, Sequence

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES
from fitsheet.describe.shown_coefficients import (
    SIGN_MEANINGS,
    SIGNS,
    by_term,
    held_in_interactions,
    is_of_effect,
    term_label,
)
from fitsheet.describe.side_by_side.options import Column, Options
from fitsheet.describe.side_by_side.rows import Row, left_out_of, listed_in
from fitsheet.describe.text.trust import concerns
from fitsheet.results.fit import Coefficient


def note(columns: Sequence[Column], rows: Sequence[Row], options: Options) -> str:
    """Return the sentences below the table."""

    def for_each(sentence: str, describe: Callable[[Column], list[str]]) -> list[str]:
        """Fill in a sentence for each thing that is said, with the models that it is said of."""
        models: dict[str, list[str]] = {}
        for column in columns:
            for text in dict.fromkeys(describe(column)):
                models.setdefault(text, []).append(column.name)
        return [
            sentence.format(text, where="" if len(columns) == 1 else f" in {fmt.series(names)}")
            for text, names in models.items()
            if text
        ]

    sentences = [_key(columns, options), _stars(options)]
    for status, meaning in SIGN_MEANINGS.items():
        sentences += for_each(
            f"{SIGNS[status]}{fmt.NO_BREAK}{meaning}{{where}}: {{}}.",
            lambda column, status=status: _reasons(column, rows, status),  # type: ignore[misc]
        )
    sentences += for_each("Not shown{where}: {}.", lambda column: [_left_out(column, rows)])
    sentences += for_each(
        "A term that also interacts{where} is given at {}.",
        lambda column: [held_in_interactions(listed_in(column, rows), column.naming)],
    )
    sentences += for_each(
        "The terms other than {}{where} are only controls.", lambda column: [_effect(column, rows)]
    )
    sentences += for_each("The errors{where} {}.", _on_errors)
    sentences += for_each("The estimates{where} are {}.", _on_separation)
    if any(
        column.naming.is_part_of_a_curve(each) for row in rows for column, each in row.coefficients.items()
    ):
        sentences.append("The parts of a curve mean nothing one by one.")
    return " ".join(filter(None, sentences))


def _key(columns: Sequence[Column], options: Options) -> str:
    levels = {column.naming.level for column in columns}
    level = f"{levels.pop()} " if len(levels) == 1 else ""
    names = {"se": "standard error", "interval": f"{level}confidence interval", "p": "p-value"}
    key = f"Under each estimate is its {fmt.series(names[name] for name in options.statistics)}."
    if "se" in options.statistics and any(column.is_ratio for column in columns):
        key += " A ratio’s standard error is by the delta method."
    return key


def _stars(options: Options) -> str:
    keys = [
        fmt.NO_BREAK.join(["*" * count, "p", "<", fmt.exact(threshold)])
        for count, threshold in enumerate(options.stars, start=1)
    ]
    return f"{', '.join(keys)}." if keys else ""


def _reasons(column: Column, rows: Sequence[Row], status: str) -> list[str]:
    diagnostics = column.diagnostics
    marks = [diagnostics.marks.get(coefficient.term) for coefficient in listed_in(column, rows)]
    return [
        concerns(mark, diagnostics, column.naming.label) for mark in marks if mark and mark.status == status
    ]


def _left_out(column: Column, rows: Sequence[Row]) -> str:
    naming = column.naming
    partly_shown = by_term(listed_in(column, rows))
    terms = sorted(by_term(left_out_of(column, rows)), key=lambda term: not term)
    return fmt.series(
        f"the rest of {term_label(term, naming)}" if term in partly_shown else term_label(term, naming)
        for term in terms
    )


def _effect(column: Column, rows: Sequence[Row]) -> str:
    """The effect, if controls stand beside it and the author has singled it out or randomised it."""
    naming = column.naming
    fit = naming.fit
    slopes = [coefficient for coefficient in fit.coefficients if coefficient.parts]
    is_usual = not slopes or (is_of_effect(slopes[0], naming) and fit.design != "randomised")
    effects = by_term(coefficient for coefficient in slopes if is_of_effect(coefficient, naming))
    of_effects = {variable for term in effects for variable in term}

    def is_control(coefficient: Coefficient) -> bool:
        return bool(coefficient.parts) and of_effects.isdisjoint(
            variable for variable, _ in coefficient.parts
        )

    if is_usual or not any(map(is_control, listed_in(column, rows))):
        return ""
    return fmt.series(term_label(term, naming) for term in effects)


def _on_errors(column: Column) -> list[str]:
    diagnostics = column.diagnostics
    if column.covariance != diagnostics.leading:
        kind = COVARIANCES[diagnostics.leading].in_caption or "classical "
        return [f"are not the {kind}ones that the model’s report leads with"]
    if diagnostics.errors.is_guess:
        return ["rest on a guess from the data at how the rows are related"]
    return []


def _on_separation(column: Column) -> list[str]:
    return ["Firth’s penalised ones, because of separation"] if column.naming.fit.separation else []

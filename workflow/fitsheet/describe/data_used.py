"""Which rows a model used, and how to read its equation."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming

_MARKER_LIKE = ("NA", "N/A", "n/a", "NaN", "NULL", "null", "#N/A", "?")


def data_used(naming: Naming) -> list[str]:
    fit, usage = naming.fit, naming.fit.usage
    source = usage.source
    sentences = [f"The file {source.file} has {fmt.count(source.rows, 'row')} of data.", *source.notes]
    if fit.subset:
        sentences.append(f"The condition {fit.subset} leaves out {fmt.count(usage.filtered_out, 'row')}.")
    if fit.n_dropped_missing:
        lacking = fmt.series(f"{n:,} in {name}" for name, n in usage.missing_by_column.items())
        sentences.append(f"Missing values ({lacking}) remove {fmt.count(fit.n_dropped_missing, 'row')}.")
    used = fmt.count(fit.n, "row")
    sentences.append(f"The model uses all {used}." if fit.n == source.rows else f"The model uses {used}.")
    for name in fit.columns:
        if info := source.column(name):
            if info.name != name:
                sentences.append(f"The name {name} was matched to the column {info.name}.")
            if info.missing:
                markers = fmt.series(
                    f"{n:,} marked {marker}" if marker else f"{n:,} blank"
                    for marker, n in info.missing.items()
                )
                sentences.append(f"Cells of {info.name} read as missing: {markers}.")
            for level in (level for level in info.levels if level in _MARKER_LIKE):
                sentences.append(
                    f"In {info.name}, {level} is read as a category; "
                    "list it under “missing” if it marks a missing value."
                )
    return sentences


def equation_notes(naming: Naming) -> list[str]:
    fit, notes = naming.fit, []
    if fit.factor_levels:
        coded = {part for coefficient in fit.coefficients for part in coefficient.parts}
        baselines = [
            f"{naming.describe(name)} = {levels[0]}"
            for name, levels in fit.factor_levels.items()
            if (name, levels[0]) not in coded
        ]
        notes.append("A term in square brackets is 1 when it is true and 0 otherwise.")
        if baselines:
            notes.append(f"The baseline is {fmt.series(baselines)}.")
    for predictor in fit.predictors:
        if predictor.origin is not None:
            notes.append(
                f"The slope for {naming.label(predictor.name)} is per day since {fmt.date(predictor.origin)}."
            )
    if "log(" in fit.formula:
        notes.append("Here log is the natural logarithm.")
    if fit.weights:
        notes.append(f"Rows are weighted by {fit.weights}, taken as the inverse of their variance.")
    return notes

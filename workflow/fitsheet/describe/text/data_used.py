"""Which rows and columns of its file a model used."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.results.fit import FitResult

MOST_CELLS_NAMED = 4
MOST_COLUMNS_NAMED = 4


def data_used(fit: FitResult) -> list[str]:
    """Account for every row of the file, and say how the model's columns were read."""
    source = fit.usage.source
    sentences = [f"The file {source.file} has {fmt.count(source.rows, 'row')} of data.", *source.notes]
    if fit.subset:
        sentences.append(f"The condition {fit.subset} leaves out {fmt.count(fit.usage.filtered_out, 'row')}.")
    sentences += _rows_lost(fit)
    rows = fmt.count(fit.n, "row")
    sentences.append(f"The model uses all {rows}." if fit.n == source.rows else f"The model uses {rows}.")
    return sentences + absorbed_effects(fit) + _empty_cells(fit) + _about_columns(fit)


def missing_rows(naming: Naming) -> list[str]:
    """Say briefly how many rows lack a value, by column and by group of the effect. Empty if none does."""
    usage = naming.fit.usage
    missing = usage.missing
    if not missing:
        return []
    by_size = sorted(usage.missing_by_column.items(), key=lambda item: -item[1])
    if len(by_size) == 1:
        cause = f"{naming.label(by_size[0][0])} is missing"
    else:
        counts = [f"{naming.label(name)} in {n:,}" for name, n in by_size[:MOST_COLUMNS_NAMED]]
        if len(by_size) > MOST_COLUMNS_NAMED:
            counts.append(fmt.count(len(by_size) - MOST_COLUMNS_NAMED, "other column"))
        cause = f"values are missing: {fmt.series(counts)}"
    verb = "was" if missing.rows == 1 else "were"
    share = _share(missing.rows, missing.total)
    sentences = [f"Of {missing.total:,} rows, {missing.rows:,} ({share}) {verb} left out because {cause}."]
    if missing.column and any(group.rows for group in missing.groups):
        column = naming.label(missing.column)
        groups = fmt.series(
            f"{group.rows:,} of {group.total:,} ({_share(group.rows, group.total)}) "
            f"for {column} = {group.level}"
            for group in missing.groups
        )
        sentences.append(f"The loss is {groups}.")
    return sentences


def _share(part: int, whole: int) -> str:
    return "under 1%" if 0 < 100 * part < whole else fmt.percent(part / whole, 0)


def absorbed_effects(fit: FitResult) -> list[str]:
    """Name the absorbed columns and count their levels, if the model has any."""
    if not fit.absorbed:
        return []
    columns = fmt.series(f"{name} ({fmt.count(levels, 'level')})" for name, levels in fit.absorbed.items())
    return [f"The model absorbs the effects of {columns}."]


def reading_decisions(fit: FitResult) -> list[str]:
    """List what was decided in reading the file that bears on this model's result."""
    return [*fit.usage.source.notes, *_rows_lost(fit), *_empty_cells(fit), *_about_columns(fit)]


def other_decisions(fit: FitResult) -> list[str]:
    """List the decisions in reading the file that `missing_rows` does not tell."""
    return [sentence for sentence in reading_decisions(fit) if sentence != _lost_to_missing_values(fit)]


def _lost_to_missing_values(fit: FitResult) -> str:
    counts = fmt.series(f"{n:,} in {name}" for name, n in fit.usage.missing_by_column.items())
    return f"Missing values ({counts}) remove {fmt.count(fit.n_dropped_missing, 'row')}."


def _rows_lost(fit: FitResult) -> list[str]:
    sentences = []
    if fit.n_dropped_missing:
        sentences.append(_lost_to_missing_values(fit))
        sentences += map(fit.usage.about_lost, fit.usage.lost_levels)
    if fit.n_dropped_empty:
        rows = fmt.count(fit.n_dropped_empty, "row")
        sentences.append(f"Weights or counts of 0 remove {rows}, since such a row stands for no case.")
    if fit.n_dropped_singleton:
        rows = fmt.count(fit.n_dropped_singleton, "row")
        sentences.append(f"Absorbed levels with only one row remove {rows}, since they show no change.")
    return sentences


def _empty_cells(fit: FitResult) -> list[str]:
    if not fit.empty_cells:
        return []
    cells = [" and ".join(f"{name} = {level}" for name, level in cell.items()) for cell in fit.empty_cells]
    named = ", or ".join(cells[:MOST_CELLS_NAMED])
    if len(cells) > MOST_CELLS_NAMED:
        named += ", or some other combinations"
    return [
        f"No row has {named}. The model estimates nothing there, and as in R some coefficients of the "
        "interaction are left out, so compare the groups by their means."
    ]


def _about_columns(fit: FitResult) -> list[str]:
    sentences = []
    texts = []
    for name in fit.columns:
        info = fit.usage.source.column(name)
        if not info:
            continue
        texts += [info.name, info.unit or "", info.wording or "", *info.levels]
        if info.name != name:
            sentences.append(f"The name {name} was matched to the column {info.name}.")
        # Blank cells need no mention if they were counted among the rows lost.
        has_markers = any(marker != "" for marker in info.missing)
        if has_markers or (info.missing and name not in fit.usage.missing_by_column):
            counts = fmt.series(
                f"{n:,} marked {marker}" if marker else f"{n:,} blank" for marker, n in info.missing.items()
            )
            sentences.append(f"Cells of {info.name} read as missing: {counts.removesuffix('.')}.")
        sentences += info.notes
    return sentences + fit.usage.source.about_encoding(texts)

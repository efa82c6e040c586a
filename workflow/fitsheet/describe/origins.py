"""The names that a column of the data takes into a template."""

from fitsheet.describe.labels import ColumnLabels
from fitsheet.document.origins import Origin


def origin_of_column(name: str, labels: ColumnLabels) -> Origin:
    """Return what a column of the data is called, with the order of any levels."""
    info = labels.source.column(name)
    header = info.name if info else name
    levels = labels.setting(header, "levels") or (info.levels if info else ())
    is_labelled = bool(labels.setting(header, "label"))
    return Origin(header, labels.label(header), header, labels.unit(header) or "", tuple(levels), is_labelled)

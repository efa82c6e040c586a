"""The values of a column whose source declares its type."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.data.dates import in_utc
from fitsheet.timeline import Period


def is_stored(kind: pa.DataType) -> bool:
    """Whether it holds numbers or times, and so needs no reading."""
    tests = (pa.types.is_temporal, pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    is_period = getattr(kind, "extension_name", "") == "pandas.period"
    return is_period or (any(test(kind) for test in tests) and not pa.types.is_interval(kind))


def stored_values(cells: pa.ChunkedArray) -> tuple[pd.Series, Period | None, str | None]:
    """Floats or moments, with the period of a time or the unit of a duration."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        periods = cells.to_pandas()
        known: dict[str, Period] = {"M": "month", "Q": "quarter"}
        return in_utc(periods.dt.to_timestamp()), known.get(kind.freq.partition("-")[0], "day"), None
    if pa.types.is_time(kind):
        cells = cells.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    if pa.types.is_duration(cells.type):
        days = cells.to_pandas() / pd.Timedelta(days=1)
        if days.median() >= 1:
            return days, None, "days"
        return cells.to_pandas() / pd.Timedelta(minutes=1), None, "min"
    if pa.types.is_temporal(kind):
        return in_utc(cells.to_pandas(date_as_object=False)), "day", None
    if pa.types.is_float32(kind):  # its shortest text is the value that was meant, as 0.2 is
        cells = cells.cast(pa.string())
    return pc.cast(cells, pa.float64(), safe=False).to_pandas(), None, None


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lists and bytes have no text, and are all missing."""
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    if pa.types.is_nested(kind) or "binary" in str(kind):
        return pa.chunked_array([pa.nulls(len(cells), pa.string())])
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_interval(kind):
        return pa.chunked_array([cells.to_pandas().map(str, na_action="ignore").astype("str")]).cast(
            pa.string()
        )
    return pc.cast(cells, pa.string())

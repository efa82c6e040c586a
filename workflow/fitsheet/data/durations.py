"""Lengths of time as people write them: 25:30, 1:02:03, 1h 30m."""

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats

_CLOCK = (
    r"(?i)^(?P<sign>-)?(?:(?P<days>\d+) days?,? )?(?P<first>\d+):(?P<second>[0-5]\d(?:[.,]\d+)?)"
    r"(?::(?P<third>[0-5]\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)?$"
)
_SPELT = (
    r"(?i)^(?:PT)?(?=\d)(?:(?P<days>[\d.]+) ?d(?:ays?)?,? ?)?(?:(?P<hours>[\d.]+) ?h(?:ours?|rs?)?,? ?)?"
    r"(?:(?P<minutes>[\d.]+) ?m(?:in(?:ute)?s?)?,? ?)?(?:(?P<seconds>[\d.]+) ?s(?:ec(?:ond)?s?)?)?$"
)
MINUTES_IN = {"days": 1440, "hours": 60, "minutes": 1, "seconds": 1 / 60}


def read_durations(texts: pd.Series) -> tuple[Floats, str | None] | None:
    """Their values, NaN where a text is none, and their unit. 25:30 is 25.5, of a unit that is unknown."""
    if (clock := texts[:50].str.extract(_CLOCK))["first"].notna().mean() >= 0.5:
        clock = texts.str.extract(_CLOCK)
        days, first, second, third = (_numbers(clock[part]) for part in ("days", "first", "second", "third"))
        is_time_of_day, sign = clock["half"].notna(), np.where(clock["sign"].isna(), 1, -1)
        first = first.mask(is_time_of_day, first % 12 + 12 * clock["half"].str.lower().eq("p"))
        has_hours = third.notna() | is_time_of_day
        minutes = (first * 60 + second + third.fillna(0) / 60).where(has_hours, first + second / 60)
        values = sign * (minutes + days.fillna(0) * MINUTES_IN["days"]).to_numpy()
        return values, "min" if has_hours.any() else None
    if (parts := texts[:50].str.extract(_SPELT).notna()).any(axis=1).mean() < 0.5 or parts.any().sum() < 2:
        return None
    spelt = texts.str.extract(_SPELT).apply(_numbers)
    return (spelt * pd.Series(MINUTES_IN)).sum(axis=1, min_count=1).to_numpy(), "min"


def _numbers(texts: pd.Series) -> pd.Series:
    return pd.to_numeric(texts.str.replace(",", "."), errors="coerce").astype(float)

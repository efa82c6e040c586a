"""Times as numbers: the days, months or quarters since an origin."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

Period = Literal["day", "month", "quarter"]
EPOCH, DAY = datetime(1970, 1, 1), 86_400
MONTHS_IN: dict[Period, int] = {"month": 1, "quarter": 3}


class Timeline(NamedTuple):
    period: Period = "day"
    # In periods since 1970.
    origin: float = 0

    def label(self, count: float) -> str:
        """As 2024-01-31, with the time of day if there is one; or as 2024-01 or 2024Q1."""
        if self.period == "day":
            moment = EPOCH + timedelta(seconds=round((self.origin + count) * DAY))
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        years, part = divmod(round(self.origin + count), 12 // MONTHS_IN[self.period])
        return f"{EPOCH.year + years}{'Q' if self.period == 'quarter' else '-' + '0' * (part < 9)}{part + 1}"

    def position(self, label: str) -> float:
        """The inverse of `label`."""
        if self.period == "day":
            return (datetime.fromisoformat(label) - EPOCH).total_seconds() / DAY - self.origin
        return (int(label[:4]) - EPOCH.year) * 12 // MONTHS_IN[self.period] + int(label[5:]) - 1 - self.origin

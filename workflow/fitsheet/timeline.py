"""Times as numbers: the days, months or quarters since an origin, and the zones in which they are told."""

from bisect import bisect_right
from datetime import UTC, datetime, timedelta, timezone
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

Period = Literal["day", "month", "quarter"]
EPOCH = datetime(1970, 1, 1)
SECONDS_PER_DAY = 86_400
MONTHS_IN: dict[Period, int] = {"month": 1, "quarter": 3}
PERIODS_IN_A_YEAR: dict[Period, float] = {"day": 365.25, "month": 12, "quarter": 4}

# A zone is a name such as Asia/Tokyo, or else the offsets that a file shows. Each of those is a pair: the
# first moment with that offset, in seconds since 1970, and the seconds by which it is ahead of UTC.
Zone = str | tuple[tuple[int, int], ...]
IN_UTC: Zone = ((0, 0),)
# For times from all over the world, which have no zone in common. They are written in UTC.
SEVERAL_ZONES: Zone = ()


class Timeline(NamedTuple):
    """How a column of times is counted: in which period, from when, and in which zone."""

    period: Period = "day"
    # In periods since 1970, which for times with a zone is in UTC.
    origin: float = 0
    zone: Zone | None = None

    @property
    def shows_offsets(self) -> bool:
        """Whether labels end in an offset, since the clock alone would not tell how far apart they are."""
        return self.zone is not None and (isinstance(self.zone, str) or len(self.zone) != 1)

    def offset(self, count: float) -> timedelta:
        """Return how far the zone's clocks are ahead of UTC at a count of days."""
        if not self.zone:
            return timedelta(0)
        if isinstance(self.zone, str):
            return self._moment(count).astimezone(ZoneInfo(self.zone)).utcoffset() or timedelta(0)
        begun = bisect_right(self.zone, self._moment(count).timestamp(), key=lambda change: change[0])
        _, seconds = self.zone[max(begun - 1, 0)]
        return timedelta(seconds=seconds)

    def _moment(self, count: float) -> datetime:
        return EPOCH.replace(tzinfo=UTC) + timedelta(seconds=round((self.origin + count) * SECONDS_PER_DAY))

    def label(self, count: float) -> str:
        """Write a count of periods as 2024-01-31 (with any time of day), as 2024-01 or as 2024Q1."""
        if self.period == "day":
            moment = self._moment(count).astimezone(timezone(self.offset(count)))
            if self.shows_offsets:
                return moment.isoformat(" ")
            return moment.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
        years, periods = divmod(round(self.origin + count), self._periods_per_year)
        year = EPOCH.year + years
        if self.period == "quarter":
            return f"{year}Q{periods + 1}"
        return f"{year}-{periods + 1:02}"

    def position(self, label: str) -> float:
        """Return the count of periods that a label stands for. This is the inverse of `label`."""
        if self.period == "day":
            moment = datetime.fromisoformat(label)
            if not moment.tzinfo:
                moment = moment.replace(tzinfo=timezone(self.offset(0)))
            return moment.timestamp() / SECONDS_PER_DAY - self.origin
        years = int(label[:4]) - EPOCH.year
        periods = int(label[5:]) - 1
        return years * self._periods_per_year + periods - self.origin

    @property
    def _periods_per_year(self) -> int:
        return 12 // MONTHS_IN[self.period]

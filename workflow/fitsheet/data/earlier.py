"""Read a data file as releases up to 0.2.0 did, for the sake of the papers that they issued on it."""

import re

from fitsheet.config.schema import Reading

# The display formats of Stata's and SPSS's weeks, months, quarters and half years.
LEFT_AS_COUNTS = re.compile(r"%-?t[wmqh]|MOYR|QYR|WKYR")


class AsIssuedEarlier(Reading):
    """Settings under which labelled codes and fill values are amounts, and those times are plain counts."""

    @classmethod
    def of(cls, reading: Reading) -> "AsIssuedEarlier":
        """Return the author's settings, to be followed in that way."""
        return cls.model_construct(**dict(reading))

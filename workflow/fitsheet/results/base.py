"""What every kind of result is built from."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, computed_field

Status = Literal["ok", "mild", "violated", "unknown"]
CovarianceName = Literal["classical", "quasi", "hc2", "hc3", "clustered", "two_way", "serial", "survey"]
Kind = Literal["number", "date", "category"]
# A value for each predictor: a number, the periods since the origin of a date, or the name of a level.
Point = dict[str, float | str]


class Result(BaseModel):
    """A record that one step saves and later steps read."""

    model_config = ConfigDict(defer_build=True, serialize_by_alias=True, validate_by_name=True)

    def to_json(self) -> str:
        """The stored fields as JSON, without those that only results.json repeats."""
        return self.model_dump_json(exclude_computed_fields=True)

    def save(self, path: Path) -> None:
        """Write the record to a file."""
        path.write_bytes(self.to_json().encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a record that `save` wrote."""
        return cls.model_validate_json(path.read_bytes())


class Interval(Result):
    """The two limits of an interval. One that is unbounded is None."""

    lower: float | None
    upper: float | None


# An interval for each level, under a key such as "0.95".
ByLevel = dict[str, Interval]


class FTest(Result):
    """An F statistic with its degrees of freedom and p-value."""

    statistic: float
    df1: int
    df2: int
    p: float


class Inference(Result):
    """What one covariance says about a quantity."""

    se: float | None = None
    t: float | None = None
    p: float | None = None
    # None stands for the normal distribution.
    df: float | None = None
    ci: ByLevel = {}


class Inferred(Result):
    """A quantity with its inference under each covariance that is defined for the fit."""

    inference: dict[CovarianceName, Inference] = {}

    def by(self, covariance: CovarianceName) -> Inference:
        """The inference under one covariance. It is empty if that is not defined."""
        return self.inference.get(covariance) or Inference()


def flat_key(covariance: CovarianceName, field: str, within: str | None = None) -> Any:
    """A key of results.json, such as se_hc3, that repeats one field of one inference record."""

    def read(self: Any) -> Any:
        quantity = getattr(self, within) if within else self
        return getattr(quantity.by(covariance), field)

    return computed_field(return_type=ByLevel if field == "ci" else float | None, repr=False)(read)

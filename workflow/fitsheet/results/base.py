"""What every kind of result is built from."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["ok", "mild", "violated", "unknown"]
Kind = Literal["number", "date", "category"]
# A value for each predictor: a number, days since the origin of a date, or the name of a level.
Point = dict[str, float | str]


class Result(BaseModel):
    model_config = ConfigDict(defer_build=True, serialize_by_alias=True, validate_by_name=True)


class Interval(Result):
    lower: float | None
    upper: float | None


ByLevel = dict[str, Interval]


class FTest(Result):
    statistic: float
    df1: int
    df2: int
    p: float

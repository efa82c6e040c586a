"""What a coverage simulation found."""

from fitsheet.results.base import Result
from fitsheet.results.plots import Shape


class Share(Result):
    value: float
    mc_se: float


class IntervalRecord(Result):
    coverage: Share
    miss_above: Share
    miss_below: Share
    mean_width: float
    # The estimate minus the true mean, or the new observation minus its prediction.
    errors: Shape


class Scenario(Result):
    law: str
    n: int
    ci: IntervalRecord
    pi: IntervalRecord


class Scenarios(Result):
    x0: float
    scenarios: list[Scenario]

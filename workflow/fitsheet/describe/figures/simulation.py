"""The sampling distributions of one error law: a row of four panels for each sample size."""

from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.marks import draw_histogram, draw_qq
from fitsheet.distributions import DISTRIBUTIONS
from fitsheet.results.simulation import Scenario


def sampling_distributions(scenarios: list[Scenario]) -> list[Panel]:
    panels = []
    for scenario in scenarios:
        for kind, title, quantity in (
            ("ci", "Mean", "Estimate − true mean"),
            ("pi", "New case", "Observed − predicted"),
        ):
            shape, title = getattr(scenario, kind).errors, f"{title}, n = {scenario.n:,}"
            subject = (
                f"{quantity.lower().replace('−', 'minus')}, {DISTRIBUTIONS[scenario.law].label} errors, "
                f"n = {scenario.n:,}"
            )
            histogram = Canvas("quarter", quantity, title=title)
            qq = Canvas("quarter", "Normal quantile", title=title)
            draw_histogram(histogram, shape, keyed=False)
            draw_qq(qq, shape)
            topic = f"{kind} {scenario.n}"
            panels += [
                histogram.finish(f"Histogram of {subject}.", topic),
                qq.finish(f"Normal Q-Q plot of {subject}.", topic),
            ]
    return panels

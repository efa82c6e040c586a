"""A significance test with all that is said of it, and what R prints for it."""

import math
import textwrap
from dataclasses import dataclass, field

from fitsheet.describe import r_numbers as r
from fitsheet.describe.printouts.lines import R_LINE_WIDTH, Line, Result
from fitsheet.describe.tables.counts import CountTable
from fitsheet.hand.classical import Hypothesis, Outcome

# R wraps a test's title and its line of results to fewer characters than this.
WRAP_WIDTH = 72
# The significant figures that R prints.
STATISTIC_DIGITS = 5
P_DIGITS = 4
ESTIMATE_DIGITS = 7
_ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@dataclass(kw_only=True)
class SignificanceTest:
    """One test of some data. The fields from `method` on are those of R's class htest."""

    # "one_sample_t", "paired_t", "welch_t", "pooled_t", "one_proportion", "two_proportions", "exact",
    # "several_proportions", "independence", "goodness_of_fit" or "correlation".
    kind: str
    outcome: Outcome
    hypothesis: Hypothesis
    # What is tested, in the words of a sentence, such as "the mean body mass", and its unit.
    parameter: str
    unit: str = ""
    # For a difference: what is taken from that, such as "that where sex is male", and the two in brief.
    compared_with: str = ""
    difference: str = ""
    # The label and the numbers of each sample.
    samples: list[dict[str, str | float]] = field(default_factory=list)
    counts: CountTable | None = None
    # Whether a continuity correction was asked for, even if it came to nothing.
    is_corrected: bool = False

    method: str
    data_name: str = ""
    # These two are by the names that R prints. The p-value is not among the first.
    statistics: dict[str, float]
    estimates: dict[str, float] = field(default_factory=dict)
    # What R calls the parameter. Without one, it states the alternative only beside estimates.
    null_name: str = ""


def printout(test: SignificanceTest) -> list[Line]:
    """Return what R prints for a test."""
    outcome = test.outcome
    hypothesis = test.hypothesis
    lines: list[Line] = [[f"\t{line}"] for line in textwrap.wrap(test.method, WRAP_WIDTH - 1)]
    lines += [[], _data_line(test), *_statistic_lines(test)]
    if test.null_name:
        [null] = r.column([hypothesis.null], ESTIMATE_DIGITS)
        claim = f"true {test.null_name} is {_ALTERNATIVES[hypothesis.alternative]} {null}"
        lines.append([f"alternative hypothesis: {claim}"])
    elif test.estimates:
        lines.append([f"alternative hypothesis: {hypothesis.alternative}"])
    if outcome.lower is not None and outcome.upper is not None:
        lines.append([f"{100 * hypothesis.level:.7g} percent confidence interval:"])
        lines.append(_interval_line(outcome.lower, outcome.upper))
    if test.estimates:
        lines += [["sample estimates:"], *_estimate_lines(test.estimates)]
    return lines


def _data_line(test: SignificanceTest) -> Line:
    """An exact test's data are its results too, and so are hidden along with them."""
    if test.kind != "exact":
        return [f"data:  {test.data_name}"]
    successes, trials = (Result(str(int(count)), count, name) for name, count in test.statistics.items())
    return ["data:  ", successes, " and ", trials]


def _statistic_lines(test: SignificanceTest) -> list[Line]:
    pieces: list[str | Result] = []
    for name, value in test.statistics.items():
        [text] = r.column([value], STATISTIC_DIGITS)
        pieces += [*name.split(), "=", Result(text, value, name), ","]
    [text] = r.p_values([test.outcome.p], P_DIGITS)
    # The sign goes with the number, since a blank that followed "<" would give itself away.
    pieces += ["p-value", Result(text if text.startswith("<") else f"= {text}", test.outcome.p, "p-value")]

    lines: list[list[str | Result]] = [[]]
    width = 0
    for piece in pieces:
        text = piece if isinstance(piece, str) else piece.text
        if text != "," and width:
            is_full = width + 1 + len(text) >= WRAP_WIDTH
            if is_full:
                lines.append([])
            else:
                lines[-1].append(" ")
            width = 0 if is_full else width + 1
        lines[-1].append(piece)
        width += len(text)
    return list(lines)


def _interval_line(lower: float, upper: float) -> Line:
    ends = {"lower": lower, "upper": upper}
    finite = {name: end for name, end in ends.items() if math.isfinite(end)}
    texts = dict(zip(finite, r.column(list(finite.values()), ESTIMATE_DIGITS), strict=True))
    texts = {"lower": "-Inf", "upper": "Inf"} | texts
    width = max(map(len, texts.values()))
    line: list[str | Result] = []
    for name, text in texts.items():
        end = Result(text, ends[name], f"{name} limit", width=width) if name in finite else text.rjust(width)
        line += [" ", end]
    return line


def _estimate_lines(estimates: dict[str, float]) -> list[Line]:
    """A named vector, whose columns are all as wide as the widest."""
    texts = r.column(list(estimates.values()), ESTIMATE_DIGITS)
    width = max(map(len, [*estimates, *texts]))
    results = [
        Result(text, value, name, width=width)
        for (name, value), text in zip(estimates.items(), texts, strict=True)
    ]
    per_line = max(1, R_LINE_WIDTH // (width + 1))
    lines: list[Line] = []
    for start in range(0, len(results), per_line):
        shown = results[start : start + per_line]
        lines.append([" ".join(result.column.rjust(width) for result in shown)])
        lines.append([piece for result in shown for piece in (" ", result)][1:])
    return lines

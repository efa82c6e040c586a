"""Students who answer a homework in known ways, and the marks that each deserves.

It shares no code with fitsheet: the answers come from SciPy, and the marks from what each student did.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

NULL_SLOPE = 0.14
AT = 16
CONFIG = """\
datasets:
  trees: {file: data/trees.csv, columns: {Volume: {unit: ft³}}}
models:
  trees: {data: trees, formula: log(Volume) ~ Girth}
documents:
  homework:
    template: homework.md.j2
    roster: data/roster.csv
    form: true
    variant: {rows: 12}
"""
TEMPLATE = f"""\
{{% set m = models.trees %}}{{% set at = m.predict({AT}) %}}
{{% set t = (m.slope - {NULL_SLOPE}) / m.slope.se %}}{{% set p = 2 * pt(-abs(t), m.n - 2) %}}
"""
TEMPLATE += """\
{{ ready.data(m) }}
{% question points=4 %}
{{ numeric("Slope", m.slope, id="slope") }}
{{ numeric("Intercept", m.intercept, id="intercept") }}
{{ numeric("R²", m.r_squared, id="r2") }}
{{ numeric("Adjusted R²", m.adj_r_squared, id="adjusted") }}
{% endquestion %}
{% question points=7 %}
{{ numeric("Standard error", m.slope.se, id="se") }}
{{ numeric("t", t, id="t") }}
{{ numeric("Two-sided p", p, id="p") }}
{{ numeric("One-sided p", p / 2, id="half") }}
{{ choice("Reject", "Retain", correct="A" if p < 0.05 else "B", id="decision") }}
{{ interval("Slope", m.slope.lower, m.slope.upper, id="slopes") }}
{% endquestion %}
{% question points=5 %}
{{ numeric("Prediction", at.estimate, "ft³", id="fit") }}
{{ interval("Median", at.ci.lower, at.ci.upper, "ft³", id="ci") }}
{{ interval("One tree", at.pi.lower, at.pi.upper, "ft³", id="pi") }}
{% endquestion %}
"""
OUT_OF = 16
INTERVALS = [f"{name}-{end}" for name in ("slopes", "ci", "pi") for end in ("lower", "upper")]
# By the key's wording of each mistake: the items in which a student makes it.
MISTAKES = {
    "using z for t": INTERVALS,
    "using the normal distribution for t": ["p"],
    "using the CI formula": ["pi-lower", "pi-upper"],
    "using the PI formula": ["ci-lower", "ci-upper"],
    "swapping x and y": ["slope"],
    "not transforming back": ["fit"],
    "reporting r": ["r2"],
    "reporting the adjusted R²": ["r2"],
    "reporting the unadjusted R²": ["adjusted"],
    "taking one tail": ["p"],
    "taking both tails": ["half"],
}
SLIPS = ("slope", "intercept", "se", "t")
KINDS = ["right", "rounding", "gaming", "blank", *(f"slip in {item}" for item in SLIPS), *MISTAKES]
# Beyond this share of an answer no tolerance accepts a value, so only a carry can.
CLEARLY_DIFFERENT = 0.03
# A table of four decimals gives 0 for a smaller p-value, so anything down to 0 is right.
LEAST_TABLED_P = 0.0001


@dataclass
class Attempt:
    """What a student wrote, and what it deserves. Each item is worth a point."""

    responses: dict
    # The outcomes that each item may have. A carried value that is nearly the key's can also be right.
    outcomes: dict
    # The name of the mistake, by item.
    mistakes: dict = field(default_factory=dict)

    @property
    def total(self):
        return sum(outcomes <= {"right", "carried"} for outcomes in self.outcomes.values())


def attempt(kind, girth, volume, style):
    """Answer as a student of this kind does. `style` is any whole number, and varies how they write."""
    y = np.log(volume)
    key = _work(girth, y, "right")
    if kind == "blank":
        # With no dash, an empty paper would wait for the instructor as one that was not handed in.
        return Attempt(dict.fromkeys(key, "") | {"slope": "-"}, {item: {"blank"} for item in key})
    answers = _gamed(key, y) if kind == "gaming" else _work(girth, y, kind)
    responses = {item: _written(item, answer, style) for item, answer in answers.items()}
    if kind == "gaming":
        return Attempt(
            responses, {item: {"right" if answers[item] == key[item] else "wrong"} for item in key}
        )

    outcomes = {}
    for item, answer in answers.items():
        if kind == f"slip in {item}":
            outcomes[item] = {"wrong"}
        elif item in ("p", "half") and key["p"] < LEAST_TABLED_P and answer < key[item]:
            outcomes[item] = {"right"}
        elif item in MISTAKES.get(kind, ()):
            outcomes[item] = {"mistake"}
        elif answer == key[item] or kind == "rounding":
            outcomes[item] = {"right"}
        elif item == "decision" or not math.isclose(answer, key[item], rel_tol=CLEARLY_DIFFERENT):
            outcomes[item] = {"carried"}
        else:
            outcomes[item] = {"right", "carried"}
    return Attempt(responses, outcomes, {item: kind for item in outcomes if outcomes[item] == {"mistake"}})


def _work(x, y, kind):
    """Every answer, each from the student's own earlier ones."""

    def keep(value):
        return float(f"{value:.6g}") if kind == "rounding" else float(value)

    def step(item, value):
        return keep(value * 1.3 if kind == f"slip in {item}" else value)

    n = len(x)
    df = n - 2
    line = stats.linregress(x, y)
    sxx = keep(np.sum((x - x.mean()) ** 2))
    s = keep(line.stderr * math.sqrt(sxx))
    multiplier = 1.96 if kind == "using z for t" else stats.t.ppf(0.975, df)
    if kind == "rounding":
        multiplier = round(multiplier, 3)

    slope = step("slope", stats.linregress(y, x).slope if kind == "swapping x and y" else line.slope)
    intercept = step("intercept", keep(y.mean()) - slope * keep(x.mean()))
    r2 = keep(line.rvalue**2)
    adjusted = 1 - (1 - r2) * (n - 1) / df
    se = step("se", line.stderr)
    t = step("t", (slope - NULL_SLOPE) / se)
    tail = stats.norm.sf(abs(t)) if kind == "using the normal distribution for t" else stats.t.sf(abs(t), df)
    p = keep(tail if kind == "taking one tail" else 2 * tail)
    fit = keep(intercept + slope * AT)
    leverage = keep(1 / n + (AT - keep(x.mean())) ** 2 / sxx)
    margins = {"ci": multiplier * s * math.sqrt(leverage), "pi": multiplier * s * math.sqrt(1 + leverage)}
    if kind == "using the CI formula":
        margins["pi"] = margins["ci"]
    if kind == "using the PI formula":
        margins["ci"] = margins["pi"]

    answers = {
        "slope": slope,
        "intercept": intercept,
        "r2": {"reporting r": line.rvalue, "reporting the adjusted R²": adjusted}.get(kind, r2),
        "adjusted": r2 if kind == "reporting the unadjusted R²" else adjusted,
        "se": se,
        "t": t,
        "p": p,
        "half": p if kind == "taking both tails" else p / 2,
        "decision": "A" if p < 0.05 else "B",
        "slopes-lower": slope - multiplier * se,
        "slopes-upper": slope + multiplier * se,
        "fit": fit if kind == "not transforming back" else math.exp(fit),
    }
    for name, margin in margins.items():
        answers |= {f"{name}-lower": math.exp(fit - margin), f"{name}-upper": math.exp(fit + margin)}
    return answers


def _gamed(key, y):
    """A slope of 0, and the answers that follow from it with no work."""
    level = math.exp(y.mean())
    answers = {item: level if item.startswith(("fit", "ci", "pi")) else 0 for item in key}
    return answers | {"intercept": y.mean(), "p": 1, "half": 1, "decision": "B"}


def _written(item, answer, style):
    if item == "decision":
        return answer.lower() if style % 2 else answer
    text = f"{answer:#.4g}"
    spellings = [text, f"{answer:.3e}", f" {text.replace('-', '−')} ", f"= {text}"]
    if abs(answer) < 1:
        spellings.append(text.replace(".", ","))
    if item.startswith(("fit", "ci", "pi")):
        spellings.append(f"{text} ft3")
    return spellings[(style + len(item)) % len(spellings)]

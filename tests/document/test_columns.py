"""Columns in templates work as R's vectors do, or stop the build. So do expressions that are too large."""

import math
import operator
import random
from typing import NamedTuple

import pandas as pd
import pytest
from helpers import CHECKS, run

from fitsheet import InputError
from fitsheet.document.calculator import CALCULATOR
from fitsheet.document.sandbox import markdown_environment
from fitsheet.document.sources import Source
from fitsheet.document.template_errors import located_errors
from fitsheet.document.text import protect, reveal
from fitsheet.document.vector import Vector, column_of

DATA = {
    "x": [1.0, 4.0, None, 2.0, 5.0, 3.0, -2.0, 6.0],
    "y": [2.5, -1.0, 7.0, 4.0, None, 0.5, 3.0, 8.0],
    "z": [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0],
    "g": ["a", "b", "a", None, "c-d", "a", "b", "c-d"],
}


def values_of(*expressions, before=""):
    """What some expressions come to in a template, with each column as a list in which None is missing."""
    kept = []
    names = {name: Vector.of(values, is_data=True) for name, values in DATA.items()}
    names |= {"d": dict(names), "level": protect("c-d"), "flag": Vector.of(["TRUE", "FALSE"] * 4)}
    text = before + "".join(f"{{{{ keep({expression}) }}}}" for expression in expressions)
    sources = {"t": Source(text, "templates/t")}
    with located_errors(sources):
        jinja = markdown_environment(
            sources, CALCULATOR | names | {"keep": kept.append}, lambda value, *_: str(value)
        )
        jinja.get_template("t").render()
    return [as_plain(value) for value in kept]


def as_plain(value):
    if isinstance(value, Vector):
        return [None if item != item else item for item in column_of(value).values.tolist()]
    return reveal(value) if isinstance(value, str) else value


class Term(NamedTuple):
    """An expression that R reads too, its value by pandas, and how tightly it binds in R."""

    text: str
    value: object
    precedence: int = 9

    def within(self, precedence):
        return self.text if self.precedence >= precedence else f"({self.text})"


FRAME = pd.DataFrame(DATA).astype(dict.fromkeys("xyz", "Float64") | {"g": "string[python]"})
ARITHMETIC = {"+": (operator.add, 5), "-": (operator.sub, 5), "*": (operator.mul, 6)}
LOGIC = {"|": (operator.or_, 1), "&": (operator.and_, 2)}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def binary(rng, operators, left, right):
    symbol = rng.choice(list(operators))
    operation, precedence = operators[symbol]
    text = f"{left.within(precedence)} {symbol} {right.within(precedence + 1)}"
    return Term(text, operation(left.value, right.value), precedence)


def number(rng, depth):
    if not depth:
        name = rng.choice("xyz")
        return Term(name, FRAME[name])
    inner = number(rng, depth - 1)
    constant = rng.randint(1, 4)
    other = rng.choice([number(rng, depth - 1), Term(str(constant), constant)])
    return rng.choice(
        [
            binary(rng, ARITHMETIC, inner, other),
            binary(rng, ARITHMETIC, other, inner),
            Term(f"-{inner.within(7)}", -inner.value, 7),
            Term(f"{inner.within(9)} ** 2", inner.value**2, 8),
            Term(f"abs({inner.text})", inner.value.abs()),
        ]
    )


def condition(rng, depth):
    if depth:
        inner = condition(rng, depth - 1)
        if rng.random() < 0.25:
            return Term(f"!{inner.within(3)}", ~inner.value, 3)
        return binary(rng, LOGIC, inner, condition(rng, rng.randrange(depth)))
    left = number(rng, rng.randrange(3))
    limit = rng.randint(0, 5)
    comparisons = {symbol: (getattr(operator, name), 4) for symbol, name in COMPARISONS.items()}
    return rng.choice(
        [
            binary(rng, comparisons, left, Term(str(limit), limit)),
            binary(rng, comparisons, number(rng, 1), left),
            Term('g == "a"', FRAME.g == "a", 4),
            Term('"c-d" != g', FRAME.g != "c-d", 4),
            Term('g %in% c("b", "c-d")', FRAME.g.isin(["b", "c-d"]).astype("boolean"), 6),
            Term(f"is.na({left.text})", left.value.isna().astype("boolean")),
        ]
    )


def random_picks(count):
    """Each is an expression that picks rows, and the values that it should give."""
    rng = random.Random(23)
    for _ in range(count):
        values = number(rng, rng.randrange(3))
        mask = condition(rng, rng.randrange(4))
        picked = values.value.mask(mask.value.isna())[mask.value.fillna(True)]
        yield f"{values.within(9)}[{mask.text}]", [None if pd.isna(item) else item for item in picked]


def test_random_expressions_agree_with_pandas():
    texts, expected = zip(*random_picks(60), strict=True)
    for text, value, right in zip(texts, values_of(*texts), expected, strict=True):
        assert value == right, text


@pytest.mark.slow
def test_random_expressions_agree_with_r(tmp_path):
    summaries = ["c(length({0}), sum({0}, na.rm=TRUE))", "c(sum(is.na({0})), sum({0} > 1, na.rm=TRUE))"]
    texts = [form.format(text) for text, _ in random_picks(300) for form in ["{0}", *summaries]]
    columns = [f"{name} <- c({str(values)[1:-1].replace('None', 'NA')})" for name, values in DATA.items()]
    lines = [f'cat(sprintf("%.17g", as.numeric({text})), "\\n")' for text in texts]
    (tmp_path / "picks.R").write_text("\n".join(columns + lines))
    printed = run(CHECKS / "bin/Rscript", tmp_path / "picks.R").splitlines()
    for text, value, line in zip(texts, values_of(*texts), printed, strict=True):
        assert value == [None if word == "NA" else float(word) for word in line.split()], text


RIGHT = {
    'sum(g == "a", na.rm=TRUE)': 3,
    'mean(z[g %in% ["a"]])': 16 / 3,
    "mean(z[!is.na(g) & level == g])": 5.5,
    'sum(d.g %in% "a" | d.z > 5)': 4,
    'sum(d["z"] < 2 | d["z"] > 5)': 4,
    "sum(z < 2 | abs(z) > 5 | max(z) == 0)": 4,
    "sum(z[z > 100])": 0,
    "length(x)": 8,
    "sum(z[flag])": 14,
    "sum(flag == TRUE)": 4,
    "sum(ifelse(z > 4, z, NA), na.rm=TRUE)": 20,
    "any(x > 5)": True,
    "all(x > 5)": False,
    "max(x, na.rm=TRUE)": 6,
    "sum(z % 2 == 1)": 5,
    "-2 ** 2": -4,
    "2 ** 3 ** 2": 512,
    "2 ** -1 * 4": 2,
    "-2 | abs": 2,
    "mean(z) | number(2)": "3.88",
    "(z > 2) | sum": 5,
    '[{"a": 2}, {"a": 3}] | sum("a")': 5,
    "sum((z | sort) * 2)": 62,
    'c("a", "A", "a") | unique | length': 2,
    "z[0] + z.row(3) + sum(z[:2])": 11,
    "sum(pnorm(0) * z)": 15.5,
    "4 in z": True,
    '"a & b | !c"': "a & b | !c",
}


def test_what_an_r_user_would_type():
    values = dict(zip(RIGHT, values_of(*RIGHT), strict=True))
    assert values == RIGHT
    assert isinstance(values['sum(g == "a", na.rm=TRUE)'], int)


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("1 if z > 2 else 0", "ifelse"),
        ("z[1 < z < 5]", r"\(1 < x\) & \(x < 5\)"),
        ("z[z > 1 and z < 5]", "& for `and`"),
        ("z[z > 1 or z < 5]", "& for `and`"),
        ("z[not z > 1]", "! for `not`"),
        ('z[g in ["a", "b"]]', "%in%"),
        ("z[z[:3] > 1]", "8 and 3 values"),
        ("z[[true]]", "8 and 1 values"),
        ("z + [1, 2]", "8 and 2 values"),
        ("z[z]", "needs a condition"),
        ("z[true]", "condition on a column"),
        ("z[1]", r"row\(3\)"),
        ("z[-1]", "all but the first"),
        ("z[1:3]", "first three"),
        ("mean(x)", "na.rm=TRUE"),
        ("mean(z[x > 1])", "na.rm=TRUE"),
        ("x | sum", "missing"),
        ("all(x > -5)", "missing"),
        ("mean(z[z > 100])", "at least 1 number"),
        ("var(z, z)", "one column"),
        ("g == 1", "not the text 'a'"),
        ('z == "1"', "not the text '1'"),
        ('g > "a"', "no order"),
        ("1 / (z - 1)", "undefined for 1 and 0"),
        ("log(y)", "undefined for -1"),
        ("z | int", "list of values"),
        ("z | float", "list of values"),
        ("z | round", "list of values"),
        ('z ~ ""', "list of values"),
        ('"%s" | format(z)', "list of values"),
        ("pnorm(z)", "list of values"),
        ("z.mean()", r"mean\(y\)"),
        ("z > 1 && z < 5", "one &"),
        ("~(z > 1)", "! before"),
        ("2 | nubmer(2)", "'number'"),
        ("2 | sqrt", "needs a condition"),
        ('"x" * 10**10', "limit"),
        ("10**10 * [0]", "limit"),
        ("[[0] * 10**6] * 10**6", "limit"),
        ("9 ** (9 ** 9)", "1,000 digits"),
        ("10.0 ** 400", "too large"),
        ("range(10**10) | list", "100,000 numbers"),
        ('"x" | center(10000000000)', "width"),
        ('"x".zfill(10**10)', "width"),
        ('"x"["ljust"](10**10)', "width"),
        ('"%9999999999d" % 1', "width"),
        ('"%*d" | format(10**10, 1)', "width"),
        ('"{:>9999999999}".format(1)', "width"),
        ('"{:{}}".format(1, 10**10)', "width"),
        ("1.5 | number(digits=10**9)", "width"),
        ("1 | round(-10**10)", "width"),
        ("[1] | batch(10**10, 0) | list", "width"),
        ('("x" * 10**6).replace("x", "y" * 10**6)', "limit"),
        ('range(10**5) | map("string") | join("y" * 10**6)', "limit"),
        pytest.param("(" * 3000 + "1" + ")" * 3000, "nested", id="brackets"),
        pytest.param("+".join("z" * 3000), "too long a chain", id="chain"),
    ],
)
def test_the_rest_stops_with_the_way_to_write_it(expression, advice):
    with pytest.raises(InputError, match=advice) as caught:
        values_of(expression, before="\n")
    assert caught.value.place == "templates/t, line 2"


@pytest.mark.parametrize("step", ["ns.s ~ ns.s", "ns.s + ns.s"])
@pytest.mark.slow
def test_text_cannot_double_without_end(step):
    loop = f"{{% for _ in range(64) %}}{{% set ns.s = {step} %}}{{% endfor %}}"
    with pytest.raises(InputError, match="limit"):
        values_of(before='{% set ns = namespace(s="x") %}' + loop)


def test_a_column_with_a_filters_name_needs_brackets():
    before = "{% set last = z > 5 %}"
    assert values_of("sum(z < 2 | (last))", before=before) == [4]
    with pytest.raises(InputError, match="both your column and a filter"):
        values_of("sum((z < 2) | last)", before=before)


def test_only_rounding_becomes_zero():
    zeros = [
        "sum(z / 7 - mean(z / 7))",
        "0.1 + 0.2 - 0.3",
        "sd(z) ** 2 - var(z)",
        "sd(z / 7 - (z / 7 + 0.1))",
    ]
    assert values_of(*zeros) == [0] * len(zeros)
    small = values_of("mean(z) * 1e-30", "(mean(z) + 1e-9) - mean(z)", "mean(z + 1e-9 - z)", "pnorm(-30)")
    right = [3.875e-30, 1e-9, 1e-9, math.erfc(30 / math.sqrt(2)) / 2]
    assert small == pytest.approx(right, rel=1e-5, abs=0)

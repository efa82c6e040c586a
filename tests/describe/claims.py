"""Tools for testing what a page claims: data with a known answer, textbook formulas, and a page reader.

Pages are made from templates by the `build` fixture, so nothing here depends on how the package is laid out.
"""

import json
import re
from html import unescape
from unittest.mock import patch

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special, stats

# These differ from their defaults and from one another, so a page that takes the wrong one is noticed.
LEVEL = 0.9
BAND_LEVEL = 0.8
ALPHA = 0.02

COLUMNS = {
    "y": {"label": "length", "unit": "cm"},
    "x": {"label": "weight", "unit": "g"},
    "z": {"label": "age", "unit": "years"},
    "g": {"label": "diet"},
    "h": {"label": "site"},
}
HIGHER_OR_LOWER = [(1, "higher"), (-1, "lower")]


# Data with a known answer


def shuffled(values, seed):
    return np.random.default_rng(seed).permutation(values)


def quantiles(distribution, n, seed=1):
    """A sample that has a distribution's shape as nearly as n values can, in random order."""
    return shuffled(distribution.ppf((np.arange(n) + 0.5) / n), seed)


def noise(*columns, seed=1):
    """Normal errors that are orthogonal to the columns, so that a fit finds the true coefficients."""
    errors = quantiles(stats.norm(scale=0.8), len(columns[0]), seed)
    return Linear(errors, *columns).residuals


N = 60
X = shuffled(np.linspace(1, 10, N).round(2), seed=2)
Z = shuffled(np.linspace(2, 8, N).round(2), seed=3)
TWO_GROUPS = np.tile(["a", "b"], N // 2)
THREE_GROUPS = np.tile(["a", "b", "c"], N // 3)
IS_B = 1.0 * (TWO_GROUPS == "b")


def straight_line(slope):
    """Data whose least-squares line is y = 41.3 + slope * x."""
    return {"x": X, "y": 41.3 + slope * X + noise(X)}


def line_with_p(p, sign=1):
    """Data whose slope has this sign and this two-sided p-value."""
    flat = Linear(noise(X), X)
    return straight_line(sign * flat.distribution.isf(p / 2) * flat.se([0, 1]))


def two_lines(gap, slope_gap):
    """Data in which group a follows y = 41.3 + 1.7 * x, and b's intercept and slope are higher by these."""
    y = 41.3 + 1.7 * X + IS_B * (gap + slope_gap * X) + noise(X, IS_B, IS_B * X)
    return {"x": X, "g": TWO_GROUPS, "y": y}


def two_lines_with_p(p):
    """Data in which the difference between the two groups' slopes has this p-value."""
    parallel = Linear(two_lines(0, 0)["y"], X, IS_B, X * IS_B)
    return two_lines(5.2, parallel.distribution.isf(p / 2) * parallel.se([0, 0, 0, 1]))


# Textbook formulas


class Estimates:
    """Intervals and tests from `coefficients`, their `covariance`, and the `distribution` of a t ratio."""

    def se(self, contrast):
        return np.sqrt(np.dot(contrast, self.covariance @ contrast))

    def interval(self, contrast, level=LEVEL):
        """The estimate, lower limit and upper limit of a combination of the coefficients."""
        margin = self.distribution.ppf((1 + level) / 2) * self.se(contrast)
        return np.dot(contrast, self.coefficients) + np.array([0, -margin, margin])

    def t(self, contrast):
        return np.dot(contrast, self.coefficients) / self.se(contrast)

    def p(self, contrast):
        return 2 * self.distribution.sf(abs(self.t(contrast)))


class Linear(Estimates):
    """Least squares of y on an intercept and the columns, with classical or HC3 errors."""

    def __init__(self, y, *columns, robust=False):
        self.design = np.column_stack([np.ones(len(y)), *columns])
        inverse = np.linalg.inv(self.design.T @ self.design)
        self.coefficients = inverse @ self.design.T @ y
        self.fitted = self.design @ self.coefficients
        self.residuals = y - self.fitted
        self.leverage = np.diag(self.design @ inverse @ self.design.T)
        self.df = len(y) - len(self.coefficients)
        self.sse = self.residuals @ self.residuals
        self.sst = len(y) * np.var(y)
        self.sigma = np.sqrt(self.sse / self.df)
        self.r_squared = 1 - self.sse / self.sst
        self.left_out_errors = self.residuals / (1 - self.leverage)
        standardised = self.residuals / (self.sigma * np.sqrt(1 - self.leverage))
        self.studentised = standardised * np.sqrt((self.df - 1) / (self.df - standardised**2))
        self.cooks_distance = standardised**2 * self.leverage / (1 - self.leverage) / len(self.coefficients)
        self.distribution = stats.t(self.df)
        self.covariance = self.sigma**2 * inverse
        if robust:
            self.covariance = inverse @ (self.design.T * self.left_out_errors**2) @ self.design @ inverse

    def prediction_limits(self, row, level=LEVEL):
        margin = self.distribution.ppf((1 + level) / 2) * np.hypot(self.sigma, self.se(row))
        return np.dot(row, self.coefficients) + np.array([-margin, margin])

    def coverage(self, level):
        """The percentage of rows inside the interval made without them: overall, then by fifth."""
        is_inside = abs(self.studentised) < stats.t.ppf((1 + level) / 2, self.df - 1)
        fifths = is_inside[np.argsort(self.fitted)].reshape(5, -1)
        return 100 * np.array([is_inside.mean(), *fifths.mean(axis=1)])

    def f_test(self, smaller):
        """F and its p-value against a model with fewer columns."""
        added = smaller.df - self.df
        f = (smaller.sse - self.sse) / added / self.sigma**2
        return f, stats.f.sf(f, added, self.df)


class Generalised(Estimates):
    """Logistic or Poisson regression on an intercept and the columns, by Newton's method."""

    def __init__(self, family, y, *columns, offset=0):
        self.design = np.column_stack([np.ones(len(y)), *columns])
        self.coefficients = np.zeros(self.design.shape[1])
        if family == "poisson":
            self.coefficients[0] = np.log(np.mean(y / np.exp(offset)))
        for _ in range(25):
            linear = self.design @ self.coefficients + offset
            self.fitted = np.exp(linear) if family == "poisson" else special.expit(linear)
            variance = self.fitted if family == "poisson" else self.fitted * (1 - self.fitted)
            self.covariance = np.linalg.inv((self.design.T * variance) @ self.design)
            self.coefficients += self.covariance @ self.design.T @ (y - self.fitted)
        self.distribution = stats.norm
        self.pearson_residuals = (y - self.fitted) / np.sqrt(variance)
        self.dispersion = np.sum(self.pearson_residuals**2) / (len(y) - len(self.coefficients))
        law = stats.poisson if family == "poisson" else stats.bernoulli
        self.deviance = 2 * np.sum(law.logpmf(y, y) - law.logpmf(y, self.fitted))


def agreeing_limits(model, contrast, difference, level=LEVEL):
    """A difference and its limits: the range of contrast × slope over the ellipse of contrast and log slope.

    `difference` is a function of the coefficients.
    """

    def coordinates(coefficients):
        linear = np.dot(contrast, coefficients)
        return np.array([linear, np.log(abs(difference(coefficients) / linear))])

    at = model.coefficients
    steps = 1e-6 * np.eye(len(at))
    jacobian = np.array([coordinates(at + step) - coordinates(at - step) for step in steps]).T / 2e-6
    root = np.linalg.cholesky(jacobian @ model.covariance @ jacobian.T)
    angles = np.linspace(0, 2 * np.pi, 10_000)
    circle = model.distribution.ppf((1 + level) / 2) * np.array([np.cos(angles), np.sin(angles)])
    linear, log_slope = coordinates(at)[:, None] + root @ circle
    values = np.sign(difference(at) * np.dot(contrast, at)) * linear * np.exp(log_slope)
    return np.array([difference(at), values.min(), values.max()])


# Reading a page

NUMBER = r"(?:< ?)?[−+-]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"
WITHIN_A_SENTENCE = r"(?:(?!\. ).)*?"


class Printed(str):
    """Text that also equals any number that would be printed so: "2.50" equals 2.496, but not 2.51."""

    __hash__ = str.__hash__

    def __eq__(self, other):
        if isinstance(other, str):
            return str(self) == other
        if not re.fullmatch(f"{NUMBER}%?", self):
            return False
        if self.startswith("<"):
            return bool(other < float(self))
        mantissa, _, exponent = self.removesuffix("%").partition("e")
        last_place = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        return bool(abs(float(self) - other) <= 0.501 * last_place)

    def __float__(self):
        return float(self.replace("−", "-").replace(",", "").strip("< %"))

    def __ne__(self, other):
        return not self == other


class Text(str):
    """Prose in which to look for a claim.

    In a claim, # stands for a number and … for any words within one sentence. Letter case is ignored.
    """

    def _search(self, claim):
        pattern = re.escape(claim).replace(r"\#", rf"(?<![\d.,−])({NUMBER})")
        pattern = pattern.replace(r"\ …\ ", rf"(?!\w|\.\d){WITHIN_A_SENTENCE}(?<!\w)")
        return re.search(rf"(?<!\w){pattern}(?!\w|\.\d)", self, re.IGNORECASE)

    def says(self, claim):
        return self._search(claim) is not None

    def quotes(self, claim):
        """The numbers at each # of a claim that the text must make."""
        match = self._search(claim)
        assert match, f"There is no {claim!r} in:\n{self}"
        return list(map(Printed, match.groups()))


def visible(html):
    """The text of some HTML, with a line for each paragraph or cell, and without the accepted margins."""
    html = re.sub(r'<span class="marking margin">.*?</span>', "", html)
    html = re.sub(r"</?(p|div|li|t[dhr]|h\d)\b[^>]*>", "\n", html)
    lines = unescape(re.sub(r"<[^>]*>", "", html)).splitlines()
    return Text("\n".join(" ".join(line.split()) for line in lines if line.strip()))


class Table:
    """A table's caption and its rows. A column under a spanning heading is named as "Heading: Column"."""

    def __init__(self, html):
        self.caption = visible(html.partition("<table")[0])
        self.note = visible(html.rpartition("</table>")[2])
        head, _, body = html.partition("</thead>")
        *spanning, self.columns = self._cells(head)
        if spanning:
            self.columns = [
                f"{heading}: {column}".removeprefix(": ")
                for heading, column in zip(spanning[0], self.columns, strict=True)
            ]
        self.rows = self._cells(body)
        self.labels = [row[0] for row in self.rows]

    @staticmethod
    def _cells(html):
        rows = []
        for row in re.findall(r"(?s)<tr.*?</tr>", html):
            rows.append([])
            for attributes, content in re.findall(r"(?s)<t[hd]\b([^>]*)>(.*?)</t[hd]>", row):
                span = re.search(r'colspan="(\d+)"', attributes)
                rows[-1] += [Printed(visible(content))] * (int(span[1]) if span else 1)
        return rows

    def row(self, label, *columns):
        """Some cells of the row with this label, or at this place."""
        row = self.rows[label if isinstance(label, int) else self.labels.index(label)]
        return [row[self.columns.index(column)] for column in columns]

    def column(self, name):
        return [row[self.columns.index(name)] for row in self.rows]


class Panel:
    """One pair of axes as matplotlib drew it. Marks are arrays with a row of x and a row of y."""

    def __init__(self, figure, alt):
        [axes] = figure.axes
        self.alt = Text(" ".join(unescape(alt).split()))
        self.title = axes.get_title()
        self.x_label = Text(" ".join(axes.get_xlabel().split()))
        self.y_label = Text(" ".join(axes.get_ylabel().split()))
        self.x_ticks = self._ticks(axes.xaxis)
        self.y_ticks = self._ticks(axes.yaxis)
        self.legend = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
        self.annotations = {text.get_text(): text.xy for text in axes.texts}
        self.dots = []
        self.lines = []
        for line in axes.lines:
            points = line.get_xydata()[~np.isnan(line.get_xydata()).any(axis=1)].T
            # A dot is drawn as a round-ended stroke from a point to itself.
            if line.get_solid_capstyle() == "round":
                self.dots.append(points[:, ::2])
            else:
                self.lines.append(points)
        self.shapes = [collection.get_paths()[0].vertices.T for collection in axes.collections]

    @staticmethod
    def _ticks(axis):
        labels = [" ".join(label.get_text().split()) for label in axis.get_ticklabels()]
        return dict(zip(labels, axis.get_ticklocs(), strict=True))

    def intervals(self):
        """In a plot with an estimate to a row: by each row's label, its dot and the ends of its line."""
        [(estimates, heights)] = self.dots
        rows = {}
        for label, height in self.y_ticks.items():
            [ends] = [x for x, y in self.lines if np.all(y == height)]
            rows[label] = [*estimates[heights == height], *ends]
        return rows


class Page(Text):
    """A built page's text, with its tables, its figures' panels and the options that it marks correct."""

    def __new__(cls, html, figures):
        html = re.sub(r"(?s)<(head|style|script|nav)\b.*?</\1>", "", html)
        page = super().__new__(cls, visible(html))
        page.html = html
        tables = re.findall(
            r'(?s)<div class="table.*?</div>\s*(?:<p class="footnote">.*?</p>\s*)?</div>', html
        )
        page.tables = [Table(table) for table in tables if "<table" in table]
        alts = re.findall(r'<img [^>]*?alt="([^"]*)"', html)
        page.panels = [Panel(figure, alt) for figure, alt in zip(figures, alts, strict=False)]
        page.correct = re.findall(r"(?m)^(.*) \(correct\)$", page)
        return page


def render_project(build, template, data, config, columns=COLUMNS):
    """Build a template against the data set `d`, and read its key or, if it has none, its only page.

    Figures are drawn in an order of the build's choosing, so ask for one figure to a page.
    """
    dataset = {
        "file": "data/d.csv",
        "share": True,
        "case": "bird",
        "columns": {name: columns[name] for name in data if name in columns},
    }
    config = {"datasets": {"d": dataset}, "documents": {"sheet": {"template": "sheet.md.j2"}}, **config}
    files = {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": pd.DataFrame(data).to_csv(index=False),
        "templates/sheet.md.j2": template,
    }
    with patch.object(Figure, "draw", autospec=True, side_effect=Figure.draw) as draw:
        reports = build(files=files, strict=False)
    key = reports / "private/sheet-key.html"
    page = key if key.exists() else reports / "public/sheet.html"
    return Page(page.read_text(), [call.args[0] for call in draw.call_args_list])


def model_settings(formula, **settings):
    levels = {"level": LEVEL, "band_level": BAND_LEVEL, "alpha": ALPHA}
    return {"data": "d", "formula": formula, **levels, **settings}


def render(build, template, formula, data, columns=COLUMNS, **settings):
    """The page of a template in which `m` is the model of this formula and these settings."""
    config = {"models": {"m": model_settings(formula, **settings)}}
    return render_project(build, "{% set m = models.m %}\n" + template, data, config, columns)


def render_comparison(build, template, formulas, data, **settings):
    """The page of a template in which `c` is the comparison of these formulas."""
    models = {f"m{place}": model_settings(formula, **settings) for place, formula in enumerate(formulas)}
    config = {"models": models, "comparisons": {"c": list(models)}}
    return render_project(build, "{% set c = comparisons.c %}\n" + template, data, config)


def say(*topics):
    """A template that says each topic of `m` in a paragraph of its own."""
    return "".join(f"{{{{ m.say('{topic}') }}}}\n\n" for topic in topics)


def tabulate(*kinds):
    """A template with each of these tables of `m`."""
    return "".join(f"{{{{ m.table('{kind}') }}}}\n\n" for kind in kinds)

"""What each figure draws, read from its artists and checked against values worked out here."""

import io
import tempfile
import zlib
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import data_file
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.text import Text
from scipy import stats
from stats.derivations import Hc2

import fitsheet
from fitsheet.config.schema import Analysis, Labels, Reading, Simulation
from fitsheet.data.reading import read_table
from fitsheet.data.selection import select
from fitsheet.describe.figures.canvas import Canvas
from fitsheet.describe.figures.comparison import coverage_by_fifth
from fitsheet.describe.figures.model import ModelFigures
from fitsheet.describe.figures.simulation import sampling_distributions
from fitsheet.describe.figures.style import house_style
from fitsheet.describe.naming import Naming
from fitsheet.stats.diagnostics.diagnose import diagnose
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.plots.plot_data import plot_data
from fitsheet.stats.simulation.coverage import simulate
from fitsheet.stats.suggestions.compare import compare_models
from fitsheet.stats.suggestions.related_rows import with_dependence
from fitsheet.stats.summary import summarise


def draw(kind, data, *formulas, labels=None, **options):
    """The panels of one figure. Only this and `draw_simulation` know how figures get their inputs."""
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(data).to_csv(file := Path(folder, "data.csv"), index=False)
        table = read_table(file, Reading())
    analyses = [Analysis(formula=formula, **options) for formula in formulas]
    fits = [with_dependence(fit_model(select(table, analysis, {}))) for analysis in analyses]
    if kind == "coverage":
        return coverage_by_fifth(compare_models(dict(zip(formulas, fits, strict=True)), analyses[0].level))
    summary = summarise(fits[0], analyses[0])
    figures = ModelFigures(
        Naming(
            summary, Labels(columns={column: {"label": label} for column, label in (labels or {}).items()})
        ),
        diagnose(fits[0], summary.level, summary.band_level),
        plot_data(fits[0], summary.predictors, summary.band_level, summary.level),
    )
    return getattr(figures, kind)()


def draw_simulation(seed, name, **settings):
    return sampling_distributions(simulate(Simulation(**settings), seed, name).scenarios)


@pytest.fixture(autouse=True, scope="module")
def _style():
    with house_style():
        yield


class Drawn:
    """A panel's marks in the order drawn, each as rows of x and y without the gaps."""

    def __init__(self, panel):
        [self.axes] = panel.figure.axes
        self.dots, self.lines, self.colours = [], [], []
        for line in self.axes.lines:
            xy = line.get_xydata()[~np.isnan(line.get_xydata()).any(axis=1)].T
            if line.get_solid_capstyle() == "round":
                self.dots.append(xy[:, ::2])
            else:
                self.lines.append(xy)
                self.colours.append(line.get_color())
        self.legend = next(iter(panel.figure.legends), None)
        self.keys = [text.get_text() for text in self.legend.get_texts()] if self.legend else []

    def ribbon(self, index=0):
        """Its x, lower edge and upper edge."""
        x, y = self.axes.collections[index].get_paths()[0].vertices.T
        edges = pd.Series(y).groupby(x)
        return np.array([np.unique(x), edges.min(), edges.max()])

    def ticks(self, name):
        axis = getattr(self.axes, f"{name}axis")
        return {
            text.get_text(): at for text, at in zip(axis.get_ticklabels(), axis.get_ticklocs(), strict=True)
        }


class Ols:
    """The textbook formulas."""

    def __init__(self, y, *columns):
        self.X = X = np.column_stack([np.ones(len(y)), *columns])
        self.inverse, self.df = np.linalg.inv(X.T @ X), len(y) - X.shape[1]
        self.beta = self.inverse @ X.T @ y
        self.fitted = X @ self.beta
        self.residuals = e = y - self.fitted
        self.leverage = h = np.diag(X @ self.inverse @ X.T)
        self.variance = e @ e / self.df
        self.studentised = e / np.sqrt((e @ e - e**2 / (1 - h)) / (self.df - 1) * (1 - h))
        self.classical = self.variance * self.inverse
        self.hc2 = Hc2(X, y)

    def band(self, *columns, level=0.95, robust=False, new_case=False):
        """Its centre, lower edge and upper edge."""
        rows = np.column_stack(np.broadcast_arrays(1, *columns))
        if robust:
            return np.array([[row @ self.beta, *self.hc2.interval(row, level)] for row in rows]).T
        variance = np.diag(rows @ self.classical @ rows.T) + new_case * self.variance
        return rows @ self.beta + np.outer([0, -1, 1], stats.t.ppf((1 + level) / 2, self.df) * variance**0.5)


def same(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


N = 60
# Evenly spaced, so that no two rows share one of the smoother's bins.
X = np.linspace(1, 10, N)
NOISE, Z = np.random.default_rng(4).normal(size=(2, N))
Y = 5 + 2 * X + NOISE
CURVED = 20 + (X - 4) ** 2 + NOISE
GROUP = np.arange(N) % 3
NAMES = np.array(["a", "b", "c"])[GROUP]
DUMMIES = [GROUP == 1, GROUP == 2]


def test_scatter():
    [drawn] = map(Drawn, draw("scatter", {"x": X, "y": Y}, "y ~ x"))
    same(drawn.dots, [[X, Y]])
    [(x, y)] = drawn.lines
    same(x[[0, -1]], [1, 10])
    same(y, np.polyval(np.polyfit(X, Y, 1), x))
    assert (drawn.axes.get_xlabel(), drawn.axes.get_ylabel()) == ("x", "y")


def test_a_dense_cloud_shades_where_its_points_are():
    x, noise = np.random.default_rng(1).normal(size=(2, 20_000))
    y = 50 - 3 * x + noise
    [drawn] = map(Drawn, draw("scatter", {"x": x, "y": y}, "y ~ x"))
    assert {*map(tuple, drawn.dots[0].T.round(9))} < {*zip(x.round(9), y.round(9), strict=True)}
    darkest = drawn.axes.collections[0].get_paths()[-1].vertices
    np.testing.assert_allclose(darkest.mean(axis=0), [0, 50], atol=0.3)
    assert np.corrcoef(darkest.T)[0, 1] < -0.8


@pytest.mark.parametrize("robust", [False, True])
def test_bands(robust):
    y = 5 + 2 * X + NOISE * (X**2 / 10 if robust else 1)
    [drawn] = map(Drawn, draw("bands", {"x": X, "y": y}, "y ~ x", band_level=0.9))
    (x, centre), *adaptive, lower, upper = drawn.lines
    offered = fitsheet.fit({"x": X, "y": y}, "y ~ x", level=0.9).predict({"x": x})
    same([each[1] for each in adaptive], offered[["pi_lower", "pi_upper"]].to_numpy().T)
    [classical] = map(Drawn, draw("textbook", {"x": X, "y": y}, "y ~ x", band_level=0.9))
    same(classical.lines[1:], [lower, upper])
    model = Ols(y, X)
    same([centre, *drawn.ribbon()[1:]], model.band(x, level=0.9, robust=robust))
    same([lower[1], upper[1]], model.band(x, level=0.9, new_case=True)[1:])
    same([drawn.ribbon()[0], lower[0], upper[0]], [x] * 3)
    assert drawn.keys[:2] == ["Fitted", "Robust " * robust + "90% band for the mean"]
    assert drawn.keys[2].endswith("90% prediction band")
    assert drawn.legend.legend_handles[2].get_color() == drawn.colours[1] != drawn.colours[0]


def test_a_log_model_on_both_scales():
    y = np.exp(1 + 0.7 * np.log(X) + NOISE / 10)
    model = Ols(np.log(y), np.log(X))
    [logged] = map(Drawn, draw("scatter", {"x": X, "y": y}, "log(y) ~ log(x)"))
    same(logged.dots, [np.log([X, y])])
    same(logged.lines[0][1], model.band(logged.lines[0][0])[0])
    [drawn] = map(Drawn, draw("original", {"x": X, "y": y}, "log(y) ~ log(x)"))
    (x, centre), *_, (_, lower), (_, upper) = drawn.lines
    same(drawn.dots, [[X, y]])
    same([centre, *drawn.ribbon()[1:]], np.exp(model.band(np.log(x))))
    same([lower, upper], np.exp(model.band(np.log(x), new_case=True)[1:]))
    assert drawn.keys[1] == "95% band for the median"


def local_line(grid, y):
    """Local linear regression on X with tricube weights, and the margin of its 95% band."""
    neighbours = int(np.ceil(2 * N**0.75))
    weights = []
    for at in grid:
        distance = np.abs(X - at)
        tricube = np.clip(1 - (distance / (1.01 * np.sort(distance)[neighbours - 1])) ** 3, 0, 1) ** 3
        design = np.column_stack([np.ones(N), X - at]) * tricube[:, None] ** 0.5
        weights.append(np.linalg.pinv(design)[0] * tricube**0.5)
    curve = np.array(weights) @ y
    squares = (y - np.interp(X, grid, curve)) ** 2 * N / (N - 4)
    return curve, stats.t.ppf(0.975, N - 4) * np.sqrt(np.square(weights) @ squares)


def test_smoother():
    [drawn] = map(Drawn, draw("smoother", {"x": X, "y": CURVED}, "y ~ x"))
    fit, (x, smooth) = drawn.lines
    curve, margin = local_line(x, CURVED)
    same(fit[1], Ols(CURVED, X).band(fit[0])[0])
    same(x[[0, -1]], [1, 10])
    same(smooth, curve)
    same(drawn.ribbon(), [x, curve - margin, curve + margin])
    assert drawn.keys == ["Fitted", "Smoother", "Its 95% band"]


def test_residuals_of_one_predictor():
    overview, drawn = map(Drawn, draw("residuals", {"x": X, "y": CURVED}, "y ~ x"))
    residuals = Ols(CURVED, X).residuals
    same(overview.dots, [[X, CURVED]])
    same(drawn.dots, [[X, residuals]])
    zero, (x, smooth) = drawn.lines
    assert not zero[1].any()
    same(smooth, local_line(x, residuals)[0])


def test_two_predictors():
    data = {"x": X, "z": Z, "y": (y := Y + 3 * Z)}
    model = Ols(y, X, Z)
    overview, residuals = map(Drawn, draw("residuals", data, "y ~ x + z"))
    same(overview.dots, [[model.fitted, y]])
    same(overview.lines, [[[model.fitted.min(), model.fitted.max()]] * 2])
    same(residuals.dots, [[model.fitted, model.residuals]])
    # Partial residuals, with the other predictor at its median. With an odd count that is a data value.
    _, by_z = map(Drawn, draw("scatter", {name: each[1:] for name, each in data.items()}, "y ~ x + z"))
    model, median = Ols(y[1:], X[1:], Z[1:]), np.median(X[1:])
    same(by_z.dots, [[Z[1:], model.band(median, Z[1:])[0] + model.residuals]])
    same(by_z.lines[0][1], model.band(median, by_z.lines[0][0])[0])


def check_histogram(drawn, values):
    x, y = drawn.axes.collections[0].get_paths()[0].vertices.T
    edges = np.unique(x)
    same(edges[[0, -1]], [values.min(), values.max()])
    is_top = (np.diff(x) > 0) & (np.diff(y) == 0)
    same(y[:-1][is_top], np.histogram(values, len(edges) - 1, density=True)[0])
    (at, density), normal = drawn.lines
    same(normal, [at, stats.norm.pdf(at, values.mean(), values.std(ddof=1))])
    silverman = 0.9 * min(values.std(ddof=1), stats.iqr(values) / 1.34) * len(values) ** -0.2
    same(density, stats.norm.pdf(at[:, None], values, silverman).mean(axis=1), 0.01)


def check_qq(drawn, values):
    same(drawn.dots, [[stats.norm.ppf((np.arange(len(values)) + 0.5) / len(values)), np.sort(values)]])
    [(x, y)] = drawn.lines
    quartiles = np.polyfit(stats.norm.ppf([0.25, 0.75]), np.quantile(values, [0.25, 0.75]), 1)
    same(y, np.polyval(quartiles, x))


def test_histogram_and_qq():
    *_, histogram, qq = map(Drawn, draw("diagnostics", {"x": X, "y": CURVED}, "y ~ x"))
    check_histogram(histogram, Ols(CURVED, X).residuals)
    check_qq(qq, Ols(CURVED, X).residuals)


def test_influence_and_order():
    y = Y + 9 * (np.arange(N) == 50)
    drawn, in_order = map(Drawn, draw("influence", {"x": X, "y": y, "t": Z}, "y ~ x", order="t"))
    model = Ols(y, X)
    same(drawn.dots, [[model.leverage, model.studentised]])
    [label] = drawn.axes.texts
    assert label.get_text() == "line 52"
    same(label.xy, [model.leverage[50], model.studentised[50]])
    same(in_order.dots, [[np.arange(1, N + 1), model.residuals[np.argsort(Z)]]])


@pytest.mark.parametrize("robust", [False, True])
def test_coefficients(robust):
    y = Y + 4 * GROUP + robust * NOISE * X**2 / 5
    [drawn] = map(Drawn, draw("coefficients", {"x": X, "g": NAMES, "y": y}, "y ~ x + g"))
    model = Ols(y, X, *DUMMIES)
    margins = stats.t.ppf(0.975, model.df) * np.diag(model.classical)[1:] ** 0.5
    if robust:
        margins = [np.ptp(model.hc2.interval(row, 0.95)) / 2 for row in np.eye(4)[1:]]
    rows = [drawn.ticks("y")[label] for label in ("x + 1", "g: b vs a", "g: c vs a")]
    same(drawn.dots, [[model.beta[1:], rows]])
    for line, estimate, margin, row in zip(drawn.lines[:3], model.beta[1:], margins, rows, strict=True):
        same(line, [[estimate - margin, estimate + margin], [row, row]])


def test_coefficients_of_a_log_model_are_percentages():
    [drawn] = map(Drawn, draw("coefficients", {"x": X, "y": np.exp(Y / 10)}, "log(y) ~ x"))
    line = stats.linregress(X, Y / 10)
    ends = stats.t.interval(0.95, N - 2, line.slope, line.stderr)
    same([*drawn.dots[0][0], *drawn.lines[0][0]], 100 * np.expm1([line.slope, *ends]))


def test_groups():
    y = Y + GROUP * (3 - X)
    drawn = Drawn(draw("bands", {"x": X, "g": NAMES, "y": y}, "y ~ x * g")[0])
    model = Ols(y, X, *DUMMIES, *(X * dummy for dummy in DUMMIES))
    assert (drawn.legend.get_title().get_text(), drawn.keys) == ("g", ["a", "b", "c"])
    assert [handle.get_color() for handle in drawn.legend.legend_handles] == drawn.colours
    for group, (x, centre) in enumerate(drawn.lines):
        b, c = group == 1, group == 2
        same(drawn.dots[group], np.array([X, y])[:, group == GROUP])
        same([centre, *drawn.ribbon(group)[1:]], model.band(x, b, c, x * b, x * c))


def test_categories():
    y = 3 * GROUP + NOISE
    [drawn] = map(Drawn, draw("bands", {"g": NAMES, "y": y}, "y ~ g"))
    assert drawn.ticks("x") == {"a": 0, "b": 1, "c": 2}
    same([drawn.dots[0][0].round(), drawn.dots[0][1]], [GROUP, y])
    bars, whiskers = drawn.lines
    band = Ols(y, *DUMMIES).band([0, 1, 0], [0, 0, 1])
    same([bars[0].round(), bars[1]], np.repeat([[0, 1, 2], band[0]], 2, axis=1))
    same(whiskers, [np.repeat([0, 1, 2], 2), band[1:].T.ravel()])


def test_coverage_by_fifth():
    y = np.exp(X / 3 + NOISE / 4)
    [drawn] = map(Drawn, draw("coverage", {"x": X, "y": y}, "y ~ x", "log(y) ~ x", level=0.8))
    assert drawn.keys == ["Nominal 80%", "y ~ x", "log(y) ~ x"]
    assert list(drawn.ticks("x").items())[::4] == [("lowest", 0), ("highest", 4)]
    same(drawn.lines[0][1], [80, 80])
    for response, line, dots in zip((y, np.log(y)), drawn.lines[1:], drawn.dots, strict=True):
        covered = []
        for row in range(N):
            _, lower, upper = Ols(np.delete(response, row), np.delete(X, row)).band(
                X[row], level=0.8, new_case=True
            )
            covered.append(lower[0] < response[row] < upper[0])
        same([line, dots], [[range(5), 100 * np.reshape(covered, (5, -1)).mean(axis=1)]] * 2)


def test_simulation():
    panels = draw_simulation(7, "study", errors=["normal"], n=[5], replicates=150, sigma=2)
    # The stream that the students' Python listing uses: five errors and one for the new case.
    errors = 2 * np.random.default_rng([7, zlib.crc32(b"study/normal/5")]).standard_normal((150, 6))
    estimates = np.polyval(np.polyfit(np.linspace(0, 10, 5), errors[:, :5].T, 1), 5)
    drawn = list(map(Drawn, panels))
    assert [each.axes.get_title() for each in drawn] == ["Mean, n = 5"] * 2 + ["New case, n = 5"] * 2
    for histogram, qq, values in ((*drawn[:2], estimates), (*drawn[2:], errors[:, 5] - estimates)):
        check_histogram(histogram, values)
        check_qq(qq, values)
    for panel in panels:
        check_layout(panel)


@pytest.mark.parametrize(
    ("low", "high", "label", "value"),
    [
        (-25_000, 25_000, "−20,000", -20_000),
        (1990, 2020, "2000", 2000),
        (0, 4e6, "2m", 2e6),
        (0, 4e9, "2bn", 2e9),
        (0, 0.004, "0.002", 0.002),
        (0, 4e-9, "2 × 10⁻⁹", 2e-9),
        (0, 4e20, "2 × 10²⁰", 2e20),
    ],
)
def test_number_ticks(low, high, label, value):
    canvas = Canvas("wide")
    canvas.line([0, 1], [low, high])
    ticks = Drawn(canvas.finish("")).ticks("y")
    same(ticks[label.replace(" ", "\u00a0")], value)


def dates(step):
    return pd.date_range("2023-11-20", periods=N, freq=step)


@pytest.mark.parametrize("step", ["min", "h", "D", "10D", "200D"])
def test_date_ticks_are_where_their_dates_are(step):
    for panel in draw("residuals", {"x": dates(step), "y": Y}, "y ~ x"):
        drawn = Drawn(panel)
        x, ticks = drawn.dots[0][0], drawn.ticks("x")
        named = [pd.Timestamp(" ".join(label.split()[::-1])) for label in ticks]
        assert len(ticks) > 1
        same(
            list(ticks.values()),
            [x[0] + (date - dates(step)[0]) / pd.Timedelta(days=1) for date in named],
            1e-6,
        )
        check_layout(panel)


def check_layout(panel):
    """No text leaves the panel or touches other text, only row labels enter the axes, and those keep room."""
    figure, renderer = panel.figure, RendererSVG(1, 1, io.StringIO())
    figure.draw(renderer)
    [axes] = figure.axes
    texts = [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.get_xticklabels(), *axes.get_yticklabels()]
    texts += [*axes.texts, *(text for legend in figure.legends for text in legend.findobj(Text))]
    boxes = {text: text.get_window_extent(renderer).padded(-0.01) for text in texts if text.get_text()}
    for text, box in boxes.items():
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert box.overlaps(axes.bbox) == (text in axes.texts), text
    for one, other in combinations(boxes, 2):
        assert not boxes[one].overlaps(boxes[other]), (one, other)
    assert len(axes.get_xticks()) > 1
    assert axes.bbox.width > 0.4 * figure.bbox.width and axes.bbox.height > 0.2 * figure.bbox.height


LONG = "Mean WEEKLY household expenditure on MEDICINE and other WELLBEING items after all allowances " * 2
WIDE = "一世帯あたりの一週間の平均的な医療費と健康関連の支出の合計金額" * 2
SIX = np.arange(N) % 6
AWKWARD = {
    "long labels": ({"x": X, "y": Y * 1e4}, "y ~ x", {"x": LONG, "y": LONG}),
    "wide characters": (
        {"x": X, "g": [WIDE + each for each in NAMES], "y": Y},
        "y ~ x + g",
        dict.fromkeys("xyg", WIDE),
    ),
    "six long groups": (
        {"x": X, "g": [f"Treatment with a remarkably long name {each}" for each in SIX], "y": Y + 3 * SIX},
        "y ~ x + g",
        {"g": LONG},
    ),
    "one long level": (
        {"g": np.array(["A", "Fair", "Premium", "Very Good", "Z"])[SIX % 5], "x": X, "y": Y},
        "y ~ x + g",
        {},
    ),
    "many levels": ({"g": [f"Municipality{row % 30}" for row in range(N)], "y": Y}, "y ~ g", {}),
    "huge and tiny": ({"x": X * 1e-12, "y": Y * -1e17}, "y ~ x", {}),
    "far from zero": ({"x": 1.7e9 + 100 * X, "y": 5e6 + Y}, "y ~ x", {}),
}


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", ["bands", "residuals", "coefficients"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_text_fits(case, kind):
    data, formula, labels = AWKWARD[case]
    for panel in draw(kind, data, formula, labels=labels):
        check_layout(panel)


def test_labels_of_neighbouring_rows_stay_apart():
    diamonds = pd.read_csv(data_file("diamonds.csv"), usecols=["carat", "price"]).query("carat < 1")
    [panel] = draw("influence", diamonds, "price ~ carat")
    assert len(panel.figure.axes[0].texts) == 2
    check_layout(panel)


def test_the_axes_of_a_grid_line_up():
    boxes = [each.figure.axes[0].bbox for each in draw("diagnostics", {"x": X, "y": 500 * Y}, "y ~ x")]
    assert len({(round(box.x0, 3), round(box.x1, 3), round(box.y0, 3)) for box in boxes}) == 1


def test_names_are_shown_as_typed():
    levels = ["$5 to $10", "_other", "a_$ per b_$"]
    data = {"x": X, "g": np.array(levels)[GROUP], "y": Y}
    by_x, by_level = draw("scatter", data, "y ~ x + g", labels={"y": r"$\oops$"})
    assert sorted(Drawn(by_x).keys) == sorted(Drawn(by_level).ticks("x")) == levels
    # As mathematics, these would not parse.
    assert by_x.svg() and by_level.svg()


def test_the_same_figure_gives_the_same_bytes():
    first, second = (draw("bands", {"x": X, "y": Y}, "y ~ x")[0].svg() for _ in range(2))
    assert first == second


def test_every_figure_warns_of_a_missing_character():
    for _ in range(2):
        with house_style(), pytest.warns(UserWarning, match="Glyph 19990"):
            draw("scatter", {"x": X, "y": Y}, "y ~ x", labels={"x": "世"})[0].svg()

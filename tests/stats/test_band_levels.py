"""The bands in published figures are drawn at `band_level`, measured here from the drawings themselves."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from projects import new_project
from scipy import stats
from stats.derivations import Hc2, classical, residual_variance, with_intercept

import fitsheet

BAND_LEVEL = 0.8
N = 60
RNG = np.random.default_rng(1)
X = RNG.uniform(1, 9, N)
# A fan on both scales, so that robust errors lead and the adaptive band differs from the textbook's.
Y = np.exp(1 + 0.25 * X + RNG.normal(0, 0.05 * X))
DESIGN = with_intercept(X)
CONFIG = f"""\
datasets: {{rows: {{file: data/rows.csv}}}}
models:
  plain: {{data: rows, formula: y ~ x, level: 0.99, band_level: {BAND_LEVEL}}}
  logged: {{data: rows, formula: log(y) ~ x, level: {BAND_LEVEL}}}
  usual: {{data: rows, formula: y ~ x}}
documents: {{sheet: {{template: sheet.md.j2}}}}
"""
FIGURES = ["plain textbook", "plain bands", "logged original", "plain smoother", "usual smoother"]
# In the response's units: a drawing keeps hundredths of a point.
PRECISION = 0.02


def vertices(path):
    return np.array(re.findall(r"[ML] (\S+) (\S+)", path.get("d")), float)


class Drawing:
    """A scatter plot's shaded band and dashed lines, in the units of its points."""

    def __init__(self, svg):
        axes = ElementTree.fromstring(svg).find(".//{*}g[@id='axes_1']")
        lines = axes.findall("{*}g/{*}path[@clip-path]")
        self.points = vertices(next(line for line in lines if "linecap: round" in line.get("style")))
        self.dashed = [self.in_units(vertices(line)) for line in lines if "dasharray" in line.get("style")]
        shading = next(group for group in axes if group.get("id", "").startswith("FillBetween"))
        offset = [float(shading.find(".//{*}use").get(axis)) for axis in "xy"]
        self.shaded = self.in_units(vertices(shading.find(".//{*}path")) + offset)

    def in_units(self, positions):
        across, down = ((positions - self.points.min(axis=0)) / np.ptp(self.points, axis=0)).T
        return np.column_stack([X.min() + across * np.ptp(X), Y.max() - down * np.ptp(Y)])


@pytest.fixture(scope="module")
def drawings(tmp_path_factory):
    template = "".join('{{{{ models.{}.figure("{}") }}}}\n\n'.format(*name.split()) for name in FIGURES)
    rows = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))
    with new_project(tmp_path_factory) as build:
        reports = build(template, {"config/config.yaml": CONFIG, "data/rows.csv": rows})
    images = re.findall(r'<img [^>]*svg\+xml;base64,([^"]*)', (reports / "public/sheet.html").read_text())
    return {name: Drawing(base64.b64decode(image)) for name, image in zip(FIGURES, images, strict=True)}


def assert_outlines(positions, interval_at):
    """Every vertex lies on one end of the interval at its x, and both ends are drawn."""
    distances = np.array([np.abs(y - interval_at(x)) for x, y in positions])
    assert distances.min(axis=1).max() < PRECISION
    assert set(distances.argmin(axis=1)) == {0, 1}


def test_the_textbook_bands(drawings):
    drawing = drawings["plain textbook"]
    line = classical(DESIGN, Y)
    variance = residual_variance(DESIGN, Y)
    assert_outlines(drawing.shaded, lambda x: line.interval([1, x], BAND_LEVEL))
    assert_outlines(np.vstack(drawing.dashed), lambda x: line.interval([1, x], BAND_LEVEL, variance))


def test_the_robust_band_for_the_mean(drawings):
    line = Hc2(DESIGN, Y)
    assert_outlines(drawings["plain bands"].shaded, lambda x: line.interval([1, x], BAND_LEVEL))


def test_the_adaptive_band_is_the_interval_that_predict_gives_at_that_level(drawings):
    result = fitsheet.fit({"x": X, "y": Y}, "y ~ x", level=BAND_LEVEL)
    for line, end in zip(drawings["plain bands"].dashed[:2], ("pi_lower", "pi_upper"), strict=True):
        x, y = line.T
        assert y == pytest.approx(result.predict({"x": x})[end].to_numpy(), abs=PRECISION)


def test_bands_in_the_datas_units_follow_level_when_there_is_no_band_level(drawings):
    line = Hc2(DESIGN, np.log(Y))
    assert_outlines(drawings["logged original"].shaded, lambda x: np.exp(line.interval([1, x], BAND_LEVEL)))


def area(outline):
    x, y = outline.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_the_smoothers_band_narrows_with_its_multiplier(drawings):
    ratio = area(drawings["plain smoother"].shaded) / area(drawings["usual smoother"].shaded)
    assert ratio == pytest.approx(stats.t.ppf(0.9, N) / stats.t.ppf(0.975, N), rel=0.01)

"""What a result gives to a notebook: ratios, figures and chosen formats. Expected values are R's."""

import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from helpers import data_file, run
from PIL import Image

import fitsheet
from fitsheet import InputError
from fitsheet.results.plots import MODEL_FIGURES

CARS = data_file("mtcars.csv")


@pytest.fixture(scope="module")
def cars():
    return fitsheet.fit(CARS, "mpg ~ wt")


def test_odds_ratios_are_brooms():
    result = fitsheet.fit(data_file("birthwt.csv"), "low ~ smoke + lwt + factor(race)", family="binomial")
    row = result.tidy(exponentiate=True).iloc[1]
    expected = [2.886388, 0.378323, 2.801855, 0.00508097, 1.375073, 6.058760]
    assert list(row["estimate":"upper"]) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("log", ["log", "log2", "log10"])
def test_a_ratio_is_the_same_in_any_base(log):
    tidy = fitsheet.fit(CARS, f"{log}(mpg) ~ wt").tidy(exponentiate=True)
    assert list(tidy.estimate) == pytest.approx([46.150767, 0.762018], rel=1e-6)


@pytest.mark.parametrize("response", ["mpg", "sqrt(mpg)", "log(mpg + 1)"])
def test_other_scales_have_no_ratios(response):
    with pytest.raises(InputError, match="has no ratios"):
        fitsheet.fit(CARS, f"{response} ~ wt").tidy(exponentiate=True)


@pytest.mark.slow
def test_every_figure_of_a_report_can_be_shown():
    result = fitsheet.fit(CARS, "mpg ~ factor(cyl) + factor(am) + wt")
    for kind in MODEL_FIGURES:
        figure = result.figure(kind)
        assert ElementTree.fromstring(figure._repr_svg_())[0].text == figure.description
        assert figure.caption.endswith(".")


def test_a_figure_neither_takes_nor_changes_the_callers_settings(cars):
    usual = cars.figure("qq").svg
    with matplotlib.rc_context({"font.size": 30, "lines.linewidth": 9, "text.usetex": True}):
        before = dict(matplotlib.rcParams.copy())
        assert cars.figure("qq").svg == usual
        assert dict(matplotlib.rcParams.copy()) == before


def test_four_panels_are_saved_as_one_picture(cars, tmp_path):
    figure = cars.figure("diagnostics")
    assert figure.save(tmp_path / "a.svg").read_text() == figure._repr_svg_()
    assert figure.save(tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(figure.save(tmp_path / "a.png")) as picture:
        red, _, blue = np.moveaxis(np.asarray(picture.convert("RGB"), int), 2, 0)
    halves = np.array_split(blue - red > 100, 2)
    assert all(quarter.any() for half in halves for quarter in np.array_split(half, 2, axis=1))
    with pytest.raises(InputError, match="End the name in"):
        figure.save(tmp_path / "a.gif")


def test_what_cannot_be_honoured_is_refused(cars, tmp_path):
    calls = {
        "Did you mean 'forest'": lambda: cars.figure("forrest"),
        "are for figure": lambda: cars.figure("qq", terms=["wt"]),
        "two categories": lambda: cars.figure("interaction"),
        "no format 'word'": lambda: cars.report(tmp_path, formats=["word"]),
        "report --by": lambda: fitsheet.fit(CARS, "mpg ~ wt", by="am"),
        "`require`.*config": lambda: fitsheet.fit(CARS, "mpg ~ wt", require="n > 3"),
    }
    for message, call in calls.items():
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.slow
def test_a_report_is_written_in_the_chosen_formats(cars, tmp_path):
    assert cars.report(tmp_path, formats="json") == [tmp_path / "results.json"]
    assert not (tmp_path / "report.html").exists()


@pytest.mark.slow
def test_fitting_loads_no_matplotlib():
    code = (
        f"import sys, fitsheet; print(fitsheet.fit({str(CARS)!r}, 'mpg ~ wt').n, 'matplotlib' in sys.modules)"
    )
    assert run(sys.executable, "-c", code) == "32 False\n"

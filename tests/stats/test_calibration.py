"""A small part of `make calibrate`. Each limit is its target less the noise of so few runs."""

import pandas as pd
import pytest
from calibration import (
    CLEAN,
    FAMILIES,
    OTHERS,
    RELATED,
    by_design,
    generalised,
    held_out,
    inference,
    other,
    prediction,
    winkler,
    worst_fifth,
)
from designs import DESIGNS
from helpers import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", RELATED)
def test_related_rows_get_an_interval_that_holds(name):
    runs = inference(name, 200, 100)
    assert runs["slope"].mean() >= 0.88


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in DESIGNS if "1 treated" not in name])
def test_designed_studies_get_an_interval_that_holds(name):
    assert by_design(name, "gaussian", 40)["held"].mean() >= 0.82


@pytest.mark.parametrize("name", CLEAN)
def test_clean_data_are_left_alone(name):
    runs = inference(name, 200, 100)
    assert runs["slope_yes"].mean() >= 0.78
    if "skewed" not in name:  # There robust errors lead by design, and have few degrees of freedom.
        assert runs["width"].mean() <= 1.05


@pytest.mark.parametrize("name", ["Fan", "Fan, skewed x", "U-shaped spread"])
def test_the_adaptive_interval_holds_where_the_textbooks_fails(name):
    new = prediction(name, 200, 40)
    assert worst_fifth(new) >= 0.92 > worst_fifth(new, "textbook")
    assert winkler(new) < 0.95


@pytest.mark.parametrize(
    ("name", "most"), [("Clean", 1.03), ("Fan, with weights", 1.03), ("Curve", 0.93), ("Skewed errors", 0.87)]
)
def test_the_adaptive_interval_is_no_wider_than_it_must_be(name, most):
    new = prediction(name, 200, 40)
    assert worst_fifth(new) >= 0.92
    assert winkler(new) <= most


def test_raw_diamonds():
    stones = held_out(pd.read_csv(ROOT / "data/diamonds.csv"), "price ~ carat", 2, where="carat < 1")
    assert worst_fifth(stones) >= 0.94
    assert stones["lower"].min() > 0


@pytest.mark.parametrize("name", FAMILIES)
def test_other_families_get_intervals_that_hold(name):
    runs = generalised(name, 200, 60)
    assert runs[["slope", "difference"]].mean().min() >= 0.86
    assert not runs["count"].mean() < 0.93


@pytest.mark.parametrize("name", OTHERS)
def test_pairs_and_inverse_predictions_hold(name):
    assert other(name, 50, 60) >= 0.86

"""Draws that fill every cell alike, and draws that leave no group with a single row."""

import hashlib
import json
from itertools import count
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from helpers import data_file, write

from fitsheet import InputError
from fitsheet.config.loading import load_project
from fitsheet.pipeline.dispatch import run_step
from fitsheet.pipeline.planning.plan import Plan

WARPBREAKS = pd.read_csv(data_file("warpbreaks.csv"))


def uniform(student, index):
    digest = hashlib.sha256(f'[1, "sheet", "student", "{student}", 0, 0, {index}]'.encode()).hexdigest()
    return (int(digest[:12], 16) + 0.5) / 2**48


@pytest.fixture
def drawn(build, tmp_path):
    """Run the draws of a class and no more, and return each student's rows."""

    def drawn(file, formula, variant, students=3, source=None, **settings):
        models = {"m": {"data": "d", "formula": formula, **settings}}
        if source:
            models["other"] = {"data": "d", "formula": source}
            variant = variant | {"source": "other"}
        document = {"template": "sheet.md.j2", "roster": "data/roster.csv", "variant": variant}
        config = {
            "datasets": {"d": {"file": "data/d.csv"}},
            "models": models,
            "documents": {"sheet": document},
        }
        write(
            tmp_path,
            {
                "config/config.yaml": json.dumps(config),
                "data/d.csv": data_file(file).read_bytes(),
                "data/roster.csv": "\n".join(["id", *map(str, range(students))]),
                "templates/sheet.md.j2": "{{ numeric('n', models.m.n) }}",
            },
        )
        plan = Plan(load_project(Path()))
        draws = [paper.draw for paper in plan.papers["sheet"]]
        for job in plan.graph.closure(draws):
            try:
                run_step(job.step, job.inputs, job.outputs, job.recipe, job.log)
            except InputError as error:
                raise job.placed(error) from None
        return [pd.read_csv(job.outputs["csv"]) for job in draws]

    return drawn


@pytest.mark.parametrize(
    ("file", "formula", "variant", "columns", "cells"),
    [
        ("warpbreaks.csv", "breaks ~ wool * tension", {"per_cell": 3}, "wool tension", 6),
        ("warpbreaks.csv", "breaks ~ wool + tension", {"per_cell": 1}, "wool tension", 6),
        ("tooth_growth.csv", "len ~ factor(dose)", {"per_cell": 4}, "dose", 3),
        ("tooth_growth.csv", "len ~ supp * factor(dose)", {"per_cell": 5, "draw": "sample"}, "supp dose", 6),
        ("mtcars.csv", "mpg ~ wt + factor(cyl)", {"per_cell": 9}, "cyl", 3),
        ("birthwt.csv", "I(low == 1) ~ lwt + factor(smoke)", {"per_cell": 20, "draw": "sample"}, "smoke", 2),
        ("tooth_growth.csv", "len ~ supp", {"per_cell": 6, "lessons": {"flat": {"effect": 0}}}, "supp", 2),
    ],
)
def test_every_cell_gets_its_rows(drawn, file, formula, variant, columns, cells):
    first, second = drawn(file, formula, variant, students=2)
    for rows in (first, second):
        assert list(rows.groupby(columns.split()).size()) == [variant["per_cell"]] * cells
    assert not first.equals(second)


def test_outcomes_are_simulated_cell_by_cell(drawn):
    [rows] = drawn("birthwt.csv", "low ~ age + factor(race)", {"per_cell": 30}, students=1, family="binomial")
    assert list(rows.groupby("race").size()) == [30] * 3
    assert set(rows.low) == {0, 1}


def test_a_balanced_simulation_follows_the_recipe(drawn):
    """Each row takes a uniform to pick its real row, and then another for its error. R gave the fit."""
    [rows] = drawn("tooth_growth.csv", "len ~ factor(dose)", {"per_cell": 2}, students=1)
    means = np.repeat([10.605, 19.735, 26.1], 2)
    errors = [4.24218 * NormalDist().inv_cdf(uniform(0, 6 + row)) for row in range(6)]
    assert list(rows.dose) == [0.5, 0.5, 1, 1, 2, 2]
    assert list(rows.len) == list((means + errors).round(1))


def test_a_balanced_sample_follows_the_recipe_and_repeats_no_row(drawn):
    [rows] = drawn("warpbreaks.csv", "breaks ~ wool", {"per_cell": 20, "draw": "sample"}, students=1)
    shares = (uniform(0, index) for index in count())
    expected = []
    for _, real in WARPBREAKS.groupby("wool"):
        picked = {}
        while len(picked) < 20:
            picked[int(next(shares) * len(real))] = None
        expected += list(real.breaks.iloc[list(picked)])
    assert list(rows.breaks) == expected


@pytest.mark.parametrize(
    ("file", "formula", "variant", "message"),
    [
        ("mtcars.csv", "mpg ~ wt + cyl", {"per_cell": 3}, "needs a category"),
        (
            "mtcars.csv",
            "mpg ~ factor(cyl) + factor(gear)",
            {"per_cell": 3},
            r"\(cyl\) = 8 and .*\(gear\) = 4",
        ),
        ("mtcars.csv", "mpg ~ factor(cyl)", {"per_cell": 8, "draw": "sample"}, "= 6, where the data have 7"),
        ("mtcars.csv", "mpg ~ factor(cyl)", {"per_cell": 1667}, "over 5,000"),
        ("mtcars.csv", "mpg ~ wt | cyl", {"per_cell": 3, "draw": "sample"}, "absorbed"),
        ("mtcars.csv", "mpg ~ factor(carb)", {"rows": 30, "draw": "sample"}, "Only one real row has"),
        ("warpbreaks.csv", "breaks ~ wool * tension", {"rows": 11}, "Raise `rows` to 12"),
    ],
)
def test_what_cannot_be_drawn_is_refused(drawn, file, formula, variant, message):
    with pytest.raises(InputError, match=message) as refusal:
        drawn(file, formula, variant)
    assert "config.yaml" in refusal.value.place


def test_a_source_needs_the_same_categories(drawn):
    with pytest.raises(InputError, match="same categories"):
        drawn("warpbreaks.csv", "breaks ~ wool", {"per_cell": 3}, source="breaks ~ wool + tension")
    [rows] = drawn(
        "warpbreaks.csv", "breaks ~ wool", {"per_cell": 3}, students=1, source="log(breaks) ~ wool"
    )
    assert list(rows.wool) == list("AAABBB")


@pytest.mark.parametrize("draw", ["simulate", "sample"])
def test_even_the_fewest_rows_give_each_cell_two(drawn, draw):
    for rows in drawn("warpbreaks.csv", "breaks ~ wool * tension", {"rows": 12, "draw": draw}):
        assert list(rows.groupby(["wool", "tension"]).size()) == [2] * 6


def test_only_a_draw_with_a_lone_row_has_changed(drawn):
    """The first attempt is worked out from the recipe. Where it has every level, it used to be taken."""
    smallest = set()
    variant = {"rows": 8, "draw": "sample"}
    for student, rows in enumerate(drawn("warpbreaks.csv", "breaks ~ tension", variant, students=10)):
        picked = list(dict.fromkeys(int(uniform(student, index) * 54) for index in range(40)))[:8]
        before = WARPBREAKS.iloc[picked]
        fewest = min((before.tension == level).sum() for level in "LMH")
        smallest.add(fewest)
        assert len(rows) == 8
        assert rows.tension.value_counts().min() >= 2
        assert (list(rows.breaks) == list(before.breaks)) == (fewest >= 2)
    assert {1, 2} <= smallest

"""Whole results against R's, which reference.R stored in reference.json."""

from functools import cache

import pytest
from helpers import data_file, reference_models

import fitsheet

MODELS = reference_models()
# Results that R's file has and fitsheet does not offer.
NOT_OFFERED = {"log10_p", "mean_lognormal", "qqline", "bw_nrd0", "df", "position"}
each_model = pytest.mark.parametrize("name", MODELS)


@cache
def result(name):
    model = MODELS[name]
    points = [point["at"] for point in model["predictions"] + model["band_90"]]
    levels = {column: order for column, order in (model["factor_levels"] or {}).items() if "(" not in column}
    options = {"where": model["subset"], "weights": model["weights"], "predict": points, "levels": levels}
    return fitsheet.fit(data_file(model["data"]), model["formula"], **options).model_dump()


def assert_agrees(ours, theirs, path=""):
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            if key != "at" and (key in ours or key not in NOT_OFFERED):
                assert_agrees(ours[key], value, f"{path}.{key}")
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs), path
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_agrees(*pair, f"{path}[{index}]")
    elif isinstance(theirs, int | float):
        is_approximate = path.endswith(".p") or "shapiro" in path
        tolerance = {"rel": 1e-6 if is_approximate else 1e-8, "abs": 1e-5 if "box_cox" in path else 1e-10}
        assert ours == pytest.approx(theirs, **tolerance), path
    else:
        assert ours == theirs, path


@each_model
def test_estimates_and_tests(name):
    skipped = ("data", "predictions", "band_90", "influence", "factor_levels")
    assert_agrees(result(name), {key: value for key, value in MODELS[name].items() if key not in skipped})
    assert result(name)["factor_levels"] == (MODELS[name]["factor_levels"] or {})


@each_model
def test_predictions_and_bands(name):
    bands = [band | {kind: {"0.90": band[kind]} for kind in ("ci", "pi")} for band in MODELS[name]["band_90"]]
    assert_agrees(result(name)["predictions"], MODELS[name]["predictions"] + bands)


@each_model
def test_influence(name):
    ours, theirs = result(name)["influence"], MODELS[name]["influence"]
    assert ours["rows_with_leverage_one"] == theirs["rows_with_leverage_one"]
    for measure in ("cooks_distance", "leverage", "studentised_residual"):
        sizes = [[abs(row["value"]) for row in side[measure]] for side in (ours, theirs)]
        assert sizes[0] == pytest.approx(sizes[1], rel=1e-8)
    assert ours["cooks_distance"][0]["row"] == theirs["cooks_distance"][0]["row"]


# Linearity, variance, normality and influence by the rule in docs/methods.md, as worked out in R 4.5.3.
VERDICTS = {
    "diamonds_le3": "violated violated violated ok",
    "diamonds_lt1": "violated violated violated ok",
    "diamonds_lt1_loglog": "mild ok ok ok",
    "birds": "mild ok ok mild",
    "trees": "violated mild ok ok",
    "trees_loglog": "ok ok ok ok",
    "anscombe_1": "ok ok ok ok",
    "anscombe_2": "violated ok ok ok",
    "anscombe_3": "ok mild violated violated",
    "anscombe_4": "unknown unknown ok violated",
    "cars": "ok mild mild ok",
    "trees_multiple": "ok ok ok ok",
    "diamonds_lt1_multiple": "violated ok violated ok",
    "mtcars_interaction": "ok ok ok ok",
    "cars_quadratic": "ok mild mild ok",
    "cars_no_intercept": "mild ok violated ok",
    "cars_weighted": "ok ok mild ok",
}


@each_model
def test_verdicts(name):
    verdicts = result(name)["verdicts"]
    checks = ("linearity", "variance", "normality", "influence")
    assert [verdicts[check]["status"] for check in checks] == VERDICTS[name].split()
    assert verdicts["independence"]["status"] == "unknown"


@pytest.mark.parametrize(
    ("name", "share", "ratio"),
    [
        ("diamonds_le3", 12.3, 12.30),
        ("diamonds_lt1_loglog", 2.4, 0.87),
        ("birds", 78.8, 6.29),
        ("cars_weighted", 1.5, 1.47),
    ],
)
def test_sizes_behind_the_verdicts(name, share, ratio):
    verdicts = result(name)["verdicts"]
    assert 100 * verdicts["linearity"]["measures"]["share"] == pytest.approx(share, abs=0.05)
    assert verdicts["variance"]["measures"]["ratio"] == pytest.approx(ratio, abs=0.005)


def test_coverage_by_fifth():
    coverage = fitsheet.fit(data_file("diamonds.csv"), "price ~ carat", where="carat < 1", level=0.9).coverage
    assert [fifth.n for fifth in coverage.fifths] == [8292, 6099, 7194, 6871, 6424]
    assert [100 * fifth.coverage for fifth in coverage.fifths] == pytest.approx(
        [99.9, 99.8, 97.7, 86.3, 74.7], abs=0.06
    )
    assert coverage.negative_lower == pytest.approx(0.272, abs=0.001)
    assert not coverage.passed


def test_slope_without_the_influential_bird():
    assert result("birds")["without_row"]["Weight"] == pytest.approx(0.090, abs=0.0005)


@pytest.mark.parametrize(
    ("name", "recommended"),
    [
        ("diamonds_le3", "log(price) ~ log(carat)"),
        ("diamonds_lt1", "log(price) ~ log(carat)"),
        ("trees", "log(Volume) ~ log(Girth)"),
        ("anscombe_2", "y2 ~ x2 + I(x2^2)"),
        *(
            (name, None)
            for name in ("anscombe_1", "anscombe_3", "trees_loglog", "diamonds_lt1_loglog", "trees_multiple")
        ),
    ],
)
def test_recommended_scale(name, recommended):
    assert result(name)["transformations"]["recommended"] == recommended

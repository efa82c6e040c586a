"""fitsheet.fit on data frames. Expected values are R's, from the reference models."""

import datetime
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import data_file, pdf_pages, reference_models

import fitsheet
from fitsheet import InputError

R = reference_models()


@pytest.fixture
def cars():
    return pd.read_csv(data_file("mtcars.csv"), index_col="model")


def test_tidy_has_what_the_report_leads_with():
    model = R["trees_loglog"]
    tidy = fitsheet.fit(pd.read_csv(data_file(model["data"])), model["formula"], level=0.9).tidy()
    assert list(tidy) == ["term", "estimate", "se", "statistic", "p", "lower", "upper", "method", "trust"]
    for (_, ours), theirs in zip(tidy.iterrows(), model["coefficients"], strict=True):
        expected = [theirs[key] for key in ("estimate", "se", "t", "p")]
        assert list(ours[1:7]) == pytest.approx([*expected, *theirs["ci"]["0.90"].values()], 1e-7, 0)
        assert (ours["term"], ours["method"]) == (theirs["term"], "classical")


def test_glance(cars):
    [ours] = fitsheet.fit(cars, "mpg ~ wt * factor(cyl)").glance().to_dict("records")
    theirs = R["mtcars_interaction"]["fit"]
    assert (ours["n"], ours["df_residual"]) == (32, 26)
    assert [ours[key] for key in ("r_squared", "aic", "p")] == pytest.approx(
        [theirs["r_squared"], theirs["aic"], theirs["f"]["p"]], 1e-7, 0
    )


def test_augment_keeps_the_callers_index_and_columns(cars):
    gappy = pd.concat([cars[:1].assign(wt=np.nan), cars])
    rows = fitsheet.fit(gappy, "mpg ~ wt * factor(cyl)").augment()
    pd.testing.assert_frame_equal(rows[list(cars)], cars)
    assert list(rows["fitted"] + rows["residual"]) == pytest.approx(list(cars["mpg"]))
    influence = R["mtcars_interaction"]["influence"]
    for ours, theirs in (("leverage",) * 2, ("cooks_distance",) * 2, ("studentised", "studentised_residual")):
        assert rows[ours].iloc[influence[theirs][0]["row"] - 1] == pytest.approx(
            influence[theirs][0]["value"]
        )


@pytest.mark.parametrize("name", ["birds", "trees_multiple", "mtcars_interaction", "cars_weighted"])
def test_predict_is_in_the_responses_units_under_the_frames_index(name):
    model, theirs = R[name], R[name]["predictions"]
    result = fitsheet.fit(data_file(model["data"]), model["formula"], weights=model["weights"])
    new = pd.DataFrame([*(point["at"] for point in theirs), {}], index=list("zzab")[: len(theirs) + 1])
    ours = result.predict(new)
    assert ours.index.equals(new.index)
    assert ours.iloc[-1].isna().all()
    back = np.exp if model["formula"].startswith("log") else np.array
    for (_, row), point in zip(ours.iterrows(), theirs, strict=False):
        expected = [point["fit"], *point["ci"]["0.95"].values(), *point["pi"]["0.95"].values()]
        textbook = 5 if result.n < 30 else 3  # the adaptive interval leads from 30 rows
        assert list(row[:textbook]) == pytest.approx(list(back(expected))[:textbook])


def test_predict_flags_and_refuses(cars):
    result = fitsheet.fit(cars.assign(am=cars["am"] == 1), "mpg ~ log(wt) + am + factor(cyl)")
    new = {"wt": [3.5, 5.5, 99], "am": [False] * 3, "cyl": [8] * 3}
    assert list(result.predict(new)["extrapolation"]) == ["none", "outside", "far"]
    for change, message in (
        ({"cyl": [8, 5, 8]}, "line 2: Column 'cyl' holds '5'"),
        ({"wt": [1, 2, -1]}, "line 3.*undefined"),
        ({"wt": list("abc")}, "is a category here"),
    ):
        with pytest.raises(InputError, match=message):
            result.predict(new | change)


DAYS = [datetime.date(2024, 1, day) for day in (1, 1, 3, 3)]


@pytest.mark.parametrize(
    ("column", "term", "slope"),
    [
        (pd.Categorical(["low", "low", "high", "high"], ["none", "low", "high"]), "xhigh", 6),
        (pd.Categorical([8, 8, 4, 4], [8, 4]), "x4", 6),
        (pd.cut([1, 2, 8, 9], [0, 5, 10]), "x(5, 10]", 6),
        (["01", "01", "3", "3"], "x3", 6),
        (pd.array([False, False, True, True], "boolean"), "xTRUE", 6),
        (pd.array([1, 1, 3, 3], "Int8"), "x", 3),
        (["$1", "$1", "$3", "$3"], "x", 3),
        (DAYS, "x", 3),
        (pd.to_datetime(DAYS).tz_localize("Asia/Tokyo"), "x", 3),
        (pd.PeriodIndex(DAYS, freq="D"), "x", 3),
        (pd.to_timedelta([24, 24, 72, 72], "h"), "x", 3),
    ],
)
def test_a_frame_keeps_its_types(column, term, slope):
    frame = pd.DataFrame({"x": column, "y": [1, 3, 7, 9]})
    result = fitsheet.fit(frame, "y ~ x")
    assert (result.coefficients[1].term, result.coefficients[1].estimate) == (term, pytest.approx(slope))
    assert list(result.predict(frame)["estimate"]) == pytest.approx([2, 2, 8, 8])


def test_parquet_and_arrow_keep_a_categorys_order_and_ignore_a_saved_index(tmp_path):
    frame = pd.DataFrame({"g": pd.Categorical(list("bbaa"), ["b", "a"]), "y": [1, 3, 7, 9]}, [5, 3, 9, 4])
    frame.to_parquet(tmp_path / "d.parquet")
    for data in (tmp_path / "d.parquet", pa.table(frame)):
        assert list(fitsheet.fit(data, "y ~ .").tidy()["term"]) == ["(Intercept)", "ga"]


def test_an_index_is_a_column_only_by_name(cars):
    by_weight = cars.set_index("wt")[["mpg", "hp"]]
    assert list(fitsheet.fit(by_weight, "mpg ~ .").tidy()["term"]) == ["(Intercept)", "hp"]
    assert list(fitsheet.fit(by_weight, "mpg ~ wt").tidy()["term"]) == ["(Intercept)", "wt"]


def test_it_prints_briefly_and_text_stays_text(cars):
    result = fitsheet.fit(cars.rename(columns={"wt": "<b>"}), "mpg ~ `<b>`")
    # R: coef(lm(mpg ~ wt, mtcars)) is 37.285 and -5.344.
    assert "−5.34 " in repr(result)
    assert len(repr(result)) == len(str(result)) < 1200
    assert "<table" in result._repr_html_()
    assert "&lt;b&gt;" in result._repr_html_()


def test_report_is_of_the_frame_that_was_fitted(cars, tmp_path):
    result = fitsheet.fit(cars, "mpg ~ cyl", levels={"cyl": [8, 6, 4]}, where="wt < 5")
    cars["mpg"] = 0
    paths = result.report(tmp_path)
    assert [path.name for path in paths] == ["report.html", "report.pdf", "results.json"]
    assert "cyl = 8" in " ".join(pdf_pages(paths[1]))
    saved = json.loads(paths[2].read_text())
    assert [each["estimate"] for each in saved["coefficients"]] == pytest.approx(
        list(result.tidy()["estimate"])
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": {"cly": [4]}}, "Did you mean 'cyl'"),
        ({"sheet": "A"}, "for reading a workbook"),
        ({"were": ""}, "'where'"),
    ],
)
def test_a_keyword_is_honoured_or_refused(cars, options, message):
    with pytest.raises(InputError, match=message):
        fitsheet.fit(cars, "mpg ~ wt", **options)

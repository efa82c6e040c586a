"""What a column is taken to hold, and what counts as missing."""

import datetime
import uuid

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import ROOT
from pytest import approx

import fitsheet
from fitsheet import InputError
from fitsheet.describe.text.data_used import reading_decisions

NOISE = [0.1, -0.1, -0.1, 0.1]


def column(values, times=3, **others):
    """A file in which y is 10 times a value's place in the list, give or take."""
    lines = [
        ",".join([str(value), str(10 * place + NOISE[turn % 4]), *others.values()])
        for turn in range(times)
        for place, value in enumerate(values)
    ]
    return "\n".join([",".join(["x", "y", *others]), *lines])


@pytest.mark.parametrize(
    "levels",
    [
        ["00501", "02134", "10001"],
        ["7A", "7B", "8A"],
        ["7 A", "7 B", "8 A"],
        ["1st", "2nd", "Crew"],
        ["0_no", "1_yes"],
        ["1. Low", "2. High"],
        ["1 Yes", "2 No"],
        ["< 1 year", "1 year", "2 years", "3 years", "10+ years"],
        ["4", "f", "r"],
        ["50-", "55-", "100-"],
        ["<5", "5-9", "10-14", "15+"],
        ["Under 18", "18 to 24", "25 or older"],
        ["$5,000-$9,999", "$10,000-$19,999"],
        ["0", "1", "2", "3+"],
        ["1", "1,2", "1,2,3"],
        ["2009-10", "2010-11", "2011-12"],
        ["Jan", "Feb", "April"],
        ["Mon", "Tue", "Fri"],
    ],
)
def test_labels_that_look_like_numbers_are_categories_in_their_order(fit, levels):
    assert fit(column([f'"{level}"' for level in levels[::-1]])).factor_levels == {"x": levels}


def test_a_list_of_choices_is_not_a_decimal(fit):
    saved = "x,y\n" + "".join(f'"{each}",{y}\n' for y, each in enumerate(["1", "1,2", "2,3", "3"] * 3))
    with pytest.raises(InputError, match=r"line 3.*list of choices"):
        fit(saved)
    assert len(fit(saved, "y ~ factor(x)").coefficients) == 4
    assert len(fit(saved, decimal="comma").coefficients) == 2


def test_one_of_a_unit_is_the_same_unit(fit):
    assert fit(column(["1 year", "2 years", "3 years", ".a"], 2)).augment()["x"].tolist() == [1, 2, 3] * 2
    with pytest.raises(InputError, match="'2 ms', which is not a number"):
        fit(column(["1 m", "2 ms", "3 m"], 2))


def test_the_accounting_format(fit):
    saved = column([" $(1.50)", " $ (0.50)", " $-   ", " $2.00 "], 2)
    assert fit(saved).augment()["x"].tolist() == [-1.5, -0.5, 0, 2] * 2


def test_codes_can_be_declared_numeric(fit):
    saved = column(["01", "02", "03"], 4)
    assert fit(saved, numeric="x").coefficients[1].estimate == approx(10)
    assert fit(saved, where="x != 1").n == 8
    with pytest.raises(InputError, match="--numeric"):
        fit(saved, "x ~ y")
    with pytest.raises(InputError, match="Did you mean 'x'"):
        fit(saved, numeric="xx")


@pytest.mark.parametrize(
    ("times", "step", "period"),
    [
        (["2020Q4", "2021Q1", "2021Q2"], 1, "quarter"),
        (["Q4 2020", "Q1 2021", "Q2 2021"], 1, "quarter"),
        (["2020-Q2", "2020-Q4", "2021-Q2"], 2, "quarter"),
        (["Dec-22", "Jan-23", "Feb-23"], 1, "month"),
        (["December 2022", "January 2023", "February 2023"], 1, "month"),
        (["2022-11", "2023-01", "2023-03"], 2, "month"),
        (["2022M12", "2023M01", "2023M02"], 1, "month"),
        (["12/2022", "1/2023", "2/2023"], 1, "month"),
        (
            ["2024/03/13 10:00:00 AM EST", "2024/03/13 5:00:00 PM EDT", "2024/03/14 4:00:00 AM GMT+1"],
            0.25,
            "day",
        ),
        (["3/13/24 18:00", "3/14/24", "3/14/24 6:00:00"], 0.25, "day"),
        (['"Wednesday, March 13, 2024"', '"Thursday, March 14, 2024"', '"Friday, March 15, 2024"'], 1, "day"),
        (["13mar2024", "14mar2024", "15mar2024"], 1, "day"),
        (["0:59:00", "1:00:30", "1:02:00"], 1.5, None),
        (["59:00", "1:00:30", "1:02:00"], 1.5, None),
        (["24:30", "25:00", "25:30"], 0.5, None),
        (["11:30 AM", "12:15 PM", "1:00 PM"], 45, None),
        (["45m", "1h 15m", "1h 45m"], 30, None),
    ],
)
def test_times_are_counted(fit, times, step, period):
    result = fit(column(times, 4))
    assert result.coefficients[1].estimate == approx(10 / step)
    assert (result.predictors[0].timeline or [None])[0] == period


def test_quarters_are_named_and_predicted_as_quarters(fit):
    result = fit(column(["2020Q4", "2021Q1", "2021Q2"], 4), predict=[{"x": "Q3 2021"}], where='x > "2020Q1"')
    assert (result.predictions[0].at, result.predictions[0].fit) == ({"x": "2021Q3"}, approx(30))
    assert "step forward of 1 quarter" in str(result).replace("\n", " ")
    assert result.predict({"x": pd.period_range("2021Q3", periods=2, freq="Q")})[
        "estimate"
    ].tolist() == approx([30, 40])


@pytest.mark.parametrize("marker", ["..", ":", "#DIV/0!", "#NULL!", "(X)", "—"])
def test_markers_among_numbers(fit, marker):
    assert fit(column([1, marker, 3, 4])).n_dropped_missing == 3


def test_na_among_text_follows_the_files_own_habit(fit):
    assert fit(column(['"a"', "NA", '"b"'])).factor_levels == {"x": ["a", "b"]}
    assert fit(column(['"a"', '"NA"', '"b"', "NA"])).n_dropped_missing == 3
    assert fit(column(["a", "NA", "b"], z="1") + "\na,0,NA").factor_levels == {"x": ["a", "b"]}
    assert fit(column(["a", "#N/A", "b"])).factor_levels == {"x": ["a", "b"]}
    with pytest.raises(InputError, match=r"line 3.*--missing NA.*factor\(x\)"):
        fit(column(["a", "NA", "b"]))
    assert fit(column(["a", "NA", "b"]), missing="NA").n == 6
    assert fit(column(["a", "NA", "b"]), "y ~ factor(x)").n == 9


@pytest.mark.parametrize("code", [99, -99, 98, 9, -9, -1, 999.9, 88, -32768])
def test_a_code_beside_a_short_scale_stops_the_fit(fit, code):
    saved = column([1, 2, 3, 4, 5, code], 4)
    with pytest.raises(InputError, match=f"line 7.*--missing={code}"):
        fit(saved)
    assert fit(saved, missing=str(code)).coefficients[1].estimate == approx(10)
    assert fit(saved, numeric="x").n == 24
    assert fit(saved, where=f"x != {code}").n == 20


def test_a_code_is_missing_only_where_it_is_one(fit):
    saved = column([1, 2, 3, "99.0"], 4) + "\n2,99"
    with pytest.raises(InputError, match="--missing=x=99"):
        fit(saved)
    assert fit(saved, missing="x=99", numeric="y").n == 13
    with pytest.raises(InputError, match="holds 98"):
        fit(column([1, 2, 3, 98, 99], 4), missing="99")


@pytest.mark.parametrize(
    "values", [[60, 70, 85, 99], [0, 1, 2, 3, 4, 9], [-1, 0, 1], [-1, 1], [87, 88], [-9, -3, 2], [1, 10, 99]]
)
def test_ordinary_values_are_no_codes(fit, values):
    assert fit(column(values, 1 + 3 * (values != [1, 10, 99]))).n_dropped_missing == 0


def test_messages_name_the_column_at_fault(fit):
    with pytest.raises(InputError, match="x is read as 4 categories, such as 'a'"):
        fit(column("abcd", 1))
    saved = "g,z,y / a,1,1 / a,2,3 / a,4,2 / a,5,7 / b,,4 / b,,5"
    with pytest.raises(InputError, match="where g is b, since z is missing"):
        fit(saved, "y ~ g + z")
    assert "No row is left where g is b, since z is missing there." in reading_decisions(
        fit(saved + " / c,3,1 / c,4,2", "y ~ g + z")
    )


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_typed_source_keeps_its_types(tmp_path, is_saved):
    cars = pd.read_csv(ROOT / "tests/reference/data/mtcars.csv")[["mpg", "wt", "cyl"]]
    cars = cars.astype({"cyl": "category"})[::-1].iloc[[*range(1, 32), 0]]
    idle = {
        "band": pd.cut(cars["wt"], 3),
        "span": pd.cut(cars["wt"], 3).astype("interval"),
        "key": [uuid.UUID(int=each) for each in range(32)],
        "blob": [b"\xff"] * 32,
    }

    def fit(frame, formula, **options):
        if is_saved:
            frame.drop(columns="band", errors="ignore").to_parquet(frame := tmp_path / "cars.parquet")
        return fitsheet.fit(frame, formula, **options)

    # R's lm(mpg ~ wt + factor(cyl), mtcars).
    expected = approx([33.990794, -3.205613, -4.255582, -6.070860])
    for result in (fit(cars, "mpg ~ ."), fit(cars.assign(**idle), "mpg ~ wt + cyl")):
        assert [each.estimate for each in result.coefficients] == expected
    small = pd.DataFrame({"x": np.float32([0.1, 0.15, 0.2, 0.3]), "y": [1, 3, 2, 4]})
    assert fit(small, "y ~ x", where="x <= 0.2").n == 3
    timed = fit(small.assign(x=pd.to_timedelta([1, 2, 3, 4], "h")), "y ~ x")
    assert timed.coefficients[1].estimate == approx(0.8 / 60)
    assert "x is counted in minutes." in reading_decisions(timed)
    assert timed.predict({"x": pd.to_timedelta([2], "D")})["estimate"][0] == approx(0.5 + 0.8 * 48)


def test_a_workbooks_times_and_digits_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", "long", "code", "typed", "y"])
    for at in range(8):
        length = datetime.timedelta(hours=30, seconds=30 * at)
        book.active.append(
            [datetime.time(0, 20 + at), length, str(4 + at % 2), f"{at}.5", at + NOISE[at % 4]]
        )
    book.save(path := tmp_path / "book.xlsx")
    slopes = [fitsheet.fit(path, f"y ~ {x}").coefficients[1].estimate for x in ("time", "long", "typed")]
    assert slopes == approx([1, 2, 1])
    assert fitsheet.fit(path, "y ~ code").factor_levels == {"code": ["4", "5"]}


@pytest.mark.slow
def test_a_dot_for_hundreds_of_columns():
    values = np.random.default_rng(1).normal(size=(520, 501))
    frame = pd.DataFrame(values, columns=["y", *(f"x{at}" for at in range(500))])
    expected = np.linalg.lstsq(np.column_stack([np.ones(520), values[:, 1:]]), values[:, 0])[0]
    assert fitsheet.fit(frame, "y ~ .").tidy()["estimate"].tolist() == approx(expected)

"""One known table, saved in many ways, gives one fit."""

import csv
import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from odf import opendocument, table, text
from pytest import approx

import fitsheet
from fitsheet import InputError
from fitsheet.config.schema import Analysis, Document, Reading
from fitsheet.config.student import Student
from fitsheet.data.reading import read_table
from fitsheet.data.selection import select
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.data_used import reading_decisions
from fitsheet.pipeline.roster import read_roster
from fitsheet.stats.estimation.solvers import fit_model

X, Y = [2, 3, 5, 6, 8, 9, 11, 12, 14, 15], [51, 55, 58, 64, 66, 73, 74, 81, 83, 90]
# By hand: the means are 8.5 and 69.5, Sxx is 182.5 and Sxy is 516.5.
SLOPE = 516.5 / 182.5
LINE = approx([69.5 - 8.5 * SLOPE, SLOPE])
PLACES = ["New York", "Oslo", "Rio de Janeiro", "Lima", "Cape Town", "Bern", "Riga", "La Paz", "Apia", "Baku"]


def rows(pattern):
    return "".join(
        pattern.format(x=x, y=y, i=i + 1, place=place) + "\n"
        for i, (x, y, place) in enumerate(zip(X, Y, PLACES, strict=True))
    )


def test_numbered_labels_are_no_footnotes(fit):
    assert fit("g,y\n\n" + "1. Low,no\n\n2. High,yes\n\n1. Low,yes\n\n2. High,no\n\n" * 3, "y ~ g").n == 12


def estimates(result):
    return [each.estimate for each in result.coefficients]


LAYOUTS = {
    "survey wording": 'id,x,y\nResponse ID,Hours a week?,Score?\n"{""ImportId"":1}","{""a"":2}","{""b"":3}"\n'
    + rows("R_{i},{x},{y}"),
    "wording above the names": "Hours a week?,Your score?\nx,y\n" + rows("{x},{y}"),
    "units": "x,y\nm,degC\n" + rows("{x},{y}"),
    "units after a gap": "site,x,y\n\n,[m],[°C]\n\n" + rows("{place},{x},{y}"),
    "logger": '"TOA5","CR1000","8"\n"TS","n","x","y"\n"TS","RN","V","Deg C"\n"","","Avg","Smp"\n'
    + rows('"2024-01-{x:02} 10:00:00",{i},{x},{y}'),
    "groups above the names": "Site,Measured,\n,x,y\n" + rows("{place},{x},{y}"),
    "a long preamble": "".join(f"Setting {n},{n}\n" for n in range(14)) + "\nx,y,z\n" + rows("{x},{y},{i}"),
    "a preamble of the same width": "Device,ABC\nRate,100\nGain,2\nRuns,10\n\nx,y\n" + rows("{x},{y}"),
    "a wider preamble": "Made by,the lab,on,a Monday,in May\n\nx,y\n" + rows("{x},{y}"),
    "comments": "# Gauge 7, upper reach, daily\n# x, y\n#\nx\ty\n5s\t14n\n" + rows("{x}\t{y}"),
    "a comment inside": "x,y\n" + rows("{x},{y}").replace("\n8,", "\n# restarted, twice, here\n8,"),
    "numbered notes": "x,y\n" + rows("{x},{y}") + "\nNotes:\n1. Provisional, may change\n2) See, say, 2019\n",
    "a legend and footnotes": "x,y\n"
    + rows("{x},{y}")
    + '\nLegend:\n..,not known\n\nFootnotes:\n1,"See this."\n',
    "names as a comment": "# x,y\n" + rows("{x},{y}"),
    "a count of rows": "x    y\n---- ----\n" + rows("{x:4} {y:4}") + "\n(10 rows affected)\n",
    "a box": "+---+---+\n| x | y |\n+---+---+\n" + rows("| {x} | {y} |") + "+---+---+\n10 rows in set\n",
    "numbered labels after a gap": "step,x,y\n" + rows("{i}. Step,{x},{y}").replace("\n9.", "\n\n9."),
    "footers": "x,y,z\n" + rows("{x},{y},{i}") + "\nSource: census, 2020\nRows,10\nEND\n",
    "a footer with no gap": "x,y\n" + rows("{x},{y}") + "Source: census, 2020\nAll rights reserved\n",
    "an agency's footer": "c,x,y\n" + rows("{place},{x},{y}") + ",,\n,,\nSpecial value,,\n:,not available,\n",
    "row names from R": '"x" "y"\n' + rows('"{i}" {x} {y}'),
    "row names and commas": '"x","y"\n' + rows('"{place}",{x},{y}'),
    "row names and tabs": "x\ty\n" + rows("r{i}\t{x}\t{y}"),
    "spaces": "x y\n" + rows("{x} {y}"),
    "spaces and a title": "Results of the trial\n\nx y z\n" + rows("{x} {y} {i}") + "\nEnd of the report\n",
    "spaces and decimal commas": "x y\n" + rows("{x},0 {y},0"),
    "spaces and units": "x y\nm kg\n" + rows("{x} {y}"),
    "a header as a comment": "# x y\n" + rows("{x}.0e+00 {y}.0e+00"),
    "aligned": "      x      y\n" + rows("{x:7}{y:7}"),
    "quoted words": '"the place" x y\n' + rows('"{place}" {x} {y}'),
    "aligned words": "Name of place     x    y\n-------------   ---  ---\n" + rows("{place:15}{x:4}{y:5}"),
    "printed by R": "                x  y\n" + rows("{place:14} {x:2} {y}"),
    "printed by pandas": pd.DataFrame({"x": X, "Town": PLACES, "y": Y}).to_string(),
    "aligned with blanks": "  z   x   y\n" + rows("{i:3}{x:4}{y:4}").replace("  3   5", "      5"),
    "Canvas grades": "Student,ID,x,y\n,,Manual Posting,\n    Points Possible,,20,100\n"
    + rows("{place},{i},{x},{y}")
    + '"Student, Test",99,0,0\n',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout(fit, layout):
    result = fit(LAYOUTS[layout].encode())
    assert (result.n, result.n_dropped_missing, estimates(result)) == (10, 0, LINE)


def test_units_and_wording_become_labels(fit):
    assert Naming(fit(LAYOUTS["units after a gap"])).axis("y") == "y (°C)"
    assert Naming(fit(LAYOUTS["survey wording"])).label("x") == "Hours a week"


def test_groups_above_repeated_names_tell_them_apart(fit):
    saved = ",Before,,After,\nid,mean,sd,mean,sd\n" + rows("{place},{x},1,{y},{i}")
    assert estimates(fit(saved, "`After mean` ~ `Before mean`")) == LINE


def test_years_as_names(fit):
    saved = "Data Source,Indicators\n\nCountry,2019,2020\n" + rows("{place},{x},{y}")
    assert estimates(fit(saved, "`2020` ~ `2019`")) == LINE


def test_saying_where_the_data_start_and_what_separates_them(fit):
    saved = "x:y\n1:1\n0:0\n" + rows("{x}:{y}")
    assert estimates(fit(saved, separator=":", data_line=4)) == LINE
    with pytest.raises(InputError, match=r"one column.*--separator"):
        fit(saved)
    with pytest.raises(InputError, match=r"line 2.*--data-line"):
        fit("x,y\n1 (low),5\n" + rows("{x},{y}"))
    with pytest.raises(InputError, match="cannot separate"):
        fit(saved, separator="::")


@pytest.mark.parametrize("last", ["15", "15,9,9", "15,<5"])
def test_a_damaged_last_row_is_no_footer(fit, last):
    with pytest.raises(InputError, match="line 13"):
        fit("x,y\n" + rows("{x},{y}") + "\n" + last)


@pytest.mark.parametrize("name", ["ΔT", "€", "β", "CO₂", "μM", "é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_name_in_any_script(fit, name, encoding):
    assert estimates(fit((f"{name},y\n" + rows("{x},{y}")).encode(encoding), f"y ~ `{name}`")) == LINE


@pytest.mark.parametrize(
    "seed", [*range(30), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(30, 150))]
)
def test_a_table_in_a_random_dialect(tmp_path, seed):
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    n = pick.randint(12, 40)
    x, y, g = rng.normal(50, 30, n).round(2), rng.normal(0, 3000, n).round(1), rng.permutation(n) % 2
    gaps = pick.sample(range(n), pick.randint(0, 3))
    separator, marker = pick.choice(",;\t| "), pick.choice(["", "NA", "..", "#N/A", "#NULL!", ":", "-"])
    mark, marker = pick.choice(".,"), marker or "NA" * (separator == " ")
    table = [
        [
            f"{a:.2f}".replace(".", mark),
            marker if i in gaps else f"{b:.1f}".replace(".", mark),
            ["côte", "plaine"][c],
        ]
        for i, (a, b, c) in enumerate(zip(x, y, g, strict=True))
    ]
    heading = [["x", "y", "g"], *pick.choice([[], [["cm", "kg", "-"]], [["Length", "Change", "Season"]]])]
    order, out = pick.sample(range(3), 3), io.StringIO()
    out.write(pick.choice(["", "Trial of 2024\n", "Trial, second run; final\nOperator: nobody\n\n", "\n\n"]))
    quoting = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([row[at] for at in order] for row in heading + table)
    out.write(pick.choice(["", "\n\n", "\nSource: our own survey, 2024\n", "\nEnd of export\n"]))
    saved = out.getvalue().replace("\n", pick.choice(["\n", "\r\n", "\r"]))
    content = saved.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    (path := tmp_path / "data.txt").write_bytes(pick.choice([bytes, gzip.compress])(content))
    fit = fit_model(select(read_table(path, Reading()), Analysis(formula="y ~ x + g"), {}))
    used = np.setdiff1d(range(n), gaps)
    expected = np.linalg.lstsq(np.column_stack([np.ones(n), x, g])[used], y[used])[0]
    assert (fit.design.frame.usage.source.rows, fit.n, fit.coefficients) == (n, len(used), approx(expected))


def zipped(name):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, "x,y")
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (zipped("data.csv"), "zip archive"),
        (zipped("xl/junk.xml"), "not a readable workbook"),
        (b"%PDF-1.7 x,y", "PDF"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data file"),
        (b'[{"x": 1, "y": 2}]', "JSON"),
        (b"<!DOCTYPE html><table>", "web page"),
        (gzip.compress(b"x,y\n1,2\n" * 9)[:-9], "damaged"),
        (b"$FL2 and no more", "SPSS"),
        (bytes(range(256)), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",  # Archives hold the time they were made.
)
def test_another_format_is_named(fit, content, named):
    with pytest.raises(InputError, match=named):
        fit(content)


def test_a_setting_for_another_format_is_refused(fit):
    with pytest.raises(InputError, match="`sheet` is for reading a workbook"):
        fit(LAYOUTS["units"], sheet="First")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_and_declared_codes(tmp_path, suffix):
    is_spss, path = suffix == "sav", tmp_path / f"survey.{suffix}"
    groups = [2, 1] * 5 + [1]
    frame = pd.DataFrame({"x": [*X, 99 if is_spss else None], "y": [*Y, 0], "g": groups}, dtype=float)
    frame["y"] += 10 * (frame["g"] == 2)
    options = {
        "column_labels": {"x": "Hours of study"},
        "variable_value_labels": {"g": {1: "no", 2: "maybe"}},
    }
    if is_spss:
        pyreadstat.write_sav(frame, path, missing_ranges={"x": [{"lo": 98, "hi": 99}]}, **options)
    else:
        pyreadstat.write_dta(frame, path, **options)
    result = fitsheet.fit(path, "y ~ x + g")
    expected = np.linalg.lstsq(np.column_stack([np.ones(10), X, [1, 0] * 5]), frame["y"][:10])[0]
    assert (estimates(result), result.factor_levels) == (approx(expected), {"g": ["no", "maybe"]})
    assert Naming(result).label("x") == "Hours of study"
    assert ("1 marked 99" if is_spss else "1 in x") in " ".join(reading_decisions(result))
    assert fitsheet.fit(path, "g ~ 1", numeric="g").coefficients[0].estimate == approx(16 / 11)


def save_xlsx(path, cells, merged):
    book = openpyxl.Workbook()
    for row, column, value, format in cells:
        book.active.cell(row + 1, column + 1, value).number_format = format
    for top, bottom, column in merged:
        book.active.merge_cells(None, top + 1, column + 1, bottom + 1, column + 1)
    book.save(path)


def save_xls(path, cells, merged):
    sheet = (book := xlwt.Workbook()).add_sheet("First")
    for row, column, value, format in cells:
        bottom = next((end for top, end, at in merged if (top, at) == (row, column)), row)
        sheet.write_merge(row, bottom, column, column, value, xlwt.easyxf(num_format_str=format))
    book.save(path)


def save_ods(path, cells, merged):
    sheet, by_place = table.Table(name="First"), {(row, column): rest for row, column, *rest in cells}
    for row in range(11):
        sheet.addElement(line := table.TableRow())
        for column in range(4):
            value, format = by_place.get((row, column), (None, None))
            if value is None:
                line.addElement(table.CoveredTableCell())
                continue
            kind = "string" if isinstance(value, str) else "percentage" if "%" in format else "float"
            span = next((end - top + 1 for top, end, at in merged if (top, at) == (row, column)), 1)
            number = {} if kind == "string" else {"value": value}
            line.addElement(cell := table.TableCell(valuetype=kind, numberrowsspanned=span, **number))
            cell.addElement(text.P(text=str(value).zfill(len(format) * (format == "00000"))))
    (book := opendocument.OpenDocumentSpreadsheet()).spreadsheet.addElement(sheet)
    book.save(str(path))


@pytest.mark.parametrize(("suffix", "save"), [("xlsx", save_xlsx), ("xls", save_xls), ("ods", save_ods)])
def test_percentages_padded_codes_and_merged_cells(tmp_path, suffix, save):
    cells = [(0, at, name, "General") for at, name in enumerate(["x", "y", "dose", "zip"])]
    for row, (x, y) in enumerate(zip(X, Y, strict=True), 1):
        cells += [(row, 0, x / 100, "0%"), (row, 1, y, "General"), (row, 3, 501 + row % 2, "00000")]
    cells += [(1, 2, 10, "General"), (6, 2, 20, "General")]
    save(path := tmp_path / f"book.{suffix}", cells, [(1, 5, 2), (6, 10, 2)])
    result = fitsheet.fit(path, "y ~ x", predict=[{"x": "8.5%"}])
    assert (estimates(result), result.predictions[0].fit) == (LINE, approx(69.5))
    assert estimates(fitsheet.fit(path, "y ~ dose"))[1] == approx((sum(Y[5:]) - sum(Y[:5])) / 5 / 10)
    assert fitsheet.fit(path, "y ~ zip").factor_levels == {"zip": ["00501", "00502"]}


def test_a_stray_cell_is_named_before_it_costs_gigabytes(tmp_path):
    cells = [(0, 0, "x", "General"), (0, 1, "y", "General"), (1_048_575, 94, "oops", "General")]
    save_xlsx(tmp_path / "book.xlsx", cells, [])
    with pytest.raises(InputError, match="CQ1048576"):
        fitsheet.fit(tmp_path / "book.xlsx", "y ~ x")


def test_a_canvas_roster_with_names_in_two_columns():
    saved = (
        "LastName,FirstName,ID,Lab\n,,,Manual Posting\n    Points Possible,,,10\nOne,A,7,\nStudent,Test,8,\n"
    )
    document = Document(template="t", roster="r.csv", name_column=["FirstName", "LastName"])
    assert read_roster(saved.encode(), document) == [Student(id="7", name="A One")]


def with_subtotals(label):
    data = pd.DataFrame({"area": ["North"] * 4 + ["South"] * 6, "kind": ["a", "b"] * 5, "x": X, "y": Y})
    parts = [
        part
        for name, own in data.groupby("area")
        for part in (own, pd.DataFrame([{"area": label.format(name), "x": own.x.sum(), "y": own.y.sum()}]))
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Total for {}", "All {}"])
def test_subtotals_are_not_data(label, tmp_path):
    (frame := with_subtotals(label)).to_csv(tmp_path / "d.csv", index=False)
    frame.to_excel(tmp_path / "d.xlsx", index=False)
    for source in (tmp_path / "d.csv", tmp_path / "d.xlsx", frame):
        assert estimates(result := fitsheet.fit(source, "y ~ x")) == LINE
    assert result.augment().y.to_dict() == frame.dropna().y.to_dict()


def test_a_name_or_a_level_that_says_total_is_data():
    films = pd.DataFrame({"film": [*PLACES[:4], "Total Recall", *PLACES[5:]], "x": X, "y": Y})
    assert estimates(fitsheet.fit(films, "y ~ x")) == LINE
    census = pd.DataFrame({"sex": ["F", "M", "Total"] * 3, "y": [1, 2, 3, 4, 5, 9, 6, 9, 15]})
    assert estimates(fitsheet.fit(census, "y ~ 1", where='sex == "Total"')) == approx([9])


def test_a_unit_may_have_several_words():
    assert estimates(fitsheet.fit({"x": [f"{x} sq. ft" for x in X], "y": Y}, "y ~ x")) == LINE


def test_clusters_that_differ_only_in_case_are_one():
    clean = pd.DataFrame({"x": X, "y": Y, "id": [f"S{each // 2}" for each in range(10)]})
    mixed = clean.assign(id=clean.id.where(clean.index % 2 == 0, clean.id.str.lower()))
    first, second = (fitsheet.fit(each, "y ~ x", cluster="id").tidy() for each in (clean, mixed))
    pd.testing.assert_frame_equal(first, second)


def test_minus_nine_among_ages_is_queried():
    with pytest.raises(InputError, match="holds -9, which looks like a code"):
        fitsheet.fit({"age": [-9, *range(14, 45)], "y": np.sqrt(range(32))}, "y ~ age")

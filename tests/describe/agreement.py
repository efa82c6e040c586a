"""The claims that any report must get right, tested against its own tables and its saved results."""

import json
import re
from typing import NamedTuple

import numpy as np

from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.text import alternatives
from fitsheet.describe.text.next_steps import next_steps
from fitsheet.describe.text.summary import summary

SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
BOUNDS = {"over": 1, ">": 1, "under": -1, "below": -1, "<": -1}
NUMBER = r"(?:(?:over|under|below|<|>) )?[−+]?\d+(?:,\d{3})*(?:\.\d+)?(?: × 10[⁻⁰¹²³⁴-⁹]+)?%?"


class Number:
    """A printed number or bound. It equals any value that could be printed so."""

    def __init__(self, text):
        self.text = text
        word, _, rest = text.partition(" ")
        self.side = BOUNDS.get(word, 0)
        digits = (rest if self.side else text).replace("−", "-").replace(",", "").removesuffix("%")
        mantissa, _, power = digits.partition(" × 10")
        factor = 10.0 ** int(power.translate(SUPERSCRIPTS) or 0)
        self.value = float(mantissa) * factor
        self.error = 0.501 * factor * 10.0 ** -len(mantissa.partition(".")[2])

    def __eq__(self, value):
        if self.side:
            return self.side * (value - self.value) >= 0
        return abs(value - self.value) <= self.error + 1e-6 * abs(value)

    def __repr__(self):
        return self.text


def number(text):
    """The number in a cell, or None if it holds anything else."""
    return Number(text) if re.fullmatch(NUMBER, text) else None


class Grid(NamedTuple):
    """A table's text. A column under a spanning heading is named as "Heading: Column"."""

    columns: list
    rows: list
    note: str


class Reading:
    """What a report says, with the results that were saved beside it."""

    def __init__(self, text, tables, results):
        self.text = _plain(text)
        self.tables = [
            Grid(table.columns, [list(map(_plain, row)) for row in table.rows], _plain(table.note))
            for table in tables
        ]
        self.results = results

    @classmethod
    def of(cls, result):
        """The sentences and tables of a result's report, without the cost of its figures and layout."""
        naming = Naming(result)
        tables = ModelTables(naming, result)
        kinds = [tables.predictions, tables.effects, tables.coefficients]
        if not result.exact:
            kinds += [tables.unusual, tables.trust]
        if result.groups:
            kinds.append(tables.means)
        if result.inverse:
            kinds.append(tables.inverse)
        sentences = [
            *summary(naming, result),
            *next_steps(naming, result, result),
            alternatives.box_cox(naming, result),
        ]
        sentences += [verdict.reason for verdict in result.verdicts.values()]
        grids = [_grid(kind()) for kind in kinds]
        return cls(" ".join(sentences), grids, json.loads(result.model_dump_json()))

    def find(self, claim):
        """The numbers at each # of a regular expression, for every place where the text matches it."""
        matches = re.finditer(claim.replace("#", f"({NUMBER})"), self.text)
        return [list(map(Number, match.groups())) for match in matches]

    def table(self, column):
        """The rows of the first table with this column, each as a dict."""
        tables = (table for table in self.tables if column in table.columns)
        table = next(tables, Grid([], [], ""))
        return [dict(zip(table.columns, row, strict=True)) for row in table.rows]

    @property
    def unusual(self):
        """The table of unusual rows, by line."""
        return {int(row["Line"]): row for row in self.table("Leverage")}

    @property
    def named_rows(self):
        """The line, Cook's distance and studentised residual of each row that the checks name."""
        row = r"row on line #(?: of the file)?(?: \([^():]*\))?"
        return self.find(f"{row}: its Cook’s distance is # and its studentised residual is #")


def _plain(text):
    return " ".join(text.split())


def _grid(table):
    titles = zip(table.groups or [""] * len(table.header), table.header, strict=True)
    columns = [f"{group}: {title}".removeprefix(": ") for group, title in titles]
    rows = [[cell if isinstance(cell, str) else cell.text for cell in row] for row in table.rows]
    return Grid(columns, rows, table.note)


def check_report(report):
    """Test every claim that needs no second calculation."""
    _check_wording(report)
    _check_intervals_in_tables(report)
    _check_intervals_in_sentences(report)
    _check_predictions(report)
    _check_unusual_rows(report)
    _check_largest(report)
    _check_named_rows(report)
    _check_counts(report)


def _check_wording(report):
    cells = [cell for table in report.tables for row in table.rows for cell in row]
    text = " | ".join([report.text, *cells, *(table.note for table in report.tables)])
    assert not re.search(r"\bnan\b|None|: [.,]|, ,|and \.|\| \.|distribution law|Poisson law", text)
    assert not re.search(r"(?<![\d,.])100(\.0+)?% lower", text)
    for after, before in report.find("# (?:instead of|rather than) #"):
        assert after.text != before.text


def _check_intervals_in_tables(report):
    """The ends of an interval follow their estimate, or its standard error and tests."""
    for table in report.tables:
        for row in table.rows:
            estimate = None
            for column, cell in zip(table.columns, row, strict=True):
                title = column.rpartition(": ")[2]
                if re.fullmatch("Estimate|Difference|Mean|Median|.*[rR]atio", title):
                    estimate = number(cell)
                end = number(cell)
                is_for_one_case = column.startswith("For one")
                if not (estimate and end) or (is_for_one_case and "need not hold" in table.note):
                    continue
                # An interval for one case may be given in whole numbers.
                slack = end.error if is_for_one_case else 0
                if title.startswith("Lower"):
                    assert end.value - slack <= estimate.value, (column, row)
                if title.startswith("Upper"):
                    assert end.value + slack >= estimate.value, (column, row)


def _check_intervals_in_sentences(report):
    claim = r"#(?: percentage points?)? \((?:[^():]*interval[^():]*: )?# to #[;)]"
    for estimate, lower, upper in report.find(claim):
        assert lower.value <= estimate.value <= upper.value


def _check_predictions(report):
    results = report.results
    notes = " ".join(table.note for table in report.tables)
    for row, saved in zip(report.table("At"), results["predictions"], strict=True):
        back = saved["back_transformed"]
        centre = saved["fit"]
        if back:
            centre = back["median"] if back["mean"] is None else back["mean"]
        shown = number(list(row.values())[1])
        if not shown:
            assert centre is None or f"At {row['At']}, the fit gives" in notes
            continue
        assert shown == (100 * centre if shown.text.endswith("%") else centre), row
        if results["family"] != "gaussian" or results["scale"].startswith("log"):
            assert shown.value > 0 or centre == 0, row
            assert not re.fullmatch(r"100(\.0+)?%", shown.text), row


def _check_unusual_rows(report):
    is_in_doubt = report.results["verdicts"]["influence"]["status"] in ("mild", "violated")
    # A page lists the unusual rows only if one of them is in doubt.
    saved_rows = report.results["unusual_rows"] if is_in_doubt or report.unusual else []
    assert list(report.unusual) == [saved["line"] for saved in saved_rows]
    keys = {
        "Observed": "observed",
        "Fitted": "fitted",
        "Leverage": "leverage",
        "Studentised residual": "studentised_residual",
        "Cook’s distance": "cooks_distance",
    }
    for row, saved in zip(report.unusual.values(), saved_rows, strict=True):
        for column, key in keys.items():
            assert row[column] == "undefined" if saved[key] is None else Number(row[column]) == saved[key], (
                row
            )
        if saved["fitted"] is None or saved["cooks_distance"] is None:
            continue
        fitted = Number(row["Fitted"])
        assert Number(row["Leverage"]).value < 1, row
        if abs(saved["studentised_residual"]) > 1 and not fitted.side:
            assert fitted.value != Number(row["Observed"]).value, row
        if report.results["family"] == "binomial":
            assert 0 < fitted.value < 1, row
        if saved["fitted"] > 1e-6 * abs(saved["observed"]):
            assert fitted.side or abs(fitted.value / saved["fitted"] - 1) < 0.5, row


def _check_largest(report):
    """No row of the table outdoes what a sentence calls the largest."""
    claim = "largest Cook’s distance is # and the largest studentised residual is #"
    for distance, residual in report.find(claim):
        for row in report.unusual.values():
            if row["Cook’s distance"] != "undefined":
                assert Number(row["Cook’s distance"]).value <= distance.value
                assert abs(Number(row["Studentised residual"]).value) <= abs(residual.value)
        if "dispersion" not in report.results["verdicts"]["influence"]["measures"]:
            assert distance == report.results["influence"]["cooks_distance"][0]["value"]
            assert residual == report.results["influence"]["studentised_residual"][0]["value"]


def _check_named_rows(report):
    """A row that is named is in the table with the same numbers, and the reader is told to check no other."""
    verdict = report.results["verdicts"]["influence"]
    named = report.named_rows
    for line, distance, residual in named:
        row = report.unusual[line.value]
        assert [row["Cook’s distance"], row["Studentised residual"]] == [distance.text, residual.text]
    lines = [line.value for line, _, _ in named]
    assert {line.value for [line] in report.find("[Cc]heck line #")} <= set(lines)
    if verdict["basis"] == "cook" and verdict["status"] != "ok":
        assert lines[0] == verdict["line"]
        distances = {row["line"]: row["cooks_distance"] or 0 for row in report.results["unusual_rows"]}
        heaviest = max(distances, key=distances.get)
        assert heaviest in lines or distances[heaviest] < 0.1


def _check_counts(report):
    results = report.results
    influence = results["verdicts"]["influence"]
    for [rows] in report.find("the # rows that mask"):
        assert rows.value == influence["measures"]["rows"]
    for [others] in report.find(r"pass exactly through the row on line \d+ and # other"):
        assert others.value + 1 == len(results["influence"]["rows_with_leverage_one"])
    for [share] in report.find(r"accounts for # of the (?:weighted )?(?:variation|deviance)(?! against)"):
        assert share == 100 * results["fit"]["r_squared"]
    for events, trials in report.find("(?:occurs|events) in # of #"):
        assert [events, trials] == [results["events"], results["trials"]]
    for [share] in report.find(r"It covers # of rows"):
        assert any(
            share == 100 * results[key]["overall"]
            for key in ("coverage", "adaptive_coverage")
            if results[key]
        )
    for [share] in report.find(r"it covers only # of rows"):
        coverages = (results[key] for key in ("coverage", "adaptive_coverage") if results[key])
        fifths = ([fifth["coverage"] for fifth in coverage["fifths"] if fifth["n"]] for coverage in coverages)
        assert any(share == 100 * min(shares) for shares in fifths)


def check_against_textbook(report, textbook, without, first_line):
    """Test the rows that a report names against a second calculation.

    `without` fits the model without some rows, and `first_line` is the line of the data's first row.
    """
    verdict = report.results["verdicts"]["influence"]
    scaled_for = report.find("allowing for a dispersion of #")
    assert all(dispersion == textbook.dispersion for [dispersion] in scaled_for)
    factor = textbook.dispersion if "dispersion" in verdict["measures"] else 1
    distances = textbook.cooks_distance / factor
    residuals = textbook.studentised / np.sqrt(factor)

    for line, row in report.unusual.items():
        index = line - first_line
        assert Number(row["Leverage"]) == textbook.leverage[index], row
        assert np.isnan(distances[index]) == (row["Cook’s distance"] == "undefined"), row
        if not np.isnan(distances[index]):
            assert Number(row["Cook’s distance"]) == distances[index], row
            assert Number(row["Studentised residual"]) == residuals[index], row
    for distance, residual in report.find("largest Cook’s distance is # and the largest .*? is #"):
        assert distance == np.nanmax(distances)
        assert residual == residuals[np.nanargmax(np.abs(residuals))]
    if verdict["status"] == "unknown" or report.results["df_residual"] < 4:
        return

    named = [int(line.value) - first_line for line, _, _ in report.named_rows]
    masked = [line - first_line for line in verdict["lines"]]
    if np.nanmax(distances) > 1 and not masked:
        assert np.nanargmax(distances) in named
    if "one row decides" in report.text and verdict["basis"] == "cook":
        # Either the fit moves by a whole Cook's distance, or the row holds a tenth of the residual variance.
        df = report.results["df_residual"]
        assert any(distances[row] >= 1 or 9 * residuals[row] ** 2 >= df - 1 for row in named)
    for after, before in report.find("Without th(?:at row|ose rows), [^.]*? would be # instead of #"):
        rest = without(masked or named[:1])
        if rest.is_sound:
            pairs = zip(rest.coefficients, textbook.coefficients, strict=True)
            assert any(after == new and before == old for new, old in pairs)

"""A document's tables as CSV files."""

import csv
import io

import pytest
from document.composing import composed

from fitsheet import formatting as fmt
from fitsheet.document.tree import Document, Table, Text, Value
from fitsheet.writers.table_csv import table_files


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def saved(header, rows, **fields):
    cells = [[[Text(cell) if isinstance(cell, str) else cell] for cell in row] for row in rows]
    table = Table([], [[Text(title)] for title in header], cells, **fields)
    [content] = table_files(Document([], [table])).values()
    return rows_of(content)


@pytest.mark.parametrize(
    ("printed", "cell"),
    [
        ("−1,234.50", "-1234.50"),
        ("+7", "7"),
        ("$1,200", "1200"),
        ("1.5\u00a0×\u00a010⁻¹²", "1.5e-12"),
        ("−4.5%", "-4.5%"),
        ("<\u00a00.0001", "< 0.0001"),
        ("3,701 (459)", "3701 (459)"),
        ("–", ""),
        ("007", "007\t"),
        ("=1+1", "'=1+1"),
        ("−2+cmd()", "'-2+cmd()"),
        ("18 to 24", "18 to 24"),
    ],
)
def test_a_cell(printed, cell):
    assert saved(["a", "b"], [["x", printed]])[1] == ["x", cell]


@pytest.mark.parametrize("value", [-1234.56789012345, 1 / 3, 1e-14 / 3])
def test_a_rounded_number_is_saved_in_full(value):
    with fmt.recording():
        cell = Value.of(fmt.number(value))
    assert float(saved(["a"], [[cell]])[1][0]) == value


def test_headings_are_flattened_distinct_and_inert():
    header, _ = saved(["", "Low", "Low", "Low", "=A1"], [list("abcde")], groups=["", "CI", "PI", "PI", ""])
    assert header == ["row", "CI Low", "PI Low", "PI Low 2", "'=A1"]


def test_the_ends_of_an_interval_get_a_column_each():
    assert saved(["Term", "95% interval"], [["x", "−1,200 to +3.5"], ["y", "–"]]) == [
        ["Term", "95% interval lower", "95% interval upper"],
        ["x", "-1200", "3.5"],
        ["y", "", ""],
    ]


def test_a_table_of_models_has_one_number_in_each_cell():
    rows = [["x", "−4.1**†", "2.0"], ["", "(0.5)", "(0.7)"], ["", "[−5.1, −3.1]", ""]]
    assert saved(["Term", "A", "B"], rows) == [
        ["Term", "A", "A mark", "B"],
        ["x", "-4.1", "**†", "2.0"],
        ["x, in brackets", "0.5", "", "0.7"],
        ["x, lower", "-5.1", "", ""],
        ["x, upper", "-3.1", "", ""],
    ]


def test_files_are_named_by_id_caption_or_headings_and_stay_in_their_folder():
    calls = ['id="../One"', 'id="one"', 'caption="Sizes of 12 birds."', 'caption="Sizes of 13 birds."', ""]
    template = "\n\n".join(f'{{{{ table(["Bird", "Mass"], [["a", "b"]], {call}) }}}}' for call in calls)
    names = ["One.csv", "one-2.csv", "sizes-of-birds.csv", "sizes-of-birds-2.csv", "bird-mass.csv"]
    assert list(table_files(composed(template))) == names

"""answers.csv and the mail merge keep text as text in a spreadsheet, and programs can still read them."""

import codecs

import pandas as pd
import pytest

from fitsheet.writers.spreadsheets import text_cell

CONVERTED = ["1/2", "007", "1-2", "1e5", "1.5E-3", "TRUE", "false", "1.10", "-5", "50%", "$5", "(3)", "1,000"]
CONVERTED += ["12:30", "3 pm", "Mar 1", "1-Sep", "SEPT2", "2024-01-02T10:00", "123456789012", "#N/A"]


@pytest.mark.parametrize("text", CONVERTED)
def test_text_that_a_spreadsheet_would_convert_ends_in_a_tab(text):
    assert text_cell(text) == f"{text}\t"


@pytest.mark.parametrize("text", ["", "42", "3a", "2e", "May", "A, C", "Blank 3", "from 1 to 2", "Zoë", "%"])
def test_other_text_is_left_alone(text):
    assert text_cell(text) == text


@pytest.mark.parametrize("text", ["=1+1", "@A1", "-1+2", "+A1"])
def test_no_text_is_a_formula(text):
    assert text_cell(text) == f"'{text}"


def test_both_files_keep_text_and_leave_numbers_and_ids_for_programs(build):
    sheet = (
        '{{ short_text("1-2", "1/2", "0.50") }} {{ numeric("Slope", -0.25) }} {{ true_false("So.", true) }}'
    )
    reports = build(
        sheet + "{{ m.name }}",
        files={"data/roster.csv": "id,name\n007,Zoë\n"},
        document="roster: data/roster.csv, name_column: name, variant: {model: birds}",
        formats=["pdf"],
    )
    tables = {}
    for name in ("answers", "mail-merge"):
        path = reports / f"private/sheet/{name}.csv"
        assert path.read_bytes().startswith(codecs.BOM_UTF8)
        tables[name] = pd.read_csv(path, dtype=str)
        assert list(tables[name].loc[0, ["id", "name", "id_as_text"]]) == ["007", "Zoë", "007\t"]
    assert list(tables["answers"].answer) == ["1/2\t", "-0.25", "True"]
    assert list(tables["answers"].loc[0, ["item", "also_accept"]]) == ["1-2\t", "0.50\t"]


def test_a_blank_for_writing_has_a_row_even_with_no_points(build):
    blanks = '{{ blank(1) }} {{ blank("more than three words") }}'
    sheet = f"{blanks} {{% question points=2 %}}{blanks}{{% endquestion %}}"
    reports = build(sheet, document="versions: [A]", formats=["pdf"])
    table = pd.read_csv(reports / "private/sheet/answers.csv")
    assert list(table.answer).count("more than three words") == 2
    assert table.points.sum() == 2

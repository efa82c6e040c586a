"""The instructor's own table of marks."""

from pathlib import Path

import pytest

from fitsheet import InputError
from fitsheet.config.student import Student
from fitsheet.marking.grading.grades import unsettled
from fitsheet.marking.grading.overrides import apply_marks
from fitsheet.marking.grading.progress import progress
from fitsheet.marking.results import Mark, Marked, Notice, Script

HEADER = "id,item_id,points,comment\n"
ROSTER = [Student(id="0042", name="", email="z@example.org"), Student(id="0043", name="")]


def mark(item_id, outcome, points, out_of):
    return Mark(
        item_id=item_id, question="", label="", response="", outcome=outcome, points=points, out_of=out_of
    )


def scripts():
    """0042 has a mistake, a right answer and some writing. 0043 has handed nothing in."""
    marks = [mark("1-2", "mistake", 0, 1), mark("2-1", "right", 2, 2), mark("3-written", "by_hand", None, 3)]
    marks[0].mistake = "using z for t"
    absent = [mark(each.item_id, "blank", None, each.out_of) for each in marks]
    return [
        Script(id="0042", paper="p", has_submission=True, marks=marks),
        Script(id="0043", paper="p", has_submission=False, marks=absent),
    ]


@pytest.fixture
def apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def applied(table, roster=ROSTER):
        Path("marks.csv").write_bytes(table if isinstance(table, bytes) else (HEADER + table).encode())
        marked = scripts()
        apply_marks("marks.csv", marked, roster, {"p": ["4-1"]})
        return marked

    return applied


def test_points_finish_a_written_answer_and_override_a_mark(apply):
    script, _ = apply("0042,3-written,2.5,Good.\n0042,1-2,0.5,\n0042,2-1,,Neat.\n0042,4-1,9,dropped\n")
    assert [(mark.points, mark.outcome, mark.comment) for mark in script.marks] == [
        (0.5, "by_hand", ""),
        (2, "right", "Neat."),
        (2.5, "by_hand", "Good."),
    ]
    assert script.marks[0].mistake == ""
    assert (script.total, script.out_of, script.unmarked) == (5, 6, 0)


def test_empty_points_are_not_yet_marked_and_zero_is_a_mark(apply):
    assert apply("0042,3-written,,Later.\n")[0].unmarked == 3
    assert apply("0042,3-written,0,\n0042,3-written,,\n0042,3-written,0.0,\n")[0].unmarked == 0


@pytest.mark.parametrize(
    "table",
    [
        "Homework 1\n\nID;Item_ID;Points;Comment\n42;3-WRITTEN;2,5;Très bien\n;;;\n".encode("cp1252"),
        "points\tcomment\tid\titem_id\n2.50\tTrès bien\tz@example.org\tQ3-written\n".encode("utf-16"),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(apply, table):
    assert apply(table) == apply("0042,3-written,2.5,Très bien\n")


def test_one_row_gives_a_missing_paper_zero_but_for_items_with_rows_of_their_own(apply):
    _, absent = apply("0043,2-1,1,\n0043,*,0,Nothing came.\n")
    assert [mark.points for mark in absent.marks] == [0, 1, 0]
    assert absent.comment == "Nothing came."
    assert not apply("0043,2-1,1,\n")[1].is_final


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0099,2-1,1,", "'0099' is the id"),
        (",2-1,1,", "no student's id"),
        ("0042,3-writen,1,", "no item '3-writen'. Did you mean '3-written'"),
        ("0042,,1,", "no item_id"),
        ("0042,2-1,2.01,", "out of 2"),
        ("0042,2-1,-1,", "out of 2"),
        ("0042,2-1,nan,", "no number of points"),
        ("0042,2-1,1,5", "If you mean 1.5"),
        ("0042,2-1,1,good, but late", "more cells than the header"),
        ("0042,02-Jan,1,", "made the date"),
        ("42,3-written,2,", "but marks.csv, line 2 gives 3"),
        ("0042,*,0,", "has handed theirs in"),
        ("0043,*,4,", "item by item"),
    ],
)
def test_a_row_at_fault_is_named_by_its_line(apply, row, message):
    with pytest.raises(InputError, match=f"^marks.csv, line 3: .*{message}"):
        apply(f"0042,3-written,3,\n{row}\n")


def test_one_error_names_several_rows(apply):
    with pytest.raises(InputError, match=r"(?s)line 2: .*line 11: .*\nAnd 2 more rows\.$"):
        apply("0042,9-9,1,\n" * 12)


def test_without_a_roster_only_those_who_responded_can_be_marked(apply):
    with pytest.raises(InputError, match="Nobody with the id 'x7' has responses"):
        apply("x7,2-1,1,\n", roster=[])


def test_a_reminder_lasts_until_the_instructor_has_made_the_grade_final(apply):
    notices = [Notice(kind="damaged", id="0043", source="a\x1b[2J.pdf", message="It is damaged.")]
    waiting = progress("hw", Marked(scripts=scripts(), notices=notices))
    assert waiting.headline == "Marking hw: 0 of 2 grades final."
    written, absent, damaged = waiting.details
    assert "3-written (1)" in written
    assert "0043,*,0" in absent
    assert damaged == "a?[2J.pdf (0043): It is damaged."

    assert unsettled(Marked(scripts=apply("0043,2-1,1,\n"), notices=notices), {"0043"}) == notices
    marked = Marked(scripts=apply("0043,*,0,\n0042,3-written,1,\n"), notices=notices)
    marked.notices = unsettled(marked, {"0042", "0043"})
    done = progress("hw", marked)
    assert (done.headline, done.details, done.grades) == ("", [], {"0042": "3 of 6", "0043": "0 of 6"})

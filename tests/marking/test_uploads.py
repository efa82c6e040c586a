"""The files for upload, read by the rules of Moodle's and Canvas's importers."""

import csv
import io

import pytest

from fitsheet import InputError
from fitsheet.marking.collecting.tables import parse_table
from fitsheet.marking.grading.uploads import canvas_gradebook, moodle_worksheet
from fitsheet.marking.results import Mark, Script

MOODLE = """\
Identifier,Full name,Email address,Grade,Maximum Grade,Online text,Last modified (grade),Feedback comments
Participant 7,Zed,Z@example.org,,100.00,=1+1,-,"- Kept,  as
it was"
Participant 8,Yo,y@example.org,55.00,100.00,,"Monday, 4 January 2027, 9:00 AM",
Participant 9,Xi,x@example.org,,100.00,,-,
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (11),Homework (12),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,,5.00,"1,000.00",(read only)
"Quux, Zed",1,z@example.org,z,A,shy,4.00,,80
"Xyzzy, Yo",2,y@example.org,y,A,,3.00,12.00,60
"Wu, Xi",3,x@example.org,x,A,,,EX,
"Student, Test",4,,t,A,,,,
"""


def script(id, *points):
    marks = [
        Mark(item_id="", question="", label="", response="", outcome="by_hand", points=each, out_of=1)
        for each in points
    ]
    return Script(id=id, paper="", has_submission=True, marks=marks)


# Two thirds, unfinished, and nothing.
SCRIPTS = [
    script("z@example.org", 1, 1, 0),
    script("y@example.org", 1, 1, None),
    script("x@example.org", 0, 0, 0),
]


def table(text):
    return parse_table(text.encode(), "roster.csv", lambda cells: len(cells) > 2, "")


def rows(content, encoding="utf-8-sig"):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline="")))


def test_moodle_gets_final_grades_on_its_own_scale_and_keeps_its_comments():
    expected = rows(MOODLE.encode())
    for row, grade in zip(expected[1:], ["66.67", "", "0"], strict=True):
        row[3] = grade
    expected[1][5] = "'=1+1"
    assert rows(moodle_worksheet(table(MOODLE), "Email address", SCRIPTS, "Grade", None)) == expected


@pytest.mark.parametrize(
    ("maximum", "setting", "grade"),
    [("20,00", None, "13,33"), ("20", "comma", "13,33"), ("20", None, "13.33")],
)
def test_moodle_in_another_language(maximum, setting, grade):
    worksheet = f"ID;E-Mail;Bewertung;Bestwertung;Kommentar\nTeilnehmer/in7;z@example.org;;{maximum};Gut\n"
    header, row = rows(moodle_worksheet(table(worksheet), "E-Mail", SCRIPTS, "Bewertung", setting))
    assert header == ["ID", "E-Mail", "Bewertung", "Bestwertung", "Kommentar"]
    assert row == ["Teilnehmer/in7", "z@example.org", grade, maximum, "Gut"]


def test_a_scale_is_no_maximum():
    with pytest.raises(InputError, match=r"roster\.csv, line 2: .*no maximum grade"):
        moodle_worksheet(
            table(MOODLE.replace("100.00", "Fail Pass")), "Email address", SCRIPTS, "Grade", None
        )


def test_canvas_gets_one_assignment_and_loses_no_grade():
    assert rows(canvas_gradebook(table(CANVAS), "SIS User ID", SCRIPTS, "Homework (12)"), "utf-8") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework (12)"],
        ["Points Possible", "", "", "", "", "1000"],
        ["Quux, Zed", "1", "z@example.org", "z", "A", "666.67"],
        ["Xyzzy, Yo", "2", "y@example.org", "y", "A", "12.00"],
        ["Wu, Xi", "3", "x@example.org", "x", "A", "EX"],
    ]


def test_a_new_assignment_is_out_of_the_papers_points():
    filled = rows(canvas_gradebook(table(CANVAS), "SIS User ID", SCRIPTS, "Week 2"))
    assert [row[-1] for row in filled] == ["Week 2", "3", "2", "", "0"]

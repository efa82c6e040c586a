"""A table of responses is read as people save it, and whatever is in doubt is named."""

import csv
import io
import shutil
import subprocess
from datetime import date, datetime

import openpyxl
import pytest
from marking.classroom import (
    EXAM,
    ITEMS,
    PERSONAL,
    STUDENTS,
    WORKSHEET,
    notices_of,
    responses_of,
    worksheet_of,
)

from fitsheet.config.student import Student
from fitsheet.errors import InputError
from fitsheet.marking.collecting import tables
from fitsheet.marking.collecting.collect import collect, empty_table
from fitsheet.marking.judging.marks import mark_paper
from fitsheet.record.holder import Holder
from fitsheet.record.papers import Item, Paper

HEADER = "id,1-1,1-2,2-written\n"
SOUTH = "ab7,1,A,No\n"
ROWS = [
    ["id", "1-1", "1-2", "2-written"],
    ["0042", " 0,50 cm", "b", 'It  rises;\nby "½", café'],
    ["ab7", "NA", "", "=1+1"],
]
AS_WRITTEN = {row[0]: row[1:] for row in ROWS[1:]}


def as_csv(rows, separator=",", encoding="utf-8"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue().encode(encoding)


def as_xlsx(*sheets, formats=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    for address, number_format in formats:
        sheet[address].number_format = number_format
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, students=STUDENTS, papers=PERSONAL, **options):
        path = tmp_path / "r.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return collect(path, students, papers, "homework", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS),
        as_csv(ROWS, ";", "cp1252"),
        as_csv(ROWS, "\t", "utf-16"),
        as_csv(ROWS, "|", "utf-8-sig"),
        as_csv([["Homework 3", "", ""], [], *ROWS[:2], ["", " "], ROWS[0], ROWS[2]]),
        as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
        as_csv([row[::-1] for row in ROWS]),
        as_csv([[" ID ", "Q1-1", "'1-2", "2-WRITTEN\t"], *ROWS[1:]]),
        as_xlsx([["Notes"], ["None yet"]], [["Homework 3"], *ROWS]),
    ],
    ids=["plain", "semicolon", "tab", "bar", "title", "final-comma", "reversed", "spelling", "xlsx"],
)
def test_responses_are_kept_exactly_as_written(read, content):
    collected = read(content)
    assert responses_of(collected) == AS_WRITTEN
    assert collected.notices == []


def test_a_workbook_gives_what_its_cells_show(read):
    rows = [ROWS[0], [42, 0.125, True, "x"], ["AB7", 1.234, "#NAME?", 12]]
    collected = read(as_xlsx(rows, formats=[("B2", "0.0%")]))
    assert responses_of(collected) == {"0042": ["12.5%", "True", "x"], "ab7": ["1.234", "#NAME?", "12"]}
    assert [(notice.id, notice.source) for notice in collected.notices] == [("ab7", "r.csv, row 3")]


@pytest.mark.parametrize("times", [["Start time", "Completion time"], ["Startzeit", "Endzeit"]])
def test_the_id_of_microsoft_forms_is_no_student(read, times):
    students = [Student(id="1", name="", email="one@x.edu"), Student(id="2", name="", email="two@x.edu")]
    titles = ["1-1: Give the slope.", "Which way? [1-2]", "Q2-written Explain."]
    header = ["ID", *times, "Email", "Name", "Total points"]
    header += [prefix + title for title in titles for prefix in ("", "Points - ", "Feedback - ")]
    when = datetime(2027, 1, 4, 9, 30)
    row = [1, when, when, "TWO@x.edu", "Two", 3, "0.5", 1, "Good", "Down", 1, "", "So.", 1, ""]
    collected = read(as_xlsx([header, row]), students, WORKSHEET)
    assert responses_of(collected) == {"2": ["0.5", "Down", "So."]}
    assert ("missing", "1") in notices_of(collected)


def test_a_google_form_may_have_a_section_for_each_version(read):
    header = "Timestamp,Username,Which version did you have?,Slope,(1-2) Way?,(1-2) Way? [Score],1-2. Way?"
    rows = [
        "2027/01/04 9:30:00 AM GMT,north@example.edu,Version a,1,Up,0 / 1,,x",
        "2027/01/04 9:31:00 AM GMT,south@example.edu,B,2,,1 / 1,Down,y",
    ]
    collected = read("\n".join([f"{header},2-written", *rows]), papers=EXAM)
    assert responses_of(collected) == {"0042": ["1", "Up", "x"], "ab7": ["2", "Down", "y"]}
    assert [submission.version for submission in collected.submissions] == ["A", "B"]
    assert collected.notices == []


def test_a_sentence_that_starts_like_an_id_names_no_item(read):
    collected = read("id,A bird weighs 20 g,b: Slope\n7,1,2\n", [], worksheet_of("a", "b"))
    assert collected.submissions[0].responses == {"b": "2"}
    unknown, absent = (notice.message for notice in collected.notices)
    assert "'A bird weighs 20 g'" in unknown
    assert "no column for a." in absent


@pytest.mark.parametrize(
    ("id", "email", "found"),
    [
        ("42", "", "0042"),
        ("42.0", "", "0042"),
        (" AB7 ", "private@mail.example", "ab7"),
        ("ab77", "South@example.edu", "ab7"),
        ("0042", "south@example.edu", None),
        ("420", "", None),
        ("", "anonymous", None),
    ],
)
def test_a_student_is_known_by_id_or_address_if_the_two_agree(read, id, email, found):
    collected = read(f"Student ID,Email address,1-1,1-2,2-written\n{id},{email},1,A,No\n")
    assert list(responses_of(collected)) == ([found] if found else [])
    unknown = [notice.source for notice in collected.notices if notice.kind == "unknown_id"]
    assert unknown == ([] if found else ["r.csv, line 2"])


def test_lost_zeros_are_not_guessed_between_two_students(read):
    students = [Student(id="042", name=""), Student(id="42", name="")]
    collected = read(HEADER + "42,1,A,No\n", students, WORKSHEET)
    assert not collected.submissions
    assert "may be 042 or 42" in collected.notices[0].message
    both = read(HEADER + "42,1,A,No\n042,2,B,No\n", students, WORKSHEET)
    assert responses_of(both) == {"42": ["1", "A", "No"], "042": ["2", "B", "No"]}


def test_with_no_roster_the_class_is_whoever_gives_a_usable_id(read):
    rows = "Ab7,1,A,x\nAB7,1,A,x\n../key,1,A,x\n1.23457E+11,1,A,x\n"
    collected = read(HEADER + rows, [], WORKSHEET)
    assert list(responses_of(collected)) == ["Ab7"]
    assert notices_of(collected) == [("unknown_id", ""), ("unknown_id", ""), ("repeated", "Ab7")]


def test_two_submissions_conflict_only_where_they_differ(read):
    collected = read(HEADER + "0042,0.5,B,No\n42,0.7,b ,No\n" + SOUTH + SOUTH)
    north, south = collected.submissions
    assert (north.conflicts, south.conflicts) == ({"1-1": ["0.5", "0.7"]}, {})
    assert [mark.points for mark in mark_paper(PERSONAL[0], north)] == [None, 1, None]
    assert "differ in 1-1." in collected.notices[0].message
    assert "They agree" in collected.notices[1].message


@pytest.mark.parametrize("rows", ["0042,,1,A,No\n", "0042,C,1,A,No\n", "0042,A,1,A,No\n0042,B,1,A,No\n"])
def test_a_row_without_one_known_version_is_not_marked(read, rows):
    collected = read(f"id,version,1-1,1-2,2-written\n{rows}ab7,b,1,A,No\n", papers=EXAM)
    assert [(submission.id, submission.version) for submission in collected.submissions] == [("ab7", "B")]
    assert [notice.id for notice in collected.notices] == ["0042"]


def test_an_answer_to_another_version_s_item_is_noticed(read):
    papers = [EXAM[0], Paper(holder=Holder("version", "B"), items=ITEMS[:1])]
    collected = read("id,version,1-1,1-2\n7,B,1,A\n", [], papers)
    assert collected.submissions[0].responses == {"1-1": "1"}
    assert notices_of(collected) == [("other_paper", "7")]


def test_an_empty_row_is_no_submission_but_a_dash_makes_it_one(read):
    assert notices_of(read(HEADER + "0042,,,\n" + SOUTH)) == [("missing", "0042")]
    north = read(HEADER + "0042,-,,\n" + SOUTH).submissions[0]
    assert [mark.points for mark in mark_paper(PERSONAL[0], north)] == [0, 0, 0]


@pytest.mark.parametrize("table", [HEADER + "0042,0.5,,\nab7,1,,\n", "id,1-1\n0042,0.5\nab7,1\n"])
def test_a_column_that_is_absent_or_not_yet_typed_scores_nobody_zero(read, table):
    collected = read(table)
    assert [mark.points for mark in mark_paper(PERSONAL[0], collected.submissions[0])] == [1, None, None]
    assert "1-2, 2-written" in collected.notices[0].message
    dropped = {paper.holder.stem: ["1-2", "2-written"] for paper in PERSONAL}
    assert read(table, dropped=dropped).notices == []


@pytest.mark.parametrize(
    ("row", "responses"),
    [
        ("0042,0,5,B,No", None),
        ("0042,0,5,B,", None),
        ("0042,0.5,B", ["0.5", "B"]),
    ],
)
def test_a_row_of_the_wrong_length_is_named_and_the_rest_are_read(read, row, responses):
    collected = read(f"{HEADER}{row}\n{SOUTH}")
    assert responses_of(collected).get("0042") == responses
    assert responses_of(collected)["ab7"] == ["1", "A", "No"]
    assert [(notice.id, notice.source) for notice in collected.notices] == [("0042", "r.csv, line 2")]


@pytest.mark.parametrize("text", ['"Big" it is', '"never closed'])
def test_a_stray_quotation_mark_is_text(read, text):
    collected = read(f"{HEADER}0042,1,B,{text}\n{SOUTH}")
    assert responses_of(collected) == {"0042": ["1", "B", text], "ab7": ["1", "A", "No"]}


@pytest.mark.parametrize(
    "cell", ["02-Jan", "Jan-02", "01. Feb", "1/2/2027", "01.02.27", date(2027, 1, 2), "01:30:00", "Err:510"]
)
def test_a_response_that_a_spreadsheet_converted_waits_for_the_instructor(read, cell):
    collected = read(as_xlsx([ROWS[0], ["0042", cell, "B", "No"], ["ab7", "1/2", "A", "02-Jan"]]))
    north, south = (mark_paper(PERSONAL[0], submission)[0] for submission in collected.submissions)
    assert (north.outcome, north.points, north.response) == ("unreadable", None, str(cell))
    assert south.outcome == "right"
    assert notices_of(collected) == [("other", "0042")]


def test_a_point_that_was_taken_to_separate_thousands_is_doubted(read):
    item = Item(item_id="a", kind="numeric", answer="4.002", value=4.002, ranges=[(3.9, 4.1)])
    collected = read("id,a\n7,4002\n8,4102\n", [], [Paper(holder=Holder("handout"), items=[item])])
    assert [list(submission.doubts) for submission in collected.submissions] == [["a"], []]


def test_a_student_s_words_are_never_taken_for_the_header(read):
    collected = read("id;1-1;1-2;2-written\n0042;1;A;By name, id, or e-mail\n")
    assert responses_of(collected) == {"0042": ["1", "A", "By name, id, or e-mail"]}


@pytest.mark.parametrize("header", ["02-Jan,01-Feb,01-Apr", "01-Feb,02-Jan,04-Jan"])
def test_one_certain_date_tells_the_order_of_day_and_month_in_the_others(read, header):
    collected = read(f"id,{header}\n7,4,5,6\n", [], worksheet_of("1-2", "2-1", "4-1"))
    assert collected.submissions[0].responses == {"1-2": "4", "2-1": "5", "4-1": "6"}


def test_a_date_that_is_the_answer_is_not_doubted(read):
    item = Item(item_id="peak", kind="text", answer="May 5", wordings=["May 5"])
    collected = read("id,peak\n7,may 5\n", [], [Paper(holder=Holder("handout"), items=[item])])
    assert (collected.submissions[0].doubts, collected.notices) == ({}, [])


@pytest.mark.parametrize(
    "header", ["01-Jan,02-Jan,1.00E-01", "01/01/27,01/02/27,0.1", "2027-01-01,2027-02-01,1e-1"]
)
def test_a_converted_header_is_read_if_it_can_be_only_one_item(read, header):
    collected = read(f"id,{header}\n7,4,5,6\n", [], worksheet_of("1-1", "1-2", "1e-1"))
    assert collected.submissions[0].responses == {"1-1": "4", "1-2": "5", "1e-1": "6"}
    assert collected.notices == []


@pytest.mark.parametrize(
    ("header", "item_ids"), [("02-Jan,01-Feb", ["1-2", "2-1"]), ("2027-01-01,2013-01-01", ["1-1", "1-13"])]
)
def test_a_converted_header_that_may_be_two_items_is_named(read, header, item_ids):
    collected = read(f"id,b,{header}\n7,4,5,6\n", [], worksheet_of("b", *item_ids))
    assert collected.submissions[0].responses == {"b": "4"}
    assert f"header of column 3 into '{header.split(',')[0]}'" in collected.notices[0].message


def test_a_very_long_response_is_cut_and_not_marked(read):
    north = read(f"{HEADER}0042,0.5{' ' * 20_000}x,B,No\n{SOUTH}").submissions[0]
    assert len(north.responses["1-1"]) == 20_000
    assert mark_paper(PERSONAL[0], north)[0].points is None


@pytest.mark.parametrize(
    ("content", "papers", "message"),
    [
        ("", PERSONAL, "r.csv, line 1: This is no table with a column `id`"),
        ("who,1-1\n0042,1\n", PERSONAL, "r.csv, line 1: This is no table"),
        ("Title\nid,Q1,Q2\n0042,1,2\n", PERSONAL, "r.csv, line 2: No column is an item's.* 1-1, 1-2"),
        (HEADER + SOUTH, EXAM, "r.csv, line 1: .* Add a column `version`, with A, B"),
        ("ID,Start time,1-1\n1,9:30,2\n", PERSONAL, "r.csv, line 1: This table's ID counts"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", PERSONAL, "r.csv: This is neither text nor a workbook"),
        (as_xlsx(ROWS, ROWS), PERSONAL, "r.csv: The sheets .* each hold"),
        (as_xlsx(ROWS)[:900], PERSONAL, "r.csv: This is not a readable workbook"),
        ("id," + "x," * 2000, PERSONAL, "r.csv, line 1: This table has over 2,000 columns"),
    ],
    ids=range(9),
)
def test_a_table_that_cannot_be_used_is_refused_at_its_line(read, content, papers, message):
    with pytest.raises(InputError, match=message):
        read(content, papers=papers)


@pytest.mark.parametrize(
    ("limit", "content"),
    [("MAX_BYTES", as_csv(ROWS)), ("MAX_ROWS", as_csv(ROWS)), ("MAX_UNPACKED_BYTES", as_xlsx(ROWS))],
    ids=range(3),
)
def test_a_table_past_a_limit_is_refused(read, monkeypatch, limit, content):
    monkeypatch.setattr(tables, limit, 2)
    with pytest.raises(InputError, match="over"):
        read(content)


def test_the_empty_table_has_every_item_that_counts_in_the_order_of_the_papers():
    first, second = worksheet_of("a", "c", "gone")[0], worksheet_of("a", "b", "c")[0]
    first.holder, second.holder = Holder("version", "A"), Holder("version", "B")
    table = empty_table([Student(id="007", name="=Sum")], [first, second], {"exam-A": ["gone"]})
    assert table.decode("utf-8-sig") == "id,name,version,a,b,c\n007\t,'=Sum,,,,\n"


def test_the_empty_table_is_read_as_nothing_handed_in(read):
    collected = read(empty_table(STUDENTS, PERSONAL))
    assert notices_of(collected) == [("missing", "0042"), ("missing", "ab7")]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_empty_table_survives_libreoffice(tmp_path, monkeypatch, suffix):
    monkeypatch.delenv("FONTCONFIG_FILE", raising=False)  # Printing a PDF hides the system's fonts.
    item_ids = ["1-2", "2-1", "1e-1", "3-1-2", "007", "true"]
    students = [Student(id=id, name="Zoë") for id in ("0042", "042", "123456789012345678", "1e5")]
    header, *rows = empty_table(students, worksheet_of(*item_ids)).splitlines()
    filled = [row.rstrip(b",") + b",1,2,3,4,5,6" for row in rows]
    (tmp_path / "r.csv").write_bytes(b"\n".join([header, *filled]))
    # The last of these options has it detect dates, as Excel does.
    options = ["--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to", suffix, "--outdir", "saved"]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", *options, "r.csv"], cwd=tmp_path, check=True)

    collected = collect(tmp_path / f"saved/r.{suffix}", students, worksheet_of(*item_ids), "sheet")
    assert responses_of(collected) == {student.id: list("123456") for student in students}
    assert collected.notices == []

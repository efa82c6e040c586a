"""Each folder's index lists all of its files, under the right headings and names."""

import re
from urllib.parse import unquote

import pytest
from helpers import snapshot, words
from projects import BIRDS


def sections(page):
    """By heading, each row's name with the text and the address of its links."""
    _, *parts = re.split(r"<h2>(.*?)</h2>", page.read_text())
    listed = {}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        listed[heading] = {
            words(name): {text: href for href, text in re.findall(r'<a href="([^"]*)"[^>]*>(.*?)</a>', links)}
            for name, links in re.findall(r"<li><span>(.*?)</span>(.*?)</li>", body)
        }
    return listed


@pytest.mark.parametrize("folder", ["public", "private"])
def test_every_file_of_the_folder_is_listed_once(course, folder):
    rows = [row for section in sections(course / folder / "index.html").values() for row in section.values()]
    linked = [unquote(href) for row in rows for href in row.values()]
    assert sorted(linked) == sorted(snapshot(course / folder).keys() - {"index.html", "manifest.json"})


def test_the_public_index(course):
    page = course / "public/index.html"
    assert "Course materials" in words(page.read_text())
    assert "confidential" not in page.read_text()
    assert list(sections(page).items()) == [
        (
            "Handouts",
            {
                "The lecture lecture": {"Web page": "lecture.html"},
                "Last week released · 1 question": {"Web page": "released.html"},
                "The sheet sheet · 2 questions": {"Web page": "sheet.html"},
            },
        ),
        ("Answer keys", {"Last week released-key · 1 question": {"Web page": "released-key.html"}}),
        ("Data", {"birds": {"birds.csv": "birds.csv"}}),
        ("Sheets of open", {"A": {"Sheet": "open/sheets/A.pdf"}}),
        ("Sheets of past", {"A": {"Key": "past/keys/A.pdf"}}),
    ]


def test_the_private_index_says_so_and_sorts_its_files_by_kind(course):
    page = course / "private/index.html"
    listed = sections(page)
    assert "confidential" in page.read_text()
    assert list(listed)[:5] == [
        "Kept back",
        "Answer keys",
        "Classes, exams and banks",
        "Marks",
        "Model reports",
    ]
    assert listed["Kept back"] == {"My notes notes · 1 question": {"Web page": "notes.html"}}
    assert listed["Classes, exams and banks"]["sheet"] == {
        "Canvas bank": "sheet/canvas.zip",
        "Moodle bank": "sheet/moodle.xml",
    }
    assert listed["Classes, exams and banks"]["exam"]["Answers"] == "exam/answers.csv"


def test_a_students_row_has_their_name_and_their_sheet_key_and_data(course):
    [(name, links)] = sections(course / "private/index.html")["Sheets of homework"].items()
    assert name == "Ada Lovelace ada+1@uni"
    assert list(links.items()) == [
        ("Sheet", "homework/sheets/ada%2B1%40uni.pdf"),
        ("Key", "homework/keys/ada%2B1%40uni.pdf"),
        ("Data", "homework/data/ada%2B1%40uni.csv"),
    ]


def test_a_sheet_and_its_key_are_saved_under_different_names(course):
    page = (course / "private/index.html").read_text()
    assert re.findall(r'href="exam/(\w+)/A.pdf" download="([^"]*)"', page) == [
        ("sheets", "exam-A-sheet.pdf"),
        ("keys", "exam-A-key.pdf"),
    ]


def test_a_title_shows_its_maths_as_maths(build):
    index = (build("# Reading *the $R^2$* of <a> fit\n\nText.") / "public/index.html").read_text()
    [row] = re.findall(r"<li><span>(Reading.*?)<small>", index)
    assert "<msup>" in row
    assert words(row) == "Reading the R2 of <a> fit"


def test_the_private_index_marks_what_a_partial_build_left_behind(build, tmp_path):
    notes = {
        "config/config.yaml": BIRDS + "  notes: {template: notes.md.j2}\n",
        "templates/notes.md.j2": "Notes.",
    }
    question = "{% question %}Why?{% answer %}Because of the wind.{% endanswer %}{% endquestion %}"
    reports = build(question, notes, only=("sheet", "notes"))
    before = snapshot(reports)

    build(question.replace("Why", "How"), only=("notes",))
    [links] = sections(reports / "private/index.html")["Answer keys"].values()
    assert links == {"Web page (out of date)": "sheet-key.html"}
    assert (reports / "public/index.html").read_bytes() == before["public/index.html"]

    assert snapshot(build(question, only=("notes",))) == before

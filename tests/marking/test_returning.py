"""What goes back, as a real build makes it: PDFs, their parcels, and the pages in a browser."""

import csv
import io
import os
import shutil
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import (
    CHECKS,
    edit,
    fitsheet,
    launch_chromium,
    pdf_pages,
    run,
    snapshot,
    text_outside_margins,
    words,
    write,
)
from playwright.sync_api import sync_playwright

from fitsheet.writers.spreadsheets import read_table

pytestmark = pytest.mark.slow
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
CONFIG = """\
documents:
  quiz:
    template: quiz.md.j2
    roster: data/roster.csv
    id_column: ID number
    name_column: Full name
    responses: data/responses.csv
    marks: data/marks.csv
  exam: {template: quiz.md.j2, versions: [A, B], responses: data/exam.csv}
  plain: {template: plain.md.j2, responses: data/plain.csv}
"""
QUIZ = """# Quiz
{% question "Sums", points=3 %}
{{ numeric("Half of $x = 5$", 2.5) }}{{ numeric("Legs", 6) }}
{{ choice("Ant", "Bee", correct="Bee", shuffle=true) }}
{% endquestion %}
{% question "Why", points=2 %}Explain.{% answer %}Because $x > 0$.{% endanswer %}{% endquestion %}
"""
ROSTER = """\
Identifier,Full name,ID number,Email address,Grade,Maximum Grade,Last modified (grade)
Participant 11,Zoë North,0042,north@example.edu,,5.00,-
Participant 12,Sam South,ab7,south@example.edu,,5.00,-
Participant 13,Wes West,cd8,west@example.edu,,5.00,-
"""
MARKUP = "</p><script>document.title='run'</script> $\\frac{1$ {{ 7*7 }}"
ODD = f"{MARKUP} 漢😀 שלום \x1b\u202e\u2028e\u0301\u0302 {'x' * 300}"


def table(*rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    items = ["1-1", "1-2", "1-3", "2-written"]
    files = {
        "config/config.yaml": CONFIG,
        "templates/quiz.md.j2": QUIZ,
        "templates/plain.md.j2": 'Legs: {{ blank(6, id="legs") }}',
        # A project's own components put every page in the sandbox, and lack the newer macros.
        "templates/components.html.j2": "{% macro page_break() %}<hr>{% endmacro %}",
        "data/roster.csv": ROSTER,
        "data/responses.csv": table(
            ["id", *items], ["0042", "2,5", "8", "Bee", "Since."], ["ab7", "2.5", MARKUP, "Ant", ODD]
        ),
        "data/marks.csv": "id,item_id,points,comment\n0042,2-written,1.25,Say more.\n0042,*,,Well done.\n",
        "data/exam.csv": table(
            ["id", "version", *items], *([f"e{n}", "AB"[n % 2], "2.5", "8", "Bee", "So."] for n in range(5))
        ),
        "data/plain.csv": "id,legs\np1,6\n",
    }
    root = write(tmp_path_factory.mktemp("marked"), files)
    fitsheet("build", root)
    return root


@pytest.fixture
def copy(project, tmp_path):
    return shutil.copytree(project, tmp_path / "copy")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def marks_of(project, document="quiz"):
    return project / "reports/private" / document / "marks"


def text_of(pdf):
    return " ".join(pdf_pages(pdf))


def test_each_student_who_responded_has_the_total_of_grades_csv_and_nothing_of_another(project):
    folder = marks_of(project) / "feedback"
    assert sorted(path.name for path in folder.iterdir()) == ["0042.pdf", "ab7.pdf"]
    assert [row["total"] for row in read_table(marks_of(project) / "grades.csv")][:2] == ["3.25", "1"]
    north = text_of(folder / "0042.pdf")
    south = text_of(folder / "ab7.pdf")
    assert "Total: 3.25 of 5 points" in north
    assert "Say more." in north
    assert "Well done." in north
    assert "Provisional total: 1 of 5 points" in south
    assert MARKUP in south
    assert not any(word in north for word in ("South", "ab7", "script", "rovisional"))
    assert not text_outside_margins(folder / "ab7.pdf")
    assert "Quiz, version B" in text_of(marks_of(project, "exam") / "feedback/e1.pdf")
    assert "Total: 1 of 1 point" in text_of(marks_of(project, "plain") / "feedback/p1.pdf")


def test_feedback_meets_pdf_ua(project):
    pdfs = list(project.glob("reports/private/*/marks/feedback/*.pdf"))
    path = {"PATH": f"{CHECKS}/bin:{os.environ['PATH']}", "JAVA_HOME": f"{CHECKS}/lib/jvm"}
    verdicts = run(CHECKS / "bin/verapdf", "--flavour", "ua1", "--format", "text", *pdfs, env=path)
    assert verdicts.count("PASS") == len(pdfs) == 8


def test_the_zip_and_the_mail_merge_give_each_student_their_own_file(project):
    marks = marks_of(project)
    with zipfile.ZipFile(marks / "feedback-for-moodle.zip") as package:
        assert {name: package.read(name) for name in package.namelist()} == {
            "Zoë North_11_assignsubmission_file_/feedback.pdf": (marks / "feedback/0042.pdf").read_bytes(),
            "Sam South_12_assignsubmission_file_/feedback.pdf": (marks / "feedback/ab7.pdf").read_bytes(),
        }
    rows = read_table(marks / "feedback-mail-merge.csv")
    assert [(row["email"], row["feedback"], row["status"]) for row in rows] == [
        ("north@example.edu", "feedback/0042.pdf", "final"),
        ("south@example.edu", "feedback/ab7.pdf", "provisional"),
    ]
    assert not (marks_of(project, "exam") / "feedback-for-moodle.zip").exists()


def test_a_rebuild_remakes_only_what_changed_or_was_damaged_and_repeats_its_bytes(project, copy):
    def made():
        return {path: path.stat().st_mtime_ns for path in copy.glob("results/feedback/*/batches/*/*.pdf")}

    before = made()
    damaged = next(path for path in before if "exam" in path.parts)
    damaged.write_bytes(b"damaged")
    edit(copy / "data/marks.csv", "1.25", "2")
    edit(copy / "data/plain.csv", "p1", "p2")
    fitsheet("build", copy)
    remade = [path.parts[-4] for path, time in made().items() if before.get(path) != time]
    assert sorted(remade) == ["exam", "plain", "quiz"]
    assert len(made()) == len(before)
    assert snapshot(marks_of(copy, "exam")) == snapshot(marks_of(project, "exam"))
    assert "Total: 4 of 5 points" in text_of(marks_of(copy) / "feedback/0042.pdf")
    assert list(snapshot(marks_of(copy, "plain") / "feedback")) == ["p2.pdf"]


def test_a_build_of_one_document_leaves_the_feedback_of_the_others(project, copy):
    (marks_of(copy) / "feedback/ab7.pdf").unlink()
    output = fitsheet("build", copy, "--only", "private/quiz/marks/feedback/ab7.pdf")
    assert "now out of date" not in output
    assert snapshot(copy / "reports/private/exam") == snapshot(project / "reports/private/exam")
    assert snapshot(marks_of(copy)) == snapshot(marks_of(project))
    assert "ab7.pdf" in fitsheet("build", copy, "--only", "private/quiz/marks/feedback/ab8.pdf", status=2)


def test_the_summary_starts_with_what_waits_and_doubts_a_key_that_nobody_meets(project):
    quiz = words((marks_of(project) / "summary.html").read_text())
    order = ["Writing still to mark", "could not be read", "Wes West (cd8)", "ab7,1-2,,", "the mean is 2.13"]
    assert sorted(order, key=quiz.index) == order
    assert "Keys to check" not in quiz
    exam = words((marks_of(project, "exam") / "summary.html").read_text())
    assert "1: Legs — of the 5 who answered, 0 got it." in exam


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_the_pages_meet_wcag_offline_and_fit_the_screen(project, browser, width, scheme):
    viewport = {"width": width, "height": 800}
    page = browser.new_context(offline=True, viewport=viewport, color_scheme=scheme).new_page()
    pages = list(project.glob("reports/private/*/marks/**/*.html"))
    assert len(pages) == 5
    for path in pages:
        page.goto(path.as_uri())
        results = Axe().run(page, options={"runOnly": WCAG_22_AA, "resultTypes": ["violations"]})
        assert not results.violations_count, f"{path}\n{results.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.title() != "run"


def test_points_typed_into_the_pages_survive_a_reload_and_make_every_grade_final(browser, copy):
    page = browser.new_context(offline=True).new_page()
    rows = page.get_by_label("Rows for the table of marks")
    page.goto((marks_of(copy) / "written/2-written.html").as_uri())
    assert MARKUP in page.locator(".typed").nth(1).inner_text()
    page.get_by_label("Points for Sam South").fill("2.5")
    assert "not in range: ab7" in page.get_by_role("status").inner_text()
    page.get_by_label("Points for Sam South").fill("0.5")
    page.get_by_label("Comment for Sam South").fill('Use "words", please.')
    page.reload()
    pasted = rows.input_value()
    assert pasted == 'ab7,2-written,0.5,"Use ""words"", please."\ncd8,2-written,,\n'

    page.get_by_role("link", name="Summary").click()
    page.get_by_label("Points for Sam South").fill("1")
    page.get_by_label("Wes West").check()
    with (copy / "data/marks.csv").open("a") as marks:
        marks.write(pasted + rows.input_value())
    fitsheet("build", copy, "--only", "quiz")
    grades = [(row["total"], row["unmarked"]) for row in read_table(marks_of(copy) / "grades.csv")]
    assert grades == [("3.25", "0"), ("2.5", "0"), ("0", "0")]
    assert 'Use "words", please.' in text_of(marks_of(copy) / "feedback/ab7.pdf")
    page.reload()
    assert "Needs your attention Nothing does." in words(page.content())

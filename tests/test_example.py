"""The example course. Expected figures are R's."""

import re
import shutil
from pathlib import PurePosixPath

import pytest
from helpers import ROOT, edit, empty_feet, fitsheet, pdf_pages, run, text_outside_margins, words


def text(project, name):
    return words((project / f"reports/{name}.html").read_text())


@pytest.mark.parametrize(
    ("document", "figures"),
    [
        ("public/lecture", "7,819.326 −2,301.412 7,791.8 7,846.8 14.03 21.93 0.8521 1,599 12.3"),
        (
            "private/worksheet-key",
            "25.93 23.55 28.31 34.68 3.172 1.608 482.1 13,182.64 1,978.12 15,160.77 0.8383 0.8695 "
            "$1,429.80 $896.50 $2,280.34 $1,470.66",
        ),
    ],
)
def test_the_figures_are_in_both_formats(example, document, figures):
    printed = " ".join(pdf_pages(example / f"reports/{document}.pdf"))
    for figure in figures.split():
        assert figure in text(example, document)
        assert figure in printed


def test_the_slides_and_the_notes_each_have_their_own_words(example):
    slides = " ".join(pdf_pages(example / "reports/public/lecture-slides.pdf"))
    for shown in (slides, text(example, "public/lecture-slides")):
        assert "7,819.326" in shown
        assert "Four assumptions" in shown
        assert "Today we fit" not in shown
    assert "Today we fit" in text(example, "public/lecture")
    assert "Four assumptions" not in text(example, "public/lecture")


def test_the_log_scale_mends_the_assumptions(example):
    assert (
        "find linearity, constant variance and normality violated; on the log-log scale they find none"
        in text(example, "private/worksheet-key")
    )


def test_pages_are_well_set(example):
    for pdf in example.glob("reports/**/*.pdf"):
        if pdf.stem.endswith("-slides"):
            continue  # The build is strict, and so would have refused a slide that overflows.
        assert text_outside_margins(pdf) == "", pdf
        # Each student starts a page of the bundle, and feedback is read on a screen.
        if pdf.name != "all-sheets.pdf" and pdf.parent.name != "feedback":
            # A report's first page stands by itself.
            assert set(empty_feet(pdf)) <= ({1} if pdf.name == "report.pdf" else set()), pdf
    for name in ("public/lecture", "public/worksheet", "private/worksheet-key"):
        headings = [
            words(each)
            for each in re.findall(
                r'(?s)<h[2-4].*?</h\d>|<p class="part-title">.*?</p>',
                (example / f"reports/{name}.html").read_text(),
            )
        ]
        for page in pdf_pages(example / f"reports/{name}.pdf"):
            assert not any(
                re.search(rf"{re.escape(heading)} (?!.*[a-z]\. )(.{{0,110}})Page \d+ of \d+$", page)
                for heading in headings
            ), page


def test_pages_need_no_network_and_links_lead_somewhere(example):
    for page in example.glob("reports/**/*.html"):
        for address in re.findall(r'(?:src|href)="(?!data:|#)([^"]*)"', page.read_text()):
            assert (page.parent / PurePosixPath(address)).exists()
            assert "public" not in page.parts or ".." not in address


def test_no_roster_id_is_public(example):
    ids = (example / "data/roster.csv").read_text().split()[1:]
    assert not [
        id for path in example.glob("reports/public/*.*") for id in ids if id.encode() in path.read_bytes()
    ]


def test_a_second_build_runs_no_job(example):
    assert fitsheet("build", example).startswith("Nothing to do")


@pytest.mark.slow
def test_a_new_filter_changes_the_numbers_and_the_prose(example, tmp_path):
    project = shutil.copytree(example, tmp_path / "copy")
    edit(project / "config/config.yaml", "carat < 1 ", "carat < 0.8 ")
    fitsheet("build", project, "--only", "worksheet", "--format", "html")
    key = text(project, "private/worksheet-key")
    rows = sum(
        float(line.partition(",")[0]) < 0.8
        for line in (ROOT / "data/diamonds.csv").read_text().splitlines()[1:]
    )
    assert f"{rows:,} stones with carat < 0.8" in key
    assert not re.search(r"34,880|1\.608|1,429|0\.8695|carat < 1\b", key)


@pytest.mark.slow
def test_the_python_listings_reproduce_the_key(example, tmp_path):
    project = shutil.copytree(example, tmp_path / "copy")
    edit(project / "config/config.yaml", "code: r ", "code: python ")
    fitsheet("build", project, "--only", "worksheet", "--only", "lecture", "--format", "html")
    python, options = (
        ROOT / ".tools/student/bin/python",
        {"cwd": project / "reports/public", "env": {"MPLBACKEND": "agg"}},
    )
    output = run(python, "lecture.py", **options) + run(python, "worksheet.py", **options)
    for figure in (
        "7791.82",
        "7846.82",
        "25.929",
        "23.548",
        "28.31",
        "1.6081",
        "13182.64",
        "1429.80",
        "896.50",
        "2280.33",
    ):
        assert figure in output
    coverages = re.findall(r"(\w+), n = (\d+): CI (\S+), PI (\S+)", output)
    assert len(coverages) == 9
    for law, *values in coverages:
        assert " ".join([law.title(), *values]) in text(project, "private/worksheet-key")

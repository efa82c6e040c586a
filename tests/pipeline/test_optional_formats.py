"""Word files and tables are made on request, and never outlast what they were made from."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, edit, fitsheet, jobs_in, snakemake, snapshot, write
from PIL import Image
from projects import BIRDS
from word_files import find_all, part, save_edited, text_in, use_pandoc

from fitsheet import InputError
from fitsheet.config.loading import load_project
from fitsheet.document.tree import Document, Maths, find
from fitsheet.errors import FitsheetError
from fitsheet.pipeline import pandoc
from fitsheet.pipeline.planning.formats import remarks_on_formats
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.publication import publish_job
from fitsheet.pipeline.planning.request import Request
from fitsheet.pipeline.report_folder import ReportFolder
from fitsheet.writers.word.elements import paragraph, words

QUIZ = """# Quiz
Read on.
{% question points=2 %}
{{ table(["Bird", "Mass"], [["Wren", blank(81.257)]], id="masses") }}
{% endquestion %}
"""
SHEET_TABLE = "private/sheet/tables/masses.csv"
KEY_TABLE = "private/sheet-key/tables/masses.csv"


@pytest.fixture
def with_pandoc(tmp_path_factory, monkeypatch):
    use_pandoc(tmp_path_factory.mktemp("bin"), monkeypatch)


def fake_pandoc(folder, monkeypatch, version):
    program = write(folder, {"bin/pandoc": f"#!/bin/sh\necho pandoc {version}\n"}) / "bin/pandoc"
    program.chmod(0o755)
    monkeypatch.setattr(pandoc, "_program", lambda: str(program))


def archived(project):
    return [path.read_bytes() for path in (project / "archive").rglob("*.*") if path.name != ".gitignore"]


def test_without_pandoc_only_word_is_refused(build, monkeypatch):
    monkeypatch.setattr(pandoc.shutil, "which", lambda *_, **__: None)
    assert (build(QUIZ, formats=["html", "csv"]) / KEY_TABLE).exists()
    for request in (Request(formats=["html", "docx"]), Request(only=["public/sheet.docx"])):
        with pytest.raises(FitsheetError, match="conda install -c conda-forge pandoc"):
            publish_job(Plan(load_project(Path())), request)


def test_an_old_pandoc_is_refused(tmp_path, monkeypatch):
    fake_pandoc(tmp_path / "old", monkeypatch, "2.9.2.1")
    with pytest.raises(FitsheetError, match=r"2\.17 or later, not 2\.9\.2\.1"):
        pandoc.require()
    fake_pandoc(tmp_path / "new", monkeypatch, "2.17")
    pandoc.require()


def test_a_default_build_is_whole_and_has_neither_format(build, tmp_path):
    write(tmp_path, {"templates/sheet.md.j2": QUIZ})
    publication, *_ = publish_job(Plan(load_project(Path())), Request()).settings
    assert publication.selection.is_whole
    assert {offer.format for offer in publication.offers.values()} == {"html", "pdf", None}


def test_what_a_format_leaves_out_is_said(build, tmp_path):
    config = BIRDS.replace("sheet.md.j2", "sheet.md.j2, versions: [A, B], variant: {model: birds}")
    write(tmp_path, {"templates/sheet.md.j2": QUIZ + "{{ models.birds.n }}", "config/config.yaml": config})
    plan = Plan(load_project(Path()))
    assert remarks_on_formats(plan, ["sheet"], ["html", "pdf"]) == []
    assert "not saved as CSV" in remarks_on_formats(plan, ["sheet"], ["csv"])[0]


def test_tables_are_private_and_only_the_keys_have_answers(build):
    reports = build(QUIZ, formats=["csv"], document="key: public")
    assert "81.2" in (reports / KEY_TABLE).read_text()
    assert (reports / SHEET_TABLE).read_text().endswith("Wren,\n")
    assert not list((reports / "public").rglob("masses.csv"))
    assert "sheet/tables/masses.csv" in (reports / "private/index.html").read_text()


def test_a_table_stays_while_it_is_current_and_goes_with_a_build_of_its_changed_document(build):
    reports = build(QUIZ, formats=["csv"])
    assert (build() / SHEET_TABLE).exists()
    build(QUIZ.replace("Wren", "Tit"), only=["public/birds.csv"])
    assert (reports / SHEET_TABLE).exists()
    build(only=["public/sheet.html"])
    assert not (reports / SHEET_TABLE).exists()
    assert "masses.csv" not in (reports / "private/index.html").read_text()


def test_a_renamed_table_leaves_no_old_file(build):
    build(QUIZ, formats=["csv"])
    reports = build(QUIZ.replace("masses", "sizes"), formats=["csv"])
    assert [path.name for path in (reports / "private/sheet/tables").iterdir()] == ["sizes.csv"]


def test_an_edited_table_that_is_out_of_date_is_archived(build, tmp_path):
    reports = build(QUIZ, formats=["csv"])
    (reports / SHEET_TABLE).write_text("mine")
    build(QUIZ.replace("Read", "Carry"))
    assert not (reports / SHEET_TABLE).exists()
    assert archived(tmp_path) == [b"mine"]


def test_a_single_report_replaces_only_its_own_unedited_tables(tmp_path):
    ReportFolder(tmp_path, "first", []).write({}, {"a.csv": b"1", "b.csv": b"2", "c.csv": b"3"})
    write(tmp_path, {"tables/c.csv": "edited"})
    with pytest.raises(InputError, match=r"c\.csv.*edited since"):
        ReportFolder(tmp_path, "second", []).write({}, {"a.csv": b"4", "c.csv": b"5"})
    assert (tmp_path / "tables/a.csv").read_text() == "1"
    ReportFolder(tmp_path, "second", []).write({}, {"a.csv": b"4"})
    ReportFolder(tmp_path, "second", []).write({}, None)
    assert {path.name: path.read_text() for path in tmp_path.rglob("*.csv")} == {
        "a.csv": "4",
        "c.csv": "edited",
    }
    ReportFolder(tmp_path, "third", []).write({}, None)
    assert list(snapshot(tmp_path)) == ["tables/c.csv"]


@pytest.mark.slow
def test_a_word_file_has_equations_tables_pictures_and_the_courses_page(build, with_pandoc, tmp_path):
    (tmp_path / "templates").mkdir()
    Image.new("RGB", (40, 20), "teal").save(tmp_path / "templates/logo.png")
    course = "course: {title: R&D, term: Hiver, paper: a4, language: fr, logo: logo.png}\n"
    template = (ROOT / "tests/writers/form_template.md.j2").read_text() + '{{ m.figure("scatter") }}'
    reports = build(template, {"config/config.yaml": course + BIRDS}, formats=["docx"])
    sheet = reports / "public/sheet.docx"
    assert find_all(sheet, "m:oMathPara//m:f")
    assert find_all(sheet, "w:tbl/w:tr/w:trPr/w:tblHeader")
    assert find_all(sheet, "w:p/w:pPr/w:keepNext") and not find_all(sheet, "w:p/w:keepNext")
    logo, figure = (picture.get("descr") for picture in find_all(sheet, "wp:docPr"))
    assert (logo, "wing length" in figure.lower()) == ("R&D logo", True)
    assert 'w:w="11906"' in part(sheet)
    assert "R&D · Hiver" in text_in(sheet, "word/header1.xml")
    assert "311.5" in text_in(reports / "private/sheet-key.docx")
    assert "311.5" not in part(sheet)
    assert not list(reports.rglob("*.pdf"))


@pytest.mark.slow
def test_every_formula_that_we_typeset_becomes_an_equation(build, with_pandoc, tmp_path):
    formulas = (ROOT / "tests/writers/formulas.txt").read_text().splitlines()
    reports = build("\n\n".join(f"$$ {formula} $$" for formula in formulas), formats=["docx"])
    document = Document.load(tmp_path / "results/documents/sheet.json")
    assert len(find_all(reports / "public/sheet.docx", "m:oMath")) == len(list(find([document], Maths))) > 90


@pytest.mark.slow
def test_a_formula_that_pandoc_cannot_convert_stops_the_build(build, with_pandoc):
    with pytest.raises(
        InputError, match=r"sheet\.md\.j2, line 3: Pandoc .* cannot turn the formula 'a\\kern"
    ):
        build("# T\n\n$a\\kern1em b$", formats=["docx"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("document", "file"), [(None, "public/sheet.docx"), ("versions: [A, B]", "private/sheet/sheets/A.docx")]
)
def test_an_answer_that_only_the_word_file_shows_is_a_leak(build, with_pandoc, monkeypatch, document, file):
    to_docx = pandoc.to_docx
    leak = paragraph("Body Text", [words("It is 8125.7319.")])
    monkeypatch.setattr(pandoc, "to_docx", lambda blocks, *rest: to_docx([*blocks, leak], *rest))
    template = '{% question %}{{ numeric("Mass", 8125.7319, decimals=4) }}{% endquestion %}'
    with pytest.raises(InputError, match=f"reports/{file} would show"):
        build(template, formats=["docx"], document=document)


@pytest.mark.slow
def test_a_roster_gets_named_sheets_keys_and_data(build, with_pandoc):
    template = '{% question %}{{ numeric("Slope", m.slope) }}{% endquestion %}'
    roster = {"roster.csv": "id,name\n007,Student <One>\n"}
    reports = build(template, roster, formats=["docx"], document="roster: roster.csv, name_column: name")
    assert {"sheets/007.docx", "data/007.csv", "answers.csv"} <= set(snapshot(reports / "private/sheet"))
    assert not [*reports.rglob("*.pdf"), *(reports / "public").rglob("*.docx")]
    assert "Student <One>\u2003\u2003ID 007" in text_in(reports / "private/sheet/sheets/007.docx")
    assert "Accept" in text_in(reports / "private/sheet/keys/007.docx")


@pytest.mark.slow
def test_an_edited_public_key_is_archived_when_the_key_is_made_private(build, with_pandoc, tmp_path):
    reports = build(QUIZ, formats=["docx"], document="key: public")
    save_edited(reports / "public/sheet-key.docx", "Read on", "My note")
    edited = (reports / "public/sheet-key.docx").read_bytes()
    build(files={"config/config.yaml": BIRDS}, only=["public/birds.csv"])
    assert not (reports / "public/sheet-key.docx").exists()
    assert archived(tmp_path) == [edited]


@pytest.mark.slow
def test_the_commands_cache_verify_and_remove_word_files(build, with_pandoc, tmp_path):
    write(tmp_path, {"templates/sheet.md.j2": QUIZ})
    shutil.copy(ROOT / "Snakefile", tmp_path)
    shutil.copytree(ROOT / "profiles", tmp_path / "profiles")
    sheet = tmp_path / "reports/public/sheet.docx"
    assert "docx/sheet" in jobs_in(snakemake("--cores", "1", "reports/public/sheet.docx"))
    assert [path.name for path in (tmp_path / "reports").rglob("*.docx")] == ["sheet.docx"]
    fitsheet("build", "--format", "docx,csv")
    assert "Nothing to do" in fitsheet("build", "--format", "docx,csv")
    fitsheet("build")
    assert sheet.exists()
    assert f"Every byte of {len(snapshot(tmp_path / 'reports'))} files" in fitsheet("verify")

    other = write(tmp_path, {"bin/pandoc": "#!/bin/sh\necho pandoc 99.0\n"}) / "bin/pandoc"
    other.chmod(0o755)
    plan = snakemake("--dry-run", "--config", "format=docx", env={"PATH": f"{other.parent}:/usr/bin:/bin"})
    assert jobs_in(plan) - {"publish"} == {"docx/sheet", "docx/sheet-key", "docx/birds.report"}

    edit(tmp_path / "templates/sheet.md.j2", "Read", "Carry")
    assert "Removed for being out of date: 2 Word files" in fitsheet("build")
    assert not sheet.exists()
    assert (tmp_path / "reports/private/analyses/birds/report.docx").exists()


@pytest.mark.slow
def test_report_writes_both_formats_and_spares_an_edited_word_file(with_pandoc, tmp_path):
    command = ("report", ROOT / "data/trees.csv", "Volume ~ Girth", "-o", tmp_path, "--format")
    fitsheet(*command, "docx,csv,json")
    with (tmp_path / "tables/estimates.csv").open(encoding="utf-8-sig") as stream:
        estimates = sorted(float(row["Estimate"]) for row in csv.DictReader(stream))
    coefficients = json.loads((tmp_path / "results.json").read_text())["coefficients"]
    assert estimates == sorted(coefficient["estimate"] for coefficient in coefficients)

    first = snapshot(tmp_path)
    fitsheet(*command, "docx,csv,json")
    assert snapshot(tmp_path) == first
    save_edited(tmp_path / "report.docx", "Appendix", "Annex")
    assert "has been edited since" in fitsheet(*command, "docx", status=2)
    assert "Annex" in text_in(tmp_path / "report.docx")

"""A library of questions that lies outside the project, and is linked from templates/."""

import io
from pathlib import Path

import pytest
from helpers import edit, fitsheet, watching, words, write
from PIL import Image

from fitsheet import InputError
from fitsheet.config.loading import load_project
from fitsheet.pipeline.planning.plan import Plan

MACROS = """{% macro rise(step) %}{% set m = models.birds %}
{% question "Rise" %}![A box](box.png) {{ numeric("Over " ~ step, step * m.slope) }}{% endquestion %}
{% endmacro %}
{% macro whole() %}{{ ready.all(models.birds) }}{% endmacro %}
"""
USE = '{% import "bank/rise.md.j2" as bank %}{{ bank.rise(70) }}'


def png(colour="teal"):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def library(tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    write(outside, {"secret.md.j2": "Secret", "secret.png": png()})
    folder = write(outside / "questions", {"rise.md.j2": MACROS, "box.png": png(), "text.md.j2": "First"})
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/bank").symlink_to(folder)
    return folder


def test_imported_macros_see_the_models_the_calls_and_their_images(build, library):
    reports = build(USE)
    assert 'alt="A box"' in (reports / "public/sheet.html").read_text()
    # R predicts 25.93 at 140 and 34.68 at 210.
    assert "Over 70: 8.75" in words((reports / "private/sheet-key.html").read_text())
    reports = build('{% from "bank/rise.md.j2" import whole %}{{ whole() }}')
    assert "Question 1" in words((reports / "public/sheet.html").read_text())


def test_a_linked_file_has_its_images_beside_it(build, library, tmp_path):
    (tmp_path / "templates/one.md.j2").symlink_to(library / "rise.md.j2")
    reports = build(USE.replace("bank/rise", "one"))
    assert 'alt="A box"' in (reports / "public/sheet.html").read_text()
    edit(library / "rise.md.j2", "box.png", "../secret.png")
    with pytest.raises(InputError, match=r"There is no image '\.\./secret\.png'"):
        build()


@pytest.mark.parametrize(
    ("file", "content"), [("rise.md.j2", MACROS + " "), ("box.png", png("red"))], ids=["text", "image"]
)
def test_an_edit_in_the_library_changes_the_job(build, library, tmp_path, file, content):
    def digest():
        plan = Plan(load_project(Path()))
        return plan.job_digests()[plan.graph.job("compose", document="sheet")]

    write(tmp_path, {"templates/sheet.md.j2": USE})
    before = digest()
    assert digest() == before
    write(library, {file: content})
    assert digest() != before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n{{ nothing }}", "'nothing' is not defined"),
        ("\n{% question %}It is 25.93. {{ numeric('It', 25.93) }}{% endquestion %}", "would show '25.93'"),
    ],
)
def test_an_error_names_the_line_in_the_library(build, library, text, message):
    write(library, {"text.md.j2": text})
    with pytest.raises(InputError, match=rf"templates/bank/text.md.j2, line 2: .*{message}"):
        build('{% include "bank/text.md.j2" %}')


@pytest.mark.parametrize(
    "template",
    [
        '{% include "bank/../secret.md.j2" %}',
        '{% include "bank/onward/secret.md.j2" %}',
        '{% include "OUTSIDE/questions/text.md.j2" %}',
        "![A secret](bank/../secret.png)",
        "![A secret](bank/onward/secret.png)",
    ],
)
def test_nothing_leads_out_of_the_library(build, library, template):
    (library / "onward").symlink_to(library.parent)
    with pytest.raises(InputError, match="outside the project"):
        build(template.replace("OUTSIDE", str(library.parent)))


@pytest.mark.parametrize("option", ["", "ignore missing"])
def test_a_link_to_nothing_is_named(build, library, option):
    library.rename(library.with_name("moved"))
    with pytest.raises(InputError, match=r"line 1: templates/bank is a link to '.*questions', which is not"):
        build(f'{{% include "bank/text.md.j2" {option} %}}')
    assert "Unaffected" in (build("Unaffected") / "public/sheet.html").read_text()


def test_a_misspelt_name_is_sought_in_the_library(build, library):
    with pytest.raises(InputError, match=r"Did you mean 'bank/text\.md\.j2'"):
        build('{% include "bank/texts.md.j2" %}')


@pytest.mark.slow
def test_building_and_watching_follow_the_library(build, library, tmp_path):
    (tmp_path / "templates/one.md.j2").symlink_to(library / "rise.md.j2")
    template = '{% include "bank/text.md.j2" %}' + USE.replace("bank/rise", "one")
    write(tmp_path, {"templates/sheet.md.j2": template})
    command = ("build", "--only", "sheet", "--format", "html")
    fitsheet(*command)
    assert "Nothing to do" in fitsheet(*command)
    write(library, {"text.md.j2": "Second wording"})
    assert "because templates/bank/text.md.j2 changed" in fitsheet(*command)
    assert "Second wording" in (tmp_path / "reports/public/sheet.html").read_text()

    write(library, {"text.md.j2": "{% if %}"})
    with watching(tmp_path) as shows:
        shows("templates/bank/text.md.j2, line 1", "/public/sheet.html")
        for wording in ("Third wording", "Fourth wording"):
            write(library, {"text.md.j2": wording})
            shows(wording, "/public/sheet.html")

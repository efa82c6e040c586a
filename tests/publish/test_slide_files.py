"""Which files of slides a build publishes, and that they give no answer away."""

import re
from pathlib import Path

import pytest
from helpers import edit, fitsheet, pdf_pages, watching, words, write
from projects import BIRDS

from fitsheet import InputError
from fitsheet.config.loading import load_project
from fitsheet.pipeline.planning.plan import Plan

QUESTION = """# Wings
## Try it
{% question "Length" %}{{ numeric("Length", 25.93) }}{% answer %}Hidden words.{% endanswer %}{% endquestion %}
"""
SLIP = "{% slides %}Remember 25.93.{% endslides %}"


def slides_in(reports):
    return sorted(path.relative_to(reports).as_posix() for path in reports.glob("*/*-slides.*"))


def test_slides_are_listed_with_their_notes_and_go_when_they_are_no_longer_wanted(build):
    reports = build(QUESTION, document="slides: true", only=["sheet-slides"])
    assert slides_in(reports) == ["public/sheet-slides.html"]
    assert "Wings sheet · 1 question Web page Slides" in words((reports / "public/index.html").read_text())
    assert 'href="sheet-slides.html"' in (reports / "public/sheet.html").read_text()
    page = (reports / "public/sheet-slides.html").read_text()
    assert "Question 1. Length" in words(page)
    assert not re.search("25.93|Hidden words", page)

    assert slides_in(build(document="slides: true, private: true")) == ["private/sheet-slides.html"]
    assert slides_in(build(document="slides: false")) == []


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_slides_are_held_against_their_own_key(build, format):
    with pytest.raises(InputError, match=rf"line 4: reports/public/sheet-slides.{format} would show '25.93'"):
        build(QUESTION + SLIP, document="slides: true", formats=[format])


def test_slides_are_held_against_other_keys_even_when_they_are_not_asked_for(build):
    config = BIRDS + "  talk: {template: talk.md.j2, slides: true}"
    with pytest.raises(InputError, match=r"talk-slides would show '25.93'.* of sheet"):
        build(QUESTION, {"config/config.yaml": config, "templates/talk.md.j2": SLIP})


def test_what_the_page_around_the_slides_adds_is_searched(build):
    with pytest.raises(InputError, match=r"sheet-slides.html would show '25.93'"):
        build(QUESTION, {"templates/slides.css": "/* It is 25.93 */"}, document="slides: true")


def test_slides_leave_out_a_dropped_question(build):
    template = QUESTION + '{% question "Width" %}{{ blank(7) }}{% endquestion %}'
    page = words(
        (build(template, document="slides: true, drop: [1]") / "public/sheet-slides.html").read_text()
    )
    assert "Question 2. Width" in page
    assert "Length" not in page


@pytest.mark.parametrize("setting", ["roster: data/roster.csv", "versions: [A, B]", "practice: 3"])
def test_slides_are_the_same_for_everyone(build, setting):
    with pytest.raises(InputError, match=rf"line 10: .*cannot have `{setting.partition(':')[0]}`"):
        build(QUESTION, document=f"slides: true, {setting}")


def test_no_document_may_have_the_name_of_anothers_slides(build):
    config = BIRDS + "  sheet-slides: {template: sheet.md.j2}"
    index = build("Text", {"config/config.yaml": config}, only=["sheet-slides"]) / "public/index.html"
    assert "sheet-slides Web page" in words(index.read_text())
    with pytest.raises(InputError, match="'sheet-slides' would clash"):
        build("Text", {"config/config.yaml": config.replace("j2}", "j2, slides: true}", 1)})


def test_the_build_says_when_passages_for_slides_appear_nowhere(build, tmp_path):
    write(tmp_path, {"templates/sheet.md.j2": SLIP})
    assert "sheet has no `slides: true`" in Plan(load_project(Path())).remarks["sheet"][0]
    write(tmp_path, {"config/config.yaml": BIRDS + "  talk: {template: sheet.md.j2, slides: true}"})
    assert Plan(load_project(Path())).remarks["sheet"] == []


@pytest.mark.slow
def test_slides_follow_an_issue_and_are_watched(build, tmp_path):
    members = "".join(
        f'{{% question "Member {letter}" %}}{{{{ blank(7) }}}}{{% endquestion %}}' for letter in "ABCD"
    )
    config = BIRDS.replace("sheet.md.j2", "sheet.md.j2, slides: true, form: true")
    template = (
        "## Pool\n{% pool pick=2, shuffle=true %}"
        + members
        + "{% endpool %}\n{% slides %}First{% endslides %}"
    )
    write(tmp_path, {"config/config.yaml": config, "templates/sheet.md.j2": template})
    fitsheet("build", "--only", "sheet", "--strict")
    fitsheet("issue", "sheet")
    edit(tmp_path / "templates/sheet.md.j2", "First", "Second")
    write(tmp_path, {"config/config.yaml": f"{config}seed: 5"})
    fitsheet("build", "--only", "sheet", "--strict")
    notes, slides = (" ".join(pdf_pages(f"reports/public/{name}.pdf")) for name in ("sheet", "sheet-slides"))
    assert re.findall("Member .", slides) == re.findall("Member .", notes) != []
    assert "Second" in slides
    with watching(tmp_path) as shows:
        edit(tmp_path / "templates/sheet.md.j2", "Second", "Third wording")
        shows("Third wording", "/public/sheet-slides.html")
        shows('aria-label="Slides: sheet"', "/public/index.html")

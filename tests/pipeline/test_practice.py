"""What `practice` builds, and the settings that it cannot go with."""

import base64
import json
import re
import shutil

import numpy as np
import pytest
from helpers import edit, fitsheet, pdf_pages, watching, words

from fitsheet import InputError

SLOPE = '{% question %}{{ numeric("Slope", m.slope) }}{% endquestion %}'


def stored(page):
    return json.loads(re.search(r'class="practice-sets">(.*?)</script>', page.read_text())[1])


def downloads(practice_set):
    links = re.findall(r'href="data:[^,]*,([^"]*)" download="([^"]*)"', practice_set["html"])
    return {name: base64.b64decode(contents).decode() for contents, name in links}


def test_each_set_has_the_answers_of_its_own_file(build):
    sets = stored(build('{{ m.code("fit") }}' + SLOPE, document="practice: 3") / "public/sheet.html")["sets"]
    slopes = []
    for number, practice_set in enumerate(sets, 1):
        files = downloads(practice_set)
        assert f'"sheet_{number}.csv"' in files[f"sheet_{number}.R"]
        rows = np.genfromtxt(files[f"sheet_{number}.csv"].splitlines(), delimiter=",", names=True)
        slopes.append(np.polyfit(rows["Weight"], rows["WingLength"], 1)[0])
        assert practice_set["rules"]["1-1"]["value"] == pytest.approx(slopes[-1], rel=6e-4)
    assert len(set(slopes)) == 3


def test_one_set_with_no_variant_has_the_real_data(build, tmp_path):
    page = build(SLOPE, document="practice: 1") / "public/sheet.html"
    rows = np.genfromtxt(tmp_path / "data/birds.csv", delimiter=",", names=True)
    [only] = stored(page)["sets"]
    slope = np.polyfit(rows["Weight"], rows["WingLength"], 1)[0]
    assert only["rules"]["1-1"]["value"] == pytest.approx(slope, rel=6e-4)
    assert "New data" not in only["html"]
    assert 'href="birds.csv"' in only["html"]


def test_a_dropped_item_is_neither_asked_nor_answered(build):
    template = (
        '{% question %}{{ numeric("Slope", m.slope) }} Or {{ blank(8642, id="spare") }}{% endquestion %}'
    )
    page = build(template, document="practice: 1, drop: [spare]") / "public/sheet.html"
    [only] = stored(page)["sets"]
    assert list(only["rules"]) == ["1-1"]
    assert only["html"].count("<input") == 1
    assert not re.search("8,?642", only["html"])


def test_an_image_of_every_set_is_stored_once_and_notes_for_the_marker_never(build):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="2"></svg>'
    template = "![A box](box.svg) {% if key %}Be lenient.{% endif %}"
    template += '{{ choice("x", "y", correct="A", shuffle=true) }}'
    page = build(template, {"templates/box.svg": svg}, document="practice: 3") / "public/sheet.html"
    assert len(stored(page)["images"]) == 1
    assert "lenient" not in page.read_text()


@pytest.mark.parametrize(
    "setting",
    [
        "roster: data/roster.csv",
        "versions: [A, B]",
        "lms: {versions: 2}",
        "form: true",
        "responses: data/answers.csv",
        "marks: data/marks.csv",
        "redraw: {A: 1}",
        "private: true",
        "key: private",
    ],
)
def test_a_setting_that_cannot_apply_is_refused_at_its_line(build, setting):
    with pytest.raises(InputError, match=f"practice page.*`{setting.partition(':')[0]}`") as error:
        build(SLOPE, document=f"practice: 2,\n    {setting}")
    assert error.value.place.endswith("line 11")


@pytest.mark.parametrize(
    ("template", "problem"),
    [("Only prose.", "nothing to check"), ("{{ blank(2) }}", "sets would be alike. Set `practice: 1`")],
)
def test_a_template_with_nothing_to_practise_is_refused(build, template, problem):
    with pytest.raises(InputError, match=problem) as error:
        build(template, document="\n    practice: 2")
    assert error.value.place.endswith("line 11")


@pytest.mark.slow
def test_the_examples_pdf_is_the_first_set_without_its_answers(example):
    [first, second, *_] = stored(example / "reports/public/practice.html")["sets"]
    printed = " ".join(pdf_pages(example / "reports/public/practice.pdf"))
    weights = re.search(r"Weight \(g\)( [\d.]+){8}", printed)[0]
    assert weights in words(first["html"])
    assert weights not in words(second["html"])
    slope = str(first["rules"]["1-1"]["value"])
    assert slope not in printed
    assert slope in " ".join(pdf_pages(example / "reports/private/practice-key.pdf"))


@pytest.mark.slow
def test_the_commands(tmp_path):
    project = tmp_path / "course"
    config = project / "config/config.yaml"
    fitsheet("init", project)
    (project / "templates/worksheet.md.j2").write_text("{% set m = models.main %}" + SLOPE)
    fitsheet("build", project, "--only", "worksheet", "--format", "html")
    fitsheet("issue", "worksheet", project)
    edit(config, "template: worksheet.md.j2", "practice: 2\n    template: worksheet.md.j2")
    assert "fitsheet issue worksheet --retire" in fitsheet("build", project, status=2)
    fitsheet("issue", "worksheet", project, "--retire")
    assert "is a practice page" in fitsheet("issue", "worksheet", project, status=2)

    shutil.rmtree(project / "reports")
    fitsheet("build", project, "--only", "worksheet", "--format", "html")
    assert not list(project.glob("reports/**/*.pdf"))
    assert "Every byte" in fitsheet("verify", project)
    with watching(project) as shows:
        shows("Set 1 of 2")
        edit(config, "practice: 2", "practice: 3")
        shows("Set 1 of 3")

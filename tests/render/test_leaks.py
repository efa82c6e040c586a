import re

import pytest
from helpers import pdf_pages, snapshot

from fitsheet import InputError

QUESTION = """
{% question %}A bird of 140 g and another of 152.5 g cost 1,250 each.
{{ numeric("Wing length", m.points[0].estimate) }}
{% answer %}SENTINEL-7391. At 152.5 g and 1,250, s is {{ m.sigma }}.
Heavier birds need longer wings to stay in the air.{% endanswer %}
{% endquestion %}
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><title>25.93</title></svg>'


def test_no_answer_reaches_the_public_folder(build):
    reports = build(
        f'<!-- it is 25.93 -->{{{{ m.table("data") }}}}{{{{ m.figure(interactive=true) }}}}{QUESTION}',
        formats=("html", "pdf"),
    )
    for content in snapshot(reports / "public").values():
        assert not re.search(rb"SENTINEL|25\.93|0\.9173|0\.1250", content)
    assert "SENTINEL" not in " ".join(pdf_pages(reports / "public/sheet.pdf"))
    assert "SENTINEL-7391" in " ".join(pdf_pages(reports / "private/sheet-key.pdf"))


def test_an_answer_block_is_not_run_for_students(build, tmp_path):
    with pytest.raises(InputError, match="division"):
        build("{% answer %}{{ 1 / 0 }}{% endanswer %}")
    assert [path.name for path in tmp_path.glob("results/documents/*.json")] == ["sheet.json"]


def test_alternative_text_interprets_only_in_the_key(build):
    reports = build('{{ m.figure("diagnostics") }}{% answer %}x{% endanswer %}')
    assert "skewness" not in (reports / "public/sheet.html").read_text()
    assert re.search(r'alt="[^"]*skewness', (reports / "private/sheet-key.html").read_text())


@pytest.mark.parametrize(
    ("leak", "files"),
    [
        ("The answer is {{ m.points[0].estimate }}.", {}),
        ("About 25.93cm, or so.", {}),
        ("{{ m.points[0].estimate | number(6) }}", {}),
        ("$y = 25.93$", {}),
        ("The spread is {{ m.sigma }}.", {}),
        ("Code sentinel-7391", {}),
        ("Heavier birds need longer wings to stay in the air!", {}),
        ("# Sheet 25.93", {}),
        ('[hint](#top "25.93")', {}),
        ('{{ m.figure(caption="Reaches 25.93") }}', {}),
        ('{{ m.table("predictions") }}', {}),
        ("![It is 25.93](a.svg)", {"templates/a.svg": SVG.replace("25.93", "")}),
        ("![A drawing](a.svg)", {"templates/a.svg": SVG}),
        ("", {"templates/custom.css": 'h1::after { content: "25.93" }'}),
    ],
)
def test_a_planted_leak_stops_the_build(build, leak, files):
    before = snapshot(reports := build(QUESTION))
    with pytest.raises(InputError, match=r"reports/public/sheet.html would show .* Question 1"):
        build(f"{leak}\n{QUESTION}", files)
    assert snapshot(reports) == before


def test_a_leak_that_only_the_pdf_has_is_found(build):
    with pytest.raises(InputError, match=r"sheet.pdf would show '25.93'"):
        build(
            QUESTION,
            {"templates/print.css": '@page { @top-left { content: "25.93"; font-family: "Fitsheet Sans" } }'},
            formats=("html", "pdf"),
        )


@pytest.mark.parametrize("lecture", ["{{ models.birds.points[0].sentence }}", "Remember 25.93."])
def test_another_handout_cannot_give_the_answer(build, tmp_path, lecture):
    config = (tmp_path / "config/config.yaml").read_text() + "  lecture: {template: talk.md.j2}"
    with pytest.raises(InputError, match=r"lecture.html would show .* of sheet"):
        build(QUESTION, {"config/config.yaml": config, "templates/talk.md.j2": lecture}, only=["public"])


@pytest.mark.parametrize("number", ["{{ m.sigma }}", "0.9173"])
def test_a_question_cannot_state_its_own_result(build, number):
    with pytest.raises(InputError, match=r"would show '0.9173'"):
        build(
            f"{{% question %}}Hint: {number}{{% answer %}}It is {number} per 1 "
            f"g.{{% endanswer %}}{{% endquestion %}}"
        )


@pytest.mark.parametrize(
    "template",
    [
        '{{ choice("0.9173", "2.11", correct="A") }}{% answer %}It is {{ m.sigma }}.{% endanswer %}',
        "With s = {{ m.sigma }}, find 2s. {% answer %}2 × {{ m.sigma }} = {{ 2 * m.sigma }}{% endanswer %}",
        'Version {{ course.term }} {{ numeric("The library’s version, the course’s number", '
        "70.0) }}{{ blank(101) }}",
    ],
)
def test_no_false_alarm(build, tmp_path, template):
    config = "course: {title: Statistics 101}\n" + (tmp_path / "config/config.yaml").read_text()
    reports = build(
        f"{{% question %}}{template}{{% endquestion %}}", {"config/config.yaml": config}, formats=["pdf"]
    )
    assert (reports / "public/sheet.pdf").exists()


def test_an_author_may_give_an_answer_on_purpose(build):
    hints = (
        '{{ given(m.points[0].estimate) }} {{ given("Heavier birds need longer wings to stay in the air") }}'
    )
    assert "25.93 Heavier" in (build(hints + QUESTION) / "public/sheet.html").read_text()


def test_only_mentioned_columns_are_handed_out(build):
    data = "Weight,WingLength,Owner\n" + "".join(f"{100 + 9 * i},{20 + i + i % 3},secret\n" for i in range(9))
    assert "secret" not in (build("{{ m.n }}", {"data/birds.csv": data}) / "public/birds.csv").read_text()

"""What a key holds: one method for all, true zeros, options that differ, and a row for every blank."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, words
from scipy import stats
from stats.derivations import Hc2
from textbook import Shape, Textbook

import fitsheet
from fitsheet import InputError
from fitsheet.document.outline import outline
from fitsheet.document.sources import Source, read_source
from fitsheet.document.tree import Blank, Document, Image, find
from fitsheet.writers.gradebook import answer_rows


def fanning(n=90):
    """Data whose spread grows so fast that a report leads with robust errors."""
    rng = np.random.default_rng(4)
    x = rng.uniform(1, 10, n).round(2)
    g = np.resize(list("abc"), n)
    y = 200 + 3 * x + 4 * (g == "b") + rng.normal(0, 0.4 * x**2)
    return pd.DataFrame({"x": x, "g": g, "y": y.round(2)})


@pytest.fixture
def page(build):
    """Build a template on some data, with `m` as its first model. Give the words of its key or only page."""

    def page(template, data, *formulas):
        models = {f"m{place}": {"data": "d", "formula": formula} for place, formula in enumerate(formulas)}
        config = {
            "datasets": {"d": {"file": "data/d.csv", "share": True}},
            "models": models,
            "documents": {"sheet": {"template": "sheet.md.j2"}},
        }
        files = {
            "config/config.yaml": json.dumps(config),
            "data/d.csv": pd.DataFrame(data).to_csv(index=False),
            "templates/sheet.md.j2": "{% set m = models.m0 %}" + template,
        }
        reports = build(files=files, strict=False)
        key = reports / "private/sheet-key.html"
        return words((key if key.exists() else reports / "public/sheet.html").read_text())

    return page


def key_tree():
    return Document.load(Path("results/documents/sheet-key.json"))


def answers():
    return [blank.value for blank in find([key_tree()], Blank)]


@pytest.mark.parametrize(
    ("opening", "covariance"),
    [
        ("", "hc2"),
        ('{% set m = m.using("textbook") %}', "classical"),
        ("{% question %}Why?{% endquestion %}", "classical"),
        ('{{ m.code("fit") }}', "classical"),
        ('{% question %}Why?{% endquestion %}{% set m = m.using("robust") %}', "hc3"),
        ('{{ m.code("fit") }}{% set m = m.using("leading") %}', "hc2"),
    ],
)
def test_every_quotation_follows_the_documents_method(page, opening, covariance):
    quotations = """{{ m.slope.lower | number(5) }} {{ m.predict(9).ci.upper | number(5) }}
{{ m.say("finding") }} {{ m.table("coefficients") }} {{ m.table("effects") }}"""
    text = page(opening + quotations, fanning(), "y ~ x")
    fit = Textbook(Shape(["x"]), fanning())
    if covariance == "hc2":
        robust = Hc2(fit.design(fanning()), fit.y)
        lower = robust.interval([0, 1], 0.95)[0]
        upper = robust.interval([1, 9], 0.95)[1]
    else:
        lower = fit.inference(getattr(fit, covariance))[1][1]
        upper = fit.predict({"x": 9}, getattr(fit, covariance))[2]
    assert f"{lower:.5f}".replace("-", "−") in text
    assert f"{upper:.5f}" in text
    assert ("robust" in text) == (covariance != "classical")


@pytest.mark.slow
def test_a_memo_quotes_the_prediction_interval_of_its_table(page):
    template = """{% set p = m.points[0] %}[{{ p.pi.upper == p.adaptive.upper }}]
{{ p.sentence }} {{ m.table("predictions") }}"""
    memo = page(template, fanning(), "y ~ x")
    assert "[yes]" in memo
    assert memo.count("adaptive 95% prediction") == 2
    sheet = page("{% question %}Why?{% endquestion %}" + template, fanning(), "y ~ x")
    assert "[no]" in sheet
    assert "adaptive" not in sheet


def test_a_sheet_says_that_its_intervals_are_not_the_reports(page):
    remark = "This document gives the textbook’s intervals"
    assert remark not in page('{{ m.say("reliability") }}', fanning(), "y ~ x")
    assert remark in page('{{ m.code("fit") }}{{ m.say("reliability") }}', fanning(), "y ~ x")


@pytest.mark.slow
def test_a_figure_follows_the_method_too(page):
    template = '{{ m.figure("bands") }}'
    drawn = {}
    for method in ("textbook", "leading"):
        page(f'{{% set m = m.using("{method}") %}}{template}', fanning(), "y ~ x")
        drawn[method] = next(find([Document.load(Path("results/documents/sheet.json"))], Image)).svg
    assert drawn["leading"] != drawn["textbook"]


def test_pairs_are_keyed_by_tukeys_method_with_a_row_for_each_blank(page):
    rng = np.random.default_rng(1)
    groups = [rng.normal(mean, sd, n).round(2) for mean, sd, n in ((50, 1, 40), (52, 9, 12), (70, 2, 30))]
    data = pd.DataFrame({"y": np.concatenate(groups), "g": np.repeat(list("abc"), [40, 12, 30])})
    text = page(
        '{% question points=3 %}{{ m.leading }} {{ m.table("pairs", blank=true) }}{% endquestion %}',
        data,
        "y ~ g",
    )
    assert "hc2" in text
    tukey = stats.tukey_hsd(*groups)
    columns = (tukey.statistic, *tukey.confidence_interval(), tukey.pvalue)
    right = [column[pair] for pair in ((1, 0), (2, 0), (2, 1)) for column in columns]
    for row, value in zip(answer_rows(key_tree(), with_written=True), right, strict=True):
        assert float(row["answer"]) == pytest.approx(value, abs=float(row["tolerance"]))
        assert float(row["tolerance"]) <= 0.01


def test_a_ready_question_refuses_another_method(page):
    with pytest.raises(InputError, match="textbook's method"):
        page('{{ ready.test(m.using("robust")) }}', fanning(), "y ~ x")


def test_a_ready_question_names_its_model_only_among_several(page):
    assert "Use the model" not in page("{{ ready.anova(m) }}", fanning(), "y ~ g")
    text = page("{{ ready.data(models.m1) }}{{ ready.anova(m) }}", fanning(), "y ~ g", "y ~ g + x")
    assert "Use the model y ~ g. Complete the table" in text


def test_every_ready_question_can_name_its_model():
    for path in set(ROOT.glob("templates/ready*.md.j2")) - {ROOT / "templates/ready-tests.md.j2"}:
        for part in path.read_text().split("{% part ")[1:]:
            assert "m.in_question()" in part or "test.smaller" in part


@pytest.mark.parametrize("offset", [0, 1e7])
def test_an_answer_that_is_zero_but_for_rounding_is_zero(page, offset):
    zeros = [
        "sum(m.residuals)",
        "m.residuals | sum",
        "mean(m.residuals)",
        'sum(m.residuals * m.column("x"))',
        'mean(m.residuals[m.column("g") == "b"])',
        "cor(m.residuals, m.fitted)",
        "mean(m.fitted) - mean(m.y.values)",
        "m.sst - m.ssr - m.sse",
    ]
    data = fanning().assign(y=lambda data: data.y + offset)
    page("".join(f"{{{{ blank({zero}) }}}}" for zero in zeros), data, "y ~ x + g")
    assert dict(zip(zeros, answers(), strict=True)) == dict.fromkeys(zeros, 0)


@pytest.mark.parametrize(
    ("y", "zeros"),
    [
        (
            [0.7, 0.1, 0.4, 0.1, 0.7],
            "m.slope m.slope.t m.r m.r_squared m.ssr m.hand.sxy m.hand.f m.row(3).residual",
        ),
        ([0.4, 0.5, 0.9, 1.1, 1.6], "m.intercept m.hand.intercept m.predict(0).estimate"),
        ([0.3, 0.6, 0.9, 1.2, 1.5], "m.intercept m.sse m.sigma max(m.residuals)"),
    ],
)
def test_so_is_a_result_of_the_fit(page, y, zeros):
    template = "".join(f"{{{{ blank({zero}) }}}}" for zero in zeros.split())
    page(template, {"x": [0.1, 0.2, 0.3, 0.4, 0.5], "y": y}, "y ~ x")
    assert set(answers()) == {0}


@pytest.mark.parametrize(
    "call",
    [
        'choice(0.451 | number(2), 0.449 | number(2), "none", correct="B")',
        'choice(1 / 3, 0.33331, correct="A")',
        'select_all("-0.45", -0.45 | number(2), correct="A")',
        'matching({"a": 1 / 3, "b": 0.33331})',
        'matching([("a", "one"), ("a", "two")])',
    ],
)
def test_options_that_print_alike_stop_the_build(build, call):
    with pytest.raises(InputError, match="both print as"):
        build(f"{{{{ {call} }}}}")


def test_options_may_differ_only_in_what_they_refer_to(build):
    questions = '{% question id="a" %}One{% endquestion %}{% question id="b" %}Two{% endquestion %}'
    build(questions + '{{ choice(ref("a"), ref("b"), correct="A") }}')


def test_a_comment_in_an_option_is_dropped(build):
    reports = build('{{ choice("ash <!-- secret -->", "elm {# hidden #}", correct="A") }}')
    sheet = (reports / "public/sheet.html").read_text()
    assert "elm" in sheet
    assert not {"secret", "hidden"} & set(words(sheet).split())


def test_residuals_keep_the_numbers_of_their_rows(page):
    data = {"x": [1, 2, 3, 4, 5], "y": [2.1, None, 2.9, 4.4, 4.8]}
    assert "Residuals: 1 3 4 5 " in page('{{ m.printout("summary") }}', data, "y ~ x")


@pytest.mark.parametrize(("sign", "word"), [(1, "lower"), (-1, "higher")])
def test_a_reciprocal_reverses_the_direction(page, sign, word):
    x = np.arange(1, 13)
    y = 1 / (2 + sign * 0.1 * x + 0.02 * np.sin(3 * x))
    assert f"y tends to be {word} where" in page("{{ ready.test(m) }}", {"x": x, "y": y}, "I(1/y) ~ x")


def test_a_route_to_the_pole_of_a_reciprocal_is_left_out():
    result = fitsheet.fit(ROOT / "data/birds.csv", "I(1/WingLength) ~ Weight")
    assert all(np.isfinite(step["tolerance"]) for step in result.model_dump()["worked"].values())


@pytest.mark.parametrize(("question", "tries_scales"), [("test", False), ("data", False), ("all", True)])
def test_only_a_question_about_scales_has_them_searched(question, tries_scales):
    def find(name, _place, _optional):
        return Source(f"{{{{ ready.{question}(m) }}}}", name) if name == "sheet" else read_source(name, False)

    assert outline("sheet", None, find, {}).tries_scales == tries_scales

import io
import json
import re

import numpy as np
import pytest
from helpers import ROOT, pdf_pages, snapshot, text_outside_margins, words
from PIL import Image

from fitsheet import InputError


def png():
    stream = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(stream, "PNG")
    return stream.getvalue()


def page(reports, name="public/sheet"):
    return (reports / f"{name}.html").read_text()


def test_questions_are_numbered_and_points_add_up(build):
    reports = build("""# Quiz
        See {{ ref("second") }} of {{ total_points }} points.
        {% question "First", points=2 %}One{% endquestion %}
        {% question %}
          {% part points=1.5 %}Two{% endpart %}
          {% part "Last", points=3, id="second" %}Three{% answer %}Four{% endanswer %}{% endpart %}
        {% endquestion %}""")
    text = words(page(reports))
    assert (
        "See Question 2(b) of 6.5 points. Question 1. First (2 points) One Question 2 (4.5 points) "
        "2(a) (1.5 points) Two 2(b) Last (3 points) Three" in text
    )
    assert "Four" not in text
    assert "Three Four" in words(page(reports, "private/sheet-key"))


def test_blanks_are_filled_only_in_the_key(build):
    reports = build("""{% question %}
        {{ numeric("Slope", m.hand.slope, unit="cm/g") }}
        {{ choice("up", "down", correct="up") }}

        | Source | df |
        |---|---|
        | Error | {{ blank(m.df) }} |
        {% endquestion %}""")
    assert "Slope: cm/g up down Source df Error Document" in words(page(reports))
    key = words(page(reports, "private/sheet-key"))
    assert re.search(
        r"Slope: 0.1250 cm/g Accept ±0.00\d+.*swapping x and y gives 7.32.* up \(correct\) down "
        r"Source df Error 6",
        key,
    )


def test_a_coefficient_is_a_number(build):
    reports = build(
        '{{ numeric("Slope", m.slope) }}{{ numeric("Cost", (m.slope * 1e4) | round(3), decimals=2) }}'
    )
    assert re.search(
        r"0.1250 Accept ±0.0001.* 1,250.47 Accept ±0.0", words(page(reports, "private/sheet-key"))
    )


def test_figures_in_answers_do_not_shift_the_numbers(build):
    reports = build(
        '{% answer %}{{ m.figure("bands") }}{% endanswer %}{{ m.figure("scatter", id="s") }} {{ ref("s") }}'
    )
    assert re.findall(r"Figure \d", words(page(reports, "private/sheet-key"))) == ["Figure 1"] * 2


@pytest.mark.parametrize(
    "prose",
    ["It costs $5 to $10.", "From $5-$10, or US$ 3 (in US$).", "Pay ($896, $2,280) now.", "a < b & <b>c</b>"],
)
def test_prose_stays_prose(build, prose):
    assert prose in words(page(build(prose)))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"$\frac{{a}}{{b}}$", "<mfrac>"),
        (r"$$x^{{2}} + {{\hat y}}_{#}$$".replace("{#}", "1"), "<msup>"),
        (r"$\frac{{{ m.n }}}{{{ m.df }}}$", "<mn>8</mn>"),
        (r"$b = {{m.slope}}$", "<mn>0.1250</mn>"),
        (r"""{{ choice("$\theta$", "$\\beta$", correct="B") }}""", "<mi>θ</mi>"),
        (r"\(a_1 * b_2 * c\)", "<msub>"),
        (r"Pay $5 when $x$ is {{ m.x.label }}", "<mi>x</mi>"),
        (r"$y = {{ m.y.label }}$", "<mtext>wing"),
        (r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$", "<mtable"),
    ],
)
def test_latex_and_jinja_share_braces(build, latex, expected):
    assert expected in page(build(latex, formats=("html", "pdf")))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{{ m.slop }}", "Did you mean 'slope'"),
        ("{{ numerc('a', 1) }}", "Did you mean 'numeric'"),
        ("{{ models.bird.n }}", "Did you mean 'birds'"),
        ("{{ m.table('anvoa') }}", "Did you mean 'anova'"),
        ("{{ m.verdicts }}", "one of its parts"),
        ("{{ m.points[5].at }}", "the list has 2"),
        ("{{ ready.lin(m) }}", "Did you mean 'line'"),
        ("{% answer %}\nnever closed\n", "never closed"),
        ("{% question %}{% answer %}\n\n{% endquestion %}", "answer block is never closed"),
        ("{% anwser %}x{% endanswer %}", "Did you mean 'answer'"),
        ("{ % answer %}x", "Remove the space"),
        ("{% endpart %}", "no opening tag"),
        ("{% question pionts=2 %}x{% endquestion %}", "pionts"),
        ("{% answer %}{{ oops }}{% endanswer %}", "'oops' is not defined"),
        (r"$\frac{1}{$", "braces"),
        (r"$\alfa + {{ m.n }}$", r"alfa is not a known command"),
        (r"$$\frac{1}{2}", "never closed"),
        ("![A chart](chart.png)", "no image 'chart.png'"),
        ("![A chart](https://example.org/chart.png)", "no image"),
        ('{{ ref("nothing") }}', "Nothing has the id"),
        ('{% include "../../outside.txt" %}', "template"),
        ("{{ m._builder }}", "unsafe"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{#intro}", "starts a comment"),
        ("{{ numeric('a', {{ m.n }}) }}", "without braces"),
        ("{% solution %}", "Did you mean 'answer'"),
        ("{{ 1 / 0 }}", "division"),
    ],
)
def test_an_error_names_the_template_and_line(build, mistake, message):
    with pytest.raises(InputError, match=f"templates/sheet.md.j2, line 3: .*{message}"):
        build(f"# Title\n\n{mistake}")


def test_an_image_outside_the_project_is_refused(build, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "secret.png"
    outside.write_bytes(png())
    (tmp_path / "link.png").symlink_to(outside)
    for name in (outside, "link.png"):
        with pytest.raises(InputError, match="outside the project"):
            build(f"![Secret]({name})")


def test_a_drawing_cannot_pull_in_another_file(build, tmp_path):
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image '
        f'href="file://{tmp_path}/a.png" width="9" height="9"/></svg>'
    )
    with pytest.raises(InputError, match="refers to another file"):
        build("![A drawing](a.svg)", {"templates/a.svg": svg, "a.png": png()}, formats=["pdf"])


def test_own_images_logo_and_styles(build, tmp_path):
    config = "course: {logo: logo.png}\n" + (tmp_path / "config/config.yaml").read_text()
    own = {
        "templates/logo.png": png(),
        "templates/custom.css": "h1 { color: teal }",
        "config/config.yaml": config,
    }
    html = page(
        build(
            '![Teal](logo.png) {{ image("logo.png", "Teal again", caption="A *box*") }}',
            own,
            formats=("html", "pdf"),
        )
    )
    assert html.count("data:image/png") == 3
    assert "color: teal" in html
    assert "Figure 1. A box" in words(html)


def test_a_label_stays_text_everywhere(build, tmp_path):
    label = r"<i>R&D</i> *50%* $a_b$ {{ 7*7 }} \x `y` Größe λ"
    config = (tmp_path / "config/config.yaml").read_text().replace("label: weight", f"label: '{label}'")
    template = "# On {{ m.x.label }}\n{{ ready.all(m) }} $z = {{ m.x.label }}$"
    reports = build(
        template, {"config/config.yaml": config}, only=("sheet", "birds"), formats=("html", "pdf")
    )
    for name in ("public/sheet", "private/sheet-key", "private/analyses/birds/report"):
        assert f"{label}" in words(page(reports, name))
        assert "<i>R" not in page(reports, name)
        assert label in pdf_pages(reports / f"{name}.pdf")[0]


def test_wide_tables_and_long_names_stay_on_the_page(build):
    names = [f"{letter * 30}_{letter * 29}" for letter in "abcdefghij"]
    rows = [
        ",".join(str((row * 7 + column * 3) ** 2 % 101 + 0.5) for column in range(11)) for row in range(30)
    ]
    models = "".join(
        f"  m{index}: {{data: d, formula: y ~ {' + '.join(names[: index + 1][-2:])}}}\n"
        for index, _ in enumerate(names)
    )
    config = (
        f"datasets:\n  d: {{file: data/d.csv}}\nmodels:\n{models}comparisons:\n  all: "
        f"[{', '.join(f'm{i}' for i in range(10))}]\n"
    )
    template = """{% for kind in ["fit", "coverage", "verdicts", "nested"] %}
        {{ comparisons.all.table(kind) }}{% endfor %}
        {{ comparisons.all.figure() }}
        {{ table(range(100000, 100030) | list, [range(500000, 500030) | list]) }}
        $${% for i in range(40) %}x_{ {{ i }} } + {% endfor %}1$$"""
    own = {
        "data/d.csv": "\n".join([",".join([*names, "y"]), *rows]),
        "config/config.yaml": config + "documents:\n  sheet: {template: sheet.md.j2}",
    }
    reports = build(template, own, only=("sheet", "m9"), formats=["pdf"])
    assert text_outside_margins(reports / "public/sheet.pdf") == ""
    assert text_outside_margins(reports / "private/analyses/m9/report.pdf") == ""
    assert "500,029" in " ".join(pdf_pages(reports / "public/sheet.pdf"))


def test_strict_refuses_a_missing_glyph(build):
    with pytest.raises(InputError, match="No font has"):
        build("漢", formats=["pdf"])
    assert (build("漢", formats=["pdf"], strict=False) / "public/sheet.pdf").exists()


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("0.1 * 3", "0.3"),
        ("8.125 | number(2)", "8.13"),
        ("-8.125 | number(2)", "−8.13"),
        ("1.005 | number(2)", "1.01"),
        ("8.125 | round(2)", "8.13"),
        ("(m.n + 0.5) | round | int", "9"),
        ("1250.0 | round(-2)", "1300"),
        ('2.7 | round(method="floor") | int', "2"),
        ("0.1225 | percent(1)", "12.3%"),
    ],
)
def test_numbers_are_rounded_as_by_hand(build, expression, printed):
    assert f"[{printed}]" in words(page(build(f"[{{{{ {expression} }}}}]")))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('m.table("data", blank=true)', "no results to leave blank"),
        ('m.table("fit", blanks=true)', "blanks"),
        ('m.table("fit", interactive=true)', "interactive"),
        ('m.figure("scatter", blank=true)', "blank"),
        ('m.figure("bands", interactive=true)', "can be interactive"),
        ("m.equation(blank=true)", "blank"),
        ('m.say("slope", blank=true)', "blank"),
        ('table(["a"], [[1]], blanks=true)', "blank"),
        ("ready.data(m, points=2)", "points"),
        ('blank("up", tolerance=1)', "need a number"),
        ('choice("a", "b", correct="A", points=2)', "points"),
        ("m.sigma | number(2, digits=3)", "not both"),
    ],
)
def test_a_keyword_that_is_not_honoured_is_an_error(build, call, message):
    with pytest.raises(InputError, match=f"templates/sheet.md.j2, line 1: .*{message}"):
        build(f"{{{{ {call} }}}}")


def test_a_figure_that_can_be_cited_shows_its_number(build):
    reports = build('{{ image("a.png", "Teal", id="a") }} See {{ ref("a") }}', {"templates/a.png": png()})
    assert "Figure 1. See Figure 1" in words(page(reports))


def test_a_blank_within_a_formula_leaves_a_gap(build):
    reports = build("$b = {{ blank(7.123) }}$", formats=("html", "pdf"))
    assert "enclosed under" in page(reports)
    assert "7.123" not in page(reports)
    assert "<mn>7.123</mn>" in page(reports, "private/sheet-key")


def test_unrelated_words_change_no_advice(build):
    curved = "Weight,WingLength\n" + "".join(
        f"{100 + 4 * i},{1.15**i * (1 + i % 3 / 9):.2f}\n" for i in range(40)
    )
    template = '{{ m.say("next_steps") }}\n\nEnd.'
    first, second = (
        words(page(build(template + extra, {"data/birds.csv": curved}))).partition("End.")[0]
        for extra in ("", '{% callout "On transformations" %}Some alternatives.{% endcallout %}')
    )
    assert first == second
    assert "log(WingLength)" in first


@pytest.mark.parametrize(
    "template",
    [
        "{% if m.simple and key %}Hush{% endif %}",
        '{{ "Hush" if key }}',
        "{% set k = key %}{% for _ in [1] if k %}Hush{% endfor %}",
        '{% include "part.md.j2" ignore missing %}',
    ],
)
def test_any_use_of_key_makes_one(build, template):
    reports = build(template, {"templates/part.md.j2": "{% if key %}Hush{% endif %}"})
    assert "Hush" in page(reports, "private/sheet-key")
    assert "Hush" not in page(reports)


def test_a_computed_include_is_refused(build):
    with pytest.raises(InputError, match="line 1: Name the file in quotes"):
        build('{% set f = "part.md.j2" %}{% include f ignore missing %}', {"templates/part.md.j2": "Here"})


def test_an_interaction_that_earns_nothing_is_not_better(build):
    """Three makes of car differ in price but lose value alike."""
    rng = np.random.default_rng(0)
    make = np.arange(90) % 3
    age = rng.integers(1, 15, 90)
    miles = (9 * age + rng.uniform(0, 40, 90)).round(1)
    price = (45 + np.array([0, -20, 25])[make] - 0.1 * miles - 0.6 * age + rng.normal(0, 3, 90)).round(1)
    rows = (
        ",".join(map(str, row)) for row in zip(price, miles, age, np.array(list("abc"))[make], strict=True)
    )
    formulas = {"plain": "x + z", "makes": "x + z + g", "slopes": "x * g + z"}
    config = {
        "datasets": {"d": {"file": "data/d.csv"}},
        "models": {name: {"data": "d", "formula": f"y ~ {terms}"} for name, terms in formulas.items()},
        "comparisons": {"c": list(formulas)},
        "documents": {"sheet": {"template": "sheet.md.j2"}},
    }
    files = {"data/d.csv": "\n".join(["y,x,z,g", *rows]), "config/config.yaml": json.dumps(config)}
    assert "[makes]" in words(page(build("[{{ comparisons.c.better }}]", files)))


@pytest.mark.parametrize("language", ["r", "python"])
def test_copies_of_the_first_releases_templates_still_work(build, tmp_path, language):
    copies = {
        f"templates/{name}": text for name, text in snapshot(ROOT / "tests/document/release_0_1_0").items()
    }
    config = (tmp_path / "config/config.yaml").read_text().replace("sheet.md.j2", "sheet.md.j2, lms: {}")
    steps = '"fit", "summary", "anova", "predict", "slope", "diagnostics", "bands"'
    reports = build(
        f"{{{{ ready.all(m) }}}}{{{{ m.code({steps}) }}}}",
        copies | {"config/config.yaml": f"course: {{code: {language}}}\n{config}"},
        only=("sheet", "birds"),
    )
    assert "0.1250" in words(page(reports, "private/sheet-key"))
    assert "0.125" in words(page(reports, "private/analyses/birds/report"))
    assert "WingLength ~ Weight" in next(reports.glob("public/sheet.[Rp]*")).read_text()
    assert "NUMERICAL:=0.125:" in (reports / "private/sheet/moodle.xml").read_text()

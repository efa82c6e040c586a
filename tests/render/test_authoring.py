import io
import re

import pytest
from helpers import pdf_pages, text_outside_margins, words
from PIL import Image

from fitsheet import InputError
from fitsheet.document.maths import mathml
from fitsheet.writers.speech import speak


def png():
    Image.new("RGB", (40, 20), "teal").save(stream := io.BytesIO(), "PNG")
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
        "See Question 2b of 6.5 points. Question 1. First (2 points) One Question 2 (4.5 points) "
        "(a) (1.5 points) Two (b) Last (3 points) Three" in text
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
        r"Slope: 0.1250 cm/g Accept ±0.0002.*swapping x and y gives 7.32.* up \(correct\) down "
        r"Source df Error 6",
        key,
    )


def test_a_coefficient_is_a_number(build):
    reports = build(
        '{{ numeric("Slope", m.slope) }}{{ numeric("Cost", (m.slope * 1e4) | round(3), decimals=2) }}'
    )
    assert re.search(
        r"0.1250 Accept ±0.0002.* 1,250.47 Accept ±0.01", words(page(reports, "private/sheet-key"))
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
    (outside := tmp_path_factory.mktemp("outside") / "secret.png").write_bytes(png())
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
    ("latex", "spoken"),
    [
        (r"\frac{1}{2}x^2", "1 over 2 x squared"),
        (r"\hat\beta_1 \pm \sqrt{n}", "beta hat sub 1 plus or minus the square root of n, end root"),
        (r"\sum_{i=1}^n \bar x", "the sum from i equals 1 to n of x bar"),
    ],
)
def test_formulas_are_spoken(latex, spoken):
    assert speak(mathml(latex, False)) == spoken

"""Moodle and Canvas say what the sheet says."""

import io
import re
import zipfile
from decimal import Decimal
from html import unescape
from xml.etree import ElementTree

import lms
import pandas as pd
import pytest
from helpers import words
from moodle_xml_parser.parser import parse_file
from PIL import Image
from scipy import stats

from fitsheet import InputError

WORKSHEET = """{{ ready.data(m) }}{{ ready.line(m) }}{{ ready.test(m) }}{{ ready.intervals(m) }}
{% question points=1 %}{1:SA:=x} {{ m.figure() }}{{ numeric("Tiny", 0.00001234) }}{% endquestion %}
{{ ready.anova(m) }}"""


@pytest.fixture
def banks(build):
    def banks(template, settings="lms: {}", **options):
        return build(template, document=settings, **options) / "private/sheet"

    return banks


@pytest.fixture
def both(banks):
    """Moodle's questions and Canvas's items, for a document without variants."""

    def both(template, **options):
        folder = banks(template, **options)
        return lms.moodle(folder), lms.canvas(folder)[0].items

    return both


@pytest.fixture
def worksheet(banks):
    return banks(WORKSHEET, "lms: {versions: 2}, variant: {rows: 10}")


def asked(*bodies, points=1):
    return "".join(f"{{% question points={points} %}}{body}{{% endquestion %}}" for body in bodies)


def test_moodle(worksheet):
    questions = lms.moodle(worksheet)
    assert [question.kind for question in questions] == ["cloze"] * 2 + ["essay"] * 3
    assert len({question.element.findtext("idnumber") for question in questions}) == 5
    for field in (child for question in questions for child in question.element if child.get("format")):
        named = set(re.findall(r'@@PLUGINFILE@@/([^"]+)', field.findtext("text")))
        assert named == {file.get("name") for file in field.iter("file")}
    for number, cloze in enumerate(questions[:2], 1):
        assert [gap.kind for gap in cloze.gaps] == ["NUMERICAL"] * 3 + ["MULTICHOICE"] + ["NUMERICAL"] * 15
        for gap in (gap for gap in cloze.gaps if gap.kind == "NUMERICAL"):
            right, tolerance = gap.number
            wrong = (
                float(re.fullmatch(r"%0%(-?[\d.]+):[\d.]+#.*", option)[1])
                for option in gap.options[len(gap.right) :]
            )
            assert all(abs(value - right) > tolerance for value in wrong)
        data = pd.read_csv(io.BytesIO(cloze.files[f"sheet_{number:03}.csv"]))
        slope = stats.linregress(data.Weight, data.WingLength).slope
        assert cloze.gaps[0].number[0] == pytest.approx(slope, rel=6e-4)


def test_moodle_through_an_independent_parser(worksheet):
    parsed = parse_file(str(worksheet / "moodle.xml"))["cloze"]
    assert [question.name[-10:] for question in parsed] == ["version 01", "version 02"]
    for question in parsed:
        kinds = [gap.sub_type for gap in question.gaps if re.match(r"\{?\d+:[A-Z]", gap.raw_content)]
        assert (kinds.count("NUMERICAL"), kinds.count("MULTICHOICE"), len(kinds)) == (18, 1, 19)


def test_canvas(worksheet):
    with zipfile.ZipFile(worksheet / "canvas.zip") as package:
        listed = ElementTree.fromstring(package.read("imsmanifest.xml")).iterfind(".//{*}file")
        assert {file.get("href") for file in listed} == set(package.namelist()) - {"imsmanifest.xml"}
    quizzes = lms.canvas(worksheet)
    items = [item for quiz in quizzes for item in quiz.items]
    assert len({item.element.get("ident") for item in items}) == len(items) == 2 * (19 + 3)
    for quiz in quizzes:
        assert sum(round(100 * item.points) for item in quiz.items) == 100 * quiz.points == 1600
    for item in items:
        assert "<table" in item.text
        assert len(item.text.encode()) < 16_384
        assert set(re.findall(r'FILEBASE%24/files/([^"]+)', item.text)) <= set(quizzes[0].files)
        if item.kind == "numerical":
            assert item.text.count("[?]") == 2
        if item.kind == "numerical" and item.right:
            exact, low, high = (Decimal(str(number)) for number in (*item.right, *item.ranges[0]))
            assert high - exact == exact - low
            assert exact == round(exact, 4)
    # Only the table's tiny p-value may be given as 0.
    for quiz in quizzes:
        lopsided = [item for item in quiz.items if item.kind == "numerical" and not item.right]
        assert [item.ranges for item in lopsided] in ([], [[(0, 0.0001)]])


def test_text_before_between_and_after_the_questions_is_kept(both):
    [cloze], items = both(f"Before. {asked('{{ blank(1) }}')} Between. {asked('{{ blank(2) }}')} After.")
    assert re.findall("Before|Between|After", cloze.text) == ["Before", "Between", "After"]
    passages = [re.findall("Before|Between|After", item.text) for item in items]
    assert passages == [["Before"], ["Before", "Between", "After"]]


def test_what_is_asked_outside_any_question_is_kept_in_order(both):
    questions, items = both(
        asked("First {{ blank(1) }}") + 'Second {{ blank(2) }} {{ m.table("conditions", blank=true) }} Last.'
    )
    assert [question.kind for question in questions] == ["cloze", "essay"]
    assert "Independence, Verdict: Unknown" in words(questions[1].solution)
    assert [(item.kind, item.right) for item in items] == [
        ("numerical", ["1"]),
        ("numerical", ["2"]),
        ("essay", []),
    ]
    assert "Last." in items[-1].text


def test_a_figure_that_a_later_part_cites_is_kept(both):
    (cloze, essay), items = both(
        '{% question %}{% part points=1 %}Describe it. {{ m.figure(id="plot") }}{% endpart %}'
        '{% part points=1 %}{{ ref("plot") }} has {{ blank(8) }} points.{% endpart %}'
        "{% part points=1 %}{{ blank(2) }}{% endpart %}{% endquestion %}"
    )
    assert [len(lms.images(question.text)) for question in (cloze, essay, *items)] == [1, 1, 1, 1, 0]


def test_the_authors_own_images_are_attached(both):
    photo = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(photo, "JPEG")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0H4V2H0" fill="red"/></svg>'
    files = {"templates/a.jpg": photo.getvalue(), "templates/b.svg": svg}
    [cloze], _ = both(asked("![Teal](a.jpg) ![Red](b.svg) {{ blank(1) }}"), files=files)
    first, second = (cloze.files[name] for name, _ in lms.images(cloze.text))
    assert first == photo.getvalue()
    drawing = Image.open(io.BytesIO(second))
    assert drawing.width / drawing.height == pytest.approx(2, rel=0.01)
    assert drawing.convert("RGB").getpixel((drawing.width // 2, drawing.height // 2)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("answer", "typed"),
    [
        ('"positive"', "positive"),
        ('"R&D #1 <b>"', "R&D #1 <b>"),
        ('"Cook\'s distance"', "Cook's distance"),
        ("-0.5 | number(1)", "-0.5"),
        ('"{a}"', "{a}"),
    ],
)
def test_a_short_answer_accepts_what_a_student_types(both, answer, typed):
    [cloze], [item] = both(asked(f"It is {{{{ blank({answer}) }}}} in direction."))
    assert (cloze.gaps[0].kind, item.kind) == ("SHORTANSWER", "short_answer")
    assert cloze.gaps[0].grade(typed) == item.grade(typed) == 1


def test_a_tilde_is_no_wildcard(both):
    [cloze], [item] = both(asked('{{ short_text("Formula", "y ~ x") }}'))
    for typed, credit in {"y ~ x": 1, " Y ~ X ": 1, "y + z ~ x": 0, "y = x": 0}.items():
        assert cloze.gaps[0].grade(typed) == item.grade(typed) == credit


def test_a_long_title_with_slashes_and_brackets_names_one_category(banks):
    folder = banks(f"# /a/b x < y {'long ' * 80}\n" + asked("{{ blank(1) }}"))
    [[_, top, name]] = lms.moodle_categories(folder)
    assert top == "top"
    assert name.startswith("/a/b x ")
    assert "<" not in name
    assert len(name) <= lms.MAX_NAME_LENGTH
    assert len(lms.moodle(folder)) == len(lms.canvas(folder)) == 1


def test_the_margin_of_a_minute_number_fits_in_moodle(both):
    [cloze], _ = both(asked("{{ blank(1.5e-280) }}"))
    assert cloze.gaps[0].grade("1.5e-280") == 1


def test_the_key_gives_the_margin_of_a_blank_in_a_formula(build):
    reports = build("$a = {{ blank(2.5, 1, 0.3) }}$ and $$b = {{ blank(7.5, 1, 0.4) }}$$")
    assert re.findall(r"accept ±[\d.]+", (reports / "private/sheet-key.html").read_text()) == [
        "accept ±0.3",
        "accept ±0.4",
    ]
    assert "±" not in words((reports / "public/sheet.html").read_text())


def test_written_parts_become_essays_that_suit_every_version(banks):
    why = "Why is {{ m.hand.mean_x }} typical?\n\nBe brief. {% answer %}It is {{ m.sigma }}.{% endanswer %}"
    template = asked("{{ blank(1) }} {{ blank(2) }} {{ blank(3) }}") + asked(why, points=2.5)
    folder = banks(template, "lms: {versions: 2}, variant: {rows: 10}")
    first, second, essay = lms.moodle(folder)
    assert "Write in the box for Question 2, below." in words(first.text)
    assert words(essay.text) == "Question 2 Be brief. Give your answer for Question 2 of the sheet above."
    assert re.fullmatch(r"Version 01 It is [\d.]+ Version 02 It is [\d.]+", words(essay.solution))
    assert essay.marks / first.marks == essay.marks / second.marks == 2.5
    for quiz in lms.canvas(folder):
        assert [item.points for item in quiz.items] == [0.33, 0.34, 0.33, 2.5]


@pytest.mark.parametrize(
    "template",
    [
        asked("{{ blank(1) }} {{ blank(2) }} {% answer points=1.5 %}So.{% endanswer %}", points=4),
        "{{ ready.line(m, points=4, written=1.5) }}",
    ],
)
def test_writing_beside_blanks_can_have_points(banks, template):
    folder = banks(template, "lms: {versions: 1}, versions: [A]", formats=("html", "pdf"))
    cloze, essay = lms.moodle(folder)
    assert essay.marks / cloze.marks == 1.5 / 2.5
    assert [item.points for item in lms.canvas(folder)[0].items] == [1.25, 1.25, 1.5]
    assert list(pd.read_csv(folder / "answers.csv").points) == [1.25, 1.25, 1.5]


def test_the_key_says_what_the_writing_is_worth(build):
    key = build("{{ ready.line(m, written=1.5) }}") / "private/sheet-key.html"
    assert "1.5 points for this." in words(key.read_text())


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (asked("{{ blank(1) }}{% answer points=1 %}So.{% endanswer %}"), "so that its blanks get some"),
        (asked("{% answer points=1 %}So.{% endanswer %}", points=2), "just that"),
        (asked("{% part %}{% answer points=1 %}So.{% endanswer %}{% endpart %}"), "1a's own 0"),
        ("{% answer points=1 %}So.{% endanswer %}", "inside a question"),
    ],
)
def test_points_for_writing_must_add_up(build, template, message):
    with pytest.raises(InputError, match=message):
        build(template)


def test_a_sheet_of_words_alone_is_one_essay(both):
    [essay], items = both(asked("Why?", "How?", points=2))
    assert (essay.kind, essay.marks) == ("essay", 4)
    assert [(item.kind, item.points) for item in items] == [("essay", 2)] * 2


def test_parts_share_the_points_that_only_their_question_states(both):
    parts = "{% part %}{{ blank(1) }}{% endpart %}{% part %}{{ blank(2) }}{{ blank(3) }}{% endpart %}"
    [cloze], items = both(asked(parts, points=4))
    assert [gap.weight for gap in cloze.gaps] == [item.points for item in items] == [2, 1, 1]


def test_options_keep_their_latex(both):
    options = [r"\frac{S_{xy}}{S_{xx}}", r"\frac{a}{b}", r"\rho"]
    [cloze], [item] = both(
        asked("{{ choice(" + "".join(f'"${option}$", ' for option in options) + 'correct="C") }}')
    )
    assert re.findall(r"<li>\\\((.*?)\\\)</li>", cloze.text) == options
    assert item.options == [rf"\({option}\)" for option in options]
    assert (cloze.gaps[0].right, item.right) == (["C"], ["c2"])


def test_moodles_filters_are_kept_off_text_and_listings(both):
    [cloze], _ = both(
        asked("Take log(y), (n) and (h) :-) $x$\n\n```r\nf <- function() { 1 }\n```\n{{ blank(1) }}")
    )
    assert re.findall(r'<span class="nolink">(.*?)</span>', cloze.text) == ["(y)", "(n)", "(h)", ":-)"]
    [listing] = re.findall(r"<pre><code>(.*?)</code>", cloze.text)
    assert not set("<{}") & set(listing)
    assert unescape(listing) == "f <- function() { 1 }"


def test_canvas_loads_its_typesetter_for_a_displayed_formula(both):
    _, [item] = both(asked(r"\[a < b\] {{ blank(1) }}"))
    assert r"\(\displaystyle a &lt; b\)" in item.text


@pytest.mark.parametrize("value", [0.01, -0.01])
def test_words_earn_no_marks_in_canvas(both, value):
    _, [near, zero] = both(asked(f"{{{{ blank({value}, 2, 0.05) }}}} {{{{ blank(0) }}}}"))
    assert zero.kind == "short_answer"
    for item in (near, zero):
        assert [item.grade(typed) for typed in ("0", "0.00", "none", "0.07")] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("blank", "advice"),
    [
        ("12345.6", None),
        ("12345.6, 0", "as a whole number"),
        ("12346", "as a whole number"),
        ("25.93456, 4", "to 4 decimal places"),
        ("25.93456", None),
        ("8", None),
        ("25.93456, 2, 0", "to 2 decimal places"),
        ("0.001, 2", None),
    ],
)
def test_students_are_told_when_four_figures_are_too_few(both, blank, advice):
    [cloze], [item] = both(asked(f"{{{{ blank({blank}) }}}}"))
    for text in (cloze.text, item.text):
        assert re.findall(r"as a whole number|to \d decimal places", text) == ([advice] if advice else [])


def test_a_percentage_is_asked_for_as_one(both):
    [cloze], items = both(asked('{{ m.table("coverage", blank=true) }}'))
    assert len(re.findall(r"\}%", cloze.text)) == len(cloze.gaps) == 6
    assert "[?]%" in words(items[0].text)


def test_a_wide_table_asks_for_each_blank_once(both):
    [cloze], _ = both(asked("{% set b = blank %}{{ table(range(14) | list, [[" + "b(7), " * 14 + "]]) }}"))
    assert cloze.text.count("<table") > 1
    assert len(cloze.gaps) == 14


def test_any_character_leaves_the_xml_well_formed(both):
    [cloze], [item] = both("# A/B & <C> \x0b\n" + asked('a]]>b \x01 & {{ blank("\x02<") }}'))
    assert "a]]>b" in words(cloze.text)
    assert "a]]>b" in words(item.text)


@pytest.mark.parametrize(
    ("template", "message"),
    [("Only prose.", "needs a question"), ("{% if key %}{{ blank(1) }}{% endif %}", "different questions")],
)
def test_what_cannot_be_a_bank(banks, template, message):
    with pytest.raises(InputError, match=message):
        banks(template)

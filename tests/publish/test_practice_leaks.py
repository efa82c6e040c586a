"""A practice page shows answers on purpose, but none that a private key has."""

import re

import pytest
from projects import BIRDS

from fitsheet import InputError

TREES = "  trees: {file: data/trees.csv}\nmodels:\n  trees: {data: trees, formula: Volume ~ Girth}\n"
FILES = {
    "data/trees.csv": "Girth,Volume\n8.3,10.3\n10.5,16.4\n11.0,18.2\n12.9,22.2\n14.2,31.7\n17.3,55.4\n",
    "data/roster.csv": "id\n" + "".join(f"s{number}\n" for number in range(40)),
}
DRAWN = "variant: {model: birds, rows: 8}"
CLASS = f"roster: data/roster.csv, {DRAWN}"
SLOPE = '{{ numeric("Slope", m.slope) }}'
WIDER = 'Which is wider?\n\n{{ choice("The CI", "The PI", correct="B", shuffle=true) }}'


def question(body, title="One"):
    return f'{{% question "{title}" %}}\n{body}\n{{% endquestion %}}\n'


@pytest.fixture
def build_both(build):
    """Build the practice page `sheet` beside `graded`, which by default has the same template."""

    def build_both(template, graded="", practice=f"practice: 2, {DRAWN}", own_template=None, **options):
        config = BIRDS.replace("models:\n", TREES).replace("sheet.md.j2", f"sheet.md.j2, {practice}")
        config += f"  graded: {{template: graded.md.j2, {graded}}}\n"
        start = "{% set m = models.birds %}"
        files = {
            "config/config.yaml": config,
            "templates/sheet.md.j2": start + template,
            "templates/graded.md.j2": start + (own_template or template),
        }
        return build(files=FILES | files, **options)

    return build_both


@pytest.mark.parametrize(
    ("fixed", "quoted"),
    [
        (WIDER, "The PI"),
        ('{{ true_false("The line passes through both means.", true) }}', "True"),
        ('{{ short_text("Going beyond the data is", "extrapolation") }}', "extrapolation"),
        ('{{ matching({"b": "The slope", "a": "The intercept"}) }}', "The slope"),
        ("A line has {{ blank(2) }} coefficients.", "2"),
        ('{{ true_false("Trees differ.", models.trees.slope.p < 0.05) }}', "True"),
        ("Does it show a cause? {% answer %}No, only a link.{% endanswer %}", "No, only a link."),
    ],
)
def test_an_answer_that_no_draw_changes_is_refused(tmp_path, fixed, quoted, build_both):
    template = question(SLOPE) + question(fixed, "Two")
    with pytest.raises(
        InputError, match=f"give away “{quoted}”, which answers Question 2 of graded"
    ) as error:
        build_both(template, CLASS)
    assert re.match(r"templates/sheet.md.j2, line [5-7]", error.value.place)
    assert "Question 1" not in error.value.message
    assert not (tmp_path / "reports/public").exists()


@pytest.mark.parametrize("graded", ["", f"versions: [A, B], {DRAWN}", "private: true, lms: {versions: 2}"])
def test_a_number_from_shared_data_is_refused_however_it_is_asked(graded, build_both):
    private = question(SLOPE + '{{ numeric("For trees", models.trees.slope) }}')
    practice = question(SLOPE + "{% answer %}Trees have {{ models.trees.slope | number(1) }}.{% endanswer %}")
    with pytest.raises(InputError, match=r"give away '4\.\d', which answers Question 1 of graded"):
        build_both(practice, graded, own_template=private)


def test_the_real_data_are_refused_until_their_key_is_released(build_both):
    template = question("Find the slope. {% answer %}It is {{ m.slope }}.{% endanswer %}")
    with pytest.raises(InputError, match="Question 1 of graded, whose key is private"):
        build_both(template, practice="practice: 1")
    assert (build_both(template, "key: public", practice="practice: 1") / "public/sheet.html").exists()


def test_a_question_in_any_pool_is_refused_until_it_is_dropped(build_both):
    others = "".join(question(f'{{{{ numeric("Times {n}", {n} * m.slope) }}}}') for n in range(2, 7))
    private = f"{{% pool 1 %}}{others}{question(WIDER)}{{% endpool %}}"
    practice = question(SLOPE) + question(WIDER, "Another title")
    with pytest.raises(InputError, match=r"The PI.*with `drop`"):
        build_both(practice, CLASS, own_template=private)
    reports = build_both(practice, CLASS, f"practice: 2, drop: [2], {DRAWN}", own_template=private)
    assert "The PI" not in (reports / "public/sheet.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("graded", ["", CLASS])
def test_the_same_questions_on_other_data_pass(graded, build_both):
    """The decision, the degrees of freedom, t and the prose are alike, and means often agree by chance."""
    template = "{{ ready.all(m) }}" + question('{{ numeric("Mean", mean(m.y.values)) }}')
    reports = build_both(template, graded, practice=f"practice: 4, {DRAWN}")
    assert "Set 4 of 4" in (reports / "public/sheet.html").read_text()


def test_a_ready_made_explanation_with_no_numbers_passes(build_both):
    assert build_both("{{ ready.overall_test(m) }}", CLASS).exists()


def test_a_drawn_number_that_equals_a_private_answer_by_chance_passes(build_both):
    practice = question('{{ numeric("Mean", mean(m.x.values), decimals=4) }}')
    page = (build_both(practice, own_template=question(SLOPE)) / "public/sheet.html").read_text()
    mean = re.search(r'class="filled">(1\d\d\.\d{4})<', page)[1]
    reports = build_both(practice, own_template=question(f'{{{{ numeric("Sum", {mean}, decimals=4) }}}}'))
    assert mean in (reports / "public/sheet.html").read_text()


def test_a_sample_that_a_student_also_has_is_refused(build_both):
    """There are only eight ways to take seven of the eight birds."""
    sample = "variant: {model: birds, draw: sample, rows: 7}"
    with pytest.raises(InputError, match=r"Set \d of the .* same data as version \w of graded") as error:
        build_both(question(SLOPE), f"versions: [A, B, C, D, E], {sample}", f"practice: 4, {sample}")
    assert error.value.place.endswith("config.yaml, line 12")


def test_a_sample_of_every_row_is_the_real_data(build_both):
    practice = question('{{ numeric("Another label", m.slope, decimals=2) }}')
    with pytest.raises(InputError, match="Question 1 of graded"):
        build_both(practice, "", "practice: 2, variant: {draw: sample, rows: 8}", question(SLOPE))


@pytest.mark.parametrize(
    "fixed",
    [
        '{{ choice(models.trees.slope | number(2), "Neither", correct="A") }}',
        "{% answer %}{{ m.slope }}. Quote ZEBRA-4417.{% endanswer %}",
        "{% answer %}A slope is the rise in the line over one unit.{% endanswer %}",
    ],
)
def test_a_right_option_a_code_word_and_a_sentence_are_found_in_other_questions(fixed, build_both):
    private = question(
        '{{ numeric("Trees", models.trees.slope) }} {% answer %}Say ZEBRA-4417.{% endanswer %}'
    )
    private += question("Define. {% answer %}A slope is the rise in the line over one unit.{% endanswer %}")
    with pytest.raises(InputError, match="would give away"):
        build_both(question(SLOPE + fixed), own_template=private)


def test_a_fixed_explanation_is_refused_unless_it_is_given(build_both):
    words = "Divide the sum of products by the sum of squares."
    with pytest.raises(InputError, match="give away “divide the sum"):
        build_both(question(SLOPE + f"{{% answer %}}{words}{{% endanswer %}}"))
    assert build_both(question(SLOPE + f'{{% answer %}}{{{{ given("{words}") }}}}{{% endanswer %}}')).exists()


def test_a_choice_that_follows_the_lesson_passes(build_both):
    lessons = "variant: {rows: 8, lessons: {up: {}, down: {effect: -1}}}"
    template = question(
        '{{ choice("It rises", "It falls", correct="A" if lesson == "up" else "B") }}' + SLOPE
    )
    assert build_both(template, f"versions: [A, B], {lessons}", f"practice: 1, {lessons}").exists()


def test_other_pages_are_still_checked_and_may_show_a_practice_answer(build_both):
    shows = "The slope is {{ m.slope }}."
    assert (build_both(question(SLOPE), "", "practice: 1", shows) / "public/sheet.html").exists()
    with pytest.raises(InputError, match=r"would show .* of graded"):
        build_both(question(SLOPE), own_template=shows + question(SLOPE))


def test_a_question_may_not_show_its_own_answer(build):
    with pytest.raises(InputError, match=r"Before its solutions are opened.* Question 1 of sheet"):
        build(question("It is {{ m.slope }}. " + SLOPE), document="practice: 2")


@pytest.mark.slow
def test_the_pdf_is_checked_as_any_other(build):
    files = {"templates/custom.css": "h1::after { content: ' 12.345' }"}
    template = question('{{ numeric("Total", 12.345, decimals=3) }}')
    with pytest.raises(InputError, match=r"reports/public/sheet\.pdf would show '12\.345'"):
        build(template, files, formats=["pdf"], document="practice: 1")

"""A response is held against the key, and then against the key worked from the student's own answers."""

import numpy as np
import pytest
from document.composing import composed
from helpers import ROOT
from projects import new_project
from scipy import stats

from fitsheet.document.layout import Layout
from fitsheet.document.tree import Document
from fitsheet.marking.judging.marks import mark_paper
from fitsheet.marking.judging.resemblance import resemblances
from fitsheet.marking.results import Script, Submission
from fitsheet.record.holder import Holder
from fitsheet.record.keys import paper_of

X, Y = np.loadtxt(ROOT / "data/birds.csv", delimiter=",", skiprows=1, unpack=True)
LINE = stats.linregress(X, Y)
SHEET = """{{ m.table("data") }}
{% question points=9 %}
{{ numeric("Slope", m.slope, id="b") }}{{ numeric("Intercept", m.intercept, id="a") }}
{{ numeric("At 150 g", m.predict(150).estimate, "cm", id="fit") }}
{{ numeric("df", m.df, id="df") }}{{ numeric("SE", m.slope.se, id="se") }}
{{ numeric("t", m.slope.t, id="t") }}
{{ numeric("p", m.slope.p, id="p") }}
{{ choice("Reject", "Retain", correct="A" if m.slope.p < 0.05 else "B", id="test") }}
{{ numeric("R2", m.r_squared, id="r2") }}
{% endquestion %}
{% question points=2 %}Explain.{% answer %}So.{% endanswer %}{% endquestion %}"""


def paper_from(key, id="1"):
    return paper_of(key, Holder("student", id), Layout())


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return paper_from(Document.load(build(SHEET).parent / "results/documents/sheet-key.json"))


def marked(paper, **responses):
    """The marks by item id. Numbers are written to four figures, and any other item is left empty."""
    written = {name: text if isinstance(text, str) else f"{text:.4g}" for name, text in responses.items()}
    empty = {item.item_id: "" for item in paper.items}
    return {mark.item_id: mark for mark in mark_paper(paper, Submission(id="1", responses=empty | written))}


def outcomes(paper, **responses):
    marks = marked(paper, **responses)
    return [marks[name].outcome for name in responses]


def test_right_answers_earn_their_points_and_empty_ones_none(paper):
    marks = marked(paper, b=LINE.slope, t=LINE.slope / LINE.stderr, test="a")
    assert {name for name, mark in marks.items() if mark.points} == {"b", "t", "test"}
    assert (marks["a"].outcome, marks["a"].points) == ("blank", 0)


def test_one_slip_costs_one_mark_and_each_carried_mark_names_its_source(paper):
    a = Y.mean() - 0.15 * X.mean()
    marks = marked(paper, b=0.15, a=a, fit=a + 0.15 * 150, se=LINE.stderr, t=0.15 / LINE.stderr)
    assert [marks[name].points for name in ("b", "a", "fit", "se", "t")] == [0, 1, 1, 1, 1]
    assert [marks[name].carried_from for name in ("a", "fit", "t")] == [["b"], ["b"], ["b"]]


def test_a_mark_that_follows_from_two_slips_names_both(paper):
    assert marked(paper, b=0.15, a=3, fit=3 + 0.15 * 150)["fit"].carried_from == ["b", "a"]


def test_a_second_slip_is_not_carried(paper):
    a = Y.mean() - 0.15 * X.mean()
    assert outcomes(paper, b=0.15, a=1.01 * a) == ["wrong", "wrong"]


def test_a_student_may_go_on_with_more_figures_than_they_wrote(paper):
    assert outcomes(paper, b=0.18524, a=Y.mean() - 0.18524 * X.mean()) == ["wrong", "carried"]


def test_the_rounding_of_right_answers_excuses_only_what_follows_from_it(paper):
    b, a = (float(f"{value:.4g}") for value in (LINE.slope, LINE.intercept))
    by_shortcut = np.sqrt((Y @ Y - a * Y.sum() - b * X @ Y) / 6 / np.sum((X - X.mean()) ** 2))
    assert outcomes(paper, b=b, a=a, se=by_shortcut)[-1] == "carried"
    for share in (0.9, 0.97, 1.03, 1.1):
        assert outcomes(paper, b=b, a=a, se=share * by_shortcut)[-1] == "wrong"


def test_a_decision_follows_the_students_own_t(paper):
    assert outcomes(paper, t=1.9, p=2 * stats.t.sf(1.9, 6), test="B") == ["wrong", "carried", "carried"]
    assert outcomes(paper, t=3.1, test="B") == ["wrong", "wrong"]
    assert outcomes(paper, b=0.02, t=LINE.slope / LINE.stderr, test="B") == ["wrong", "right", "wrong"]
    assert outcomes(paper, test="B") == ["wrong"]


def test_wrong_degrees_of_freedom_are_carried(paper):
    t = LINE.slope / LINE.stderr
    assert outcomes(paper, df="7", t=t, p=2 * stats.t.sf(t, 7)) == ["wrong", "right", "carried"]


@pytest.mark.parametrize("slope", [0, 1, 1e-9, 1e6])
def test_a_degenerate_value_carries_nothing(paper, slope):
    a = Y.mean() - slope * X.mean()
    marks = marked(paper, b=slope, a=a, t=slope / LINE.stderr)
    assert [marks[name].points for name in ("b", "a", "t")] == [0, 0, 0]
    assert marks["a"].not_carried_from == ["b"]


def test_a_t_of_zero_earns_no_decision(paper):
    assert outcomes(paper, t=0, p=1, test="B") == ["wrong", "wrong", "wrong"]


def test_a_known_mistake_is_named_and_then_carried(paper):
    swapped = stats.linregress(Y, X).slope
    marks = marked(paper, b=swapped, a=Y.mean() - swapped * X.mean(), r2=LINE.rvalue)
    assert (marks["b"].outcome, marks["b"].mistake, marks["b"].points) == ("mistake", "swapping x and y", 0)
    assert (marks["a"].outcome, marks["r2"].mistake) == ("carried", "reporting r")


@pytest.mark.parametrize(
    ("item", "text", "outcome"),
    [
        # The p-value is 0.00019, R² is 0.9158, and the intercept is 8.423.
        ("p", "< 0.001", "right"),
        ("p", "<0.0001", "wrong"),
        ("p", "< 0.05", "unreadable"),
        ("p", "> 0.05", "wrong"),
        ("b", "< 1", "unreadable"),
        ("r2", "91.58%", "right"),
        ("r2", "91.58", "unreadable"),
        ("r2", "0.9158%", "unreadable"),
        ("a", "8,423", "right"),
        ("a", "8,523", "wrong"),
        ("a", "1e999", "unreadable"),
        ("test", "A or B", "unreadable"),
    ],
)
def test_what_is_doubtful_waits_for_the_instructor(paper, item, text, outcome):
    mark = marked(paper, **{item: text})[item]
    assert mark.outcome == outcome
    assert (mark.points is None) == bool(mark.problem) == (outcome == "unreadable")


def test_nothing_that_was_not_seen_is_scored_zero(paper):
    partial = Submission(id="1", responses={"b": "0.125"}, conflicts={"b": ["0.125", "0.2"]})
    for submission in (None, partial):
        script = Script(
            id="1", paper="", has_submission=bool(submission), marks=mark_paper(paper, submission)
        )
        assert (script.total, script.unmarked, script.out_of) == (0, 11, 11)


def test_a_written_answer_waits_unless_it_is_empty(paper):
    assert marked(paper, **{"2-written": "Because."})["2-written"].points is None
    assert marked(paper)["2-written"].points == 0


def test_a_dropped_item_earns_nothing_but_is_still_carried_from(paper):
    submission = Submission(id="1", responses={"b": "0.15", "a": f"{Y.mean() - 0.15 * X.mean():.4g}"})
    first = mark_paper(paper, submission, dropped={"b"})[0]
    assert (first.item_id, first.outcome) == ("a", "carried")


def test_words_are_right_in_any_case_and_a_near_miss_is_shown_to_the_instructor():
    paper = paper_from(composed('{{ short_text("It is", "extrapolation", id="w") }}', is_key=True))
    found = [
        outcomes(paper, w=text)[0] for text in ("Extrapolation.", "extrapolaton", "an extrapolation", "bias")
    ]
    assert found == ["right", "unreadable", "unreadable", "wrong"]


def test_a_step_that_breaks_down_is_named_and_is_no_carry():
    key = composed('{% set v = 8 / 2 %}{{ blank(v, id="v") }} {{ blank(sqrt(v), id="s") }}', is_key=True)
    marks = marked(paper_from(key), v=-9, s=3)
    assert (marks["s"].outcome, marks["s"].not_carried_from) == ("wrong", ["v"])


@pytest.mark.parametrize("df", ["m.n - 2", "m.n - 1 - 1", "m.df"])
def test_the_authors_whole_numbers_are_carried(tmp_path_factory, df):
    template = f"""{{{{ m.table("data") }}}}{{% set df = {df} %}}
    {{{{ numeric("n", m.n, id="n") }}}}{{{{ numeric("df", df, id="df") }}}}
    {{{{ numeric("t", qt(0.975, df), id="own") }}}}{{{{ numeric("p", m.slope.p, id="p") }}}}"""
    with new_project(tmp_path_factory) as build:
        paper = paper_from(Document.load(build(template).parent / "results/documents/sheet-key.json"))
    later = {"own": stats.t.ppf(0.975, 7), "p": 2 * stats.t.sf(LINE.slope / LINE.stderr, 7)}
    assert outcomes(paper, n="8", df="7", **later) == ["right", "wrong", "carried", "carried"]
    assert outcomes(paper, n="9", df="7", **later) == ["wrong", "carried", "carried", "carried"]


def test_a_wrong_count_of_rows_is_carried_and_an_equal_count_of_others_is_not_touched():
    template = """{% set x, y = c(1, 5, 7, 9), c(2, 3, 4, 8) %}{% set k = sum(x > 4) %}
    {{ blank(k, id="k") }} {{ blank(length(x), id="n") }} {{ blank(k / length(x), id="share") }}
    {{ blank(sum(y) / length(y), id="other") }}"""
    paper = paper_from(composed(template, is_key=True))
    assert outcomes(paper, k="2", n="5", share=0.4, other=17 / 5) == ["wrong", "wrong", "carried", "wrong"]


@pytest.mark.parametrize(
    ("asked", "reject", "retain", "response"),
    [
        ('blank(ANSWER, id="d")', '"reject"', '"retain"', "retain"),
        ('choice("Reject", "Retain", correct=ANSWER, id="d")', '"A"', '"B"', "B"),
        ('true_false("We reject.", ANSWER, id="d")', "true", "false", "false"),
    ],
)
def test_a_decision_that_is_written_in_two_branches_is_carried(asked, reject, retain, response):
    template = """{%% set t = 6 / 2 %%}{{ blank(t, id="t") }}
    {%% if t > 2 %%}{{ %s }}{%% else %%}{{ %s }}{%% endif %%}"""
    branches = tuple(asked.replace("ANSWER", answer) for answer in (reject, retain))
    paper = paper_from(composed(template % branches, is_key=True))
    assert outcomes(paper, t=1.5, d=response) == ["wrong", "carried"]
    assert outcomes(paper, t=2.5, d=response) == ["wrong", "wrong"]


def test_two_branches_that_ask_different_things_are_no_decision():
    template = """{% set t = 6 / 2 %}{{ blank(t, id="t") }}
    {% if t > 2 %}{{ choice("Yes", "No", correct="A", id="d") }}
    {% else %}{{ choice("No", "Yes", correct="B", id="d") }}{% endif %}"""
    assert outcomes(paper_from(composed(template, is_key=True)), t=1.5, d="B") == ["wrong", "wrong"]


def test_answers_that_fit_another_students_key_are_noted():
    template = '{% for i in range(4) %}{{ blank(base + i, id="q" ~ i) }} {% endfor %}'
    papers = {
        id: paper_from(composed(template, is_key=True, base=base), id)
        for id, base in {"1": 10.5, "2": 20.5, "3": 30.5}.items()
    }

    def script(id, *values):
        marks = marked(papers[id], **{f"q{index}": value for index, value in enumerate(values)})
        return Script(id=id, paper=id, has_submission=True, marks=list(marks.values()))

    scripts = [script("1", 20.5, 21.5, 22.5, 13.5), script("2", 20.5, 21.5, 22.5), script("3", 10.5, 11.5, 7)]
    [found] = resemblances(scripts, papers)
    assert (found.id, found.other, found.item_ids) == ("1", "student 2", ["q0", "q1", "q2"])

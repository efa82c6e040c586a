"""The instructor's summary pools only what is alike, and says only what the marks show."""

import pytest
from helpers import words
from marking.marked_class import key_of, script_of

from fitsheet.config.schema import Course
from fitsheet.document.sources import read_source
from fitsheet.document.tree import plain
from fitsheet.marking.results import Marked, Notice, Resemblance
from fitsheet.marking.returning import difficulty
from fitsheet.marking.returning.pages import item_name
from fitsheet.marking.returning.spread import Spread
from fitsheet.marking.returning.summary import Summary
from fitsheet.marking.returning.tallies import tallies
from fitsheet.marking.returning.written import written_tallies
from fitsheet.pipeline.planning.pages import SCREEN_TEMPLATES
from fitsheet.record.holder import Holder
from fitsheet.writers.page import Theme

SUM = '{% question points=2 %}{{ numeric("Sum", 6, id="n") }}{% endquestion %}'


def tallied(papers):
    """`papers` has a key and a list of responses, by holder."""
    scripts = [
        script_of(key, responses, f"{holder.id}{index}", holder)
        for holder, (key, rows) in papers.items()
        for index, responses in enumerate(rows)
    ]
    return tallies(((holder.stem, key) for holder, (key, _) in papers.items()), scripts)


def sums(**by_version):
    papers = {
        Holder("version", version): (key_of(SUM), [{"n": text} for text in texts])
        for version, texts in by_version.items()
    }
    (tally,) = tallied(papers)
    return tally.entries


def names(found):
    return [(plain(item_name(tally)), len(tally.entries)) for tally in found]


def test_unlike_questions_in_one_place_are_not_pooled():
    template = """{% question %}{{ numeric("Twice", 2 * n) }} of {{ n }}{% endquestion %}
{% question %}{{ numeric(word, 1) }}{% endquestion %}"""
    papers = {
        Holder("version", version): (key_of(template, n=n, word=word), [{}])
        for version, n, word in [("A", 3, "Mean"), ("B", 4, "Median"), ("C", 5, "Mean")]
    }
    assert names(tallied(papers)) == [("1: Twice", 3), ("2 in A and C: Mean", 2), ("2 in B: Median", 1)]


def test_a_pooled_question_is_one_wherever_it_stands():
    def key(*words):
        parts = "".join(f'{{% part %}}{{{{ numeric("{word}", 1) }}}}{{% endpart %}}' for word in words)
        return key_of(f"{{% question %}}{{% pool 2 %}}{parts}{{% endpool %}}{{% endquestion %}}")

    papers = {
        Holder("version", "A"): (key("Mean", "Mode"), [{}]),
        Holder("version", "B"): (key("Mode", "Sum"), [{}]),
    }
    assert names(tallied(papers)) == [
        ("1(a) in A: Mean", 1),
        ("1(a) in B; 1(b) in A: Mode", 2),
        ("1(b) in B: Sum", 1),
    ]


def test_personal_sheets_are_pooled_whatever_their_data_print():
    template = """{% question points=1 %}Why is {{ car }} far from {{ n }}?
{% answer %}{{ n }}{% endanswer %}{% endquestion %}"""
    papers = {
        Holder("student", car): (key_of(template, car=car, n=n), [{"1-written": "So."}])
        for car, n in [("Fiat", 3), ("Volvo", 4)]
    }
    (tally,) = written_tallies(tallied(papers)).values()
    assert [plain(entry.writing.model_answer) for entry in tally.entries] == ["3", "4"]


def test_unlike_written_questions_in_one_place_have_a_page_each():
    template = "{% question points=1 %}Define {{ word }}.{% answer %}So.{% endanswer %}{% endquestion %}"
    papers = {Holder("version", word): (key_of(template, word=word), [{}]) for word in ("bias", "power")}
    assert list(written_tallies(tallied(papers))) == ["1-written.html", "1-written.2.html"]


def test_the_commonest_option_goes_by_its_words_and_not_its_letter():
    def key(*options):
        return key_of(
            "{% question %}{{ choice(*options, correct='Cow', id='c') }}{% endquestion %}", options=options
        )

    papers = {
        Holder("version", "A"): (key("Ant", "Bee", "Cow"), [{"c": "A"}, {"c": "B"}, {"c": "C"}]),
        Holder("version", "B"): (key("Bee", "Cow", "Ant"), [{"c": "A"}, {"c": "A"}]),
    }
    (tally,) = tallied(papers)
    mistake = difficulty.commonest_mistake(tally.entries)
    assert (plain(mistake.wording), mistake.n_students) == ("picking “Bee”", 3)


def test_success_counts_a_blank_as_wrong_and_leaves_out_the_unmarked():
    entries = sums(A=["6", "7", "", "six-ish", "6"])
    assert difficulty.success_rate(entries) == 2 / 4
    assert difficulty.commonest_mistake(entries) is None


@pytest.mark.parametrize(
    ("by_version", "doubted"),
    [
        ({"A": "667777"}, []),
        ({"A": "6677777"}, [("", 2, 7)]),
        ({"A": ["7", "7", "7", "7", "", ""]}, []),
        ({"A": "666666", "B": "77777"}, [("B", 0, 5)]),
        ({"A": "6666", "B": "777777777"}, [("B", 0, 9)]),
        ({"A": "77777", "B": "77777"}, [("", 0, 10)]),
        ({"A": "77777", "B": "777"}, [("", 0, 8)]),
    ],
)
def test_a_key_is_doubted_when_under_a_third_agree(by_version, doubted):
    found = difficulty.doubts(sums(**by_version))
    assert [(doubt.version, doubt.n_right, len(doubt.entries)) for doubt in found] == doubted


def test_the_spread_leaves_out_a_zero_for_handing_nothing_in():
    key = key_of(SUM.replace("points=2", "points=30"))
    scripts = [script_of(key, responses) for responses in ({}, {}, {}, {}, {}, None)]
    for script, points in zip(scripts, [0, 9, 10, 11, 30, 0], strict=True):
        script.marks[0].points = points
    spread = Spread(scripts)
    assert spread.sentence == (
        "Out of 30 points, the mean is 12 and the median 10. "
        "The middle half run from 9 to 11, and all from 0 to 30."
    )
    assert spread.description.endswith(
        "1 from 0 to under 2; 1 from 8 to under 10; 2 from 10 to under 12; 1 from 30 to under 32."
    )


def test_the_page_gives_notices_as_text_and_says_whose_data_fit_whose_answers():
    key = key_of(SUM)
    scripts = [script_of(key, {"n": "7"}, "a1"), script_of(key, {"n": "6"}, "b2"), script_of(key, None, "c3")]
    scripts[1].name = "Sam South"
    marked = Marked(
        scripts=scripts,
        notices=[Notice(kind="damaged", id="c3", source="<b>.pdf", message="It cannot be opened.")],
        resemblances=[Resemblance(id="a1", other="student b2", item_ids=["n"])],
    )
    names = [*SCREEN_TEMPLATES, "marks.html.j2", "marks.css", "marks.js"]
    theme = Theme({name: read_source(name, is_own=False) for name in names}, Course())
    summary = Summary(marked, tallies([("handout", key)], scripts), Spread(scripts), histogram=None)
    text = words(summary.page([], "id", theme, links={}))
    assert "There are responses from 2 of 3 students. 1 grade is not final" in text
    assert "<b>.pdf: It cannot be opened." in text
    assert "c3 Something of theirs is listed under Submissions." in text
    assert "a1: 1 answer" in text
    assert "in question 1 fit the data of Sam South (b2)." in text
    assert "1: Sum 2 50% 0 0" in text

"""What counts as a change to an issued paper, and what an issued paper keeps."""

import pytest

from fitsheet import InputError
from fitsheet.document.blanks import Blanks
from fitsheet.document.builder import Builder
from fitsheet.document.compose import compose
from fitsheet.document.layout import Layout, numbers_for_all
from fitsheet.document.questions import Questions
from fitsheet.document.sources import Source
from fitsheet.document.tree import Blank, find
from fitsheet.errors import without_answers
from fitsheet.record.differences import differences, summary, would_renumber
from fitsheet.record.holder import Holder
from fitsheet.record.keys import paper_of, restore_ranges
from fitsheet.record.papers import Item, Paper


def key_and_layout(template, issued=None, seed=1, drop=()):
    sources = {"sheet.md.j2": Source(template, "templates/sheet.md.j2")}
    questions = Questions(Builder(sources, {}, True), [seed], issued=issued and issued.layout, drop=drop)
    key = compose("sheet.md.j2", None, "sheet", Blanks(questions), {}, has_cover=True)
    questions.refuse_unknown_drops()
    return key, questions.layout


def paper(template, issued=None, **options):
    key, layout = key_and_layout(template, issued, **options)
    return paper_of(key, Holder("version", "A"), layout)


def changes(before, after, **options):
    issued = paper(before)
    return differences(issued, paper(after, issued, **options))


def block(tag, body, options="points=1"):
    return f"{{% {tag} {options} %}}{body}{{% end{tag} %}}\n"


def number(label, value, options="points=1", tag="question"):
    return block(tag, f'{{{{ numeric("{label}", {value}) }}}}', options)


def answers(paper):
    return {item.item_id: item.answer for item in paper.items}


SHEET = """Due on 3 May.
{% question "Mass", points=2 %}A bird weighs 140 g, or 1,400 dg. Halve it.
{{ numeric("Half", 70.5, "g") }}{% answer %}It is 141 over 2.{% endanswer %}{% endquestion %}
{% question points=1 %}{{ choice("red", "green", "blue", correct="red") }}{% endquestion %}
{% question points=1 %}{{ short_text("Name", "slope", "gradient") }}{% endquestion %}
{% question points=3 %}Explain.{% answer %}About 12.5.{% endanswer %}{% endquestion %}
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Due on 3 May", "Hand it in by 10 June"),
        ("A bird weighs 140 g, or 1,400 dg.", "At 1400 dg (140 g), this is a *heavy* bird."),
        ('"Half"', '"Half of it, $m_1$"'),
        ('"Mass"', '"Weight"'),
        ("It is 141 over 2.", "It is 141 over 2, as in chapter 4."),
        ("It is 141 over 2.", "Divide."),
        ('"Mass",', '"Mass", id="mass",'),
    ],
)
def test_prose_may_change(old, new):
    assert old in SHEET
    assert changes(SHEET, SHEET.replace(old, new)) == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("140 g", "150 g", "Question 1 printed 140, and now prints 150"),
        ("140 g", "-140 g", "Question 1 printed 140, and now prints -140"),
        ("70.5", "70.6", "item 1-1 (Half) had the answer “70.5”, and now has “70.6”"),
        ('"g")', '"kg")', "had the unit “g”, and now has “kg”"),
        ('"g")', '"g", tolerance=2)', "had the tolerance unstated, and now has 2"),
        ('"g")', '"g", id="half")', "item 1-1 (Half) is no longer on the paper"),
        ("points=2", "points=4", "was worth 2 points, and is now worth 4"),
        ("points=3", "points=4", "item 4-written (Written answer) was worth 3 points"),
        ('correct="red"', 'correct="blue"', "had the answer “A”, and now has “C”"),
        ('"green"', '"pink"', "offered “green” where it now offers “pink”"),
        ('"green", "blue"', '"blue", "green"', "has its options in another order"),
        (', "gradient"', "", "accepted “slope”, “gradient”, and now accepts “slope”"),
        ("12.5", "13.5", "the worked answer to Question 4 printed 12.5, and now prints 13.5"),
        ("Explain.", '{{ numeric("New", 1) }}', "item 4-1 (New) was not on the paper"),
    ],
)
def test_any_other_edit_is_a_difference_that_can_be_corrected(old, new, said):
    found = changes(SHEET, SHEET.replace(old, new))
    assert said in "\n".join(summary({Holder("version", "A"): found}))
    assert not would_renumber([found])


def test_a_summary_names_one_student_counts_the_rest_and_can_hide_every_answer():
    found = changes(SHEET, SHEET.replace('correct="red"', 'correct="blue"').replace("70.5", "70.6"))
    lines = summary({Holder("student", f"s{number}"): found for number in range(200)})
    assert len(lines) == 2
    assert all("student s0" in line and "199 other papers" in line for line in lines)
    hidden = without_answers(InputError("\n".join(lines)))
    assert not [answer for answer in ("70.", "“", " C") if answer in hidden.replace("(Choice)", "")]


NAMED = [number(name, value, f'id="{name}", points=1') for name, value in (("a", 11), ("b", 22), ("c", 33))]
UNNAMED = [number(name, value) for name, value in (("Ant", 11), ("Bee", 22), ("Cat", 33))]
ESSAYS = [block("question", words) for words in ("Discuss ants.", "Discuss bees.", "Discuss cats.")]


@pytest.mark.parametrize(
    ("before", "after", "drop"),
    [
        (NAMED, [NAMED[0], NAMED[2]], []),
        (NAMED, [NAMED[2], NAMED[0]], []),
        (NAMED, NAMED, ["b"]),
        (NAMED, [NAMED[0], NAMED[2]], ["2"]),
        (UNNAMED, UNNAMED, ["2"]),
        ([UNNAMED[0], NAMED[1], UNNAMED[2]], [UNNAMED[0], UNNAMED[2]], []),
    ],
)
def test_a_struck_question_keeps_the_numbers_of_the_others(before, after, drop):
    issued = paper("".join(before))
    now = paper("".join(after), issued, drop=drop)
    assert answers(now) == {"1-1": "11", "3-1": "33"}
    assert differences(issued, now) == []


@pytest.mark.parametrize(("whole", "each"), [("", "points=2"), ("points=6", "")])
def test_a_dropped_part_leaves_the_letters_and_points_of_the_others(whole, each):
    template = block("question", "".join(number("x", value, each, "part") for value in (11, 22, 33)), whole)
    now = paper(template, drop=["1b"])
    assert [(item.item_id, item.points) for item in now.items] == [("1a-1", 2), ("1c-1", 2)]
    assert changes(template, template, drop=["1b"]) == []


def test_drop_refuses_what_the_document_lacks():
    with pytest.raises(InputError, match="`drop` lists '4'"):
        paper("".join(UNNAMED), drop=["4"])


@pytest.mark.parametrize("questions", [UNNAMED, ESSAYS])
@pytest.mark.parametrize("kept", [[0, 2], [1, 2], [1, 0, 2]])
def test_questions_without_ids_can_never_be_renumbered(questions, kept):
    assert would_renumber([changes("".join(questions), "".join(questions[index] for index in kept))])


def test_a_question_that_is_both_dropped_and_deleted_does_not_take_the_next_with_it():
    assert would_renumber([changes("".join(UNNAMED), UNNAMED[0] + UNNAMED[2], drop=["2"])])


def test_deleting_the_last_question_or_adding_one_stops_the_build_but_can_be_corrected():
    for before, after in ((UNNAMED, UNNAMED[:2]), (UNNAMED[:2], UNNAMED)):
        [difference] = changes("".join(before), "".join(after))
        assert difference.subject == "Question 3"
        assert not would_renumber([[difference]])


def test_a_new_question_never_takes_the_number_of_a_struck_one():
    now = paper(NAMED[0] + number("d", 44, 'id="d"') + NAMED[1], paper("".join(NAMED)))
    assert answers(now) == {"1-1": "11", "4-1": "44", "2-1": "22"}


def pool(members, pick=2):
    return block("pool", "".join(members), str(pick))


def statement(words, options="points=1"):
    return block("question", f'{{{{ true_false("{words}", true) }}}}', options)


@pytest.mark.parametrize("seed", range(5))
def test_picks_and_orders_come_from_the_record_whatever_the_seed(seed):
    shuffled = block("question", '{{ choice(range(9) | list, correct="A", shuffle=true) }}')
    issued = paper(pool(NAMED) + shuffled, seed="issued")
    late = number("late", 44, 'id="late", points=1')
    now = paper(pool([late, *reversed(NAMED)]) + shuffled, issued, seed=seed)
    assert now.items == issued.items
    assert differences(issued, now) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_pool_without_ids_takes_a_new_member_only_at_its_end(seed):
    members = [statement(words) for words in ("Find the slope", "Find the mean", "Find the range")]
    issued = paper(pool(members), seed=seed)
    new = statement("Find the SSE")
    assert differences(issued, paper(pool([*members, new]), issued)) == []
    assert would_renumber([differences(issued, paper(pool([new, *members]), issued))])


def test_a_struck_pick_is_not_replaced_and_a_renamed_one_is_noticed():
    template = pool(NAMED) + number("last", 99)
    issued = paper(template)
    first = issued.questions[1].id
    now = paper(template.replace(NAMED["abc".index(first)], ""), issued)
    assert list(answers(now).items()) == list(answers(issued).items())[1:]
    assert differences(issued, now) == []
    assert differences(issued, paper(template.replace(f'id="{first}"', 'id="other"'), issued))


def test_a_late_paper_letters_the_parts_of_its_own_pick_from_a():
    members = [block("question", number("x", 11, f'id="{name}"', "part"), "") for name in "pq"]
    papers = [paper(pool(members, 1), seed=seed) for seed in range(8)]
    assert {issued.questions[-1].id for issued in papers} == {"p", "q"}
    shared = Paper(holder=papers[0].holder, layout=Layout(numbers_for_all([papers[0].layout])))
    assert all(list(answers(paper(pool(members, 1), shared, seed=seed))) == ["1a-1"] for seed in range(8))


def test_ranges_come_from_the_record_unless_the_author_asks_for_others():
    issued = paper(SHEET)
    issued.items[0].ranges = [(69.0, 72.0), (80.0, 81.0)]

    def ranges(template):
        key, _layout = key_and_layout(template, issued)
        restore_ranges(key, issued)
        blank = next(find([key], Blank))
        return [(blank.low, blank.high), *blank.also]

    assert ranges(SHEET) == [(69, 72), (80, 81)]
    assert ranges(SHEET.replace('"g")', '"g", tolerance=0.25)')) == [(70.25, 70.75)]


LISTED = number("Ant", 70.5, "points=2") + block("question", "Explain.{% answer %}So.{% endanswer %}")


def listed_by_earlier_release():
    """What 0.2.0's answers.csv said of LISTED."""
    ant = Item(question="1", label="Ant", kind="numeric", answer="70.5", value=70.5, points=2)
    ant.ranges = [(69.5, 71.5)]
    writing = Item(question="2", kind="written", answer="", points=1)
    return Paper(holder=Holder("version", "A"), items=[ant, writing], is_partial=True)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Explain", "Say why", ""),
        ("70.5)", "70.5, tolerance=1)", ""),
        ("70.5)", "70.5, tolerance=3)", "Question 1 (Ant) had another tolerance, and now has 3"),
        ("points=2", "points=5", "Question 1 was worth 2 points, and is now worth 5"),
        ("points=1", "points=4", "Question 2 was worth 1 point, and is now worth 4"),
        (LISTED, LISTED + UNNAMED[0], "Question 3 had no points in the key"),
        (LISTED, number("Ant", 70.5, "points=2"), "Question 2 is no longer on the paper"),
    ],
)
def test_an_edit_that_comes_with_an_upgrade_is_held_against_the_earlier_key(old, new, said):
    issued = listed_by_earlier_release()
    key, layout = key_and_layout(LISTED.replace(old, new), issued)
    restore_ranges(key, issued)
    now = paper_of(key, issued.holder, layout)
    assert "".join(f"{each.subject} {each.detail}" for each in differences(issued, now)) == said
    assert now.items[0].ranges == [(67.5, 73.5) if "tolerance=3" in new else (69.5, 71.5)]


def test_a_question_of_an_earlier_key_may_be_struck():
    issued = listed_by_earlier_release()
    assert differences(issued, paper(LISTED, issued, drop=["2"])) == []

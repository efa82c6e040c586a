"""On random sheets, every response earns in each output what it earns by the one rule."""

import json
import random
import re
from decimal import Decimal
from html import unescape
from itertools import combinations
from pathlib import Path
from string import ascii_uppercase

import lms
import pytest
from projects import new_project
from writers.graders import answer_rows, build_every_output, csv_answer, key_answer

from fitsheet.document import tree
from fitsheet.hand.acceptance import ChoiceRule, NumberRule, TextRule
from fitsheet.writers.rules import rule_for

# Whatever means something to an importer, a grader or a spreadsheet.
PIECES = [*"~#}{*\\&<>\"'=%:;|./-_", "&amp;", "&#38;", "{1:SA:=a}", "(y)", ' id="a"', " ", "x", "É", "0", "−"]
COMPUTED = ["m.hand.t", "m.hand.intercept", "m.hand.r_squared", "m.hand.slope_lower", "2 * pt(-9.5, 20)"]
N_OF_EACH_KIND = 8


def random_number(chance):
    if chance.random() < 0.3:
        arguments = chance.choice(COMPUTED)
    else:
        power = chance.randint(-16, 15)
        arguments = f"{chance.uniform(-9, 9):.7f}e{power}"
        arguments += chance.choice(
            ["", ", tolerance=0", ', tolerance="3%"', f", tolerance=1.2345e{power - 2}"]
        )
    return chance.choice([f'numeric("Number", {arguments})', f"blank({arguments})"])


def random_words(chance):
    wordings = ["".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(2)]
    wordings = [wording.strip() or "x" for wording in wordings]
    return "short_text('Words', " + ", ".join(map(as_expression, wordings)) + ")"


def as_expression(text):
    """By its code points, so that the quoting of a template plays no part."""
    return " ~ ".join(f'"%c" % {ord(character)}' for character in text)


def random_choice(chance):
    options = [f"option {letter}" for letter in ascii_uppercase[: chance.randint(2, 7)]]
    several = chance.sample(options, chance.randint(1, len(options)))
    calls = [
        f"choice({options}, correct='{several[0]}', shuffle=true)",
        f"true_false('It is so.', {json.dumps(chance.random() < 0.5)})",
        f"matching({dict(enumerate(options))})",
    ]
    return chance.choice([*calls, *[f"select_all({options}, correct={several}, shuffle=true)"] * 3])


@pytest.fixture(
    scope="module", params=[0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 9))]
)
def sheet(request, tmp_path_factory):
    """The reports, and each blank or choice with its gap, its Canvas item and its row of answers.csv."""
    chance = random.Random(request.param)
    calls = [
        make(chance) for make in (random_number, random_words, random_choice) for _ in range(N_OF_EACH_KIND)
    ]
    # Whatever the seed, a sheet has further ranges and a list of combinations.
    calls = ["blank(m.hand.t)", *calls, "select_all('p', 'q', 'r', 's', correct=['p', 'q', 's'])"]
    template = "{% set m = models.birds %}" + "".join(
        f"{{% question points={chance.randint(1, 9)} %}}{{{{ {call} }}}}{{% endquestion %}}" for call in calls
    )
    with new_project(tmp_path_factory) as build:
        reports = build_every_output(build, template, strict=False)
        key = Path("results/variants/sheet/version-001/key.json")
        items = list(tree.find(tree.Document.load(key).body, (tree.Blank, tree.Choice)))
    [cloze] = lms.moodle(reports / "private/sheet")
    [quiz] = lms.canvas(reports / "private/sheet")
    return reports, list(zip(items, cloze.gaps, quiz.items, answer_rows(reports), strict=True))


def of_rule(sheet, kind):
    """The items whose rule is of this kind, each with its rule, gap, Canvas item and row."""
    chosen = [(rule_for(item), item, *rest) for item, *rest in sheet[1] if isinstance(rule_for(item), kind)]
    assert len(chosen) >= N_OF_EACH_KIND
    return chosen


def test_numbers(sheet):
    page = (sheet[0] / "private/sheet-key.html").read_text()
    questions = re.split(r"Question\s\d+", page.partition("<main>")[2])[1:]
    for (rule, blank, gap, item, row), html in zip(of_rule(sheet, NumberRule), questions, strict=False):
        note = "".join(re.findall(r'<span class="marking[^"]*">([^<]*)', html))
        key = key_answer(re.search(r'<span class="filled">([^<]*)', html)[1], unescape(note))
        # As fine as Canvas takes, and as a float holds.
        step = Decimal(1).scaleb(max(-4 - item.power, rule.value.adjusted() - 12))
        ends = [end.quantize(step) for accepted in rule.ranges for end in accepted]
        near = [end + offset for end in ends for offset in (-step, 0, step)]
        for number in [rule.value, -rule.value, Decimal(0), *near, *rule.mistakes.values()]:
            credit = rule.credit(number)
            assert key.accepts(number) == csv_answer(row).accepts(number) == credit, (blank, number)
            assert gap.grade(str(number)) == credit, (blank, number)
            assert item.grade(f"{number.scaleb(item.power):f}") == credit, (blank, number)
        assert rule.credit(rule.value) == 1
        assert gap.grade("none") == item.grade("none") == 0
        for wrong in rule.mistakes.values():
            assert gap.first_match(str(wrong))[1] == f"This comes from {rule.mistake(wrong)}."


def test_words(sheet):
    for rule, _, gap, item, row in of_rule(sheet, TextRule):
        assert row["answer"].removesuffix("\t") in (rule.wordings[0], f"'{rule.wordings[0]}")
        for wording in rule.wordings:
            assert rule.credit(wording) == 1
            responses = [wording, f" {wording.swapcase()} ", wording.replace("−", "-"), f"{wording}z", ""]
            for index in range(len(wording)):
                responses += [wording[:index] + other + wording[index + 1 :] for other in ("", "z", " z ")]
            for typed in responses:
                assert gap.grade(typed) == item.grade(typed) == rule.credit(typed), (wording, typed)


def test_every_pick_and_every_subset_of_boxes(sheet):
    for rule, choice, gap, item, _ in of_rule(sheet, ChoiceRule):
        indices = range(len(choice.options))
        sizes = range(len(indices) + 1) if choice.kind == "all" else [1]
        credits = []
        for picked in (subset for size in sizes for subset in combinations(indices, size)):
            letters = ", ".join(ascii_uppercase[index] for index in picked)
            texts = ", ".join(tree.plain(choice.options[index]) for index in picked)
            credits.append(rule.credit(picked))
            assert gap.grade(texts if choice.kind == "true_false" else letters) == credits[-1]
            assert item.grade(letters if choice.kind == "all" else texts) == credits[-1]
        assert sum(credits) == max(credits) == 1


def test_points(sheet):
    [cloze] = lms.moodle(sheet[0] / "private/sheet")
    points = [float(row["points"]) for *_, row in sheet[1]]
    assert cloze.gap_marks == pytest.approx(points, rel=0.01)
    assert [item.points for _, _, item, _ in sheet[1]] == pytest.approx(points, abs=0.01)

"""What a web page keeps on one line, and how it names a part."""

import re

import pytest
from document.composing import composed

from fitsheet.document import tree
from fitsheet.document.numbering import reference_wording
from fitsheet.writers import formulas
from fitsheet.writers.web import DISPLAY_EMS, INLINE_EMS


def unbroken(build, template):
    """The text of each span that does not wrap, with # for its formula or blank."""
    html = (build(template) / "public/sheet.html").read_text().partition("<main>")[2]
    assert "<!--" not in html
    html = re.sub(r'<math.*?</math>|<span class="blank \w+"></span>', "#", html)
    return re.findall(r'<span class="unbroken">(.*?)</span>', html)


def test_signs_stay_with_the_formula_or_blank_that_they_touch(build):
    template = r"Take $x$; then ($y$), and $z$ alone. R&D $a$ & $b$. It costs \${{ blank(31.5) }}."
    assert unbroken(build, template) == ["#;", "(#),", "#.", "$#."]


def test_a_unit_stays_with_an_interval_but_no_word_with_a_formula(build):
    template = '($x$) afterwards {{ interval("Limits", 12.25, 17.75, unit="cm") }}'
    assert unbroken(build, template) == ["(#)", "(#,", "#) cm"]


def test_a_long_formula_can_still_break_within(build):
    assert unbroken(build, "See ($a + b + c + d + e + f + g + h + i + j$).") == ["(#", "#)."]


def first_signs(tex):
    pieces = formulas.for_browser(tex, False, INLINE_EMS, DISPLAY_EMS)
    return [re.sub("<.*?>", "", piece.mathml)[0] for piece in pieces[1:]]


def test_an_estimate_keeps_its_margin_unless_they_overfill_a_line():
    assert first_signs(r"b \pm t s = 1234.567 \pm 2.0484 \times 123.456") == ["="]
    assert first_signs(r"1234567.891 \pm 2.04840712 \times 123456.789") == ["±"]


def test_a_part_is_named_as_in_its_heading_and_keeps_its_ids(build):
    template = """{% question %}See {{ ref("b") }}.{% part %}One{% endpart %}
        {% part id="b" %}{{ blank(31.5) }}{% endpart %}{% endquestion %}"""
    html = (build(template) / "public/sheet.html").read_text()
    assert '<a href="#Question-1b">Question\u00a01(b)</a>' in html
    assert 'id="Question-1b"' in html
    body = composed(template).body
    assert [blank.item_id for blank in tree.find(body, tree.Blank)] == ["1b-1"]
    # The record of an issued paper compares this text.
    assert "See Question 1b." in tree.plain(body)


@pytest.mark.parametrize(
    ("reference", "wording"),
    [
        (tree.Reference("x", "Question 12"), "Question 12"),
        (tree.Reference("x", "Question 12c", is_bare=True), "Question 12(c)"),
        (tree.Reference("x", "Question 1a", is_to_heading=True), "Question 1a"),
        (tree.Reference("x", "(3a)", is_bare=True), "3a"),
    ],
)
def test_only_a_part_gets_brackets(reference, wording):
    assert reference_wording(reference) == wording

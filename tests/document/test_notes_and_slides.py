"""Passages for the notes alone, or for the slides alone."""

import pytest
from document.composing import composed

from fitsheet import InputError
from fitsheet.document.tree import plain

NOTES = "{% notes %}BODY{% endnotes %}"
SLIDES = "{% slides %}BODY{% endslides %}"


@pytest.mark.parametrize(("is_slides", "text"), [(False, "A long one.\nMore"), (True, "A short one.")])
def test_each_copy_has_its_own_words_and_sections(is_slides, text):
    template = "A {% notes %}long{% endnotes %}{% slides %}short{% endslides %} one.\n"
    document = composed(template + NOTES.replace("BODY", "\n## More\n"), is_slides=is_slides)
    assert plain(document.body) == text


@pytest.mark.parametrize(
    "body",
    [
        "{% question %}Why?{% endquestion %}",
        "{{ blank(3) }}",
        '{{ choice("a", "b", correct="A") }}',
        "{% answer %}So.{% endanswer %}",
    ],
)
@pytest.mark.parametrize(("block", "is_slides"), [(NOTES, False), (SLIDES, True)])
def test_nothing_is_asked_in_one_copy_alone(block, is_slides, body):
    with pytest.raises(InputError, match=r"line 2: .* share one key"):
        composed("\n" + block.replace("BODY", body), is_slides=is_slides)


@pytest.mark.parametrize(
    ("template", "copy"),
    [
        (NOTES.replace("BODY", SLIDES), {}),
        (SLIDES.replace("BODY", NOTES), {"is_slides": True}),
        ("{% answer %}" + SLIDES + "{% endanswer %}", {"is_key": True}),
    ],
)
def test_a_passage_that_no_copy_would_show_is_refused(template, copy):
    with pytest.raises(InputError, match="would appear nowhere"):
        composed(template, **copy)


@pytest.mark.parametrize("reference", ['{{ ref("sum") }}', r"$x = \eqref{sum}$"])
def test_a_reference_to_what_only_the_notes_have(reference):
    template = NOTES.replace("BODY", r"\begin{equation} a + b \label{sum} \end{equation}") + "\n" + reference
    assert "(1)" in plain(composed(template).body)
    with pytest.raises(InputError, match=r"line 2: .*If it is in a \{% notes %\} block"):
        composed(template, is_slides=True)


def test_a_footnote_may_be_mentioned_in_one_copy_but_not_in_neither():
    template = "Both." + NOTES.replace("BODY", "[^a]") + "\n\n[^a]: Aside."
    assert plain(composed(template, is_slides=True).body) == "Both."
    with pytest.raises(InputError, match="Nothing refers to the footnote 'b'"):
        composed(template + "\n\n[^b]: Lost.", is_slides=True)


def test_speakers_notes_from_quarto_are_pointed_to_the_tags():
    with pytest.raises(InputError, match=r"students can read, in \{% notes %\}"):
        composed("::: notes\nSay this.\n:::")

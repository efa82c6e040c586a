"""What Pandoc is given for a Word file, and what is done to its output. None of this needs Pandoc."""

import json
import re

import pytest
from document.composing import composed
from word_files import part, save_edited

from fitsheet import InputError
from fitsheet.config.schema import Course
from fitsheet.config.student import Student
from fitsheet.document import tree
from fitsheet.document.tree import Document, Table, Text
from fitsheet.publish import exposure
from fitsheet.writers.word import package
from fitsheet.writers.word.document import manuscript
from fitsheet.writers.word.equations import word_tex
from fitsheet.writers.word.measures import text_width, twips
from fitsheet.writers.word.schema import conforming
from fitsheet.writers.word.styles import STYLES
from fitsheet.writers.word.writer import WordWriter

QUIZ = """# Quiz
{% question "Sums", points=4 %}
{{ numeric("Total", 81.25, unit="US$") }}
{{ select_all("Ant", "Bee", correct=["Bee"]) }}
{{ true_false("Bees fly.", true) }}
{{ matching({"Cat": "purrs", "Dog": "barks"}) }}
{% answer lines=3 %}Count the wings.{% endanswer %}
{% endquestion %}
"""


def elements(item, kind):
    """The contents of every element of one kind."""
    if isinstance(item, dict):
        if item["t"] == kind:
            yield item["c"]
        yield from elements(item.get("c"), kind)
    elif isinstance(item, list):
        for inner in item:
            yield from elements(inner, kind)


def blocks_of(document, **options):
    return manuscript(document, Course(), **options).blocks


def words(blocks):
    return "".join(elements(blocks, "Str"))


def markup(blocks):
    return "".join(xml for _, xml in [*elements(blocks, "RawBlock"), *elements(blocks, "RawInline")])


def styled(blocks):
    """Each paragraph's style and words."""
    return [
        (dict(pairs)["custom-style"], words(body)) for (_, _, pairs), body in elements(blocks, "Div") if pairs
    ]


def table_of(header, rows, **fields):
    cells = [[[Text(cell)] for cell in row] for row in rows]
    return Document([Text("T")], [Table([], [[Text(title)] for title in header], cells, **fields)])


def test_every_kind_of_node_has_a_method():
    assert [name for name in tree.NODE_TYPES if not hasattr(WordWriter, name)] == ["document"]


def test_only_the_key_has_answers_and_only_the_sheet_has_room_for_them():
    sheet = blocks_of(composed(QUIZ))
    key = blocks_of(composed(QUIZ, is_key=True))
    for answer in ("$81.25", "☒", "(correct)", "Count the wings.", "Answer key"):
        assert answer in words(key)
        assert answer not in words(sheet)
    assert "81.25" not in json.dumps(sheet)
    assert [style for style, _ in styled(sheet)].count("Answer Space") == 3
    assert ("Answer", "Count the wings.") in styled(key)


def test_every_style_that_is_used_is_defined():
    template = QUIZ + "\n> Quoted\n\n---\n{% callout kind='warning' %}`x`{% endcallout %}{{ page_break() }}"
    written = json.dumps([blocks_of(composed(template, is_key)) for is_key in (False, True)])
    used = set(re.findall(r'"custom-style", "([^"]+)"', written))
    assert {"Warning Title", "Question", "Filled Blank"} <= used <= {style.name for style in STYLES}


def test_users_text_never_becomes_markup():
    text = "</w:t><w:br/> & *x* $y$"
    document = table_of([text], [[text]], groups=[text], note=[Text(text)])
    blocks = blocks_of(document, student=Student(id="7", name=text))
    assert words(blocks).count(text) == 5
    assert "<w:br/>" not in markup(blocks)


def test_a_table_repeats_its_headings_spans_its_groups_and_aligns_numbers_right():
    header = ["Term", "Low", "High"]
    document = table_of(header, [["x", "1.5", "2.25"]], groups=["", "CI", "CI"], note=[Text("Robust.")])
    blocks = blocks_of(document)
    assert markup(blocks).count("<w:tblHeader/>") == 2
    assert '<w:gridSpan w:val="2"/>' in markup(blocks)
    expected = {
        ("Table Text", "x"),
        ("Table Number", "1.5"),
        ("Table Spanner", "CI"),
        ("Table Note", "Robust."),
    }
    assert expected <= set(styled(blocks))


def test_a_table_of_models_is_centred_and_has_a_rule_above_its_foot():
    rows = [["x", "4.1†"], ["", "(0.2)"], ["n", "31"]]
    plain, of_models = (blocks_of(table_of(["Term", "(1)"], rows, foot=foot)) for foot in (0, 1))
    assert ("Table Text", "4.1†") in styled(plain)
    assert {("Table Text", "x"), ("Table Estimate", "4.1†"), ("Table Spanner", "(1)")} <= set(
        styled(of_models)
    )
    has_rule = ["<w:tcBorders>" in row for row in markup(of_models).split("<w:tr>")[1:]]
    assert has_rule == [True, False, True, False]


@pytest.mark.parametrize("paper", ["letter", "a4"])
def test_a_wide_table_is_split_to_fit_the_paper(paper):
    numbers = [str(1_000_000 + index) for index in range(30)]
    blocks = manuscript(table_of(["Row", *"c" * 30], [["first", *numbers]]), Course(paper=paper)).blocks
    widths = [int(width) for width in re.findall(r'<w:tblW w:w="(\d+)"', markup(blocks))]
    assert len(widths) > 1
    assert widths == pytest.approx([twips(text_width(paper))] * len(widths), abs=10)
    assert [text for style, text in styled(blocks) if style.endswith("Table Number")] == numbers


def test_a_footnote_is_written_once_however_often_it_is_mentioned():
    blocks = blocks_of(composed("# T\nOne[^a] two[^b] three[^b].\n\n[^a]: First.\n\n[^b]: Second."))
    assert list(map(words, elements(blocks, "Note"))) == ["First.", "Second."]
    assert list(map(words, elements(blocks, "Superscript"))) == ["2"]


def test_a_reference_leads_to_its_caption():
    blocks = blocks_of(
        composed('# T\n{{ ref("t") }}\n\n{{ table(["a"], [["b"]], caption="Sizes.", id="t") }}')
    )
    [(_, _, (address, _))] = elements(blocks, "Link")
    assert address.removeprefix("#") in [name for (name, _, _), _ in elements(blocks, "Span")]
    assert "SEQ Table" in markup(blocks)


def test_a_damaged_image_is_named():
    image = tree.Image("A wren", uri="data:image/png;base64,AAAA")
    with pytest.raises(InputError, match="“A wren” is damaged"):
        blocks_of(Document([], [image]))


@pytest.mark.parametrize(
    ("typed", "respelt"),
    [
        (r"{a + 1 \over b} c", r"{\frac{a + 1}{b}} c"),
        (r"x_{\rm fit} y", r"x_{\mathrm{fit}} y"),
        (r"\textcolor{red}{x} + {\small y}", "{x} + {y}"),
        (r"t^*", r"t^{\text{*}}"),
    ],
)
def test_a_formula_is_respelt_in_commands_that_pandoc_knows(typed, respelt):
    [formula] = tree.find([composed(f"${typed}$")], tree.Maths)
    assert word_tex(formula).replace(" ", "") == respelt.replace(" ", "")


def test_properties_are_put_in_the_schemas_order():
    written = '<w:pPr><w:numPr><w:ilvl w:val="0" /></w:numPr><w:pStyle w:val="A" /><w:keepNext/></w:pPr>'
    assert re.findall(r"<w:(\w+)", conforming(written)) == ["pPr", "pStyle", "keepNext", "numPr", "ilvl"]


@pytest.fixture
def word_file(tmp_path):
    """A finished file, with a stand-in for what Pandoc writes."""
    body = (
        '<w:p xmlns:m="m" xmlns:wp="wp"><w:r><w:t>Total 12.</w:t></w:r>'
        "<w:r><w:rPr><w:b/></w:rPr><w:t>34</w:t>"
        "</w:r><m:oMath><m:f><m:num><m:r><m:t>56</m:t></m:r></m:num><m:den><m:r><m:t>78</m:t></m:r></m:den>"
        '</m:f></m:oMath><wp:docPr id="9999" descr="A slope"/></w:p>'
    )
    course = Course(title="R&D", paper="a4", language="fr-CA")
    parts = package.unzipped(manuscript(Document([Text("Quiz")], []), course).reference)
    parts["word/document.xml"] = package.part("document", body)
    parts["word/footnotes.xml"] = package.part("footnotes", "<w:p><w:r><w:t>An aside</w:t></w:r></w:p>")
    parts["word/numbering.xml"] = package.part("numbering", "")
    path = tmp_path / "sheet.docx"
    path.write_bytes(package.finish(package.zipped(parts), "Its title", "fr-CA", source="abc"))
    return path


def test_the_check_for_leaks_reads_every_part_and_no_geometry(word_file):
    lines = exposure.text_of(word_file).splitlines()
    assert {"Total 12.34", "56", "78", "A slope", "An aside", "R&D", "Its title"} <= set(lines)
    assert "9999" not in lines
    assert 'w:lang w:val="fr-CA"' in part(word_file, "word/styles.xml")


def test_an_edited_file_is_told_from_ours(word_file):
    assert package.source_if_unedited(word_file.read_bytes()) == "abc"
    save_edited(word_file, "Total", "Sum")
    assert package.source_if_unedited(word_file.read_bytes()) is None
    assert package.source_if_unedited(b"not a zip") is None

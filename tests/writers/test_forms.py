"""A sheet as a form: its fields, what it says of itself, and what stays as it was."""

import io
from itertools import combinations

import pikepdf
import pypdfium2
import pytest
from filling import EVERY_KIND, READ_BACK, RESPONSES, field_names, fill
from helpers import edit, pdf_pages
from projects import new_project

from fitsheet import InputError
from fitsheet.marking.collecting.forms import read_form
from fitsheet.record.papers import Paper

PDF = ("pdf",)
SMALL = """\
{% question "One", points=2 %}Add 17 to 25. {{ numeric("Sum", 42) }}{{ numeric("Half", 21) }}{% endquestion %}
{% question "Two", points=1 %}{{ choice("Up", "Down", correct="A") }}{% endquestion %}
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return build(EVERY_KIND, formats=PDF, document="form: true")


@pytest.fixture(scope="module")
def sheet(reports):
    return (reports / "public/sheet.pdf").read_bytes()


def built_paper(reports):
    return Paper.load(reports.parent / "results/papers/sheet-key.json")


def test_each_item_of_the_key_has_a_field_of_its_name(reports, sheet):
    item_ids = [item.item_id for item in built_paper(reports).items]
    assert sorted(item_ids) == sorted(RESPONSES)
    # Another cell of the table, and the ruled lines, which run over two pages.
    pieces = ["4-written:2", "4-written:3", "4-written:4"]
    assert sorted(field_names(sheet)) == sorted(["name", "id", *item_ids, *pieces])


def test_what_is_filled_in_is_read_back(sheet):
    form = read_form(fill(sheet, RESPONSES | {"id": " 0042 ", "name": "Zoë"}))
    assert form.responses == READ_BACK
    assert (form.stamp.document, form.student_id, form.student_name, form.version) == (
        "sheet",
        "0042",
        "Zoë",
        "",
    )
    assert read_form(sheet).responses == dict.fromkeys(RESPONSES, "")


def test_the_pieces_of_a_written_answer_are_joined_in_order(sheet):
    pieces = {"4-written:4": "the end.", "4-written:2": "Wide", "4-written:3": "The start and"}
    assert (
        read_form(fill(sheet, pieces)).responses["4-written"]
        == "Spread, Reason: Wide\nThe start and\nthe end."
    )


def test_fields_are_spoken_with_their_question_label_and_unit(sheet):
    with pikepdf.open(io.BytesIO(sheet)) as pdf:
        fields = {str(field.T): field for field in pdf.Root.AcroForm.Fields}
        spoken = {name: str(field.TU) for name, field in fields.items()}
        first_option = str(fields["2a-1"].Kids[0].TU)
    assert spoken["slope"] == "Question 1: The slope b sub 1, in cm per g"
    assert spoken["ci-upper"] == "Question 1: Interval for beta sub 1, upper limit"
    assert spoken["2c-1"] == "Question 2c: A high R squared proves a cause."
    assert spoken["3-1"] == "Question 3: t equals"
    assert spoken["3-3"] == "Question 3: Blank [b] in the formula"
    assert spoken["4-4"] == "Question 4: Spread, Count"
    assert first_option == "Question 2a: Choose one: A, It rises as x squared."


def test_fields_lie_apart_on_the_page_and_follow_its_reading_order(sheet):
    with pikepdf.open(io.BytesIO(sheet)) as pdf:
        for page in pdf.pages:
            assert page.Tabs == "/S"
            boxes = [pikepdf.Rectangle(widget.Rect) for widget in page.Annots if widget.F == 4]
            assert all(
                box.width >= 10 and box.height >= 10 and box.llx > 60 and box.urx < 552 for box in boxes
            )
            for first, later in combinations(boxes, 2):
                is_beside = later.llx >= first.urx and later.lly < first.ury
                assert later.ury <= first.lly or is_beside


def test_a_field_stands_beside_its_own_label(sheet):
    with pikepdf.open(io.BytesIO(sheet)) as pdf:
        fields = {str(field.T): field for field in pdf.Root.AcroForm.Fields}
        text, button = (pikepdf.Rectangle(item.Rect) for item in (fields["1-3"], fields["2a-1"].Kids[1]))
    with pypdfium2.PdfDocument(sheet) as pdf:
        page = pdf[0].get_textpage()
        assert "beyond the data" in page.get_text_bounded(0, text.lly, text.llx, text.ury)
        assert page.get_text_bounded(button.urx, button.lly, 600, button.ury).strip() == "It falls."


def test_an_empty_field_hides_nothing_from_those_who_print(sheet):
    with pypdfium2.PdfDocument(sheet) as pdf:
        for page in pdf:
            with_fields, without = (page.render(draw_annots=shown).to_numpy() for shown in (True, False))
            assert (with_fields == without).all()


def test_only_the_students_copy_is_a_form(reports):
    assert "hand in the saved file itself" in pdf_pages(reports / "public/sheet.pdf")[0]
    assert "saved file" not in pdf_pages(reports / "private/sheet-key.pdf")[0]
    with pikepdf.open(reports / "private/sheet-key.pdf") as key:
        assert "/AcroForm" not in key.Root


def test_a_form_holds_nothing_of_its_answers(build):
    def stamp(template):
        return read_form(
            (build(template, formats=PDF, document="form: true") / "public/sheet.pdf").read_bytes()
        ).stamp

    assert stamp(SMALL) == stamp(SMALL.replace("42", "43").replace('correct="A"', 'correct="B"'))


def test_a_form_is_told_from_another_edition_of_its_paper(build, tmp_path):
    form = read_form((build(SMALL, formats=PDF, document="form: true") / "public/sheet.pdf").read_bytes())

    def difference(template, document="form: true"):
        return form.difference_from(built_paper(build(template, document=document)))

    assert difference(SMALL.replace("Add 17 to", "Sum 17 and")) == ""
    assert difference(SMALL, "form: true, drop: [1-1, 2]") == ""
    assert "in question 1" in difference(SMALL.replace("17", "18"))
    assert "in question 2" in difference(SMALL.replace('"Up", "Down"', '"Down", "Up"'))
    assert "other data" in difference("{{ m.n if false }}" + SMALL)
    build(SMALL, document="form: true")
    edit(tmp_path / "config/config.yaml", "datasets:", "course: {term: Next}\ndatasets:")
    assert "another term" in form.difference_from(built_paper(build()))


def test_a_label_that_only_a_field_shows_is_checked_for_leaks(build):
    template = '{% question points=1 %}The root is {{ blank(1.41421, label="Near 1.414") }}.{% endquestion %}'
    build(template, formats=PDF)
    with pytest.raises(InputError, match=r"would show '1\.414'"):
        build(template, formats=PDF, document="form: true")


def test_a_projects_own_components_get_fields_too(build):
    own = """{% macro blank(answer, type) %}{{ answer or "________" }}{% endmacro %}
    {% macro choice(options, correct) %}<p>{{ options | join(" or ") }}</p>{% endmacro %}"""
    reports = build(SMALL, {"templates/components.html.j2": own}, formats=PDF, document="form: true")
    responses = {"1-1": "42", "1-2": "", "2-1": "B"}
    assert read_form(fill((reports / "public/sheet.pdf").read_bytes(), responses)).responses == responses


def test_a_document_that_asks_nothing_cannot_be_a_form(build):
    with pytest.raises(InputError, match="nothing to fill in"):
        build("Notes.", document="form: true")


@pytest.mark.parametrize(
    ("setting", "holder", "asked"),
    [("roster: data/roster.csv, name_column: name", "007", []), ("versions: [A, B]", "B", ["name", "id"])],
)
def test_a_class_has_a_form_for_each_and_a_binder_without_fields(build, setting, holder, asked):
    roster = {"data/roster.csv": "id,name\n006,Zoë\n007,Li\n"}
    folder = (
        build("{{ m.n if false }}" + SMALL, roster, formats=PDF, document=f"form: true, {setting}")
        / "private/sheet"
    )
    sheet = (folder / f"sheets/{holder}.pdf").read_bytes()
    assert field_names(sheet) == [*asked, "1-1", "1-2", "2-1"]
    form = read_form(sheet)
    assert (form.student_id, form.version) == (("", holder) if asked else (holder, ""))
    with pikepdf.open(folder / "all-sheets.pdf") as binder:
        assert not any(
            item.get("/Subtype") == "/Widget"
            for item in binder.objects
            if isinstance(item, pikepdf.Dictionary)
        )
    assert pdf_pages(folder / "all-sheets.pdf")[2] == pdf_pages(folder / f"sheets/{holder}.pdf")[0]

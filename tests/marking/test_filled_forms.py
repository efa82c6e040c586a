"""Forms as viewers save them, and files that must never pass for an empty form."""

import io
import random
import zlib

import pikepdf
import pypdfium2
import pypdfium2.raw as pdfium
import pytest
from filling import fill
from pikepdf import Array, Dictionary, Name, String
from projects import new_project

from fitsheet.marking.collecting import pdf_fields
from fitsheet.marking.collecting.forms import FormError, read_form

pytestmark = pytest.mark.filterwarnings("ignore:This document has .* form widget")
TEMPLATE = """\
{% question points=3 %}{{ numeric("Sum", 42, id="sum") }}
{{ choice("Up", "Down", "Level", correct="A", id="one") }}
{{ select_all("Red", "Green", "Blue", correct=["A"], id="all") }}{% endquestion %}
{{ page_break() }}
{% question points=1 %}Why?{% answer lines=2 %}Because it is so.{% endanswer %}{% endquestion %}
"""
ANSWERS = {"sum": "41", "one": "B", "all": "A, C", "2-written": "No idea"}


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return (build(TEMPLATE, formats=("pdf",), document="form: true") / "public/sheet.pdf").read_bytes()


@pytest.fixture(scope="module")
def filled(blank):
    return fill(blank, ANSWERS)


def resaved(content, change=lambda pdf, fields: None, **options):
    with pikepdf.open(io.BytesIO(content)) as pdf:
        change(pdf, {str(field.T): field for field in pdf.Root.AcroForm.Fields})
        saved = io.BytesIO()
        pdf.save(saved, **options)
    return saved.getvalue()


def refusal(content):
    with pytest.raises(FormError) as caught:
        read_form(content)
    return caught.value


@pytest.fixture(scope="module")
def from_chrome(blank):
    """PDFium, which is Chrome's viewer, clicks and types, and then appends its changes to the file."""
    with pikepdf.open(io.BytesIO(blank)) as pdf:
        fields = {str(field.T): field for field in pdf.Root.AcroForm.Fields}
        clicked = (
            fields["one"].Kids[0],
            fields["one"].Kids[1],
            *fields["all"].Kids,
            fields["all"].Kids[1],
            fields["sum"],
        )
        boxes = [pikepdf.Rectangle(widget.Rect) for widget in clicked]
    with pypdfium2.PdfDocument(blank) as pdf:
        pdf.init_forms()
        page = pdf[0]
        for box in boxes:
            for event in (pdfium.FORM_OnMouseMove, pdfium.FORM_OnLButtonDown, pdfium.FORM_OnLButtonUp):
                event(pdf.formenv, page, 0, box.llx + 5, box.lly + 5)
        for character in "≤ 41":
            pdfium.FORM_OnChar(pdf.formenv, page, ord(character), 0)
        pdfium.FORM_ForceToKillFocus(pdf.formenv)
        saved = io.BytesIO()
        pdf.save(saved, flags=pdfium.FPDF_INCREMENTAL)
    return saved.getvalue()


def test_a_form_that_chromes_viewer_saved(blank, from_chrome):
    assert from_chrome.startswith(blank)
    assert read_form(from_chrome).responses == ANSWERS | {"sum": "≤ 41", "2-written": ""}
    rewritten = io.BytesIO()
    with pypdfium2.PdfDocument(from_chrome) as pdf:
        pdf.save(rewritten, flags=pdfium.FPDF_NO_INCREMENTAL)
    assert read_form(rewritten.getvalue()) == read_form(from_chrome)


def test_a_file_that_is_cut_short_never_gives_back_the_empty_form(blank, from_chrome):
    for end in (len(blank) // 2, len(blank) + 4, (len(blank) + len(from_chrome)) // 2, len(from_chrome) - 12):
        assert "cut short" in str(refusal(from_chrome[:end]))


def test_a_faulty_index_is_repaired_only_if_no_earlier_save_could_show_through(blank, filled):
    def misdirected(content):
        return content.rpartition(b"startxref")[0] + b"startxref\n123\n%%EOF\n"

    rewritten = resaved(filled, object_stream_mode=pikepdf.ObjectStreamMode.disable)
    assert read_form(misdirected(rewritten)).responses == ANSWERS
    # The answers that were appended have been lost, and the empty form before them is whole.
    empty = resaved(blank, object_stream_mode=pikepdf.ObjectStreamMode.disable)
    assert refusal(misdirected(empty + bytes(2000) + b"\nstartxref")).kind == "damaged"


def by_index(pdf, fields):
    group = fields["one"]
    group.Opt = Array(["A", "B", "C"])
    group.V = Name("/1")
    for button, state in zip(group.Kids, ("/Off", "/1", "/Off"), strict=True):
        button.AS = Name(state)


def by_value_alone(value):
    def change(pdf, fields):
        fields["one"].V = value
        fields["one"].Kids[1].AS = Name.Off

    return change


def by_appearance_alone(pdf, fields):
    for field in (fields["one"], *fields["all"].Kids):
        del field.V


def buttons_repeat_the_name(pdf, fields):
    for button in fields["one"].Kids:
        button.T = "one"


def value_on(holder):
    def change(pdf, fields):
        widget = fields["sum"]
        parent = pdf.make_indirect(Dictionary(T="sum", FT=Name.Tx, V="", Kids=[widget]))
        del widget.T, widget.V
        widget.Parent = parent
        (parent if holder == "parent" else widget).V = "41"

    return change


def only_on_the_pages(pdf, fields):
    """Each widget has its whole name, and nothing lists it."""
    for box in fields["all"].Kids:
        box.T = f"all.{box.T}"
        del box.Parent
    del pdf.Root.AcroForm


def only_in_the_list(pdf, fields):
    for page in pdf.pages:
        del page.Annots


def without_properties(pdf, fields):
    del pdf.trailer.Info, pdf.Root.Metadata


def without_the_hidden_field(pdf, fields):
    fields["_paper"].V = ""


@pytest.mark.parametrize(
    "change",
    [
        by_index,
        by_value_alone(Name.B),
        by_value_alone(String("B")),
        by_value_alone(Name("/1")),
        by_appearance_alone,
        buttons_repeat_the_name,
        value_on("parent"),
        value_on("widget"),
        only_on_the_pages,
        only_in_the_list,
        without_properties,
        without_the_hidden_field,
    ],
)
def test_the_ways_in_which_viewers_keep_values(blank, filled, change):
    form = read_form(resaved(filled, change))
    assert form.responses == ANSWERS
    assert form.stamp == read_form(blank).stamp


@pytest.mark.parametrize(
    "options",
    [
        {"encryption": pikepdf.Encryption(owner="owner", user="")},
        {"encryption": pikepdf.Encryption(owner="owner", user="", R=4)},
        {"linearize": True},
        {"qdf": True, "object_stream_mode": pikepdf.ObjectStreamMode.disable},
    ],
)
def test_the_ways_in_which_viewers_pack_a_file(filled, options):
    assert read_form(resaved(filled, **options) + b"\r\n\0<br>").responses == ANSWERS


@pytest.mark.parametrize(
    ("key", "stored"),
    [
        ("/V", "\ufeffé < 5\rβ".encode("utf-16-be")),
        ("/V", "\ufeffé < 5\r\nβ".encode("utf-16-le")),
        ("/V", "\ufeffé < 5\nβ".encode()),
        ("/V", "é < 5\nβ".encode()),
        ("/RV", '<?xml version="1.0"?><body><p>é <b>&lt;</b> 5</p><p>&#946;</p></body>'.encode()),
    ],
)
@pytest.mark.parametrize("is_stream", [False, True])
def test_text_in_each_encoding(blank, key, stored, is_stream):
    def change(pdf, fields):
        fields["2-written"][key] = pdf.make_stream(stored) if is_stream else String(stored)

    assert read_form(resaved(blank, change)).responses["2-written"] == "é < 5\nβ"


def test_a_minus_in_pdfs_own_encoding(blank):
    def change(pdf, fields):
        fields["sum"].V = String(b"\x8a5 \xb1 1")

    assert read_form(resaved(blank, change)).responses["sum"] == "−5 ± 1"


def test_a_flattened_form_is_refused_and_still_says_whose_it_was(filled):
    def flatten(pdf, fields):
        pdf.generate_appearance_streams()
        pdf.flatten_annotations()

    error = refusal(resaved(filled, flatten))
    assert (error.kind, error.stamp.document) == ("flattened", "sheet")


def test_a_form_that_was_printed_to_pdf(from_chrome):
    printed = io.BytesIO()
    with pypdfium2.PdfDocument(from_chrome) as pdf:
        pdf[0].render().to_pil().save(printed, "PDF")
    error = refusal(printed.getvalue())
    assert (error.kind, error.stamp) == ("flattened", None)


def annotated(subtype):
    def change(pdf, fields):
        pdf.pages[1].Annots.append(Dictionary(Subtype=Name(subtype), Rect=[0, 0, 9, 9], Contents="Because"))

    return change


@pytest.mark.parametrize("subtype", ["/FreeText", "/Ink"])
def test_writing_on_a_page_is_never_taken_for_no_answer(blank, subtype):
    assert "written on" in str(refusal(resaved(blank, annotated(subtype))))
    partly = resaved(fill(blank, {"sum": "41"}), annotated(subtype))
    assert read_form(partly).responses == {"sum": "41", "one": "", "all": ""}


def test_a_highlight_is_no_answer(blank):
    assert read_form(resaved(blank, annotated("/Highlight"))).responses == dict.fromkeys(ANSWERS, "")


def test_someone_elses_form(filled):
    def change(pdf, fields):
        without_properties(pdf, fields)
        fields["_paper"].V = '{"document": 3}'

    assert refusal(resaved(filled, change)).kind == "other_paper"


def own_parent(pdf, fields):
    fields["sum"].Parent = fields["sum"]


def own_kid(pdf, fields):
    fields["one"].Kids = Array([fields["one"]] * 2)


def many_fields(pdf, fields):
    pdf.Root.AcroForm.Fields = Array([fields["sum"]] * (pdf_fields.MAX_OBJECTS + 1))


def long_text(pdf, fields):
    fields["sum"].V = "9" * (pdf_fields.MAX_TEXT_LENGTH + 1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [(own_parent, "damaged"), (own_kid, "damaged"), (many_fields, "far more"), (long_text, "far more")],
)
def test_fields_without_end(filled, change, reason):
    error = refusal(resaved(filled, change))
    assert error.kind == "damaged"
    assert reason in str(error)


@pytest.mark.slow
def test_a_file_that_takes_all_memory_or_time_stops_no_other(filled):
    def unpacks_to_gigabytes(pdf, fields):
        packer = zlib.compressobj(wbits=-15)
        megabyte = packer.compress(bytes(1_000_000)) + packer.flush(zlib.Z_FULL_FLUSH)
        fields["sum"].V = pdf.make_stream(b"\x78\x9c" + megabyte * 5000, Filter=Name.FlateDecode)

    endless_repair = (
        b"%PDF-1.7\n" + b"".join(b"%d 0 obj\n" % number for number in range(3_000_000)) + b"%%EOF"
    )
    for content in (resaved(filled, unpacks_to_gigabytes), endless_repair):
        assert refusal(content).kind == "damaged"
        assert read_form(filled).responses == ANSWERS


def test_files_that_cannot_be_opened(filled):
    assert "empty" in str(refusal(b""))
    assert "not a PDF" in str(refusal(b"PK\x03\x04"))
    assert "larger than 50 MB" in str(refusal(filled + bytes(pdf_fields.MAX_SIZE)))
    assert "password" in str(refusal(resaved(filled, encryption=pikepdf.Encryption(owner="a", user="b"))))


def test_a_damaged_stretch_never_turns_an_answer_into_a_blank(from_chrome):
    whole = read_form(from_chrome).responses
    chance = random.Random(1)
    refused = 0
    for _ in range(150):
        start = chance.randrange(len(from_chrome) - 512)
        try:
            responses = read_form(from_chrome[:start] + bytes(512) + from_chrome[start + 512 :]).responses
        except FormError:
            refused += 1
        else:
            assert responses.items() <= whole.items(), start
    assert refused

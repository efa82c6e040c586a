"""Long names in figures stay whole where there is room, and lose whole words where there is not."""

import pytest
from describe.test_figures import check_layout
from matplotlib.font_manager import FontProperties

from fitsheet.describe.figures.canvas import Canvas
from fitsheet.describe.figures.dataset import _with_a_row_for_each
from fitsheet.describe.figures.lettering import extent, wrap
from fitsheet.describe.figures.style import SIZES, house_style
from fitsheet.writers.slides import MAX_PANEL_HEIGHT, MIN_LETTERING

WARDS = [
    "Orthopaedic and trauma surgery",
    "Gastroenterology",
    "Obstetrics and gynaecology",
    "Ear, nose and throat",
    "Accident and emergency medicine",
    "Cardiothoracic surgery",
    "Child and adolescent psychiatry",
    "Rheumatology",
]


@pytest.fixture(autouse=True, scope="module")
def _style():
    with house_style():
        yield


def panel_of(size, levels, keys=(), title=""):
    canvas = Canvas(size, "Ward", "Stay", title)
    canvas.x_levels = levels
    canvas.dots(range(len(levels)), range(len(levels)))
    for key in keys:
        canvas.line([0, 1], [0, 1], key)
    panel = canvas.finish("")
    check_layout(panel)
    return panel


def unwrapped(texts):
    return [text.get_text().replace("\n", " ") for text in texts]


@pytest.mark.parametrize(("size", "count"), [("wide", 3), ("wide", 5), ("wide", 8), ("half", 3), ("half", 5)])
def test_levels_are_shown_whole(size, count):
    [axes] = panel_of(size, WARDS[:count]).figure.axes
    assert unwrapped(axes.get_xticklabels()) == WARDS[:count]


def test_levels_stand_upright_only_when_they_must():
    [roomy], [crowded] = (panel_of("wide", WARDS[:count]).figure.axes for count in (3, 8))
    assert roomy.get_xticklabels()[0].get_rotation() == 0
    assert crowded.get_xticklabels()[0].get_rotation() == 90


def test_a_panel_grows_for_long_names_alone():
    assert panel_of("half", list("abcdefgh")).figure.bbox.height == pytest.approx(SIZES["half"].height)
    assert panel_of("half", WARDS).figure.bbox.height > SIZES["half"].height + 40


@pytest.mark.parametrize("size", ["wide", "half"])
def test_a_panel_that_has_grown_still_fits_on_a_slide(size):
    panel = panel_of(size, WARDS * 2, keys=[f"Sent by {ward}" for ward in WARDS[:3]])
    assert SIZES[size].font_size * MAX_PANEL_HEIGHT / panel.figure.bbox.height >= MIN_LETTERING


def test_a_legend_and_a_title_wrap():
    title = "Ward on the day of admission = Accident and emergency medicine"
    figure = panel_of("half", ["a", "b"], WARDS[:6], title).figure
    assert unwrapped(figure.legends[0].get_texts()) == WARDS[:6]
    assert unwrapped([figure.axes[0].title]) == [title]


def test_the_names_of_bars_on_their_side_wrap():
    panel = _with_a_row_for_each(WARDS * 2, "half", "Patients", 10).finish("")
    check_layout(panel)
    assert unwrapped(panel.figure.axes[0].get_yticklabels()) == WARDS * 2


@pytest.mark.parametrize(
    ("text", "room", "most_lines", "shown"),
    [
        ("Orthopaedic and trauma surgery", 95, 1, "Orthopaedic … surgery"),
        ("Orthopaedic and trauma surgery", 55, 2, "Orthopaedic\nand … surgery"),
        ("general_internal_medicine", 70, 2, "general_internal_\nmedicine"),
        ("Treated with COVID-19", 80, 2, "Treated with\nCOVID-19"),
    ],
)
def test_lines_end_between_words(text, room, most_lines, shown):
    assert wrap(text, FontProperties(size=9), room, most_lines) == shown


@pytest.mark.parametrize("most_lines", [1, 2])
@pytest.mark.parametrize("text", ["Donaudampfschifffahrtsgesellschaftskapitän7", f"{WARDS[0]} site 7"])
def test_whatever_is_cut_fits_and_keeps_its_ends(text, most_lines):
    font = FontProperties(size=9)
    for room in range(30, 130, 9):
        shown = wrap(text, font, room, most_lines)
        assert extent(shown, font).width <= room + 1
        assert shown.count("\n") < most_lines
        assert (shown[0], shown[-1]) == (text[0], "7")

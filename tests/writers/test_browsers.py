"""Maths, line breaks, printing and the interactive plot, in both Chromium and Firefox."""

import pypdfium2
import pytest
from browsers import Chromium, Firefox
from helpers import empty_feet, pdf_pages, wait_for
from projects import new_project

pytestmark = pytest.mark.slow
PHONE = 360
DESKTOP = 1000
MATHS = r"""
$$\frac{a}{b} \quad x^2 \quad \sqrt{y} \quad \left( \frac{\frac{c}{d}}{\frac{e}{f}} \right)$$

The interval is $b \pm t s = 1234.567 \pm 2.0484 \times 123.456$; the slope is $\beta_1$; the error
($\epsilon_i$), as "$s^2$", is unknown, and so is $\sigma$. It costs \${{ blank(31.5) }}; that is all.

{{ interval("The limits of the interval", 12.25, 17.75, unit="cm") }}

{{ numeric("The price of one of them", 44.5, unit="USD") }}

Wide: $\sqrt{a + b + c + d + e + f + g + h + i + j + k + l + m + n + o}$).
"""
PLOT = "# Birds\n\n{{ m.figure('scatter', interactive=true) }}\n\n{{ m.figure('bands') }}"
GRIDS = "# Checks\n\n" + "A line of text.\n\n{{ m.figure('diagnostics') }}\n\n" * 5


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    paths = {}
    for name, template in {"maths": MATHS, "plot": PLOT, "grids": "Words.\n\n" * 22 + GRIDS}.items():
        with new_project(tmp_path_factory) as build:
            paths[name] = build(template) / "public/sheet.html"
    return paths


@pytest.fixture(scope="module", params=[Chromium, Firefox])
def browser(request, tmp_path_factory):
    with request.param.launched(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


BOXES = """const box = (text) => [...document.querySelectorAll(".display :is(mi, mn, mo)")]
  .find((element) => element.textContent.normalize("NFKC") === text).getBoundingClientRect().toJSON();
return Object.fromEntries([..."abx2cf("].map((text) => [text, box(text)]));"""


def test_maths_is_typeset_in_our_font(browser, pages):
    browser.show(pages["maths"], DESKTOP)
    box = browser.run(BOXES)
    assert box["a"]["bottom"] <= box["b"]["top"]
    assert box["2"]["bottom"] < box["x"]["bottom"] - 3
    assert box["("]["height"] > 0.8 * (box["f"]["bottom"] - box["c"]["top"])
    loaded = browser.run(
        'return [...document.fonts].filter((f) => f.status == "loaded").map((f) => f.family)'
    )
    assert any("Fitsheet Math" in family for family in loaded)


# At each width of the text, finds the signs that are not level with the formula or blank that they touch.
STRANDED = r"""
const main = document.querySelector("main");
const pieces = [];
const walker = document.createTreeWalker(main);
while (walker.nextNode()) {
  const node = walker.currentNode;
  if (node.parentElement.closest("math, .formula, .display, nav, small")) continue;
  if (node.matches?.("math, .formula, .blank")) pieces.push({ text: "#", place: node });
  for (let at = 0; node.nodeType === Node.TEXT_NODE && at < node.length; at++) {
    const place = new Range();
    place.setStart(node, at);
    place.setEnd(node, at + 1);
    pieces.push({ text: node.data[at], place });
  }
}
const runs = [...pieces.map((piece) => piece.text).join("").matchAll(/[($“"]+#|#(\) cm|[;,.)”"]+)/g)];
const stranded = new Set();
for (let width = 230; width <= 328; width += 2) {
  main.style.width = `${width}px`;
  for (const run of runs) {
    const ends = [run.index, run.index + run[0].length - 1];
    const [first, last] = ends.map((at) => [...pieces[at].place.getClientRects()].at(-1));
    if (last.left < first.left) stranded.add(run[0]);
  }
}
return { runs: runs.map((run) => run[0]), stranded: [...stranded] };
"""


def test_no_sign_is_stranded_on_a_phone(browser, pages):
    browser.show(pages["maths"], PHONE)
    assert browser.run("return document.documentElement.scrollWidth") <= PHONE
    found = browser.run(STRANDED)
    assert {"#;", "$#", "#) cm", "(#"} <= set(found["runs"])
    assert found["stranded"] == []


@pytest.mark.parametrize(("width", "scrolls"), [(PHONE, True), (DESKTOP, False)])
def test_a_wide_figure_can_be_read(browser, pages, width, scrolls):
    browser.show(pages["plot"], width)
    image_width, text_size, is_cut, page_width = browser.run("""
        const image = document.querySelector("img.wide:not(.still)");
        const size = parseFloat(getComputedStyle(document.body).fontSize);
        return [image.width, size, !!image.closest(".is-cut"), document.documentElement.scrollWidth];""")
    # It is drawn 374 points wide, with 9-point lettering.
    assert 9 * image_width / 374 >= 0.75 * text_size
    assert is_cut == scrolls
    assert page_width <= width


def readout(browser):
    return browser.run('return document.querySelector(".plot output").textContent')


def points(browser):
    """Where each point of the plot is in the window."""
    return browser.run("""return [...document.querySelectorAll(".plot circle")]
        .map((point) => point.getBoundingClientRect())
        .map((box) => [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)])""")


def test_the_plot_answers_to_a_tap_the_mouse_and_keys(browser, pages):
    browser.show(pages["plot"], PHONE)
    assert readout(browser).startswith("Tap")
    start = points(browser)
    browser.tap(*start[0])
    lightest = wait_for(lambda: "Weight (g): " in readout(browser) and readout(browser))
    browser.hover(*start[-1])
    wait_for(lambda: "Weight (g): " in readout(browser) and readout(browser) != lightest)
    browser.press(".plot > svg", "ArrowRight")
    assert readout(browser) == lightest
    browser.press(".plot > svg", "+")
    assert points(browser)[-1][0] > start[-1][0] + 50
    browser.press(".plot > svg", "0")
    assert points(browser) == start


def test_a_zoomed_plot_prints_whole_and_without_links_or_buttons(browser, pages, tmp_path):
    def printed(name):
        path = browser.print(tmp_path / name)
        with pypdfium2.PdfDocument(path) as pdf:
            return " ".join(pdf_pages(path)), pdf[0].render(grayscale=True).to_numpy().copy()

    browser.show(pages["plot"], DESKTOP, is_framed=False)
    assert "All files" in browser.run("return document.body.innerText")
    text, whole = printed("whole.pdf")
    for _ in range(3):
        browser.press(".plot > svg", "+")
    _, zoomed = printed("zoomed.pdf")
    assert (whole == zoomed).all()
    # The plot comes first, so only it can ink this part of the page.
    assert (whole[150:250] < 200).sum() > 200
    assert "Figure 1" in text
    assert not any(words in text for words in ("All files", "Zoom", "Tap"))


def test_printed_pages_are_filled(browser, pages, tmp_path):
    browser.show(pages["grids"], DESKTOP, is_framed=False)
    path = browser.print(tmp_path / "grids.pdf")
    assert len(pdf_pages(path)) > 2
    assert empty_feet(path) == {}

"""How slides are laid out: in the PDF, and in a browser."""

import io
import os
import re
import shutil
from pathlib import Path

import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import CHECKS, ROOT, launch_chromium, pdf_pages, run, words
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from projects import new_project
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from fitsheet import InputError
from fitsheet.config.schema import Course
from fitsheet.describe.figures.style import SIZES
from fitsheet.document import tree
from fitsheet.document.sources import read_source
from fitsheet.pipeline.planning.pages import SLIDES_ON_SCREEN
from fitsheet.writers.page import Theme
from fitsheet.writers.slides import LETTERING
from fitsheet.writers.slides_web import web_slides

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
TEMPLATE = (Path(__file__).parent / "slides_template.md.j2").read_text()
AS_PDF = {"document": "slides: true", "formats": ["pdf"], "only": ["public/sheet-slides.pdf"]}
# The number of slides that each section takes.
LENGTHS = {"Wings": 1, "A list": 2, "Rows": 3, "Code": 2, "Pictures": 3, "Breaks": 2}
HEADINGS = [(name, index > 0) for name, length in LENGTHS.items() for index in range(length)]


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        only = ["public/sheet-slides.pdf", "public/sheet-slides.html"]
        return build(TEMPLATE, document="slides: true", formats=["html", "pdf"], only=only) / "public"


def headings(slides):
    # The title comes last, since the foot of every slide has it.
    return [
        (next(name for name in reversed(LENGTHS) if name in text), "(continued)" in text) for text in slides
    ]


def test_a_long_section_is_continued_and_loses_nothing(public):
    slides = pdf_pages(public / "sheet-slides.pdf")
    assert headings(slides) == HEADINGS
    text = " ".join(slides)
    assert re.findall(r"Item (\d+)", text) == [str(number) for number in range(1, 17)]
    assert re.findall(r"x(\d+) <-", text) == [str(number) for number in range(30)]
    assert all("Rank" in slide for slide in slides[3:6])
    assert "A note on the heading." in slides[1]
    assert "A note in a column." in slides[8]
    assert "An opening." in slides[0]
    assert "Before." in slides[-2]
    assert "After." in slides[-1]


def test_figures_can_be_read_from_afar(public):
    assert {size: drawn for size, (drawn, _) in LETTERING.items()} == {
        size: panel.font_size for size, panel in SIZES.items()
    }
    widths = []
    with pypdfium2.PdfDocument(public / "sheet-slides.pdf") as pdf:
        assert {page.get_size() for page in pdf} == {(960, 540)}
        for number in (8, 9, 10):
            objects = pdf[number].get_objects(max_depth=1)
            forms = [item for item in objects if item.type == pypdfium2.raw.FPDF_PAGEOBJ_FORM]
            widths += [form.get_matrix().a for form in forms]
    assert len(widths) == 5
    assert min(widths) / SIZES["half"].width * SIZES["half"].font_size >= 16


@pytest.mark.parametrize(("height", "is_too_tall"), [(235, False), (245, True)])
def test_a_figure_whose_lettering_must_shrink_too_far_is_named(height, is_too_tall):
    image = tree.Image("Tall", "wide", f'<svg viewBox="0 0 374 {height}"/>')
    body = [tree.Heading(2, [tree.Text("Many")]), tree.Figure("Figure 1", [image], [])]
    theme = Theme({name: read_source(name, is_own=False) for name in SLIDES_ON_SCREEN}, Course())
    _, warnings = web_slides(tree.Document([tree.Text("Talk")], body), theme, {})
    assert ["'Many', Figure 1 is so tall" in warning for warning in warnings] == [True] * is_too_tall


def fraction(n_terms):
    return r"$$\frac{" + " + ".join(["x"] * n_terms) + "}{2}$$"


def test_what_is_a_little_too_large_shrinks(build):
    png = io.BytesIO()
    Image.new("RGB", (100, 2000)).save(png, "PNG")
    reports = build(
        f"## Wide\n{fraction(30)}\n\n## Tall\n![Tall](a.png)", {"templates/a.png": png.getvalue()}, **AS_PDF
    )
    assert len(pdf_pages(reports / "public/sheet-slides.pdf")) == 3


@pytest.mark.parametrize(
    "block",
    [fraction(45), r"\begin{gather*}" + r"x \\" * 40 + r"y \end{gather*}"],
    ids=["wide", "tall"],
)
def test_what_cannot_fit_is_named(build, block):
    template = f"## Fine\nText.\n\n## Too much\n{block}"
    with pytest.raises(InputError, match="Something runs off slide 3, 'Too much'"):
        build(template, **AS_PDF)


def test_a_cell_that_is_taller_than_a_slide_is_continued(build):
    reports = build("## Cell\n| A |\n|---|\n| " + "words " * 500 + "|", **AS_PDF)
    assert " ".join(pdf_pages(reports / "public/sheet-slides.pdf")).count("words") == 500


def test_a_projects_own_look_keeps_the_shape_of_a_slide(build):
    old = ROOT / "tests/document/release_0_1_0"
    files = {f"templates/{name}": (old / name).read_text() for name in ("page.html.j2", "components.html.j2")}
    files["templates/custom.css"] = (
        '@page { size: A5; margin: 3cm } html { font-size: 9pt; background: #eee } h2::after { content: "!" }'
    )
    pdf = build("## One\n{% callout %}Boxed.{% endcallout %}", files, **AS_PDF) / "public/sheet-slides.pdf"
    assert "One!" in pdf_pages(pdf)[1]
    with pypdfium2.PdfDocument(pdf) as pages:
        assert pages[1].get_size() == (960, 540)


@pytest.mark.slow
def test_another_build_gives_the_same_bytes(public, build):
    again = build(TEMPLATE, document="slides: true", formats=["html", "pdf"]) / "public"
    for name in ("sheet-slides.html", "sheet-slides.pdf"):
        assert (again / name).read_bytes() == (public / name).read_bytes()


@pytest.mark.slow
def test_the_pdf_meets_pdf_ua(public):
    path = {"PATH": f"{CHECKS}/bin:{os.environ['PATH']}", "JAVA_HOME": f"{CHECKS}/lib/jvm"}
    options = ("--flavour", "ua1", "--format", "text", "--verbose")
    assert "PASS" in run(CHECKS / "bin/verapdf", *options, public / "sheet-slides.pdf", env=path)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def opened(browser, path, fragment="", width=1280, height=720, **options):
    viewport = {"width": width, "height": height}
    page = browser.new_context(offline=True, viewport=viewport, **options).new_page()
    page.goto(path.as_uri() + fragment)
    page.wait_for_selector(".current")
    return page


def assert_on(page, number):
    expect(page.locator(".slide:visible")).to_have_id(f"slide-{number}")


SLIDE_TEXTS = 'return [...document.querySelectorAll(".slide")].map((slide) => slide.textContent)'
SCROLLS = """const box = document.querySelector(".current .content");
return box.scrollHeight > box.clientHeight + 4 || box.scrollWidth > box.clientWidth + 1"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("width", "height", "scheme"), [(1920, 1080, "light"), (1024, 768, "dark"), (360, 700, "light")]
)
def test_every_slide_fits_and_meets_wcag(browser, public, width, height, scheme):
    page = opened(browser, public / "sheet-slides.html", "", width, height, color_scheme=scheme)
    slides = page.evaluate(f"() => {{{SLIDE_TEXTS}}}")
    assert headings(slides) == HEADINGS
    assert re.findall(r"x(\d+) <-", " ".join(slides)) == [str(number) for number in range(30)]
    assert all("Rank" in slide for slide in slides[3:6])
    assert (
        page.locator("#slide-3 ol").evaluate("(list) => list.start")
        == page.locator("#slide-2 li").count() + 1
    )
    for number in range(1, len(slides) + 1):
        page.evaluate(f"location.hash = 'slide-{number}'")
        assert_on(page, number)
        scrolls = page.evaluate(f"() => {{{SCROLLS}}}")
        assert not scrolls or (width < height and page.locator(".current .has-more").count())
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        results = Axe().run(page, options={"resultTypes": ["violations"], "runOnly": WCAG_22_AA})
        assert not results.violations_count, results.generate_report()


@pytest.mark.slow
def test_firefox_divides_the_sections_too(public):
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    with webdriver.Firefox(options, webdriver.FirefoxService(str(CHECKS / "bin/geckodriver"))) as firefox:
        firefox.get((public / "sheet-slides.html").as_uri())
        WebDriverWait(firefox, 60).until(lambda _: firefox.find_elements("css selector", ".current"))
        assert headings(firefox.execute_script(SLIDE_TEXTS)) == HEADINGS
        for _ in HEADINGS:
            assert not firefox.execute_script(SCROLLS)
            firefox.find_element("css selector", ".next").click()


@pytest.mark.slow
def test_keys_links_and_addresses(browser, public):
    page = opened(browser, public / "sheet-slides.html", "#slide-3")
    assert_on(page, 3)
    forward = [("ArrowRight", 4), ("Space", 5), ("PageDown", 6), ("ArrowDown", 7)]
    back = [("ArrowLeft", 6), ("Shift+Space", 5), ("PageUp", 4), ("ArrowUp", 3)]
    for key, number in [*forward, *back, ("End", 13), ("Space", 13), ("Home", 1), ("PageUp", 1)]:
        page.keyboard.press(key)
        assert_on(page, number)
        assert page.url.endswith(f"#slide-{number}")
    page.get_by_label("Next slide").press("Space")
    assert_on(page, 2)
    page.evaluate("location.hash = 'pictures'")
    page.get_by_role("link", name="Table 1").click()
    assert_on(page, 4)


@pytest.mark.slow
def test_swipes_and_taps(browser, public):
    page = opened(browser, public / "sheet-slides.html", "", 844, 390, has_touch=True)
    touch = page.context.new_cdp_session(page)
    for start, end, number in [(500, 300, 2), (800, 800, 3), (420, 420, 3), (300, 500, 2), (20, 20, 1)]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": start, "y": 200}]}
        )
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": end, "y": 200}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert_on(page, number)


@pytest.mark.slow
def test_what_cannot_fit_says_that_it_scrolls_and_is_not_passed_over(browser, build):
    template = f"## Wide\n{fraction(60)}\n\n## Tall\n{'words ' * 300}\n\n## Last"
    page = opened(browser, build(template, document="slides: true") / "public/sheet-slides.html", "#slide-2")
    expect(page.locator(".current .is-cut")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.locator(".current .has-more")).to_be_visible()
    page.keyboard.press("Space")
    assert_on(page, 3)
    assert page.locator(".current .content").evaluate("(box) => box.scrollTop") > 0


@pytest.mark.slow
def test_without_scripts_every_section_is_there(browser, public):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto((public / "sheet-slides.html").as_uri())
    assert page.locator(".slide:visible").count() == len(LENGTHS)
    assert "Item 16." in words(page.inner_text("main"))
    assert "(continued)" not in page.inner_text("main")

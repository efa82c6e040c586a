"""veraPDF on every PDF, and every page in Chromium and Firefox, with axe-core."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsers import launch_firefox
from helpers import CHECKS, ROOT, data_file, fitsheet, launch_chromium, pdf_pages, run, write
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.slow
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20"/></svg>'
AUTHORED = """# Notes on $R^2$
#### A skipped level
A [link](https://example.org), ![a black box](box.svg) and Größe λ.

1. One
   - nested $x^2$

2. Two

   More

| | Left |
|---|---|
| Row | {{ blank(3) }} |

A note.[^n] \\begin{equation} y = a + b \\end{equation}

| Term | Meaning |
|---|---|
| Slope | How much higher the mean response is where the predictor is one unit higher |

[^n]: With $x$.

{% question "Pick", id="q" %}{{ choice("$a$", "b", correct="A") }}
{% answer %}See {{ ref("q") }}.{% endanswer %}{% endquestion %}
"""


@pytest.fixture(scope="module")
def outputs(example, tmp_path_factory):
    """The example, a multiple regression, and Markdown that the example does not use."""
    folder = tmp_path_factory.mktemp("more")
    fitsheet("report", data_file("mtcars.csv"), "mpg ~ wt * factor(cyl) + hp", "-o", folder / "reports/cars")
    config = "course: {paper: a4, logo: box.svg}\ndocuments: {notes: {template: notes.md.j2}}"
    formulas = (ROOT / "tests/writers/formulas.txt").read_text().splitlines()
    notes = AUTHORED + "\n\n".join(f"$${tex}$$" for tex in formulas) + f" Inline ${formulas[10]}$."
    write(folder, {"config/config.yaml": config, "templates/notes.md.j2": notes, "templates/box.svg": SVG})
    fitsheet("build", folder, "--strict")
    return [*example.glob("reports/**/*"), *folder.glob("reports/**/*")]


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        yield browser.new_context(offline=True).new_page()


def test_every_pdf_meets_pdf_ua(outputs):
    pdfs = [path for path in outputs if path.suffix == ".pdf"]
    path = {"PATH": f"{CHECKS}/bin:{os.environ['PATH']}", "JAVA_HOME": f"{CHECKS}/lib/jvm"}
    verdicts = run(
        CHECKS / "bin/verapdf", "--flavour", "ua1", "--format", "text", "--verbose", *pdfs, env=path
    )
    assert verdicts.count("PASS") == len(pdfs)


# Whatever is wider than its box must say so, and a table that scrolls must keep the names of its rows.
SILENTLY_CUT = """
const boxes = [...document.querySelectorAll(".scroll, .formula")];
const cut = boxes.filter((box) => box.scrollWidth > box.clientWidth + 1);
const faults = cut.filter((box) => !box.matches(".is-cut") || box.querySelector(".sentences"));
const isWide = document.documentElement.scrollWidth > innerWidth;
return [...faults.map((box) => box.textContent.slice(0, 80)), ...(isWide ? ["the page"] : [])];
"""


def pages(outputs):
    """Model reports are much alike, so three stand for them."""
    kept = ("birds", "penguin_slopes", "cars")
    return [
        path
        for path in outputs
        if path.suffix == ".html" and (path.stem != "report" or path.parent.name in kept)
    ]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "light"), (390, "dark")])
def test_every_page_meets_wcag_and_fits_the_screen(outputs, page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for path in pages(outputs):
        page.goto(path.as_uri())
        results = Axe().run(page, options={"runOnly": WCAG_22_AA, "resultTypes": ["violations"]})
        assert not results.violations_count, f"{path}\n{results.generate_report()}"
        assert page.evaluate(f"() => {{{SILENTLY_CUT}}}") == [], path
    paper = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


@pytest.mark.parametrize("width", [1280, 390])
def test_every_page_in_firefox(outputs, tmp_path, width):
    """Its window cannot be as narrow as a phone, so each page is shown in a frame."""
    with launch_firefox() as firefox:
        for path in pages(outputs):
            frame = f'<iframe src="{path.as_uri()}" width="{width}" height="800" style="border:0"></iframe>'
            firefox.get((write(tmp_path, {"frame.html": frame}) / "frame.html").as_uri())
            firefox.switch_to.frame(0)
            firefox.execute_script(Axe().axe_script)
            check = "return axe.run({runOnly: arguments[0]}).then((run) => run.violations.map((it) => it.id))"
            assert firefox.execute_script(check, WCAG_22_AA) == [], path
            assert firefox.execute_script(SILENTLY_CUT) == [], path


def test_a_printed_key_says_so_on_every_page(example, page, tmp_path):
    page.goto((example / "reports/private/worksheet-key.html").as_uri())
    assert page.get_by_text("3(b)").count() == 1
    page.pdf(path=tmp_path / "key.pdf")
    printed = pdf_pages(tmp_path / "key.pdf")
    assert len(printed) > 4
    assert all("Answerkey" in text.replace(" ", "") and "Contents" not in text for text in printed)


def test_a_pinch_zooms_the_plot_but_never_into_empty_space(example, page):
    page.goto((example / "reports/public/lecture.html").as_uri())
    plot = page.locator(".plot > svg")
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    touch = page.context.new_cdp_session(page)
    visible = """(svg) => [...svg.querySelectorAll("circle")].filter(({cx, cy}) =>
      cx.baseVal.value > 64 && cx.baseVal.value < svg.clientWidth && cy.baseVal.value > 0
      && cy.baseVal.value < svg.clientHeight - 46).length"""
    for kind, apart in [("touchStart", 4), *(("touchMove", distance) for distance in range(8, 70, 8))]:
        fingers = [{"x": box["x"] + 150 + side * apart, "y": box["y"] + 30} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert 0 < plot.evaluate(visible) < 31


def test_the_plot_answers_to_pointer_and_keyboard_offline(example, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((example / "reports/public/lecture.html").as_uri())
    assert page.locator("math").count() > 20
    points = page.locator(".plot circle")
    readout = page.locator(".plot output")
    page.locator(".plot").scroll_into_view_if_needed()
    box = points.last.bounding_box()
    page.mouse.move(box["x"] + 3, box["y"] + 3)
    assert readout.inner_text() == "Diameter (in): 20.6; Volume (ft³): 77"
    page.locator(".plot > svg").press("ArrowRight")
    assert readout.inner_text() == "Diameter (in): 8.3; Volume (ft³): 10.3"
    before = float(points.last.get_attribute("cx"))
    page.get_by_role("button", name="Zoom in").press("Enter")
    assert float(points.last.get_attribute("cx")) > before

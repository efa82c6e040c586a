"""veraPDF on every PDF, and Chromium with axe-core on every page."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import CHECKS, data_file, fitsheet, run, write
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

{% question "Pick", id="q" %}{{ choice("$a$", "b", correct="A") }}
{% answer %}See {{ ref("q") }}.{% endanswer %}{% endquestion %}
"""


@pytest.fixture(scope="module")
def outputs(example, tmp_path_factory):
    """The example, a multiple regression, and Markdown that the example does not use."""
    folder = tmp_path_factory.mktemp("more")
    fitsheet("report", data_file("mtcars.csv"), "mpg ~ wt * factor(cyl) + hp", "-o", folder / "reports/cars")
    config = "course: {paper: a4, logo: box.svg}\ndocuments: {notes: {template: notes.md.j2}}"
    write(folder, {"config/config.yaml": config, "templates/notes.md.j2": AUTHORED, "templates/box.svg": SVG})
    fitsheet("build", folder, "--strict")
    return [*example.glob("reports/**/*"), *folder.glob("reports/**/*")]


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome")
        )
        yield browser.new_context(offline=True).new_page()


def test_every_pdf_meets_pdf_ua(outputs):
    pdfs = [path for path in outputs if path.suffix == ".pdf"]
    path = {"PATH": f"{CHECKS}/bin:{os.environ['PATH']}", "JAVA_HOME": f"{CHECKS}/lib/jvm"}
    verdicts = run(
        CHECKS / "bin/verapdf", "--flavour", "ua1", "--format", "text", "--verbose", *pdfs, env=path
    )
    assert verdicts.count("PASS") == len(pdfs)


@pytest.mark.parametrize("width", [1280, 360])
def test_every_page_meets_wcag_and_fits_the_screen(outputs, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    for path in (path for path in outputs if path.suffix == ".html"):
        page.goto(path.as_uri())
        results = Axe().run(page, options={"runOnly": WCAG_22_AA, "resultTypes": ["violations"]})
        assert not results.violations_count, f"{path}\n{results.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_the_plot_answers_to_pointer_and_keyboard_offline(example, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((example / "reports/public/lecture.html").as_uri())
    assert page.locator("math").count() > 20
    points, readout = page.locator(".plot circle"), page.locator(".plot output")
    page.locator(".plot").scroll_into_view_if_needed()
    box = points.last.bounding_box()
    page.mouse.move(box["x"] + 3, box["y"] + 3)
    assert readout.inner_text() == "Diameter (in): 20.6; Volume (ft³): 77"
    page.locator(".plot > svg").press("ArrowRight")
    assert readout.inner_text() == "Diameter (in): 8.3; Volume (ft³): 10.3"
    before = float(points.last.get_attribute("cx"))
    page.get_by_role("button", name="Zoom in").press("Enter")
    assert float(points.last.get_attribute("cx")) > before

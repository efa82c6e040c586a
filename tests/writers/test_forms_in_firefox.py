"""A form that is filled in and saved by Firefox's viewer, pdf.js, and veraPDF's verdict before and after."""

import base64
import os
import shutil

import pytest
from filling import EVERY_KIND, READ_BACK, RESPONSES
from helpers import CHECKS, run, wait_for
from projects import new_project
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from fitsheet.marking.collecting.forms import read_form

pytestmark = pytest.mark.slow
SAVE = """return PDFViewerApplication.pdfDocument.saveDocument()
    .then((bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")))"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return build(EVERY_KIND, formats=("pdf",), document="form: true, versions: [A, B]") / "private/sheet"


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.set_preference("pdfjs.disabled", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(str(CHECKS / "bin/geckodriver"))) as firefox:
        firefox.set_window_size(1000, 1400)
        yield firefox
        close_form(firefox)


def close_form(firefox):
    """A form that has been changed would ask before it is left, and the driver cannot answer."""
    firefox.execute_script("return window.PDFViewerApplication?.close()")


def show(firefox, path):
    close_form(firefox)
    firefox.get(path.as_uri())
    wait_for(lambda: firefox.find_elements(By.NAME, "id"))


def widgets(firefox, name):
    """The viewer makes a page's fields only once it is scrolled to."""

    def find():
        for number in range(1, firefox.execute_script("return PDFViewerApplication.pagesCount") + 1):
            if firefox.find_elements(By.NAME, name):
                break
            firefox.execute_script("PDFViewerApplication.page = arguments[0]", number)
            wait_for(lambda number=number: has_fields(number))
        return firefox.find_elements(By.NAME, name)

    def has_fields(number):
        return firefox.find_elements(By.CSS_SELECTOR, f'.page[data-page-number="{number}"] [name]')

    return wait_for(find)


def answer(firefox, name, response):
    if name == "2b-1":
        for letter in response.split(", "):
            widgets(firefox, f"{name}.{letter}")[0].click()
        return
    first, *_ = found = widgets(firefox, name)
    if first.get_attribute("type") == "radio":
        found[{"B": 1, "False": 1}[response]].click()
    elif first.tag_name == "select":
        Select(first).select_by_visible_text(response)
    else:
        first.send_keys(response)


def saved(firefox, path):
    path.write_bytes(base64.b64decode(firefox.execute_script(SAVE)))
    return path


@pytest.fixture(scope="module")
def filled(firefox, folder):
    show(firefox, folder / "sheets/B.pdf")
    # The student thinks better of these two.
    widgets(firefox, "2a-1")[2].click()
    for _ in range(2):
        widgets(firefox, "2b-1.B")[0].click()
    for name, response in {"id": "0042", **RESPONSES}.items():
        answer(firefox, name, response)
    return saved(firefox, folder / "filled.pdf")


def test_every_response_survives_with_the_id_and_version(filled):
    form = read_form(filled.read_bytes())
    assert form.responses == READ_BACK
    assert (form.stamp.document, form.student_id, form.version) == ("sheet", "0042", "B")


def test_a_second_sitting_changes_answers_in_any_script(firefox, filled):
    show(firefox, filled)
    widgets(firefox, "sum")[0].send_keys(Keys.END, Keys.BACKSPACE, "β ≤ −5")
    widgets(firefox, "2a-1")[0].click()
    widgets(firefox, "2b-1.A")[0].click()
    form = read_form(saved(firefox, filled.with_name("again.pdf")).read_bytes())
    assert form.responses == READ_BACK | {"sum": "β ≤ −5", "2a-1": "A", "2b-1": "C"}


def test_the_tab_key_follows_the_questions(firefox, folder):
    show(firefox, folder / "sheets/A.pdf")
    widgets(firefox, "name")[0].click()
    visited = []
    for _ in range(9):
        firefox.switch_to.active_element.send_keys(Keys.TAB)
        visited.append(firefox.switch_to.active_element.get_attribute("name"))
    assert visited == ["id", "sum", "slope", "ci-lower", "ci-upper", "1-3", "1-written", "2a-1", "2b-1.A"]


def test_a_form_meets_pdf_ua_blank_filled_and_bound(folder, filled):
    pdfs = [folder / "sheets/B.pdf", filled, folder / "all-sheets.pdf"]
    path = {"PATH": f"{CHECKS}/bin:{os.environ['PATH']}", "JAVA_HOME": f"{CHECKS}/lib/jvm"}
    verdicts = run(
        CHECKS / "bin/verapdf", "--flavour", "ua1", "--format", "text", "--verbose", *pdfs, env=path
    )
    assert verdicts.count("PASS") == len(pdfs)

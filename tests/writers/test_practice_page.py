"""A practice page as a student uses it, in Chromium and Firefox."""

import random
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import CHECKS, launch_chromium, pdf_pages
from playwright.sync_api import expect, sync_playwright
from projects import new_project
from scipy import stats
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from written_numbers import BOUNDS, NOT_IN_CM, NOT_ONE_NUMBER, READINGS

from fitsheet.document.layout import Layout
from fitsheet.document.tree import Document
from fitsheet.marking.judging import marks
from fitsheet.marking.results import Submission
from fitsheet.record.holder import Holder
from fitsheet.record.keys import paper_of

pytestmark = pytest.mark.slow
TEMPLATE = """# Drill
A line has {{ blank(2, id="two") }} coefficients. Beware of </script> and <b>.

{{ m.figure("scatter", interactive=true) }}
{{ m.figure("residual_plot") }}

{% question "The line" %}
{{ numeric("Slope $b_1$", m.hand.slope, "cm per g", id="slope") }}
{{ interval("Interval", m.hand.slope_lower, m.hand.slope_upper, id="ci") }}
{% answer %}Divide one sum by the other.^[Both are about the means.]{% endanswer %}
{% endquestion %}

{% question "Output" %}
{% part %}{{ m.printout("coefficients", blank=["Estimate"]) }}{% endpart %}
{% part %}{{ table(["Root $x$", "Square"], [["Three", 9], ["Four", 16]], blank=["Square"]) }}{% endpart %}
{% part %}$$2 + 5 = {{ blank(7) }}$$ In short, {{ blank("a line sums them up") }}.{% endpart %}
{% endquestion %}

{% question "Numbers" %}
{{ numeric("Share", 0.87, tolerance=0.005) }}
{{ numeric("Percentage", 87.0, "%", tolerance=0.5) }}
{{ numeric("Length", 26.2, "cm", tolerance=0.1) }}
{{ numeric("Price", -1429.8, "US$", tolerance=0.3) }}
{{ numeric("Large", 1234) }}
{{ numeric("Small p", pnorm(-4)) }}
{{ numeric("Large p", 2 * pt(-1.1, 9)) }}
{% endquestion %}

{% question "Ideas" %}
{{ short_text("Going beyond", "extrapolation", "Größe’s rule", id="word") }}
{{ choice("Narrower", "Wider", correct="Wider", shuffle=true, id="one") }}
{{ select_all("Mean", "Mode", "Median", correct=["A", "C"], id="all") }}
{{ true_false("It is a cause.", false, id="claim") }}
{{ matching({"Steepness": "slope", "Height": "intercept"}, id="pairs") }}
{% endquestion %}
"""
WORDS = [
    "EXTRAPOLATION.",
    " extrapolaton",
    "an extrapolation",
    "interpolation",
    "grösse's  rule",
    "-",
    "rule",
]
PIECES = [*"0123456789.,.,-+/ e%<>=$'xpék", "87", "1,234", "26.2", "cm", "10^", "⁻³", "USD", "per g"]
JUDGE = """(cases) => {
  const [{ rules }] = JSON.parse(document.querySelector(".practice-sets").textContent).sets;
  return cases.map(([text, id]) => judge(text, rules[id]));
}"""
READ = """(cases) => cases.map(([text, unit]) => {
  try { return readNumber(text, unit, 0.5); } catch (error) { return error.message; }
})"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        build(TEMPLATE, document="practice: 2, variant: {rows: 8, require: [p < 0.01]}")
        return Path.cwd()


@pytest.fixture(scope="module")
def address(project):
    return (project / "reports/public/sheet.html").as_uri()


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    with webdriver.Firefox(options, webdriver.FirefoxService(str(CHECKS / "bin/geckodriver"))) as firefox:
        yield firefox


@pytest.fixture
def page(chromium, address):
    """The page with no network, which must log no error."""
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address)
        yield page
        assert errors == []


@pytest.fixture(params=["chromium", "firefox"])
def run_script(request, address):
    """Call a JavaScript function, within the page, on some cases."""
    if request.param == "chromium":
        return request.getfixturevalue("page").evaluate
    firefox = request.getfixturevalue("firefox")
    firefox.get(address)
    return lambda function, cases: firefox.execute_script(f"return ({function})(arguments[0])", cases)


def task(page, number):
    return page.get_by_role("group", name=f"Question {number}", exact=True)


def check(page, number):
    task(page, number).get_by_role("button", name="Check").click()
    return task(page, number).get_by_role("status")


def downloaded_line(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    rows = np.genfromtxt(download.value.path(), delimiter=",", names=True)
    return stats.linregress(rows["Weight"], rows["WingLength"])


def test_the_script_reads_the_table_of_numbers(run_script):
    read = run_script(READ, [[text, unit] for text, unit, _ in READINGS])
    assert [number["readings"] for number in read] == [list(map(float, values)) for *_, values in READINGS]
    read = run_script(READ, [[text, ""] for text, _ in BOUNDS])
    assert [(number["bound"], number["readings"]) for number in read] == [
        (side, [0.001]) for _, side in BOUNDS
    ]
    assert all(
        isinstance(problem, str) for problem in run_script(READ, [[text, ""] for text in NOT_ONE_NUMBER])
    )
    assert set(run_script(READ, [[text, "cm"] for text in NOT_IN_CM])) == {"It is not one number in cm."}


def responses_to(item):
    """The table, text made at random, and each end of each range with the numbers just beyond it."""
    if item.kind == "text":
        return WORDS
    generator = random.Random(item.item_id)
    texts = [text for text, *_ in (*READINGS, *BOUNDS)] + [*NOT_ONE_NUMBER, *NOT_IN_CM, "< 0.5", "9e999"]
    texts += ["".join(generator.choices(PIECES, k=generator.randint(1, 5))) for _ in range(150)]
    rule = marks.number_rule(item)
    ends = [*rule.accepted]
    for wrong in rule.mistakes.values():
        ends += [wrong + side * rule.margin_of_mistake(wrong) for side in (-1, 1)]
    for end in ends:
        texts += [f"{end + Decimal(step):f}" for step in ("-1e-9", "0", "1e-9")]
        texts += [f"{end * 100:f}%", f"{end * 100:f}", f"{end * 3:f}/3", f"{end:f}".replace(".", ",")]
    return texts


@pytest.fixture(scope="module")
def marked(project):
    """Responses with their item's ids, and what marking makes of each alone."""
    paper = paper_of(Document.load(project / "results/documents/sheet-key.json"), Holder("handout"), Layout())
    cases = []
    for item in paper.items:
        alone = paper.model_copy(update={"items": [item]})
        for text in responses_to(item) if item.kind in ("numeric", "text") else []:
            [mark] = marks.mark_paper(alone, Submission(id="", responses={item.item_id: text}))
            judged = mark.model_dump(include={"outcome", "mistake", "problem"}, exclude_defaults=True)
            cases.append(([text, item.item_id], judged))
    return cases


def test_the_script_judges_as_marking_does(run_script, marked):
    judged = run_script(JUDGE, [response for response, _ in marked])
    assert [(case, ours) for case, ours in zip(marked, judged, strict=True) if case[1] != ours] == []
    assert {result["outcome"] for result in judged} == {"right", "mistake", "wrong", "blank", "unreadable"}


def test_a_student_works_each_set_from_its_file(page):
    line = downloaded_line(page)
    slope = page.get_by_role("textbox", name="Slope b sub 1, in cm per g")
    slope.fill(f"{line.slope:.5f} cm/g".replace(".", ","))
    page.get_by_role("textbox", name="lower limit").fill(
        f"{line.slope - stats.t.ppf(0.975, 6) * line.stderr:.5f}"
    )
    page.get_by_role("textbox", name="upper limit").fill(f"{line.slope + 1.96 * line.stderr:.5f}")
    expect(check(page, 1)).to_have_text(
        "2 of 3 right.Interval, upper limit: Wrong. You get this by using z for t."
    )
    expect(slope).to_have_accessible_description("✓ Right")
    slope.press("1")
    expect(slope).to_have_accessible_description("")
    expect(task(page, 1).get_by_role("status")).to_be_empty()

    page.get_by_role("button", name="New data").last.click()
    expect(page.get_by_text("Set 2 of 2")).to_be_focused()
    expect(page.locator(".plot circle")).to_have_count(8)
    expect(page.locator("main img:visible")).not_to_have_js_property("naturalWidth", 0)
    expect(slope).to_be_empty()
    slope.fill(f"{line.slope:.5f}")
    expect(check(page, 1)).to_contain_text("0 of 3 right, and 2 not answered.")
    slope.fill(f"{downloaded_line(page).slope:.5f}")
    expect(check(page, 1)).to_contain_text("1 of 3 right")

    page.reload()
    expect(check(page, 1)).to_contain_text("1 of 3 right")
    page.go_back()
    expect(page.get_by_text("Set 1 of 2")).to_be_visible()
    expect(slope).not_to_be_empty()


def test_blanks_in_sentences_printouts_tables_and_formulas(page):
    line = downloaded_line(page)
    page.get_by_role("textbox", name="Estimate, Weight").fill(f"{line.slope:.5f}")
    page.get_by_role("textbox", name="Estimate, (Intercept)").fill(f"{line.intercept:.4f}")
    expect(check(page, "2a")).to_have_text("2 of 2 right.")
    page.get_by_role("textbox", name="Three, Square").fill("9")
    page.get_by_role("textbox", name="Four, Square").fill("8 or 16")
    expect(check(page, "2b")).to_have_text("1 of 2 right.Four, Square: Unclear. It is not one number.")
    page.locator(".gaps input").fill("7")
    expect(check(page, "2c")).to_have_text("1 of 1 right.")
    page.locator("[name=two]").fill("3")
    page.locator("[name=two]").press("Enter")
    expect(page.get_by_role("group", name="Answers").get_by_role("status")).to_contain_text("0 of 1 right.")


def test_every_kind_of_choice_by_keyboard(page):
    first_is_wider = "Wider" in page.locator("[data-item=one] label").first.inner_text()
    letter = "A" if page.locator(".matching li").first.inner_text() == "slope" else "B"
    page.get_by_role("textbox", name="Going beyond").focus()
    page.keyboard.type("Extrapolation")
    keys = ["Tab", "Space" if first_is_wider else "ArrowDown"]
    keys += ["Tab", "Space", "Tab", "Tab", "Space"]
    keys += ["Tab", "ArrowDown"]
    keys += ["Tab", letter, "Tab", letter]
    for key in [*keys, "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(task(page, 4).get_by_role("status")).to_have_text("5 of 6 right.Height: Wrong.")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(task(page, 4).get_by_text("A. Mean; C. Median")).to_be_visible()

    page.get_by_role("checkbox", name="Mode").check()
    expect(check(page, 4)).to_contain_text("4 of 6 right.")


def test_a_solution_and_its_footnote_show_and_print_only_once_opened(page, tmp_path):
    def printed():
        page.pdf(path=tmp_path / "page.pdf")
        return " ".join(pdf_pages(tmp_path / "page.pdf"))

    page.get_by_role("textbox", name="Slope").fill("0.4321")
    closed = printed()
    assert all(text in closed for text in ("Set 1 of 2", "0.4321", "Beware of </script> and <b>."))
    assert not any(
        text in closed for text in ("Divide", "Both are", "Check", "New data", "solution", "All files")
    )
    expect(page.get_by_text("Both are about")).to_be_hidden()
    task(page, 1).get_by_role("button", name="Show solution").click()
    expect(page.get_by_text("Both are about")).to_be_visible()
    assert "Divide one sum" in printed()
    task(page, 1).get_by_role("button", name="Hide solution").click()
    expect(page.get_by_text("Divide one sum")).to_be_hidden()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (320, "dark")])
def test_it_meets_wcag_with_every_result_on_show(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.get_by_role("button", name="New data").first.click()
    for name, text in {"two": "2", "slope": "9", "word": "extrapolatio"}.items():
        page.locator(f"[name={name}]").fill(text)
    page.evaluate("document.querySelectorAll('.check, .reveal').forEach((button) => button.click())")
    results = Axe().run(page, options={"resultTypes": ["violations"]})
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_new_data_in_a_page_with_no_address(page, project):
    page.goto("about:blank")
    page.set_content((project / "reports/public/sheet.html").read_text())
    page.get_by_role("button", name="New data").first.click()
    expect(page.get_by_text("Set 2 of 2")).to_be_focused()


def test_without_scripts_it_says_so_and_still_gives_solutions(chromium, address):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address)
        assert "cannot check your answers" in page.locator("noscript p").inner_text()
        expect(page.get_by_role("button")).to_have_count(0)
        expect(page.get_by_text("Divide one sum")).to_be_hidden()
        task(page, 1).locator("summary").click()
        expect(page.get_by_text("Divide one sum")).to_be_visible()
        assert downloaded_line(page).slope > 0


def test_the_buttons_in_firefox(firefox, address):
    def press(text):
        firefox.find_element(By.XPATH, f"//button[.='{text}']").click()

    firefox.get(address)
    press("New data")
    assert firefox.current_url.endswith("?set=2")
    firefox.find_element(By.NAME, "two").send_keys("4/2", Keys.ENTER)
    assert firefox.find_element(By.CLASS_NAME, "results").text == "1 of 1 right."
    press("Show solution")
    assert firefox.find_element(By.CLASS_NAME, "answers").text == "Blank: 2"
    firefox.refresh()
    assert firefox.find_element(By.CLASS_NAME, "set-name").text == "Set 2 of 2"
    assert firefox.find_element(By.NAME, "two").get_attribute("value") == "4/2"

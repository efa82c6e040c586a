"""What the preview serves, and what `fitsheet watch` shows beyond the errors of its pages."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from helpers import RUNAWAY, edit, fitsheet, launch_chromium, wait_for, watching, write
from playwright.sync_api import expect, sync_playwright
from projects import BIRDS

from fitsheet.cli.preview import Preview, Site

SHEET = "private/own/sheets/a.pdf"
GROUPS = "private/analyses/m/*/report.html"
SITE = Site(
    pages={"public/notes.html": "<body><details><summary>Contents</summary>One</details>First"},
    planned=["public/notes.html", "public/notes.pdf", SHEET, GROUPS],
    watched=["public/notes.html", "public/notes.pdf", GROUPS],
)


@pytest.fixture
def preview(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Preview(port=0)) as preview:
        preview.show(site=SITE)
        yield preview


def get(preview, path):
    with closing(HTTPConnection(urlsplit(preview.address).netloc)) as connection:
        connection.request("GET", f"/{path}")
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.mark.parametrize(
    ("path", "status", "text"),
    [
        ("public/notes.html", 200, "First"),
        ("public/notes.pdf", 503, "opens by itself"),
        ("private/analyses/m/north/report.html", 503, "opens by itself"),
        (SHEET, 503, "fitsheet build</code>"),
        ("public/nots.html", 404, "no such page"),
    ],
)
def test_a_notice_never_passes_for_the_file(preview, path, status, text):
    actual_status, body = get(preview, path)
    assert actual_status == status
    assert text in body


def test_an_error_elsewhere_does_not_withhold_a_current_file(preview, tmp_path):
    write(tmp_path, {f"reports/{SHEET}": "%PDF"})
    preview.show(site=Site(planned=[SHEET], current=[SHEET]), build_errors=["There is no roster."])
    assert get(preview, SHEET) == (200, "%PDF")


@pytest.mark.slow
def test_a_browser_shows_a_builds_error_and_keeps_contents_open(preview):
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(f"{preview.address}public/notes.html")
        page.click("summary")
        edited = {path: html.replace("First", "Second") for path, html in SITE.pages.items()}
        preview.show(site=Site(pages=edited, planned=SITE.planned), build_errors=["Version B fails."])
        expect(page.locator("body")).to_contain_text("Second", timeout=60_000)
        expect(page.get_by_role("alert")).to_contain_text("Version B fails.", timeout=60_000)
        assert page.locator("details").evaluate("fold => fold.open")


@pytest.mark.slow
def test_watch_checks_every_version_and_marks_old_papers(build, tmp_path):
    exam = "{% set m = models.birds %}{% question %}Slope: {{ blank(m.slope) }}{% endquestion %}\n\nLATER"
    config = BIRDS.replace("sheet.md.j2", "sheet.md.j2, versions: [A, B], variant: {rows: 12}")
    write(tmp_path, {"config/config.yaml": config, "templates/sheet.md.j2": exam})
    template = tmp_path / "templates/sheet.md.j2"
    sample = "/private/sheet/sample.html"
    fitsheet("build", tmp_path)
    with watching(tmp_path) as shows:
        # The page is served while the check of version B runs away, and the next save ends that check.
        edit(template, "LATER", "Looping {% if version == 'B' %}" + RUNAWAY + "{% endif %}")
        shows("Looping", sample)
        shows('"checking": true', sample)
        edit(template, RUNAWAY, "{{ oops }}")
        shows('"buildErrors": ["templates/sheet.md.j2, line 3', sample)
        edit(template, "{{ oops }}", "")
        shows('"buildErrors": [], "checking": false', sample)
        shows('sheets/B.pdf" aria-label="Sheet (out of date)', "/private/index.html")
        wait_for(lambda: "Sheet (out of date)" in (tmp_path / "reports/private/index.html").read_text(), 120)

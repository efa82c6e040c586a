"""The examples in the docs run, and the references are complete."""

import re
import shutil

import pytest
import yaml
from helpers import ROOT
from manual import PICTURES, blocks, follow

from fitsheet.config import schema
from fitsheet.describe.tables.model import ModelTables
from fitsheet.results.plots import MODEL_FIGURES
from fitsheet.results.report import Report

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WORKED = [page for page in PAGES if re.search("```(sh|python)", page.read_text())]


@pytest.mark.parametrize("page", WORKED, ids=lambda page: page.name)
@pytest.mark.slow
def test_following_a_page_from_top_to_bottom(page, tmp_path):
    for picture in follow(page, tmp_path):
        assert all((tmp_path / pdf).exists() for pdf, _ in PICTURES[picture])


NOT_FOR_THE_BIRDS = ("vif", "means", "pairs", "effect_pairs", "calibration", "inverse", "interaction")


def test_the_template_reference(build, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data", dirs_exist_ok=True)
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text()) | {
        "documents": {"sheet": {"template": "sheet.md.j2"}}
    }
    pages = [ROOT / f"docs/{name}.md" for name in ("templates", "questions", "datasets", "tests", "tables")]
    for text in (text for page in pages for language, *_, text in blocks(page) if language == "jinja"):
        reports = build(files={"config/config.yaml": yaml.safe_dump(config), "templates/sheet.md.j2": text})
        assert "<main>" in (reports / "public/sheet.html").read_text()


def test_every_documented_kind_works(build):
    reference = (ROOT / "docs/templates.md").read_text()
    calls = [
        f'{{{{ m.{method}("{kind}") }}}}'
        for method, kinds in re.findall(r"\| `m\.(table|figure|say|code)\(.*?\| (.*) \|", reference)
        for kind in re.findall(r"`(\w+)`", kinds)
        if kind not in NOT_FOR_THE_BIRDS and (method, kind) != ("table", "adaptive")
    ]
    assert len(calls) > 40
    assert "Figure 12." in (build("\n\n".join(calls)) / "public/sheet.html").read_text()


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        (
            "config data students",
            [
                key
                for section in (*schema.Section.__subclasses__(), schema.Dataset, schema.Model)
                for key in section.model_fields
            ],
        ),
        ("templates", [*MODEL_FIGURES, *(name for name in vars(ModelTables) if name[0] != "_")]),
        ("results", list(Report.model_fields)),
    ],
)
def test_the_reference_names_everything(pages, names):
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages.split())
    assert [name for name in names if not re.search(rf"`{name}(\[\])?`", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https|photo)([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (path := page.parent / (target or page.name)).exists()
        if anchor:
            assert anchor in [
                re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-")
                for line in path.read_text().splitlines()
                if line.startswith("#")
            ]

"""A build without PDFs says what that leaves out."""

from helpers import write
from projects import BIRDS

from fitsheet.cli.project import load_plan
from fitsheet.pipeline.planning.formats import remarks_on_formats


def test_a_class_has_no_web_pages(build, tmp_path):
    config = BIRDS.replace("sheet.md.j2", "sheet.md.j2, roster: data/roster.csv")
    write(tmp_path, {"config/config.yaml": config, "data/roster.csv": "id\nann"})
    write(tmp_path, {"templates/sheet.md.j2": "{{ models.birds.n }}"})
    [remark] = remarks_on_formats(load_plan(), ["sheet"], ["html"])
    assert remark.startswith("No sheet or key of sheet was built")
    assert remarks_on_formats(load_plan(), ["sheet"], ["pdf"]) == []


def test_a_link_to_a_pdf_that_is_not_there_is_mentioned(build, tmp_path):
    write(tmp_path, {"templates/sheet.md.j2": "Text."})
    [remark] = remarks_on_formats(load_plan(), ["sheet"], ["html"])
    assert "link to the PDF on the web page of sheet" in remark
    write(tmp_path, {"reports/public/sheet.pdf": "%PDF"})
    assert remarks_on_formats(load_plan(), ["sheet"], ["html"]) == []

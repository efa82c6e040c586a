"""Reports of many shapes fill their pages, on both sizes of paper."""

import json

import pytest
from helpers import data_file, empty_feet, fitsheet, text_outside_margins, write

pytestmark = pytest.mark.slow
MODELS = {
    "mtcars": ["mpg ~ wt + hp + qsec + drat + factor(cyl)", "mpg ~ wt * factor(am)", "log(mpg) ~ log(disp)"],
    "warpbreaks": ["breaks ~ wool * tension"],
    "chick_weight": ["weight ~ Time + factor(Diet)"],
    "airquality": ["Ozone ~ ns(Temp, 3) + Wind", "Temp ~ factor(Month)"],
    "birthwt": ["low == 1 ~ lwt + factor(race) + smoke + age"],
    "cars": ["dist ~ speed"],
}


@pytest.mark.parametrize("paper", ["letter", "a4"])
def test_no_page_but_the_last_is_a_quarter_empty(tmp_path, paper):
    models = {
        f"{data}{n}": {"data": data, "formula": formula}
        for data in MODELS
        for n, formula in enumerate(MODELS[data])
    }
    sheets = ["mtcars1", "mtcars2", "cars0"]
    config = {
        "course": {"paper": paper},
        "datasets": {name: {"file": f"data/{name}.csv"} for name in MODELS},
        "models": models,
        "documents": {name: {"template": f"{name}.md.j2", "private": True} for name in sheets},
    }
    write(tmp_path, {f"data/{name}.csv": data_file(f"{name}.csv").read_bytes() for name in MODELS})
    write(tmp_path, {f"templates/{name}.md.j2": f"{{{{ ready.all(models.{name}) }}}}" for name in sheets})
    fitsheet(
        "build", write(tmp_path, {"config/config.yaml": json.dumps(config)}), "--strict", "--format", "pdf"
    )
    pdfs = sorted(tmp_path.glob("reports/**/*.pdf"))
    assert len(pdfs) == len(models) + 2 * len(sheets)
    for pdf in pdfs:
        # A report's first page stands alone, however short it is.
        assert set(empty_feet(pdf)) <= ({1} if pdf.name == "report.pdf" else set()), pdf
        assert not text_outside_margins(pdf), pdf

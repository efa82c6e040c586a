"""What the first page of a report's PDF holds, and how long the report is, for a spread of models."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import fitsheet, pdf_pages, text_outside_margins, write
from scipy import special

pytestmark = pytest.mark.slow

N = 400
RNG = np.random.default_rng(26)
MANY = [f"x{number}" for number in range(40)]
DATA = pd.DataFrame(RNG.normal(size=(N, len(MANY))).round(2), columns=MANY)
DATA["arm"] = RNG.choice(["placebo", "treatment"], N)
DATA["dose"] = RNG.choice(list("abcd"), N)
DATA["site"] = np.repeat([f"site {number}" for number in range(50)], N // 50)
DATA["w"] = RNG.integers(1, 9, N)
DATA["y"] = (10 + DATA.x0 + (DATA.arm == "treatment") + RNG.normal(size=N)).round(2)
DATA["event"] = 1 * (RNG.uniform(size=N) < special.expit(DATA.x0))
DATA["visits"] = RNG.poisson(np.exp(1 + DATA.x0 / 4))
DATA["line"] = 2 * DATA.x0 + 1
DATA["positive"] = 1 * (DATA.x0 > 0)
# It is curved, skewed and often missing, so that there is much to say of it.
DATA["awkward"] = np.exp(DATA.x0 + DATA.x1 + RNG.normal(size=N) / 3).round(3).mask(RNG.uniform(size=N) < 0.4)
LONG_LABELS = {
    name: {"label": f"the mean of three readings of the instrument known as {name}", "unit": "mmol/L"}
    for name in [*MANY[:12], "awkward"]
}

# Each model's settings, and what its first page says besides what they all do.
MODELS = {
    "one": ({"formula": "y ~ x0"}, ["Association of y with x0", "uses 400 rows"]),
    "forty": ({"formula": f"y ~ {' + '.join(MANY)}"}, ["x0 (per unit)", "other predictors"]),
    "levels": ({"formula": "y ~ site + x0"}, ["Mean y by site"]),
    "trial": (
        {"formula": "y ~ arm + site + dose", "design": "randomised"},
        ["Effect of arm on y", "site (50 levels)"],
    ),
    "labels": (
        {"formula": f"awkward ~ {' + '.join(MANY[:12])}", "data": "labelled"},
        ["left out because", "other predictors"],
    ),
    "missing": ({"formula": "awkward ~ arm * dose + x0 + x1"}, ["for arm = placebo", "for arm = treatment"]),
    "logistic": ({"formula": "event ~ arm + x0", "family": "binomial"}, ["Odds ratio", "events"]),
    "poisson": ({"formula": "visits ~ x0 * arm", "family": "poisson"}, ["Rate ratio"]),
    "survey": ({"formula": "y ~ dose + x0", "sampling_weights": "w"}, ["design-based"]),
    "absorbed": ({"formula": "y ~ x0 + arm | site"}, ["Absorbed site (50 levels)"]),
    "exact": ({"formula": "line ~ x0"}, ["+2.00"]),
    "separated": ({"formula": "positive ~ x0", "family": "binomial"}, ["no limit"]),
    "asked": ({"formula": "y ~ x0", "predict": [{"x0": 0}, {"x0": 1}]}, ["Predicted y"]),
}


@pytest.fixture(scope="module", params=["letter", "a4"])
def analyses(request, tmp_path_factory):
    """Letter is the shorter page, so only the fullest reports are also set on A4."""
    names = list(MODELS) if request.param == "letter" else ["forty", "labels", "missing"]
    config = {
        "course": {"paper": request.param},
        "datasets": {"d": {"file": "data/d.csv"}, "labelled": {"file": "data/d.csv", "columns": LONG_LABELS}},
        "models": {name: {"data": "d", **MODELS[name][0]} for name in names},
    }
    project = tmp_path_factory.mktemp("reports")
    write(project, {"config/config.yaml": json.dumps(config), "data/d.csv": DATA.to_csv(index=False)})
    fitsheet("build", project)
    return {name: project / "reports/private/analyses" / name / "report.pdf" for name in names}


def pages_of(pdf):
    return [" ".join(page.split()) for page in pdf_pages(pdf)]


def test_the_first_page_holds_the_whole_answer(analyses):
    for name, pdf in analyses.items():
        first, second, *_ = pages_of(pdf)
        expected = ["Summary", "regression uses", "Table 1.", "Figure 1.", "How far to trust it"]
        assert [text for text in expected + MODELS[name][1] if text not in first] == [], name
        assert ("Predicted" in first) == (name == "asked")
        assert "Figure 2." not in first
        assert "`" not in first, name
        assert re.match(r"The model\b", second) or " The model The " in second, name
        assert not text_outside_margins(pdf)


def test_the_body_is_at_most_three_pages_and_the_appendix_is_short(analyses):
    for name, pdf in analyses.items():
        pages = pages_of(pdf)
        appendix = next(number for number, page in enumerate(pages, 1) if "Appendix" in page)
        assert appendix <= 3, name
        assert len(pages) <= appendix + 1, name


def test_no_report_has_a_table_that_misleads_or_that_nobody_asked_for(analyses):
    for name, pdf in analyses.items():
        text = " ".join(pages_of(pdf))
        assert not re.search("Sequential|Sum of squares|Classical|Variance inflation", text), name
        # Only the survey's effect is a category of a few groups.
        assert ("Tukey" in text) == (name == "survey")

"""Questions on groups and on counts, and their printouts. experiments.R makes the expected values."""

import json
import re
from html import unescape

import pytest
from helpers import REFERENCE, data_file

from fitsheet.document.tree import Blank, Document, find

EXPECTED = json.loads((REFERENCE / "experiments.json").read_text())


def each(kind, quick):
    """Run a test on every case of a kind. All but the `quick` one are slow."""
    cases = [
        pytest.param(case, marks=[] if place == quick else [pytest.mark.slow], id=f"{place} {case['file']}")
        for place, case in enumerate(EXPECTED[kind])
    ]
    return pytest.mark.parametrize("case", cases)


def built(build, case, models, template):
    """Return the lines of each printout in the key, and its numeric blanks. `m` is the first model."""
    columns = {name: {"levels": levels} for name, levels in dict(case.get("levels", {})).items()}
    config = {
        "datasets": {"d": {"file": "data/d.csv", "columns": columns}},
        "models": {f"m{place}": {"data": "d", **model} for place, model in enumerate(models)},
        "comparisons": {"c": [f"m{place}" for place in range(len(models))]} if len(models) > 1 else {},
        "documents": {"sheet": {"template": "sheet.md.j2"}},
    }
    files = {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": data_file(case["file"]).read_bytes(),
        "templates/sheet.md.j2": "{% set m = models.m0 %}{{ blank(m.n) }}" + template,
    }
    reports = build(files=files)
    page = (reports / "private/sheet-key.html").read_text()
    printouts = re.findall(r'(?s)<pre class="printout">(.*?)</pre>', page)
    key = Document.load(reports.parent / "results/documents/sheet-key.json")
    _n, *blanks = (blank for blank in find([key], Blank) if blank.kind == "numeric")
    return [tidy(unescape(text).splitlines()) for text in printouts], blanks


def tidy(lines):
    return "\n".join(line.rstrip() for line in lines).strip("\n").splitlines()


def assert_keyed(blanks, values):
    """Each is R's value to the decimals that are printed, and accepts it."""
    assert len(blanks) == len(values)
    for blank, value in zip(blanks, values, strict=True):
        assert blank.value == pytest.approx(value, abs=0.51 * 10**-blank.decimals), blank.label
        assert blank.low <= value <= blank.high, blank.label


@each("tukey", quick=2)
def test_tukeys_comparisons_print_as_in_r(build, case):
    """R's own search for q stops early, so the last of a limit's seven figures can differ."""
    template = f'{{{{ m.printout("tukey", term={case["term"]!r}) }}}}'
    [ours], _ = built(build, case, [case["model"]], template)
    theirs = tidy(case["printed"])
    assert [re.sub(r"\.\d+", lambda digits: "#" * len(digits[0]), line) for line in ours] == [
        re.sub(r"\.\d+", lambda digits: "#" * len(digits[0]), line) for line in theirs
    ]
    numbers = ([float(text) for text in re.findall(r"\d+\.\d+", str(lines))] for lines in (ours, theirs))
    assert next(numbers) == pytest.approx(next(numbers), rel=2e-7, abs=2e-6)


@each("groups", quick=3)
def test_the_analysis_of_variance_and_tukeys_interval_are_keyed_as_in_r(build, case):
    formula = case["model"]["formula"]
    question = "one_way" if len(case["anova"]) == 2 else "two_way"
    has_table = " wt " not in formula
    template = f"{{{{ ready.{question}(m) if {has_table} }}}}{{{{ ready.tukey(m) }}}}"
    _, blanks = built(build, case, [case["model"]], template)
    table = [value for row in case["anova"] for value in row if value is not None]
    assert_keyed(blanks, (table if has_table else []) + case["tukey"])


@each("counts", quick=6)
def test_the_analysis_of_deviance_prints_as_in_r(build, case):
    [ours], _ = built(build, case, [case["model"]], '{{ m.printout("anova") }}')
    assert ours == tidy(case["printed"])


@each("counts", quick=6)
def test_ratios_predictions_and_deviances_are_keyed_as_in_r(build, case):
    question = "odds_ratio" if case["model"]["family"] == "binomial" else "rate_ratio"
    template = (
        f"{{{{ ready.{question}(m, {case['term']!r}) }}}}"
        f"{{{{ ready.prediction(m, m.predict({case['at']})) }}}}{{{{ ready.deviance(m) }}}}"
    )
    _, blanks = built(build, case, [case["model"]], template)
    assert_keyed(blanks, case["ratio"] + case["prediction"] + case["test"])
    # An interval that took in the prediction without its offset would be far wider.
    assert blanks[4].high - blanks[4].low < 0.02 * blanks[4].value


@each("nested", quick=0)
def test_nested_models_print_and_are_keyed_as_in_r(build, case):
    models = [{"formula": formula, "family": case["family"]} for formula in case["formulas"]]
    [ours], _ = built(build, case, models, "{{ comparisons.c.printout() }}")
    assert ours == tidy(case["printed"])
    _, blanks = built(build, case, models, "{{ ready.nested(comparisons.c) }}")
    assert_keyed(blanks, case["test"])


@pytest.mark.slow
def test_a_response_that_counts_nothing_has_rs_quasi_family(build):
    model = {"formula": "drat ~ wt", "family": "poisson"}
    template = '{{ m.printout("summary") }}{{ ready.rate_ratio(m) }}'
    [ours, _], blanks = built(build, {"file": "mtcars.csv"}, [model], template)
    assert ours == tidy(EXPECTED["quasi"]["printed"])[:-2]
    assert_keyed(blanks, EXPECTED["quasi"]["ratio"])

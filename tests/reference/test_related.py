"""Errors and tests for related rows, against clubSandwich."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import fitsheet
from fitsheet.config.schema import Analysis, Reading
from fitsheet.data.reading import read_table
from fitsheet.data.selection import select
from fitsheet.stats.inference import robust
from fitsheet.stats.suggestions.compare import compare

HERE = Path(__file__).parent
R = json.loads((HERE / "related.json").read_text())


@pytest.mark.parametrize("r", R["clustered"], ids=lambda r: r["formula"])
def test_clusters(r):
    options = {"cluster": r["cluster"], "weights": r["weights"], "predict": [r["at"]]}
    result = fitsheet.fit(HERE / f"data/{r['data']}.csv", r["formula"], **options)
    table = result.tidy().assign(df=[each.by("clustered").df for each in result.coefficients])
    assert set(table["method"]) == {"clustered"}
    for column in ("se", "df", "p", "lower", "upper"):
        assert table[column].tolist() == approx(r[column], rel=1e-7, abs=0)
    assert result.anova_sequential[-2].by("clustered").p == approx(r["last_term_p"], rel=1e-7, abs=0)
    mean = result.predictions[0].by("clustered").ci["0.95"]
    assert [mean.lower, mean.upper] == approx(r["mean"], rel=1e-8)


@pytest.mark.parametrize("r", R["generalised"], ids=lambda r: r["family"])
def test_clusters_in_other_families(r):
    result = fitsheet.fit(
        HERE / f"data/{r['data']}.csv", r["formula"], cluster=r["cluster"], family=r["family"]
    )
    found = [each.by("clustered") for each in result.coefficients]
    assert [each.se for each in found] == approx(r["se"], rel=1e-6)
    assert [each.df for each in found] == approx(r["df"], rel=1e-6)
    assert [each.se for each in found] == approx(r["glm_se"], rel=0.012)


def test_a_nested_test_allows_for_clusters():
    r, table = R["clustered"][1], read_table(HERE / "data/chick_weight.csv", Reading())
    formulas = ("weight ~ Time + factor(Diet)", r["formula"])
    frames = {each: select(table, Analysis(formula=each, cluster="Chick"), {}) for each in formulas}
    assert compare(frames, 0.95).nested[0].p_related == approx(r["last_term_p"], rel=1e-7)


@pytest.mark.parametrize("r", R["robust"], ids=lambda r: r["formula"])
def test_hc2_with_bell_mccaffrey_degrees_of_freedom(r):
    result = fitsheet.fit(HERE / f"data/{r['data']}.csv", r["formula"], cluster="none", level=0.9)
    table = result.tidy().assign(df=[each.by("hc2").df for each in result.coefficients])
    assert set(table["method"]) == {"hc2"}
    for column in ("se", "df", "p", "lower", "upper"):
        assert table[column].tolist() == approx(r[column], rel=1e-7, abs=0)
    assert result.glance()["p"][0] == approx(r["all_slopes_p"], rel=1e-6, abs=0)


@pytest.mark.parametrize("negligible_leverage", [0.001, 0.008, 1])
def test_the_degrees_of_freedom_of_large_data_are_a_lower_bound(monkeypatch, negligible_leverage):
    monkeypatch.setattr(robust, "MOST_EXACT_CELLS", 0)
    monkeypatch.setattr(robust, "NEGLIGIBLE_LEVERAGE", negligible_leverage)
    r = R["robust"][1]
    result = fitsheet.fit(HERE / f"data/{r['data']}.csv", r["formula"], cluster="none")
    shares = np.array([each.by("hc2").df for each in result.coefficients]) / r["df"]
    assert shares.max() <= 1
    assert shares.min() > (0.98 if negligible_leverage == 0.001 else 0.15)


@pytest.mark.parametrize("r", R["crossed"], ids=lambda r: r["formula"])
def test_crossed_clusters(r):
    result = fitsheet.fit(HERE / f"data/{r['data']}.csv", r["formula"], cluster=r["clusters"])
    first, second, cells = np.square(r["se"])
    variances = np.max([first + second - cells, first, second], axis=0)
    dfs = (first + second) / (first / r["df"][0] + second / r["df"][1])
    assert result.leading == "two_way"
    assert result.tidy()["se"].tolist() == approx(np.sqrt(variances), rel=1e-7)
    assert [each.by("two_way").df for each in result.coefficients] == approx(dfs, rel=1e-7)


def test_clusters_are_found_unasked_and_never_narrow_an_interval():
    r = R["clustered"][0]
    found = fitsheet.fit(HERE / "data/orthodont.csv", "distance ~ age + Sex")
    _, age, sex = found.coefficients
    assert found.tidy()["upper"][2] == approx(r["upper"][2])
    assert age.by("clustered").se >= age.se > r["se"][1]
    assert sex.by("clustered").df == approx(r["df"][2])
    assert "clustered by Subject (27 clusters)" in " ".join(str(found).split())


def test_a_series():
    result = fitsheet.fit(HERE / "data/lake_huron.csv", "value ~ time")
    assert result.tidy()["se"].tolist() == approx(R["serial"], rel=1e-7)
    assert (result.leading, result.verdicts["linearity"].status) == ("serial", "ok")
    assert result.transformations.recommended is None


def test_the_widest_gap_is_tukeys():
    result = fitsheet.fit(HERE / "data/chick_weight.csv", "weight ~ factor(Diet)", where="Time == 10")
    gap = max(result.groups[0].pairs, key=lambda pair: abs(pair.estimate))
    ends = gap.ci["0.95"]
    # R's qtukey is good to four figures.
    assert [gap.estimate, ends.lower, ends.upper, gap.p] == approx(R["widest"], rel=1e-4)

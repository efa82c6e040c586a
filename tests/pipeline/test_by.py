"""A model with `by`. Numbers for birthwt are from R: lm, glm and oneway.test on each race's rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import data_file, edit, fitsheet, pdf_pages, snapshot, words, write
from scipy import stats

from fitsheet import InputError

BIRTHS = pd.read_csv(data_file("birthwt.csv"))
FOLDER = "private/analyses/m"


def project(data, formula, by, template="# Memo", columns=None, **model):
    config = {
        "datasets": {"d": {"file": "data/d.csv", "columns": columns or {}}},
        "models": {"m": {"data": "d", "formula": formula, "by": by, **model}},
        "documents": {"sheet": {"template": "sheet.md.j2", "private": True}},
    }
    return {
        "config/config.yaml": yaml.safe_dump(config),
        "data/d.csv": data.to_csv(index=False),
        "templates/sheet.md.j2": template,
    }


@pytest.fixture
def compare(build):
    """Build only the overview and the groups' results, and return groups.json and the overview's words."""

    def compare(data, formula, by="g", **model):
        only = [f"{FOLDER}/{name}" for name in ("groups.json", "report.html", "*/results.json")]
        folder = build(files=project(data, formula, by, **model), only=only, strict=False) / FOLDER
        return json.loads((folder / "groups.json").read_text()), words((folder / "report.html").read_text())

    return compare


def results(group):
    return json.loads(Path("reports", FOLDER, group, "results.json").read_text())


def estimates(overview, contrast=0):
    found = [group["estimates"][contrast] for group in overview["groups"]]
    return [estimate and estimate["effect"]["estimate"] for estimate in found]


def lines(slopes, n=40, seed=1):
    """Evenly spaced x, with errors that are the same normal scores in every group."""
    errors = np.random.default_rng(seed).permutation(stats.norm.ppf((np.arange(n) + 0.5) / n))
    x = np.linspace(1, 9, n).round(3)
    return pd.concat(pd.DataFrame({"g": g, "x": x, "y": slope * x + errors}) for g, slope in slopes.items())


def test_odds_ratios_and_their_test_are_those_of_r(compare):
    overview, page = compare(BIRTHS, "low ~ smoke + age", "race", family="binomial")
    assert estimates(overview) == pytest.approx([5.4390170, 3.2233101, 1.2638562], rel=1e-5)
    assert [group["n"] for group in overview["groups"]] == [96, 26, 67]
    # Cochran's Q, from the three log odds ratios and their errors.
    assert overview["equality"][0]["p"] == pytest.approx(0.26431153, rel=1e-4)
    assert "runs from 1.26 (race = 3) to 5.44 (race = 1). The groups do not clearly differ" in page
    assert "1 96 5.44 1.63 to 18.1" in page
    assert results("2")["n"] == 26


def test_the_test_of_means_is_oneway_test(compare):
    overview, page = compare(BIRTHS, "bwt ~ 1", "race")
    test = overview["equality"][0]
    assert (test["statistic"], test["df2"], test["p"]) == pytest.approx(
        (5.06001, 72.4283, 0.0087708), rel=1e-5
    )
    assert "The groups clearly differ" in page


def test_groups_too_small_for_the_test_get_none(compare):
    overview, page = compare(lines({f"g{slope}": slope for slope in range(4)}, n=5), "y ~ x")
    assert overview["equality"] == [None]
    assert "Too few groups are large and sound enough" in page


def test_one_uneven_group_gives_all_robust_errors(compare):
    data = lines({"even": 1, "fanned": 0}, n=120)
    assert compare(data, "y ~ x")[0]["errors"]["leading"] == "classical"
    data.loc[data.g == "fanned", "y"] *= data.x[data.g == "fanned"] ** 2
    overview, page = compare(data, "y ~ x")
    assert {results(group)["leading"] for group in ("even", "fanned")} == {"hc2"}
    assert [results(group)["errors"]["reason"] for group in ("even", "fanned")] == ["other_groups", "spread"]
    assert "Every group uses robust (HC2) standard errors" in page

    even = data[data.g == "even"]
    x = (even.x - even.x.mean()).to_numpy()
    residuals = even.y - np.polyval(np.polyfit(even.x, even.y, 1), even.x)
    leverage = 1 / len(x) + x**2 / (x @ x)
    hc2 = np.sqrt(np.sum(x**2 * residuals**2 / (1 - leverage))) / (x @ x)
    assert overview["groups"][0]["estimates"][0]["effect"]["inference"]["hc2"]["se"] == pytest.approx(hc2)


def test_errors_for_the_sake_of_other_groups_narrow_no_interval_of_counts(compare):
    rng = np.random.default_rng(2)
    x = np.tile([0, 1], 40)
    counts = {"calm": 20 + rng.integers(2, size=80), "wild": rng.negative_binomial(2, 0.1, size=80)}
    data = pd.concat(pd.DataFrame({"g": g, "x": x, "y": y}) for g, y in counts.items())
    overview, _ = compare(data, "y ~ x", family="poisson")
    leading = overview["errors"]["leading"]
    poisson_se = np.sqrt(1 / counts["calm"][::2].sum() + 1 / counts["calm"][1::2].sum())
    assert leading != "classical"
    assert results("calm")["coefficients"][1]["inference"][leading]["se"] == pytest.approx(poisson_se)


def with_subjects(data, groups):
    """In these groups each subject has four rows and one x, and elsewhere the subjects cross x."""
    data = data.reset_index(drop=True)
    data["subject"] = data.g + np.random.default_rng(0).permuted(
        np.tile(np.arange(40) // 4, (len(data) // 40, 1)), axis=1
    ).ravel().astype(str)
    is_nested = data.g.isin(groups)
    data.loc[is_nested, "subject"] = data.g + (data.index % 40 // 4).astype(str)
    data.loc[is_nested, "x"] = data.groupby("subject").x.transform("mean")
    return data


def test_clusters_that_enough_groups_show_are_used_by_all(compare):
    overview, page = compare(with_subjects(lines({"a": 0, "b": 0}), ["a"]), "y ~ x")
    assert [results(group)["errors"]["reason"] for group in "ab"] == ["fixed_predictor", "other_groups"]
    assert {results(group)["leading"] for group in "ab"} == {"clustered"}
    assert "by subject. That is a guess" in page
    assert overview["shared_units"] is None


def test_clusters_that_one_group_of_many_shows_lower_its_mark(compare):
    _, page = compare(with_subjects(lines(dict.fromkeys("abcdef", 0)), ["a"]), "y ~ x")
    assert results("a")["leading"] == results("b")["leading"] != "clustered"
    assert "set_aside" in results("a")["trust"]["effect"]["because"]
    assert results("b")["trust"]["effect"]["status"] == "yes"
    assert "The rows look related in a (by subject)" in page


def test_groups_that_share_clusters_are_not_tested(compare):
    data = lines({"a": 1, "b": 5})
    overview, page = compare(data.assign(site=np.arange(80) % 20), "y ~ x", cluster="site")
    assert overview["equality"] == [None]
    assert "The same site is in several groups" in page


def test_a_panel_that_is_split_by_time_is_not_tested_unless_declared_independent(compare):
    data = lines({2020: 1, 2021: 5}).assign(patient=[f"p{row % 40}" for row in range(80)])
    assert compare(data, "y ~ x")[0]["shared_units"] == "patient"
    assert compare(data, "y ~ x", cluster="none")[0]["equality"][0]["groups"] == 2


def test_the_groups_that_the_test_leaves_out_are_named(compare):
    overview, page = compare(pd.concat([lines({"a": 1, "b": 1}), lines({"tiny": 9}, n=4)]), "y ~ x")
    assert overview["equality"][0]["left_out"] == ["tiny"]
    assert "The 2 groups that are large and sound enough to test do not clearly differ" in page
    assert "Welch’s test leaves out tiny" in page


def test_a_point_that_one_group_cannot_predict_at_costs_it_only_that_point(compare):
    data = lines({"full": 1, "part": 2}, n=30).assign(arm=[*"abc" * 10, *"bc" * 15])
    points = [{"x": 5, "arm": "a"}, {"x": 5, "arm": "b"}]
    compare(data, "y ~ x + arm", predict=points)
    assert [[point["at"]["arm"] for point in results(g)["predictions"]] for g in ("full", "part")] == [
        ["a", "b"],
        ["b"],
    ]
    with pytest.raises(InputError, match="arm has no level 'd'"):
        compare(data, "y ~ x + arm", predict=[{"x": 5, "arm": "d"}])


def test_every_group_gives_its_effect_for_the_same_step(compare):
    data = lines({"narrow": 2, "wide": 3})
    data = pd.concat([data, data[data.g == "wide"].assign(x=lambda rows: 1000 * rows.x)])
    overview, _ = compare(data, "y ~ x")
    [change] = results("narrow")["leading_effects"][0]["changes"]
    step = change["end"] - change["start"]
    slopes = [np.polyfit(rows.x, rows.y, 1)[0] for _, rows in data.groupby("g")]
    assert step == pytest.approx(1000)
    assert estimates(overview) == pytest.approx([step * slope for slope in slopes])


def test_a_group_without_the_baseline_is_not_compared_with_another_level(compare):
    means = {("full", "a"): 0, ("full", "b"): 3, ("full", "c"): 7, ("part", "b"): 10, ("part", "c"): 12}
    rows = [(g, arm, mean + error) for (g, arm), mean in means.items() for error in (-1, -0.5, 0, 0.5, 1)]
    overview, page = compare(pd.DataFrame(rows, columns=["g", "arm", "y"]), "y ~ arm")
    assert estimates(overview, 0) == [pytest.approx(3), None]
    assert estimates(overview, 1) == [pytest.approx(7), None]
    assert "part 10 – – – No estimate" in page


def test_of_many_levels_no_group_picks_its_own_extremes(compare):
    means = {"up": [0, 1, 2, 3, 4, 9], "down": [5, 9, 3, 2, 1, 0]}
    rows = [
        (g, f"v{level}", mean + error)
        for g in means
        for level, mean in enumerate(means[g])
        for error in (-1, 0, 1)
    ]
    overview, _ = compare(pd.DataFrame(rows, columns=["g", "variety", "y"]), "y ~ variety")
    assert [estimates(overview, level) for level in (0, 4)] == [pytest.approx([4, 1]), pytest.approx([-5, 9])]


def test_a_curve_in_dates_is_compared_between_the_same_days(compare):
    def curve(g, first, days):
        day = np.arange(first, first + days)
        noise = np.tile([1e-4, -1e-4], days // 2)
        return pd.DataFrame(
            {"g": g, "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"), "y": day**2 + noise}
        )

    data = pd.concat([curve("early", 0, 60), curve("late", 4, 56), curve("off", 100, 20)])
    overview, _ = compare(data, "y ~ poly(day, 2)", cluster="none")
    # From the 6th day of the largest group to its 30th, which are its 10th and 50th percentiles.
    assert estimates(overview) == [pytest.approx(29**2 - 5**2), pytest.approx(29**2 - 5**2), None]


def test_a_group_that_cannot_be_fitted_is_named_and_stops_no_other(compare, build):
    data = lines({"a": 1, "b": 2, "zero": 3}).assign(y=lambda rows: rows.y + 10).reset_index(drop=True)
    data.loc[100, "y"] = 0
    data.loc[0, "g"] = None
    overview, page = compare(data, "log(y) ~ x")
    assert [group["n"] for group in overview["groups"]] == [39, 40, None]
    assert "g = zero, with 40 rows: data/d.csv: log(y) is undefined in 1 row: line 102" in page
    assert "to 2 of 3 groups by g, using 79 rows. It leaves out 1 row with no value of g." in page
    with pytest.raises(InputError, match="The group g = zero could not be fitted"):
        build(only=[f"{FOLDER}/groups.json"], strict=True)


def test_any_label_gets_a_folder_of_its_own(compare, tmp_path):
    labels = ["../up", 'say "hi"', "A/B", "A B", "tables", "nul", "Zürich", "?"]
    overview, _ = compare(lines(dict.fromkeys(labels, 1), n=6), "y ~ .", columns={"g": {"levels": labels}})
    folders = [group["folder"] for group in overview["groups"]]
    assert [group["label"] for group in overview["groups"]] == labels
    assert (folders[0], folders[1], folders[6]) == ("up", "say-hi", "Zürich")
    assert not {"tables", "nul"} & set(folders)
    assert {path.parent.name for path in (tmp_path / "reports" / FOLDER).glob("*/results.json")} == set(
        folders
    )
    assert [results(folder)["n"] for folder in folders] == [6] * 8


@pytest.mark.parametrize(
    "labels", [["Site 2", "Site 10", "West"], ["Jan", "Feb", "Mar"], ["-1", "0.5", "10"]]
)
def test_groups_come_in_their_natural_order(compare, labels):
    overview, _ = compare(lines(dict.fromkeys(sorted(labels), 1), n=6), "y ~ x")
    assert [group["label"] for group in overview["groups"]] == labels


def test_a_template_gets_the_overview(build):
    template = """{% set m = models.m %}{{ m.table() }}{{ m.figure("forest") }}
{% for g in m.groups %}{{ g.label }} has {{ g.estimate | number(2) }} from {{ g.n }}. {% endfor %}"""
    files = project(BIRTHS, "bwt ~ lwt + age", "race", template, where="bwt > 0")
    page = words((build(files=files) / "private/sheet.html").read_text())
    assert "1 has 4.49 from 96. 2 has 3.55 from 26. 3 has 6.97 from 67." in page
    assert "Figure 1. The difference in mean bwt for each increase of 1 in lwt, by race" in page
    with pytest.raises(InputError, match="A model with `by` is not one column"):
        build(files={"templates/sheet.md.j2": "{{ model_table([models.m]) }}"})
    with pytest.raises(InputError, match="There is no 'slope' here"):
        build(files={"templates/sheet.md.j2": "{{ models.m.slope }}"})


@pytest.mark.parametrize(
    ("formula", "by", "settings", "message"),
    [
        ("bwt ~ age + race", "race", {}, "race is the same in every row of a group"),
        ("bwt ~ age", "rase", {}, "no column 'rase'. Did you mean 'race'"),
        ("bwt ~ age", "race", {"predict_file": "data/d.csv"}, "cannot be predicted with `by`"),
        (
            "bwt ~ age",
            "race",
            {"require": "n > 30"},
            "The group race = 2: The condition n > 30 fails: n is 26",
        ),
        ("log(bwt - 1000) ~ age", "race", {"require": "n > 9"}, "could not be fitted, so it does not meet"),
        ("log(bwt - 9000) ~ age", "race", {}, "No group could be fitted. For race = 1"),
    ],
)
def test_what_is_refused(compare, formula, by, settings, message):
    with pytest.raises(InputError, match=message):
        compare(BIRTHS, formula, by, **settings)


def test_too_many_groups_are_refused(compare):
    with pytest.raises(InputError, match="1,001 different values, and there may be 1,000 groups"):
        compare(lines({"a": 1}, n=1001).assign(g=np.arange(1001) / 4), "y ~ x")


@pytest.mark.parametrize(
    "more",
    ["comparisons: {c: [m, m2]}", "documents: {a: {template: sheet.md.j2, lms: {}, variant: {rows: 9}}}"],
)
def test_what_needs_one_fit_refuses_it(build, more):
    files = project(BIRTHS, "bwt ~ age", "race", "{{ models.m.table() }}")
    config = yaml.safe_load(files["config/config.yaml"]) | yaml.safe_load(more)
    config["models"]["m2"] = {"data": "d", "formula": "bwt ~ 1"}
    with pytest.raises(InputError, match="`by`"):
        build(files=files | {"config/config.yaml": yaml.safe_dump(config)})


@pytest.mark.slow
def test_a_build_follows_the_groups_in_the_data(tmp_path):
    write(tmp_path, project(lines({"north": 1, "south": 2}), "y ~ x", "g", residuals=True))
    folder = tmp_path / "reports" / FOLDER
    fitsheet("build", tmp_path, "--strict", "--format", "html,pdf,csv")
    assert pdf_pages(folder / "south/report.pdf")[0].startswith("Association of y with x, for g = south")
    assert len(pd.read_csv(folder / "south/residuals.csv")) == 40
    assert (folder / "north/tables/main.csv").exists()
    assert "analyses/m/north/report.pdf" in (tmp_path / "reports/private/index.html").read_text()
    assert "up to date" in fitsheet("build", tmp_path, "--format", "html,pdf,csv")
    fitsheet("verify", tmp_path)

    write(tmp_path, {"data/d.csv": lines({"east": 3, "south": -2}).to_csv(index=False)})
    output = fitsheet("build", tmp_path)
    assert sorted(path.name for path in folder.iterdir() if path.is_dir()) == ["east", "south"]
    assert "m, south" in output
    edit(tmp_path / "config/config.yaml", "    by: g\n", "")
    fitsheet("build", tmp_path)
    assert sorted(snapshot(folder)) == ["report.html", "report.pdf", "residuals.csv", "results.json"]


@pytest.mark.slow
def test_a_report_replaces_its_own_groups_and_nothing_else(tmp_path):
    def report(slopes, status=0):
        lines(slopes).to_csv(tmp_path / "d.csv", index=False)
        return fitsheet(
            "report", "d.csv", "y ~ x", "--by", "g", "--format", "html,json", cwd=tmp_path, status=status
        )

    assert "The groups clearly differ" in report({"north": 1, "south": 2, "west": 3})
    write(tmp_path, {"report/west/notes.txt": "Mine", "report/east/report.html": "Mine"})
    before = snapshot(tmp_path / "report")
    assert "fitsheet did not write it" in report({"east": 1, "south": 5}, status=2)
    assert snapshot(tmp_path / "report") == before

    report({"south": 2})
    assert sorted(snapshot(tmp_path / "report")) == [
        "east/report.html",
        "groups.json",
        "report.html",
        "south/report.html",
        "south/results.json",
        "west/notes.txt",
    ]

    output = fitsheet("report", "d.csv", "y ~ x", "--format", "pdf", cwd=tmp_path)
    assert "Removed report/report.html, of an earlier report" in output
    assert sorted(snapshot(tmp_path / "report")) == ["east/report.html", "report.pdf", "west/notes.txt"]
    fitsheet("report", "d.csv", "y ~ x", "--format", "html,json", cwd=tmp_path)
    assert (tmp_path / "report/report.pdf").exists()
    fitsheet("report", "d.csv", "x ~ y", "--format", "html", cwd=tmp_path)
    assert sorted(snapshot(tmp_path / "report")) == ["east/report.html", "report.html", "west/notes.txt"]

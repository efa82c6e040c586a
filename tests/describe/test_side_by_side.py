"""Models side by side, forest plots and ratios.

Expected values are R's: lm and glm with confint.default, sandwich's vcovHC, and fixest's feols.
"""

import json
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import data_file, words
from projects import BIRDS

import fitsheet
from fitsheet import InputError, model_table

LOW = "low ~ smoke + lwt + factor(race)"


@cache
def fit(data, formula, **options):
    return fitsheet.fit(data_file(f"{data}.csv"), formula, **options)


def cars(formula, **options):
    return fit("mtcars", formula, cluster="none", **options)


def low(formula=LOW, **options):
    return fit("birthwt", formula, family="binomial", cluster="none", **options)


def rows_of(table):
    """By label, each column's cell, joined to those under it."""
    rows = {}
    for label, *cells in table.to_frame().to_numpy():
        if label:
            stacks = rows[label] = [[] for _ in cells]
        for stack, cell in zip(stacks, cells, strict=True):
            stack.append(cell)
    return {label: [" ".join(" ".join(stack).split()) for stack in stacks] for label, stacks in rows.items()}


def headings(table):
    return [group for group, _ in table.to_frame().columns[1:]]


def test_each_model_has_its_own_rows_response_and_errors():
    models = [
        cars("log10(mpg) ~ wt"),
        cars("mpg ~ wt + hp", where="cyl > 4"),
        fit("panel", "y ~ x | unit + year"),
    ]
    table = model_table(models, terms=["x", "hp", "wt"], digits=3)
    rows = rows_of(table)
    assert headings(table) == ["log10(mpg)", "mpg", "y"]
    assert list(rows)[:3] == ["x", "hp", "wt"]
    assert rows["x"] == ["", "", "0.765 (0.0887)"]
    # By the kind of errors, the standard error of wt in the first two models.
    errors = {"Classical": ("0.0109", "0.536"), "Robust (HC2)": ("0.0127", "0.665")}
    for index, estimate in enumerate(["−0.118", "−2.56"]):
        kind = rows["Standard errors"][index]
        assert (kind == "Classical") == (models[index].leading == "classical")
        assert rows["wt"][index].replace(" †", "") == f"{estimate} ({errors[kind][index]})"
    assert rows["n"] == ["32", "21", "176"]
    assert rows["Rows with"] == ["–", "cyl > 4", "–"]
    assert rows["R²"] == ["0.798", "0.734", "0.898"]
    assert rows["Adjusted R²"] == ["0.791", "0.704", "0.869"]
    assert rows["Within R²"] == ["–", "–", "0.305"]
    assert rows["Clusters"] == ["–", "–", "unit (33)"]
    assert rows["Absorbed: unit"] == rows["Absorbed: year"] == ["No", "No", "Yes"]
    assert "Other controls" not in rows


def test_ratios_are_given_where_they_suit_and_are_named():
    table = model_table(low(), low(level=0.9), cars("log10(mpg) ~ wt"), per={"lwt": 10})
    rows = rows_of(table)
    assert headings(table) == ["Odds ratio for low = 1", "Odds ratio for low = 1", "log10(mpg)"]
    assert rows["smoke"][:2] == ["2.89 (1.38 to 6.06)", "2.89 (1.55 to 5.38)"]
    assert rows["lwt (per 10)"][0] == "0.876 (0.774 to 0.991)"
    assert rows["race (2 vs 1)"][0] == "3.63 (1.33 to 9.89)"
    assert rows["Level of intervals"] == ["95%", "90%", "95%"]
    assert "95%" not in table.note
    assert rows["Events"] == ["59", "59", "–"]
    assert rows["Deviance explained"] == ["8.4%", "8.4%", "–"]
    assert "The intercept in (1) and (2) is not shown." in table.note

    table = model_table(
        low(), cars("log10(mpg) ~ wt"), low(), ratios=[False, True, True], statistic="se", digits=3
    )
    rows = rows_of(table)
    assert headings(table)[:2] == ["Log odds of low = 1", "Ratio for mpg"]
    assert rows["wt"][1].startswith("0.762 ")
    assert rows["smoke"] == ["1.06 (0.378)", "", f"2.89 ({2.886388 * 0.378323:.2f})"]


@pytest.mark.parametrize(
    ("stars", "smoke", "weight"), [(False, "", ""), (True, "**", "*"), ([0.005, 0.1, 0.05], "**", "**")]
)
def test_stars_follow_the_p_values_on_request(stars, smoke, weight):
    table = model_table(low(), stars=stars, statistic="p", decimals=2)
    assert rows_of(table)["smoke"] == [f"2.89{smoke} p = 0.0051"]
    assert rows_of(table)["lwt"] == [f"0.99{weight} p = 0.036"]
    assert ("*" in table.note) == bool(stars)


def test_terms_are_chosen_by_any_of_their_names_and_the_rest_are_mentioned():
    table = model_table(low(), low("low ~ log(lwt)"), terms=["race", "lwt"])
    rows = rows_of(table)
    assert list(rows)[:5] == ["race (2 vs 1)", "race (3 vs 1)", "lwt", "log(lwt)", "Other controls"]
    assert rows["Other controls"] == ["Yes", "No"]
    assert "Not shown in (1): smoke." in table.note
    assert "smoke, lwt and the rest of race." in model_table(low(), terms="factor(race)3").note


def test_only_like_quantities_share_a_row():
    first = cars("mpg ~ wt * factor(am) + factor(cyl) + scale(hp)")
    second = cars('mpg ~ factor(am) * wt + relevel(factor(cyl), ref = "8") + scale(hp)', where="carb < 8")
    table = model_table(first, second, first)
    filled = {label: [bool(cell) for cell in cells] for label, cells in rows_of(table).items()}
    assert filled["wt × am (1 vs 0)"] == [True, True, True]
    assert filled["cyl (6 vs 4)"] == filled["scale(hp), as in (1) and (3)"] == [True, False, True]
    assert filled["cyl (6 vs 8)"] == filled["scale(hp), as in (2)"] == [False, True, False]
    assert "am = 0" in table.note
    assert rows_of(model_table(first, terms=["am:wt"])).keys() >= {"wt × am (1 vs 0)"}


def test_a_doubted_estimate_is_marked_with_the_reason():
    x = np.arange(60.0)
    noise = np.random.default_rng(1).normal(size=60)
    straight, bent = (fitsheet.fit({"x": x, "y": y + noise}, "y ~ x") for y in (x, np.exp(x / 10)))
    assert [result.marks["x"].status for result in (straight, bent)] == ["yes", "no"]
    table = model_table(straight, bent)
    assert ["‡" in cell for cell in rows_of(table)["x"]] == [False, True]
    assert re.search(r"‡\sNot to be relied on: in \(2\), [^.]*curve", table.note)
    figure = bent.figure("forest")
    assert "‡" in figure.description
    assert "Not to be relied on" in figure.caption
    assert "‡" not in straight.figure("forest").caption


def test_a_ratio_too_extreme_for_one_unit_is_given_for_a_step():
    births = pd.read_csv(data_file("birthwt.csv"))
    result = fitsheet.fit(births.assign(lwt=births.lwt / 10_000), LOW, family="binomial", cluster="none")
    [(label, [cell])] = [row for row in rows_of(model_table(result)).items() if "lwt" in row[0]]
    step = float(re.fullmatch(r"lwt \(per ([\d.]+)\)", label)[1])
    assert float(cell.split()[0]) == pytest.approx(np.exp(-132.595 * step), abs=0.001)
    assert f"{label}: {cell}" in result.figure("forest").description


def test_separation_gives_no_ratio():
    data = {"g": [*"a" * 30, *"b" * 30, *"c" * 8], "y": [0, 1] * 15 + [0, 1, 1] * 10 + [1] * 8}
    result = fitsheet.fit(data, "y ~ g", family="binomial")
    table = model_table(result)
    assert rows_of(table)["g (c vs a)"][0].startswith("no limit")
    assert "Firth" in table.note
    assert "c: no limit" in result.figure("forest").description


def test_controls_are_called_so_beside_a_declared_effect():
    assert "controls" not in model_table(low()).note
    table = model_table(low(effect="lwt"))
    assert next(iter(rows_of(table))) == "lwt"
    assert "that of lwt; the other terms are only controls" in table.note
    assert "randomised is smoke" in model_table(low(design="randomised")).note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"star": True}, "Did you mean 'stars'"),
        ({"terms": ["smok"]}, "Did you mean 'smoke'"),
        ({"terms": []}, "list of names"),
        ({"statistic": "intervals"}, "Did you mean 'interval'"),
        ({"ratios": True}, "mpg ~ wt has no ratios"),
        ({"ratios": [True]}, "for each model"),
        ({"names": ["a"]}, "there are 2"),
        ({"names": ["a", "a"]}, "different"),
        ({"digits": 0}, "from 1 to 10"),
        ({"digits": 2, "decimals": 2}, "Remove one"),
        ({"stars": [5]}, "p-values"),
        ({"per": {"race": 2}}, "not the slope"),
        ({"per": {"lwt": 0}}, "above 0"),
        ({"per": {"lwt": 10}, "terms": ["smoke"]}, "leaves out"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        model_table(low(), cars("mpg ~ wt"), **options)


def test_only_so_many_models_are_taken():
    assert len(model_table([low()] * 12).to_frame().columns) == 13
    for arguments, message in (
        ([low()] * 13, "up to 12"),
        ([], "takes models"),
        ([low(), "x"], "takes models"),
    ):
        with pytest.raises(InputError, match=message):
            model_table(*arguments)


def test_a_forest_plot_has_the_ratios_and_the_reference():
    figure = low().figure("forest", terms=["race", "lwt"], per={"lwt": 10})
    assert figure.description.endswith(
        "race: 1: Reference. 2: 3.63 (1.33 to 9.89). 3: 2.64 (1.18 to 5.92). "
        "lwt (per 10): 0.876 (0.774 to 0.991)."
    )
    assert figure.caption.startswith("Odds ratios for low = 1, with 95% intervals.")
    assert figure.caption.endswith("Not shown: smoke.")
    assert "wt: 0.762" in cars("log10(mpg) ~ wt").figure("forest").description
    assert "wt: −5.344" in cars("mpg ~ wt").figure("forest").description
    with pytest.raises(InputError, match="no intercept"):
        low().figure("forest", terms=["intercept"])
    with pytest.raises(InputError, match="no slope or level"):
        cars("mpg ~ poly(wt, 2)").figure("forest")


def project():
    pounds = pd.read_csv(data_file("mtcars.csv"))
    config = {
        "datasets": {
            "births": {"file": "data/births.csv"},
            "pounds": {"file": "data/pounds.csv", "columns": {"wt": {"label": "*mass* <b>", "unit": "klb"}}},
            "tonnes": {"file": "data/tonnes.csv", "columns": {"wt": {"label": "*mass* <b>", "unit": "t"}}},
        },
        "models": {
            "birds": {"data": "births", "formula": LOW, "family": "binomial", "cluster": "none"},
            "pounds": {"data": "pounds", "formula": "mpg ~ wt", "cluster": "none"},
            "tonnes": {"data": "tonnes", "formula": "log10(mpg) ~ wt", "cluster": "none"},
        },
        "documents": {"sheet": {"template": "sheet.md.j2"}},
    }
    return {
        "config/config.yaml": json.dumps(config),
        "data/births.csv": data_file("birthwt.csv").read_bytes(),
        "data/pounds.csv": pounds.to_csv(),
        "data/tonnes.csv": pounds.assign(wt=pounds.wt * 0.4536).to_csv(),
    }


def test_a_memo(build):
    template = """
{% set a, b = models.pounds, models.tonnes.using("textbook") %}
{{ model_table(a.using("textbook"), a.using("robust"), b, digits=3, id="t", caption="Mine.") }}

See {{ ref("t") }}. {% set r = m.coefficient("smoke").ratio %}The {{ r.name }} is {{ r.text }}.
Per thousand pounds: {{ b.slope.ratio_per(0.4536).interval }}.

{% macro model_table(x) %}My own {{ x }}.{% endmacro %}{{ model_table("macro") }}
"""
    text = words((build(template, project()) / "public/sheet.html").read_text())
    text = re.sub(r" [†‡]", "", text)
    assert "Table 1. Mine." in text
    assert "*mass* <b> (klb) −5.34 −5.34 (0.559) (0.738) *mass* <b> (t) −0.260 (0.0239)" in text
    assert "Standard errors Classical Robust (HC3) Classical" in text
    assert re.search(r"The errors in [^.]*\(2\)[^.]* are not the", text)
    assert "The odds ratio is 2.89 (95% interval: 1.38 to 6.06)." in text
    assert "Per thousand pounds: 0.724 to 0.802." in text
    assert "My own macro." in text


@pytest.mark.parametrize("call", ['m.figure("forest")', "model_table(m, digits=2)"])
def test_an_answer_in_the_figure_or_the_table_is_a_leak(build, call):
    question = '\n\n{% question %}{{ blank(m.coefficient("smoke").ratio) }}{% endquestion %}'
    with pytest.raises(InputError, match=r"sheet.md.j2, line 1.*(answer|2\.)"):
        build(f"{{{{ {call} }}}}{question}", project())
    assert build(f"{{{{ given({call}) }}}}{question}", project())


@pytest.mark.slow
def test_a_forest_plot_on_a_personal_sheet_is_held_against_its_own_key(build):
    files = project() | {"data/roster.csv": "id,name\n1,A\n2,B\n"}
    config = json.loads(files["config/config.yaml"])
    config["documents"]["sheet"] |= {"roster": "data/roster.csv", "variant": {"model": "pounds", "rows": 20}}
    files["config/config.yaml"] = json.dumps(config)
    question = "{% question %}{{ blank(models.pounds.slope) }}{% endquestion %}"
    template = '{{ models.pounds.figure("forest") }}\n\n' + question
    with pytest.raises(InputError, match=r"sheet.md.j2, line 1.*answer"):
        build(template, files, only=["sheet"], formats=["pdf"])


def test_blanks_leave_the_foot_and_hide_the_estimates(build):
    reports = build("{% question %}{{ model_table(m, blank=true) }}{% endquestion %}", project())
    student, key = (
        words((reports / f"{name}.html").read_text()) for name in ("public/sheet", "private/sheet-key")
    )
    assert "n 189" in student
    for number in ("2.89", "1.38", "6.06"):
        assert number in key
        assert number not in student


def test_per_does_not_count_units_of_a_column_that_is_logged():
    with pytest.raises(InputError, match=r"wt enters the model as log\(wt\)"):
        model_table(cars("mpg ~ log(wt)"), per={"wt": 2})
    assert "log(wt), per 2" in rows_of(model_table(cars("mpg ~ log(wt)"), per={"log(wt)": 2}))


def test_a_ratio_is_not_given_for_a_unit_that_its_column_does_not_span():
    births = pd.read_csv(data_file("birthwt.csv"))
    result = fitsheet.fit(births.assign(lwt=births.lwt / 200), LOW, family="binomial", cluster="none")
    assert "lwt (per 0.1)" in rows_of(model_table(result))


def test_students_are_told_what_stands_under_an_estimate(build):
    page = words(
        (
            build("{% question %}{{ model_table(m, blank=true) }}{% endquestion %}") / "public/sheet.html"
        ).read_text()
    )
    assert "Under each estimate is its standard error." in page


def test_estimates_that_print_alike_keep_their_own_values_in_a_csv(build):
    config = BIRDS.replace(
        "documents:", "  most: {data: birds, formula: WingLength ~ Weight, where: Weight != 137}\ndocuments:"
    )
    template = '{{ model_table(models.birds, models.most, statistic=["se", "p"], digits=1, id="both") }}'
    reports = build(template, {"config/config.yaml": config}, formats=("csv",))
    table = pd.read_csv(reports / "private/sheet/tables/both.csv", index_col=0, encoding="utf-8-sig")
    birds = pd.read_csv(data_file("birds.csv"))
    slopes = [np.polyfit(rows.Weight, rows.WingLength, 1)[0] for rows in (birds, birds[birds.Weight != 137])]
    assert slopes[0] != slopes[1]
    assert table.filter(regex=r"\)$").iloc[0].astype(float).tolist() == pytest.approx(slopes)
    assert "weight (g), p" in table.index

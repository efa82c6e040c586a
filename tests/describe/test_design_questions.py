"""The questions on groups and on counts: what their keys claim, how they are marked, and what they refuse."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from describe.claims import Generalised, Page, X, render, render_comparison
from marking.marked_class import script_of
from projects import new_project
from scipy import stats

from fitsheet import InputError
from fitsheet.document.tree import Document

# Tests are at 0.02 and intervals at 90%. Every group has these errors, which give the residual mean square.
ERRORS = np.array([-2, -1, 1, 2])
MSE = 10 / 3
Q = 3.316  # for three means on 9 degrees of freedom, from a table
MARGIN = Q * np.sqrt(MSE / 4)


def one_way(*means):
    return {"g": np.repeat(list("abcdef")[: len(means)], 4), "y": np.add.outer(means, ERRORS).ravel()}


def two_way(*means):
    """The cells are a:u, a:v, b:u and b:v."""
    return {
        "g": np.repeat(list("ab"), 8),
        "h": np.tile(np.repeat(list("uv"), 4), 2),
        "y": one_way(*means)["y"],
    }


def two_by_two(events_in_a, events_in_b):
    """Each group has 40 trials."""
    outcomes = [np.arange(40) < events for events in (events_in_a, events_in_b)]
    return {"g": np.repeat(list("ab"), 40), "y": np.where(np.concatenate(outcomes), "yes", "no")}


def marked_key(tmp_path_factory, *arguments, **settings):
    """A function from responses, by their items' ids, to their outcomes and the mistakes that are named."""
    with new_project(tmp_path_factory) as build:
        render(build, *arguments, **settings)
        key = Document.load(Path("results/documents/sheet-key.json"))

    def mark(responses):
        written = {item: text if isinstance(text, str) else f"{text:.4g}" for item, text in responses.items()}
        marks = {mark.item_id: mark for mark in script_of(key, written).marks}
        return [marks[item].mistake or marks[item].outcome for item in responses]

    return mark


@pytest.mark.parametrize(("p", "rejects"), [(0.018, True), (0.022, False)])
def test_one_way_is_tested_at_alpha(build, p, rejects):
    gap = np.sqrt(stats.f.isf(p, 2, 9) * MSE / 4)
    key = render(build, "{{ ready.one_way(m) }}", "y ~ g", one_way(20 - gap, 20, 20 + gap))
    assert key.correct[0].startswith("Reject") == rejects
    assert key.says("is not the same in every group") == rejects
    assert key.says("do not show that the means differ") != rejects
    assert key.quotes("gives p = #") == [p]


def test_tukey_judges_each_pair_by_its_own_interval(build):
    means = (20, 20 - 1.02 * MARGIN, 20 + 0.98 * MARGIN)
    key = render(build, "{{ ready.tukey(m) }}", "y ~ g", one_way(*means))
    assert key.says("For group b less group a, … so group b has the lower mean")
    assert key.says("For group c less group a, … do not show a difference")
    assert key.says("For group c less group b, … so group c has the higher mean")
    assert not key.says("only on average")
    assert re.findall(r"(True|False) \(correct\)", key) == ["True", "False", "True"]


@pytest.mark.parametrize(
    ("means", "truths"),
    [((20, 20, 30, 30), ["True", "False", "False"]), ((20, 30, 30, 20), ["False", "False", "True"])],
)
def test_two_way_judges_each_term(build, means, truths):
    key = render(build, '{{ ready.two_way(m) }}{{ ready.tukey(m, "g") }}', "y ~ g * h", two_way(*means))
    assert re.findall(r"(True|False) \(correct\)", key)[:3] == truths
    interacts = truths[-1] == "True"
    assert key.says("give evidence that the effect of diet depends on site") == interacts
    assert key.says("compare the cells") == interacts
    assert key.says("lets the differences depend on site")
    assert not key.says("Type II")


def test_a_factor_named_like_a_column_keeps_its_sum_of_squares(build, tmp_path):
    data = two_way(20, 24, 27, 30)
    render(build, "{{ ready.two_way(m) }}", "y ~ F + P", {"F": data["g"], "P": data["h"], "y": data["y"]})
    [table] = Page((tmp_path / "reports/public/sheet.html").read_text(), []).tables
    assert table.column("Sum of squares") == [169, 49, 41]


@pytest.mark.slow
def test_each_limit_of_a_wide_interval_keeps_its_figures(build):
    key = render(build, "{{ ready.odds_ratio(m) }}", "y ~ g", two_by_two(39, 20))
    margin = stats.norm.ppf(0.95) * np.sqrt(1 / 39 + 1 + 2 / 20)
    assert key.quotes("lower limit: #") == [f"{np.exp(-margin) / 39:.4g}"]


@pytest.mark.slow
def test_an_unbalanced_design_names_its_sums_of_squares(build):
    data = pd.DataFrame(two_way(20, 24, 27, 30))[1:].to_dict("list")
    key = render(build, "{{ ready.all(m) }}", "y ~ g + h", data)
    assert key.says("unbalanced, so the table has Type II sums of squares")
    assert not key.says("Tukey’s comparisons")


@pytest.mark.parametrize(
    ("events", "claim", "truth"),
    [
        ((10, 20), "evidence of a rise", "True"),
        ((20, 10), "evidence of a fall", "True"),
        ((10, 14), "takes in 1", "False"),
    ],
)
def test_an_odds_ratio_reads_in_the_direction_of_the_data(build, events, claim, truth):
    key = render(build, "{{ ready.odds_ratio(m) }}", "y ~ g", two_by_two(*events))
    first, second = (count / (40 - count) for count in events)
    assert key.quotes("For diet = b against diet = a, the model multiplies the odds of length by #") == [
        second / first
    ]
    assert key.says(claim)
    assert key.says(f"{truth} (correct)")


@pytest.mark.parametrize(("events", "rejects"), [((10, 21), True), ((10, 20), False)])
@pytest.mark.slow
def test_a_drop_in_deviance_is_tested_at_alpha(build, events, rejects):
    data = two_by_two(*events)
    p = stats.chi2_contingency(pd.crosstab(data["g"], data["y"]), False, "log-likelihood").pvalue
    assert (p < 0.02) == rejects
    alone = render(build, "{{ ready.deviance(m) }}", "y ~ g", data)
    nested = render_comparison(build, "{{ ready.nested(c) }}", ["y ~ 1", "y ~ g"], data)
    for key in (alone, nested):
        assert key.quotes("gives p = #") == [p]
        assert key.correct[0].startswith("Reject") == rejects
        assert key.says("The data give evidence") == rejects


@pytest.mark.slow
def test_a_ratio_is_per_a_round_step_where_one_unit_is_awkward(build):
    counts = np.round(np.exp(1 + 0.2 * X))
    key = render(build, "{{ ready.rate_ratio(m) }}", "y ~ x", {"x": 1000 * X, "y": counts}, family="poisson")
    assert key.quotes("a rise of # g in weight") == [2000]
    assert key.quotes("Rate ratio: #") == [np.exp(2 * Generalised("poisson", counts, X).coefficients[1])]


@pytest.mark.slow
def test_a_logged_response_has_ratios_too(build):
    data = one_way(20, 23)
    data["y"] = 2.0 ** data["y"]
    template = '{% set r = m.coefficient("gb").ratio %}It is {{ r }} from {{ r.lower }} to {{ r.upper }} on '
    margin = stats.t.ppf(0.95, 6) * np.sqrt(MSE / 2)
    page = render(build, template + "{{ blank(m.df) }}", "log2(y) ~ g", data)
    assert page.quotes("It is # from # to #") == [8, 2 ** (3 - margin), 2 ** (3 + margin)]


@pytest.mark.parametrize(
    ("formula", "heights"),
    [
        ("y ~ g + h", [[20, 30], [24, 21]]),
        ("I(y > 22) ~ g + h", [[0, 100], [75, 25]]),
    ],
)
def test_an_interaction_plot_shows_what_was_observed(build, formula, heights):
    [panel] = render(build, '{{ m.figure("interaction") }}', formula, two_way(20, 24, 30, 21)).panels
    assert (panel.x_label, list(panel.x_ticks)) == ("Diet", ["a", "b"])
    assert panel.legend == ["site = u", "site = v"]
    assert [list(y) for _, y in panel.lines] == heights


@pytest.mark.slow
def test_an_interaction_plot_of_counts_shows_rates(build):
    data = two_way(20, 24, 30, 21) | {"t": np.repeat([100, 200, 100, 100], 4)}
    [panel] = render(
        build, '{{ m.figure("interaction") }}', "y ~ g + h + offset(log(t))", data, family="poisson"
    ).panels
    [per] = panel.y_label.quotes("per # t")
    assert np.allclose([y / float(per) for _, y in panel.lines], [[0.2, 0.3], [0.12, 0.21]])


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    """The mean squares are 52 and 10/3, and the second mean is 5 above the first."""
    return marked_key(
        tmp_path_factory, "{{ ready.one_way(m) }}{{ ready.tukey(m) }}", "y ~ g", one_way(20, 25, 27)
    )


@pytest.mark.parametrize(
    ("responses", "outcomes"),
    [
        (
            {
                "1-1": 2,
                "1-2": 52,
                "1-3": 15.6,
                "1-4": stats.f.sf(15.6, 2, 9),
                "1-5": 9,
                "1-6": MSE,
                "1-7": "A",
            },
            ["right"] * 7,
        ),
        (
            {"2-1": 3.32, "2-2": 5, "2-3": 3.031, "2-4-lower": 1.969, "2-4-upper": 8.031, "2-5": "true"},
            ["right"] * 6,
        ),
        (
            {"1-1": 3, "1-2": 104 / 3, "1-3": 10.4},
            ["counting every group as a degree of freedom", "carried", "carried"],
        ),
        ({"1-3": 1 / 15.6, "1-7": "B"}, ["dividing the mean squares the other way round", "carried"]),
        ({"1-3": 104 / 30}, ["dividing the sums of squares, not the mean squares"]),
        ({"1-7": "B"}, ["wrong"]),
        ({"1-6": 4, "2-3": Q}, ["wrong", "carried"]),
        ({"2-1": 1.833, "2-3": 1.833 * np.sqrt(MSE / 4)}, ["using t for q", "carried"]),
        (
            {"2-3": MARGIN * np.sqrt(2), "2-4-lower": 5 - MARGIN * np.sqrt(2)},
            ["forgetting the √2", "carried"],
        ),
        ({"2-3": 1.833 * np.sqrt(MSE / 2)}, ["using the t interval of a single pair"]),
        ({"2-3": 8, "2-5": "false", "2-6": "false"}, ["wrong", "carried", "carried"]),
        ({"2-2": -5, "2-4-upper": MARGIN - 5}, ["subtracting in the other order", "carried"]),
    ],
)
def test_marking_an_experiment(groups, responses, outcomes):
    assert groups(responses) == outcomes


@pytest.fixture(scope="module")
def odds(tmp_path_factory):
    """The odds are 1/3 in the first group and 3/2 in the second."""
    template = '{{ ready.odds_ratio(m) }}{{ ready.prediction(m, m.predict("b")) }}{{ ready.deviance(m) }}'
    return marked_key(tmp_path_factory, template, "y ~ g", two_by_two(10, 24))


FACTOR = np.exp(stats.norm.ppf(0.95) * np.sqrt(1 / 10 + 1 / 30 + 1 / 24 + 1 / 16))
DROP = stats.chi2_contingency([[10, 30], [24, 16]], False, "log-likelihood")


@pytest.mark.parametrize(
    ("responses", "outcomes"),
    [
        ({"1-1": 4.5, "1-2": 4.5 / FACTOR, "1-3": 4.5 * FACTOR, "1-4": "true"}, ["right"] * 4),
        ({"2-1": np.log(1.5), "2-2": 0.6}, ["right"] * 2),
        ({"3-1": 1, "3-2": DROP.statistic, "3-3": DROP.pvalue, "3-4": "A"}, ["right"] * 4),
        ({"1-1": np.log(4.5), "1-2": np.log(4.5 / FACTOR)}, ["not exponentiating"] * 2),
        ({"1-1": 1 / 4.5, "1-2": 1 / 4.5 / FACTOR}, ["taking the reciprocal", "carried"]),
        ({"1-3": 4.5 + np.log(FACTOR)}, ["adding the margin after exponentiating"]),
        (
            {"1-1": 2, "1-2": 2 / FACTOR, "1-3": 2 * FACTOR, "1-4": "false"},
            ["wrong", *["carried"] * 3],
        ),
        ({"2-2": 1.5}, ["giving the odds for the probability"]),
        ({"2-2": 0.4}, ["giving the probability of the other outcome"]),
        ({"2-1": np.log(3), "2-2": 0.75}, ["wrong", "carried"]),
        ({"3-2": 2.5, "3-3": stats.chi2.sf(2.5, 1), "3-4": "B"}, ["wrong", "carried", "carried"]),
        ({"3-1": 2, "3-3": stats.chi2.sf(DROP.statistic, 2)}, ["wrong", "carried"]),
        ({"3-1": 78}, ["taking the residual degrees of freedom"]),
    ],
)
def test_marking_a_logistic_model(odds, responses, outcomes):
    assert odds(responses) == outcomes


def test_leaving_out_the_offset_is_a_mistake(tmp_path_factory):
    data = one_way(20, 30) | {"t": np.repeat([10, 15], 4)}
    template = '{{ ready.prediction(m, m.predict(g="b", t=40)) }}'
    mark = marked_key(tmp_path_factory, template, "y ~ g + offset(log(t))", data, family="poisson")
    assert mark({"1-1": np.log(80), "1-2": 80}) == ["right"] * 2
    assert mark({"1-2": 2}) == ["leaving out the offset"]


@pytest.mark.slow
def test_a_cell_of_tukeys_printout_can_be_blank(build):
    data = two_way(20, 24, 30, 21)
    data["h"] = np.where(data["h"] == "u", "a", "b")
    key = render(
        build, '{{ m.printout("tukey", blank=[("h b-a", "diff"), ("b:a-a:a", "lwr")]) }}', "y ~ g * h", data
    )
    assert key.quotes("diff, h b-a: #") == [-2.5]
    assert key.quotes("lwr, b:a-a:a: #") == [10 - stats.studentized_range.ppf(0.9, 4, 12) * np.sqrt(MSE / 4)]


MIXED = two_way(20, 24, 30, 21) | {"x": X[:16], "w": X[16:32]}


@pytest.mark.parametrize(
    ("call", "formula", "settings", "message"),
    [
        ("ready.one_way(m)", "y ~ g + x", {}, "one category"),
        ("ready.two_way(m)", "y ~ g", {}, "two crossed categories"),
        ("ready.two_way(m)", "y ~ g / h", {}, "two crossed categories"),
        ("ready.one_way(m)", "y ~ g", {"weights": "w"}, "weights"),
        ("ready.tukey(m)", "y ~ x", {}, "with a category"),
        ("ready.tukey(m)", "y ~ g", {"family": "poisson"}, "linear model"),
        ("ready.tukey(m, 'x')", "y ~ g + x", {}, "no term of categories 'x'"),
        ("ready.tukey(m, pair='a-b')", "y ~ g", {}, "no pair 'a-b'.*b-a"),
        ("m.printout('tukey')", "y ~ g + x", {}, 'Use table\\("pairs"\\)'),
        ("m.printout('anova', term='g')", "y ~ g", {}, "`term` is for"),
        ("m.figure('interaction')", "y ~ g * x", {}, "two categories"),
        ("ready.odds_ratio(m)", "y ~ g", {"family": "poisson"}, "needs a logistic model"),
        ("ready.rate_ratio(m)", "y ~ g", {}, "needs a Poisson model"),
        ("ready.rate_ratio(m, per=2)", "y ~ g", {"family": "poisson"}, "Remove `per`"),
        ("ready.rate_ratio(m, per=-2)", "y ~ x", {"family": "poisson"}, "above 0"),
        ("ready.rate_ratio(m, 'gb:hv')", "y ~ g * h", {"family": "poisson"}, "Name a slope or a level"),
        ("ready.rate_ratio(m)", "y ~ 0 + g", {"family": "poisson"}, "No coefficient"),
        ("ready.deviance(m)", "y ~ g", {}, "logistic or Poisson"),
        ("ready.deviance(m, 'z')", "y ~ g + h", {"family": "poisson"}, "It has g and h"),
        ("ready.deviance(m)", "w ~ g", {"family": "poisson"}, "counts no events"),
        ("m.slope.ratio", "y ~ x", {}, "logged response"),
    ],
)
@pytest.mark.slow
def test_a_question_that_does_not_suit_the_model_is_refused(build, call, formula, settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        render(build, f"{{{{ {call} }}}}", formula, MIXED, **settings)
    assert "templates/sheet.md.j2, line 2" in refusal.value.place

"""A data set that has no model: its columns, its tables and figures, and the tests on it."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import words
from marking.test_marks import marked, paper_from
from projects import new_project
from scipy import stats

from fitsheet import InputError
from fitsheet.describe.figures import dataset as figures
from fitsheet.describe.figures.style import house_style
from fitsheet.describe.tables.counts import count
from fitsheet.describe.variables import Variable
from fitsheet.document.tree import Document

DATA = """\
name,score,group,table,n,when,flag,dose,note
Ash,4,low,1,10,2024-01-01,TRUE,1,a
Bay,6,low,2,20,2024-02-01,FALSE,2,b
Elm,11,low,3,30,2024-03-01,TRUE,3,a
Fir,12,high,4,40,2024-04-01,TRUE,1,b
Oak,15,high,5,50,2024-05-01,FALSE,2,a
Yew,21,high,6,60,2024-06-01,TRUE,3,b
Ivy,,high,7,70,2024-07-01,TRUE,3,
Box,9,,8,80,2024-08-01,FALSE,1,a
"""
CONFIG = """\
datasets:
  d:
    file: data/d.csv
    case: tree
    columns: {score: {label: growth, unit: cm}, group: {levels: [low, high]}}
documents:
  sheet: {template: sheet.md.j2}
"""
LOW, HIGH = [4, 6, 11], [12, 15, 21]


def run(build, template, data=DATA, config=CONFIG):
    files = {"config/config.yaml": config, "data/d.csv": data}
    return build(files=files | {"templates/sheet.md.j2": "{% set d = datasets.d %}" + template})


def page(build, template, copy="public/sheet", **files):
    return words((run(build, template, **files) / f"{copy}.html").read_text())


def test_a_column_wins_over_a_name_of_the_data_set(build):
    template = """{{ sum(d.n) }}, {{ sum(d.table) }}, {{ d | length }} {{ d.cases }}, {{ d.name.row(2) }},
    {{- " " }}{{ mean(d["SCORE"][d.group == "low" & d.flag], na.rm=TRUE) }} {{ d.table("counts", "flag") }}"""
    assert "360.0, 36.00, 8 trees, Bay, 7.500 Table 1" in page(build, template)


def test_a_summary_leaves_out_names_and_dates_and_accounts_for_every_row(build):
    text = page(build, '{{ d.table("summary", by="group", median="table", categories="dose") }}')
    assert (
        "Variable low high All n 3 4 8 Growth (cm), mean (SD) 7.00 (3.61) 16.00 (4.58) 11.14 (5.70)" in text
    )
    assert "Missing 0 1 1 table, median (quartiles) 2.00 (1.50 to 2.50) 5.50 (4.75 to 6.25)" in text
    assert "dose, n (%) 1 1 (33.3%) 1 (25.0%) 3 (37.5%)" in text
    assert "note, n (%) a 2 (66.7%) 1 (33.3%) 4 (57.1%)" in text
    assert "Counted only under All, since group is missing: 1 row." in text
    assert not re.search("Ash|2024", text)


def test_a_shared_file_has_just_the_columns_that_are_named_or_listed(build):
    template = """{% macro show(data, column) %}{{ data.figure("bar", column, by="flag") }}{% endmacro %}
{{ ready.data(d) }}{{ show(d, "note") }}{% for name in ["dose"] %}{{ max(d[name]) }}{% endfor %}
The word "name" and {{ course.title }} name no column."""
    reports = run(build, template, config=CONFIG.replace("case: tree", "share: true"))
    assert list(pd.read_csv(reports / "public/d.csv")) == ["score", "group", "flag", "dose", "note"]


def test_a_file_as_people_save_it_gives_the_same_table(build):
    template = (
        '{{ d.table("summary", "score", "flag", by="group") }}{{ t_test(d.score, d.group).printout() }}'
    )
    saved = "Growth of the trees\n\n" + DATA.replace(",", ";").replace("score", "Score").replace("\n", "\r\n")
    tables = [page(build, template, data=data).lower().partition("document")[0] for data in (DATA, saved)]
    assert tables[0] == tables[1]


def test_labels_in_the_data_stay_text(build):
    data = "score,group\n" + "".join(
        f"{score},{group}\n" for score, group in enumerate(["*a*", "$b$<i>"] * 4)
    )
    template = """{{ ready.test(t_test(d.score, d.group)) }}{{ d.table("counts", "group") }}
{{ ready.test(chisq_test(d.group, d.score > 2)) }}{{ d.figure("boxplot", "score", by="group") }}"""
    reports = run(build, template, data, CONFIG.replace(", group: {levels: [low, high]}", ""))
    html = (reports / "private/sheet-key.html").read_text()
    assert "<em>a</em>" not in html
    assert "<i>" not in html
    assert "where group is *a* different from that where group is $b$<i>" in words(html)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ mean(d.scor) }}", "has no column 'scor'. Did you mean 'score'"),
        ("{{ d }}", "whole data set"),
        ("{{ d[d.flag] }}", "pick rows from that"),
        ("{{ mean(d.score) }}", "na.rm=TRUE"),
        ("{{ datasets.e }}", "no 'e' under datasets"),
        ('{{ d.table("sumary") }}', "Did you mean 'summary'"),
        ('{{ d.table("summary", "score", median="dose") }}', "which the table lacks"),
        ('{{ d.table("summary", "note", median="note") }}', "has no median"),
        ('{{ d.table("summary", colour="red") }}', "colour"),
        ('{{ d.table("counts", "note", "flag", proportions=true) }}', '"row", "column" or "total"'),
        ('{{ d.figure("boxplot", "note") }}', "note is a category"),
        ('{{ d.figure("histogram", "score", breaks=[5, 10, 30]) }}', "beyond `breaks`"),
        ('{{ d.figure("scatter", "score") }}', "needs two columns"),
        ('{{ d.figure("scatter", "n", "score", by="name") }}', "8 different values"),
        ('{{ d.figure("bar", "note", breaks=3) }}', "breaks"),
        ("{{ t_test(d.score, d.name).p }}", "two groups, and name has 7"),
        ("{{ t_test(d.score, d.dose).p }}", "write y= before it"),
        ("{{ t_test(d.score, d.group, paired=TRUE).p }}", "in the order of the pairs"),
        ("{{ t_test(d.score, d.group[:4]).p }}", "Pick the same rows"),
        ("{{ t_test(d.n, ifelse(d.flag, 1, 2), paired=TRUE).p }}", "names groups"),
        ('{{ sum(d.note == "A") }}', "note has no level 'A'"),
        ("{{ t_test(d.score, conf.level=.9).p }}", "as in 0.9"),
        ("{{ t_test([3, 3, 3]).p }}", "do not vary"),
        ("{{ t_test(d.score, conf.level=95).p }}", "Write 95% as 0.95"),
        ('{{ t_test(d.score, alternative="above").p }}', '"two.sided", "less" or "greater"'),
        ('{{ t_test("score").p }}', "needs a column"),
        ("{{ prop_test(d.note).p }}", 'as in note == "b"'),
        ("{{ prop_test(20, 7).p }}", "no more successes than trials"),
        ("{{ prop_test(0.35, 20).p }}", "whole numbers"),
        ("{{ prop_test([1, 2], [5, 5], p=0.5).p }}", "Remove `p`"),
        ("{{ chisq_test(d.note, p=[0.5, 0.4]).p }}", "add up to 1"),
        ("{{ chisq_test(d.note, d.flag).lower }}", "gives no `lower`"),
        ('{{ cor_test(d.n, d.score, method="spearman").p }}', "only the method"),
        ("{{ cor_test(d.n, d.table).p }}", "exactly on a line"),
        ("{{ ready.t_test(d.score) }}", "takes the result of that test"),
    ],
)
def test_a_mistake_is_refused_at_its_line(build, template, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        run(build, "\n" + template)
    assert "sheet.md.j2, line 2" in str(caught.value)


def test_typed_numbers_with_two_values_are_a_sample(build):
    x, y = [12, 14, 11, 13, 10, 15], [15, 15, 16, 16, 15, 16]
    t = stats.ttest_ind(x, y, equal_var=False).statistic
    assert f"t is {-t:.4g}" in page(build, f"t is {{{{ -t_test({x}, {y}).statistic }}}}")


def test_a_correlation_can_leave_out_incomplete_pairs(build):
    r = np.corrcoef([*LOW, *HIGH, 9], [1, 2, 3, 4, 5, 6, 8])[0, 1]
    assert f"{r:.4f}" in page(build, '{{ cor(d.score, d.table, use="complete.obs") }}')


def test_an_exact_test_hides_its_data_with_its_counts(build):
    text = page(build, "{{ binom_test(97, 144).printout(blank=true) }}")
    assert "data: [A] and [B] number of successes = [A], number of trials = [B]" in text


def test_every_bar_has_its_label():
    levels = [f"maker {number}" for number in range(40)]
    with house_style():
        [panel] = figures.bar_chart(count(Variable([*levels, "maker 0"], "c")), False, "wide", "rows")
    assert {label.get_text() for label in panel.figure.axes[0].get_yticklabels()} == set(levels)
    assert [bar[1] for bar in corners(panel)] == [2] + [1] * 39


def test_a_code_for_a_missing_value_is_not_averaged(build):
    data = "score,group\n" + "".join(f"{score},low\n" for score in [*range(20, 60), -999])
    with pytest.raises(InputError, match="999"):
        run(build, "{{ mean(d.score) }}", data)


def test_a_result_that_strays_onto_the_sheet_stops_the_build(build):
    template = """{% set test = t_test(d.score, d.group) %}{{ test.printout() }}
{% question %}{{ numeric("t", test.statistic) }}{% endquestion %}"""
    with pytest.raises(InputError, match="line 1"):
        run(build, template)


@pytest.mark.parametrize(
    ("alternative", "claim", "verdict"),
    [("less", "less than", "give evidence"), ("greater", "greater than", "do not show")],
)
def test_a_conclusion_goes_the_way_of_the_data(build, alternative, claim, verdict):
    assert stats.ttest_ind(LOW, HIGH, equal_var=False, alternative="less").pvalue < 0.05
    template = f'{{{{ ready.test(t_test(d.score, d.group, alternative="{alternative}")) }}}}'
    sentence = f"{verdict} that the mean growth where group is low is {claim} that where group is high"
    assert sentence in page(build, template, "private/sheet-key")


def paper_of(tmp_path_factory, template):
    with new_project(tmp_path_factory) as build:
        return paper_from(Document.load(run(build, template).parent / "results/documents/sheet-key.json"))


def test_a_wrong_mean_is_carried_through_the_test_to_its_decision(tmp_path_factory):
    paper = paper_of(
        tmp_path_factory,
        """{% question points=2 %}{{ d.table("summary", "score", by="group", blank=[("score", "low")]) }}
{% endquestion %}{{ ready.t_test(t_test(d.score, d.group), summaries=false) }}""",
    )
    wrong = stats.ttest_ind_from_stats(
        2, np.std(LOW, ddof=1), 3, 16, np.std(HIGH, ddof=1), 3, equal_var=False
    )
    assert wrong.pvalue < 0.05 < stats.ttest_ind(LOW, HIGH, equal_var=False).pvalue
    responses = {"1-1": 2, "2-1": wrong.statistic, "2-3": wrong.pvalue, "2-4": "A"}
    marks = marked(paper, **responses)
    assert [marks[item].outcome for item in responses] == ["wrong", "carried", "carried", "carried"]


def test_the_usual_mistakes_are_named(tmp_path_factory):
    paper = paper_of(
        tmp_path_factory,
        """{{ ready.t_test(t_test([4, 6, 11], [12, 15, 31, 40])) }}
{{ ready.t_test(t_test([4, 6, 11], [7, 8, 15], paired=TRUE)) }}{{ ready.prop_test(prop_test(14, 20)) }}
{{ ready.chisq_test(chisq_test([[12, 5], [6, 9]])) }}
{{ ready.binom_test(binom_test(8, 10, alternative="greater")) }}""",
    )
    mistakes = {item.item_id: item.mistakes for item in paper.items}
    expected = {
        ("1-1", "pooling the variances"): stats.ttest_ind(LOW, [12, 15, 31, 40]).statistic,
        ("1-2", "pooling the variances"): 5,
        ("2-1", "ignoring the pairing"): stats.ttest_ind(LOW, [7, 8, 15], equal_var=False).statistic,
        ("2-1", "using the standard deviation for the standard error"): -3 / 1,
        ("3-2", "leaving out the continuity correction"): 0.2 / np.sqrt(0.25 / 20),
        ("3-2", "using the sample proportion in the standard error"): 0.175 / np.sqrt(0.21 / 20),
        ("4-2", "leaving out the continuity correction"): stats.chi2_contingency([[12, 5], [6, 9]], False)[0],
        ("4-3", "taking one less than the number of cells"): 3,
        ("5-1", "leaving out the observed count"): stats.binom.sf(8, 10, 0.5),
    }
    assert {key: mistakes[key[0]].get(key[1]) for key in expected} == pytest.approx(expected, rel=1e-3)


def corners(panel):
    """The left, right, bottom and top of each rectangle."""
    paths = [path.vertices for shapes in panel.figure.axes[0].collections for path in shapes.get_paths()]
    return [(x.min(), x.max(), y.min(), y.max()) for x, y in map(np.transpose, paths)]


def test_each_mark_of_a_figure_stands_at_its_value():
    y, group = Variable([1, 2, 3, 4, 5, 10, 20, 30], "y"), Variable(list("bbbbbaaa"), "g")
    with house_style():
        [boxes] = figures.boxplot(y, group, "wide")
        [first, second] = figures.histograms(y, group, [0, 10, 20, 30], "wide", "rows")
        [densities] = figures.histograms(y, None, [0, 10, 30], "wide", "rows")
        [bars] = figures.bar_chart(count(Variable(list("xxxxyxyy"), "c"), group), True, "wide", "rows")
        [points] = figures.scatter(y, Variable(list(range(8)), "z"), group, None, "wide")
    assert [box[2:] for box in corners(boxes)] == [(15, 25), (2, 4)]
    assert [[bar[3] for bar in corners(panel)] for panel in (first, second)] == [[1, 1, 1], [5, 0, 0]]
    assert [bar[3] for bar in corners(densities)] == pytest.approx([6 / 8 / 10, 2 / 8 / 20])
    assert [bar[3] for bar in corners(bars)] == pytest.approx([100 / 3, 200 / 3, 80, 20])
    assert points.figure.axes[0].lines[0].get_xydata().tolist() == [[10, 5], [20, 6], [30, 7]]

"""A class whose data are sampled from a data set that has no model."""

import hashlib
import json
import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from courses import build, clone, issue
from helpers import edit, write
from scipy import stats

from fitsheet import InputError
from fitsheet.stats.simulation import samples

CONFIG = Path("config/config.yaml")
DATA = Path("data/d.csv")
TEMPLATE = Path("templates/work.md.j2")
TABLE = pd.DataFrame(
    {
        "y": np.arange(120) + 0.25,
        "g": ["rare"] * 4 + ["common"] * 116,
        "a": np.resize(list("pq"), 120),
        "b": np.repeat([1, 2, 3], 40),
        "secret": [f"person {number}" for number in range(120)],
    }
)
QUESTION = '{% question points=1 %}{{ numeric("t", t_test(d.y, d.g).statistic) }}{% endquestion %}'


@pytest.fixture
def start(tmp_path, monkeypatch):
    def start(document, template=QUESTION, extra=""):
        config = f"datasets:\n  d: {{file: {DATA}, share: true}}\n{extra}documents:\n  work:\n"
        config += "".join(f"    {line}\n" for line in ["template: work.md.j2", *document])
        files = {CONFIG: config, DATA: TABLE.to_csv(index=False), "data/roster.csv": "id\n1\n2\n3\n"}
        write(tmp_path, files | {TEMPLATE: "{% set d = datasets.d %}" + template})
        monkeypatch.chdir(tmp_path)

    return start


def drawn(*names):
    paths = [f"private/work/data/{name}.csv" for name in names]
    build(*paths)
    return [pd.read_csv(f"reports/{path}") for path in paths]


def test_each_student_has_real_rows_of_their_own_with_every_group(start):
    start(["roster: data/roster.csv", "variant: {data: d, rows: 8}"])
    tables = drawn(1, 2, 3)
    assert len({tuple(table.y) for table in tables}) == 3
    for table in tables:
        assert list(table) == ["y", "g"]
        assert len(table.merge(TABLE)) == len(table.drop_duplicates()) == 8
        assert table.g.value_counts().to_dict() == {"common": 6, "rare": 2}


def test_a_sample_never_changes(start):
    """Its order is SplitMix64's, from the first uniform number of the documented hash."""

    digest = hashlib.sha256(json.dumps([1, "work", "student", "1", 0, "order", 0]).encode()).digest()
    keys = []
    for row in range(1, 121):
        key = (int.from_bytes(digest[:6]) + row * 0x9E3779B97F4A7C15) % 2**64
        key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        key = (key ^ key >> 27) * 0x94D049BB133111EB % 2**64
        keys.append(key ^ key >> 31)
    start(["roster: data/roster.csv"], '{{ numeric("Mean", mean(d.y)) }}')
    assert drawn(1)[0].y.tolist() == (np.argsort(np.array(keys, np.uint64))[:12] + 0.25).tolist()


def test_every_row_is_as_likely_as_another():
    positions = np.concatenate([samples._sample(TABLE[["y"]], 10, [student]) for student in range(600)])
    assert stats.chisquare(np.bincount(positions)).pvalue > 0.001


def test_groups_that_a_template_makes_are_kept_once_they_are_listed(start):
    start(["versions: [A]", "variant: {rows: 5}"], '{{ numeric("Mean", mean(d.y[d.y > 118])) }}')
    with pytest.raises(InputError, match=r"sample of .* set `groups`"):
        build("work")
    edit(CONFIG, "rows: 5", "rows: 5, groups: y > 118")
    assert (drawn("A")[0].y > 118).sum() == 2


@pytest.mark.parametrize("is_by_chance", [True, False])
def test_a_round_answer_is_a_leak_only_if_every_draw_shows_it(start, is_by_chance):
    shown = 'median(d.y) if version == "A" else mean(d.b)' if is_by_chance else "median(d.y)"
    start(
        ["versions: [A]", "variant: {rows: 9}"],
        f'It is {{{{ {shown} }}}}. {{{{ numeric("M", median(d.y)) }}}}',
    )
    with nullcontext() if is_by_chance else pytest.raises(InputError, match="would show"):
        build("work")


def test_per_cell_balances_the_categories(start):
    template = '{{ d.table("counts", "a", "b") }}{{ numeric("Mean", mean(d.y)) }}'
    start(["versions: [A]", "variant: {data: d, per_cell: 3}"], template)
    [table] = drawn("A")
    assert pd.crosstab(table.a, table.b).to_numpy().tolist() == [[3, 3, 3]] * 2
    edit(CONFIG, "per_cell: 3", "per_cell: 4, cells: g")
    assert drawn("A")[0].g.value_counts().tolist() == [4, 4]


@pytest.mark.parametrize("variant", ["{data: d, rows: 10}", "{model: line, rows: 10}"])
def test_a_model_and_the_data_set_have_the_same_rows(start, variant):
    template = (
        '{{ numeric("Gap", mean(d.y) - mean(models.line.y.values)) }}{{ numeric("p", sum(d.a == "p")) }}'
    )
    start(["versions: [A]", f"variant: {variant}"], template, "models:\n  line: {data: d, formula: y ~ b}\n")
    build("work")
    table = pd.read_csv("reports/private/work/data/A.csv")
    assert pd.read_csv("reports/private/work/answers.csv").answer.tolist() == [0, (table.a == "p").sum()]


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("{data: e}", "uses no data set 'e'"),
        ("{data: d, rows: 500}", "Cannot sample 500 rows from 120"),
        ("{data: d, per_cell: 5}", "4 complete rows with g = rare"),
        ("{data: d, per_cell: 2, rows: 8}", "Remove `rows`"),
        ("{data: d, cells: g}", "Add `per_cell`"),
        ("{data: d, per_cell: 2, cells: h}", "no column 'h'"),
        ("{data: d, groups: z > 1}", "no column 'z'"),
        ("{data: d, draw: simulate}", "Simulating needs a model"),
        ("{data: d, require: p < 0.05}", "`require` is for data that are drawn from a model"),
        ("{data: d, decimals: {z: 1}}", "no column 'z'"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused(start, variant, message):
    start(["versions: [A]", f"variant: {variant}"])
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        drawn("A")
    assert "config.yaml, line 7" in str(caught.value)


def test_an_issued_sample_outlasts_a_change_of_the_data(start, monkeypatch):
    start(["versions: [A]", "variant: {data: d}"])
    build("work")
    issue("work", monkeypatch)
    [before] = drawn("A")
    DATA.write_text(TABLE.assign(y=TABLE.y * 2).to_csv(index=False))
    build("work")
    assert drawn("A")[0].equals(before)


@pytest.mark.parametrize("only", ["work", "public/d.csv"])
def test_the_data_behind_an_issued_figure_cannot_change(start, monkeypatch, tmp_path_factory, only):
    start([], '{{ d.figure("histogram", "y") }}{{ true_false("It is skewed.", false) }}')
    build("work")
    issue("work", monkeypatch)
    folder = tmp_path_factory.mktemp("clone")
    clone(Path.cwd(), folder)
    monkeypatch.chdir(folder)
    DATA.write_text(TABLE[::-1].assign(more=1).to_csv(index=False))
    build(only)
    DATA.write_text(TABLE.assign(y=TABLE.y**3).to_csv(index=False))
    with pytest.raises(InputError, match="has been issued"):
        build(only)


def test_a_practice_page_may_not_have_the_rows_of_a_private_key(start):
    start(["versions: [A]", "variant: {data: d, rows: 3}"], '{{ numeric("Mean", mean(d.y)) }}')
    DATA.write_text(TABLE[:5].to_csv(index=False))
    drill = "  drill: {template: drill.md.j2, practice: 30, variant: {rows: 4}}\n"
    CONFIG.write_text(CONFIG.read_text().replace("rows: 3", "rows: 4") + drill)
    write(Path(), {"templates/drill.md.j2": '{{ numeric("SD", sd(datasets.d.y)) }}'})
    with pytest.raises(InputError, match="has the same data as"):
        build("public/drill.html")

"""`fitsheet diff` says how each model moved. Slopes and intervals are worked out here, by the textbook."""

import json
import re

import numpy as np
import pytest
from helpers import REFERENCE, write
from markdown_it import MarkdownIt
from scipy import stats

import fitsheet
from fitsheet.cli import run
from fitsheet.describe.reruns.comparison import compare_runs
from fitsheet.describe.reruns.snapshot import Unfitted, take_snapshot
from fitsheet.describe.reruns.terminal import terminal_lines

X = np.arange(40.0)
# These have no slope of their own, and an even spread, so the textbook's errors lead.
NOISE = np.tile([1.0, -1, -1, 1], 10)
MAIN = "private/analyses/main/results.json"
EARLIER = REFERENCE.parent / "cli/earlier"


def results(formula="y ~ x", options=None, **columns):
    fit = fitsheet.fit(columns, formula, cluster="none", **(options or {}))
    return json.loads(fit.model_dump_json())


def line(slope, **options):
    return results(x=X, y=slope * X + NOISE, options=options)


def textbook(x, y, step=1):
    fit = stats.linregress(x, y)
    margin = stats.t.ppf(0.975, len(x) - 2) * fit.stderr
    return step * np.array([fit.slope, fit.slope - margin, fit.slope + margin])


def cells(markdown, label):
    return re.search(rf"(?m)^\| [^|]*{re.escape(label)}[^|]* \| (.*) \| (.*) \|$", markdown).groups()


def assert_prints(cell, expected):
    """Each number is right to its last printed figure."""
    printed = re.findall(r"-?[\d.]+", cell.replace("−", "-").replace(",", ""))
    assert len(printed) == len(expected)
    for text, value in zip(printed, expected, strict=True):
        assert float(text) == pytest.approx(value, abs=0.51 * 10 ** -len(text.partition(".")[2]))


@pytest.fixture
def diff(tmp_path, capsys):
    """Compare two results, or two folders that are given as their files by path."""

    def diff(old, new, status=0):
        for name, given in (("old", old), ("new", new)):
            contents = {MAIN: given} if "formula" in given else given
            texts = {path: it if isinstance(it, str) else json.dumps(it) for path, it in contents.items()}
            write(tmp_path / name, texts)
        assert run(["diff", str(tmp_path / "old"), str(tmp_path / "new")]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return diff


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (0.5, -0.5, ["The estimate changed sign."]),
        (-0.5, 0.01, ["The estimate changed sign.", "The interval now includes 0 (no effect)."]),
        (0.01, 0.5, ["The interval now excludes 0 (no effect)."]),
        (-0.5, -0.01, ["The interval now includes 0 (no effect)."]),
        (0.5, 0.6, []),
        (0.01, 0.02, []),
    ],
)
def test_a_slope_that_moved(diff, before, after, said):
    markdown = diff(line(before), line(after))
    assert re.findall(r"(?m)^- (.*)", markdown) == said
    for cell, slope in zip(cells(markdown, "x (per unit)"), (before, after), strict=True):
        assert_prints(cell, textbook(X, slope * X + NOISE))


def test_a_small_change_shows_but_rounding_error_is_none(diff):
    old, new = cells(diff(line(0.5), line(0.500002)), "x (per unit)")
    assert (old.split()[0], new.split()[0]) == ("+0.5000000", "+0.5000020")
    markdown = diff(line(0.5), line(0.5 + 1e-14))
    assert "Models: 1 unchanged." in markdown
    assert "###" not in markdown


def test_a_formula_may_be_spaced_anew(diff):
    assert "Models: 1 unchanged." in diff(line(0.5), results("y~x", x=X, y=0.5 * X + NOISE))


def test_an_old_estimate_is_restated_for_the_new_step(diff):
    y = 0.5 * X + NOISE
    markdown = diff(results(x=X, y=y), results(x=10 * X, y=y))
    assert "The old estimate was for x (per unit), and is restated for x (per 100)." in markdown
    old, new = cells(markdown, "x (per 100)")
    assert_prints(old, textbook(X, y, step=100))
    assert_prints(new, textbook(10 * X, y, step=100))


def test_a_percentage_is_compounded_over_the_new_step(diff):
    logs = 0.01 * X + NOISE / 50
    old, new = (results("log(y) ~ x", x=x, y=np.exp(logs)) for x in (X, 10 * X))
    assert_prints(cells(diff(old, new), "per 100")[0], 100 * np.expm1(textbook(X, logs, step=100)))


def test_a_ratio_is_inverted_when_its_levels_change_places(diff):
    def trial(events, levels):
        y = [1] * events + [0] * (40 - events) + [1] * 10 + [0] * 30
        return results(
            x=["b"] * 40 + ["a"] * 40, y=y, options={"family": "binomial", "levels": {"x": levels}}
        )

    same = diff(trial(30, ["a", "b"]), trial(30, ["b", "a"]))
    assert "Models: 1 unchanged." in same
    markdown = diff(trial(30, ["a", "b"]), trial(8, ["b", "a"]))
    old, new = cells(markdown, "odds ratio of y for x (a vs b)")
    assert_prints(old.split()[0], [(10 / 30) / (30 / 10)])
    assert_prints(new.split()[0], [(10 / 30) / (8 / 32)])
    assert "The ratio crossed 1" in markdown
    assert "The interval now includes 1 (no effect)." in markdown


@pytest.mark.parametrize(("formula", "groups"), [("y ~ x", ["a", "c"]), ("I(-y) ~ x", ["a", "b"])])
def test_unlike_estimates_stand_apart(diff, formula, groups):
    gap = np.tile([0.5, 5], 20)
    old = results(x=["a", "b"] * 20, y=NOISE + gap)
    new = results(formula, x=groups * 20, y=NOISE + gap if "I" in formula else NOISE - gap)
    markdown = diff(old, new)
    assert "changed sign" not in markdown
    assert "stand apart" in markdown
    assert re.search(r"(?m)^\| difference in y for x \(b vs a\) \| \+\d.* \| — \|$", markdown)
    assert re.search(r"(?m)^\| difference .* \| — \| −\d.* \|$", markdown)


def test_settings_errors_and_marks_are_told_from_old_to_new(diff):
    old = line(0.5)
    new = line(0.5, where="x < 30", level=0.9) | {"leading": "hc3"}
    old["trust"]["effect"]["status"] = "yes"
    new["trust"]["effect"]["status"] = "no"
    markdown = diff(old, new)
    assert re.findall(r"(?m)^- (.*)", markdown) == [
        "The mark is worse.",
        "The rows (where) changed.",
        "The level of the intervals changed.",
        "The kind of standard errors changed.",
    ]
    assert "| n | 40 | 30 |" in markdown
    assert cells(markdown, "where") == ("none", r"x \< 30")
    assert cells(markdown, "interval") == ("95%, classical", "90%, robust (HC3)")
    assert cells(markdown, "mark") == ("Yes", "No")
    assert "The mark is better." in diff(new, old)


def test_a_control_that_changed_sign_is_named(diff):
    z = np.tile([0.0, 1, 3, 1], 10)
    old, new = (results("y ~ x + z", x=X, z=z, y=X + size * z + NOISE) for size in (-2, 2))
    markdown = diff(old, new)
    assert re.findall(r"(?m)^- (.*)", markdown) == ["The coefficient of z changed sign."]
    of_noise = np.linalg.lstsq(np.c_[np.ones(40), X, z], NOISE)[0][2]
    assert_prints(" ".join(cells(markdown, "coefficient of z")), [of_noise - 2, of_noise + 2])


def test_models_and_files_that_came_went_or_stayed(diff):
    same = line(0.5)
    both = {MAIN: same, "private/same.pdf": "same"}
    old = both | {"private/analyses/early/results.json": same, "private/memo.pdf": "1", "private/a.pdf": ""}
    new = both | {"private/analyses/late/results.json": same, "private/memo.pdf": "2", "private/b.pdf": ""}
    models, other_files = diff(old, new).split("## Other files")
    assert "Models: 1 new, 1 gone and 1 unchanged." in models
    assert re.findall(r"### (.*)\n\n- (.*)", models) == [("early", "It is gone."), ("late", "It is new.")]
    assert re.findall(r"1 file (\w+):\n\n- In private/: (.*)", other_files) == [
        ("added", "b.pdf"),
        ("removed", "a.pdf"),
        ("changed", "memo.pdf"),
    ]


@pytest.mark.parametrize(("top", "model"), [("private/analyses/main/", "main"), ("", "report")])
def test_groups_go_by_their_labels_and_not_their_folders(diff, top, model):
    def folder(**groups):
        listed = [
            {"label": label, "folder": name, "n": 40, "problem": None} for name, (label, _) in groups.items()
        ]
        contents = {f"{top}{name}/results.json": fit for name, (_, fit) in groups.items()}
        return contents | {f"{top}groups.json": {"groups": listed}}

    old = folder(a=("North", line(0.5)), b=("South", line(1)), c=("West", line(1)))
    new = folder(b=("North", line(0.5)), a=("South", line(-1)))
    new[f"{top}groups.json"]["groups"].append({"label": "West", "folder": "c", "n": 1, "problem": "One row."})
    markdown = diff(old, new)
    assert "Models: 2 changed and 1 unchanged." in markdown
    assert re.findall(r"### (.*)\n\n- (.*)", markdown) == [
        (f"{model}, West", "It could not be fitted: One row."),
        (f"{model}, South", "The estimate changed sign."),
    ]


def test_a_terminal_gets_the_most_serious_of_many_and_a_count():
    rising, steeper, falling = (take_snapshot(line(slope)) for slope in (0.5, 0.6, -0.5))
    old = {f"main, {group}": rising for group in range(120)}
    new = {name: steeper if index < 112 else falling for index, name in enumerate(old)}
    new["main, 60"] = Unfitted(problem="One row.")
    lines = terminal_lines(compare_runs(old, new))
    assert len(lines) <= 26
    assert re.findall(r"main, (\d+):", "".join(lines)) == ["60", "112", "113", "114", "115"]
    assert lines[-1].startswith("  and 115 more; 4 changed sign.")


def test_the_users_text_stays_text(diff):
    levels = ["*a* | <b>", "_z_ ~~[1](2)~~ $x$ &amp;\\"]
    options = {"levels": {"x": levels}}
    old, new = (results(f, options, x=levels * 20, z=X, y=X + NOISE) for f in ("y ~ x", "y ~ x * z"))
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(diff(old, new))
    inline = [child for token in page for child in token.children or []]
    assert {child.type for child in inline} == {"text"}
    assert f"difference in y for x ({levels[1]} vs {levels[0]})" in [child.content for child in inline]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_report_of_an_earlier_release(diff, release):
    """Those files are of log(Volume) ~ Girth + Height, cut down to the keys that are read."""
    trees = np.genfromtxt(REFERENCE.parents[1] / "data/trees.csv", delimiter=",", names=True)
    columns = {name: trees[name] for name in trees.dtype.names}
    old = {"results.json": (EARLIER / f"{release}.json").read_text()}
    new = results("log(Volume) ~ Height + Girth", **{name: column[:25] for name, column in columns.items()})
    markdown = diff(old, {"results.json": new})
    design = np.c_[np.ones(31), trees["Height"], trees["Girth"]]
    slope = np.linalg.lstsq(design, np.log(trees["Volume"]))[0][1]
    assert_prints(cells(markdown, "Height (per unit)")[0].split()[0], [100 * np.expm1(slope)])
    assert " to " in cells(markdown, "Height (per unit)")[0]
    assert "| n | 31 | 25 |" in markdown
    assert "stand apart" not in markdown
    assert "Models: 1 unchanged." in diff(old, old)


@pytest.mark.parametrize(
    ("new", "place", "problem"),
    [
        ({}, "new", "There is no such folder."),
        ({"notes.txt": "?"}, "new", "has no results.json"),
        ({"reports/private/manifest.json": "{}"}, "new", "This is a project."),
        ({MAIN: '{"n": '}, MAIN, "damaged"),
        ({MAIN: "[]"}, MAIN, "damaged"),
        ({MAIN: "{}"}, MAIN, "damaged"),
        ({"groups.json": '{"groups": 1}'}, "groups.json", "damaged"),
    ],
)
def test_bad_input_is_named(diff, new, place, problem):
    assert re.fullmatch(rf"error: \S*{place}: .*{problem}.*\n", diff(line(0.5), new, status=2))


def test_a_group_whose_results_were_not_written_is_not_taken_for_gone(diff):
    groups = {"groups.json": {"groups": [{"label": "North", "folder": "North", "n": 40, "problem": None}]}}
    assert "with json among the formats" in diff(groups | {"North/results.json": line(1)}, groups, status=2)


def test_a_row_that_lowers_the_mark_is_named_by_its_line(tmp_path, diff):
    def from_file(x):
        rows = "".join(f"{a},{b}\n" for a, b in zip(x, 0.5 * X + NOISE, strict=True))
        write(tmp_path, {"d.csv": f"x,y\n{rows}"})
        return json.loads(fitsheet.fit(tmp_path / "d.csv", "y ~ x", cluster="none").model_dump_json())

    clean, mistyped = from_file(X), from_file(np.where(X == 7, 7000, X))
    assert "Check line 9 of the data file." in diff(clean, mistyped)
    assert "Check line" not in diff(mistyped, clean)

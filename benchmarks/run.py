"""fitsheet beside the fastest R route, and how its cost grows. docs/performance.md explains the cases.

python benchmarks/run.py [CASE]...
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pyarrow as pa
import responses
from measure import Side, alternate
from pyarrow import csv

ROOT = Path(__file__).resolve().parents[1]
BIN, PEER = ROOT / ".tools/wheel/bin", ROOT / ".tools/peer"
ROUNDS = int(os.environ.get("ROUNDS", 3))
EDITS = itertools.count()


def fitsheet(*arguments, prepare=lambda: None):
    return Side([BIN / "fitsheet", *arguments], prepare)


def peer(*arguments, fresh=True):
    command = [
        "micromamba",
        "run",
        "-p",
        PEER,
        "Rscript",
        ROOT / "benchmarks/peer/bench.R",
        "peer",
        *arguments,
    ]
    return Side(command, lambda: fresh and shutil.rmtree("peer", ignore_errors=True))


def from_nothing(project, *arguments):
    def clear():
        for folder in ("results", "reports", ".snakemake"):
            shutil.rmtree(Path(project, folder), ignore_errors=True)

    return fitsheet("build", project, *arguments, prepare=clear)


def course(name="course", students=0):
    """The frozen workload, so that a change to the example cannot move a figure."""
    fitsheet("init", name).seconds()
    shutil.copytree(ROOT / "benchmarks/course", name, dirs_exist_ok=True)
    shutil.copytree(ROOT / "data", Path(name, "data"), dirs_exist_ok=True)
    if students:
        Path(name, "data/roster.csv").write_text(
            "id\n" + "".join(f"{index:06}\n" for index in range(students))
        )
    return name


def edit_a_sentence():
    path = Path("course/templates/worksheet.md.j2")
    path.write_text(
        re.sub(r"Two questions remain[^.]*", f"Two questions remain, take {next(EDITS)}", path.read_text())
    )


def table(rows, predictors=1, levels=0):
    rng = np.random.default_rng(rows)
    columns = {f"x{index or ''}": rng.uniform(1, 10, rows).round(5) for index in range(predictors)}
    columns["y"] = (5 + 2 * sum(columns.values()) + rng.normal(0, 2, rows)).round(5)
    return pa.table(
        columns | ({"g": np.char.add("g", rng.integers(levels, size=rows).astype(str))} if levels else {})
    )


def report(rows, predictors=1, levels=0):
    csv.write_csv(table(rows, predictors, levels), name := f"d{rows}-{predictors}-{levels}.csv")
    return fitsheet("report", name, "y ~ .", "-o", name.removesuffix(".csv"))


def special(case):
    """A million rows with a yes/no response, or in 500 clinics that fitsheet must notice by itself."""
    kind, data, rng = case.partition("-")[0], table(10**6), np.random.default_rng(0)
    x, y, clinic = data["x"].to_numpy(), data["y"].to_numpy(), rng.integers(500, size=10**6)
    if kind == "logistic":
        columns = {"x": x, "y": (rng.logistic(size=10**6) < x / 2 - 3).astype(int)}
    else:
        columns = {
            "x": x,
            "y": (y + rng.normal(size=500)[clinic]).round(5),
            "clinic": np.char.add("c", clinic.astype(str)),
        }
    csv.write_csv(pa.table(columns), "d.csv")
    family = ["--family", "binomial"] * (kind == "logistic")
    compare(case, fitsheet("report", "d.csv", "y ~ x", *family), peer(kind, "d.csv"), 1)
    assert json.loads(Path("report/results.json").read_text())["leading"] == kind.replace(
        "logistic", "classical"
    )


def absorbed(case):
    """A million rows of 10,000 units in 20 years, whose effects the predictor shares."""
    rng = np.random.default_rng(0)
    unit = rng.integers(10**4, size=10**6)
    year = rng.integers(20, size=10**6)
    effects = rng.normal(size=10**4)[unit] + year / 10
    x = effects + rng.normal(size=10**6)
    y = 2 * x + 3 * effects + rng.normal(0, 2, 10**6)
    labels = {"unit": np.char.add("u", unit.astype(str)), "year": 2000 + year}
    csv.write_csv(pa.table({"x": x.round(5), "y": y.round(5), **labels}), "d.csv")
    compare(case, fitsheet("report", "d.csv", "y ~ x | unit + year"), peer("absorbed", "d.csv"), 1)
    assert json.loads(Path("report/results.json").read_text())["absorbed"] == {"unit": 10**4, "year": 20}


def warm_fit(case):
    ours, searching, theirs = map(
        float, subprocess.check_output([BIN / "python", ROOT / "benchmarks/warm_fit.py"]).split()
    )
    times = f"{1000 * ours:>8.1f} ms{1000 * theirs:>8.1f} ms{theirs / ours:>8.2f}x"
    print(f"{case:<14}{times}   with the search: {1000 * searching:.1f} ms")


def workbook(rows):
    import openpyxl

    book, data = openpyxl.Workbook(write_only=True), table(rows, 4)
    sheet = book.create_sheet()
    for row in (data.column_names, *zip(*data.to_pydict().values(), strict=True)):
        sheet.append(row)
    book.save(name := f"d{rows}.xlsx")
    return fitsheet("report", name, "y ~ x")


def project(name, config, template=""):
    files = {"config/config.yaml": json.dumps(config), "templates/a.md.j2": template}
    for path, text in (files | {"data/d.csv": (ROOT / "data/trees.csv").read_text()}).items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_text(text)
    return from_nothing(name)


def models(count):
    each = {
        f"m{index}": {"data": "d", "formula": "Volume ~ Girth", "where": f"Volume < {50 + index}"}
        for index in range(count)
    }
    return project(f"models{count}", {"datasets": {"d": {"file": "data/d.csv"}}, "models": each})


def replicates(count):
    simulation = {"errors": ["normal", "uniform", "lognormal"], "n": [3, 30, 500], "replicates": count}
    config = {"simulations": {"s": simulation}, "documents": {"a": {"template": "a.md.j2"}}}
    return project(f"replicates{count}", config, "{{ simulations.s.table() }}")


def variants(name, settings):
    config = {
        "datasets": {"d": {"file": "data/d.csv"}},
        "models": {"m": {"data": "d", "formula": "log(Volume) ~ log(Girth)"}},
        "documents": {"a": {"template": "a.md.j2", "variant": {"rows": 20}} | settings},
    }
    return project(name, config, "{{ ready.all(models.m) }}")


def exam(count):
    return variants(f"exam{count}", {"versions": [f"V{index}" for index in range(count)]})


def bank(count):
    return variants(f"bank{count}", {"private": True, "lms": {"versions": count}})


def other_report(rows, formula, *options, levels=8):
    """`{}` in an option stands for the data file."""
    name = report(rows, 1, levels).command[2]
    return fitsheet("report", name, formula, *(each.format(name) for each in options))


def by_group(groups):
    """A thousand rows in each group."""
    return other_report(1000 * groups, "y ~ x", "--by", "g", levels=groups)


def at_two_sizes(*arguments):
    return lambda case: compare(case, *(other_report(rows, *arguments) for rows in (10**4, 10**5)), 1)


def show(case, first, second, ratio, memory=()):
    sizes = " / ".join(f"{size:,.0f} MB" for size in memory)
    print(f"{case:<14}{first:>9.2f} s{second:>9.2f} s{ratio:>8.2f}x   {sizes}", flush=True)


def compare(case, first, second, rounds=ROUNDS):
    memory = [side.seconds_and_megabytes()[1] for side in (first, second)]  # which also warms the disk cache
    show(case, *alternate(first.seconds, second.seconds, rounds), memory)


def compare_once(case, first, second):
    """For runs of minutes: one each, with memory sampled too rarely to slow it."""
    seconds, memory = zip(first.seconds_and_megabytes(1), second.seconds_and_megabytes(1), strict=True)
    show(case, *seconds, seconds[1] / seconds[0], memory)


def watch(case):
    """From saving the template to holding the new page, as the browser's script does it."""
    with (
        subprocess.Popen(
            [BIN / "fitsheet", "watch", course(), "--no-browser"], stdout=subprocess.PIPE, text=True
        ) as server,
        ExitStack() as cleanup,
    ):
        cleanup.callback(server.terminate)
        address = next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line)))

        def refresh():
            changes = f"{address}/changes?path=/public/worksheet.html&seen="
            before = now = json.load(urlopen(changes))
            began = time.perf_counter()
            edit_a_sentence()
            while now["content"] == before["content"]:
                now = json.load(urlopen(f"{changes}{now['version']}"))
            assert b"remain, take" in urlopen(f"{address}/public/worksheet.html").read()
            seconds = time.perf_counter() - began
            idle()
            return seconds

        def idle():
            """Wait for the PDFs, so that they do not slow the peer."""
            next(line for line in server.stdout if "worksheet.pdf" in line)

        idle()
        (cached := peer("cached", fresh=False)).seconds()
        show(case, *alternate(refresh, cached.seconds, ROUNDS + 2))


def nothing_to_do(case):
    fitsheet("build", course()).seconds()
    Path("Snakefile").touch()
    empty = Side([BIN / "snakemake", "--cores", "1"])
    show(case, *alternate(empty.seconds, fitsheet("build", "course").seconds, 5))
    bare = Side([BIN / "snakemake"], options={"cwd": "course"})
    show("  snakemake", *alternate(empty.seconds, bare.seconds, 5))
    show("  --help", *alternate(empty.seconds, fitsheet("--help").seconds, 5))


def handed_in(students, as_forms=False):
    """An issued class, with all of its responses in and none marked."""
    name = course(f"class{students}{'forms' if as_forms else ''}", students)
    path = "data/responses.zip" if as_forms else "data/responses.csv"
    config = Path(name, "config/config.yaml")
    config.write_text(f"{config.read_text()}    form: {str(as_forms).lower()}\n    responses: {path}\n")
    fitsheet("issue", "homework", name).seconds()
    (responses.write_forms if as_forms else responses.write_table)(name, path)
    return name


def from_responses(project, *folders, only="homework"):
    """A build that finds the sheets made, but nothing in these folders of results/."""

    def clear():
        for folder in folders:
            shutil.rmtree(Path(project, "results", folder), ignore_errors=True)

    return fitsheet("build", project, "--only", only, prepare=clear)


def grades(project):
    return from_responses(project, "marks", only="private/homework/marks/grades.csv")


def feedback_beside_keys(case):
    project = handed_in(200)
    grades(project).seconds()
    keys = Side([BIN / "python", ROOT / "benchmarks/print_keys.py", project])
    compare_once(case, keys, from_responses(project, "feedback"))


def marking_by_both_routes(case):
    compare(case, grades(handed_in(200)), grades(handed_in(200, as_forms=True)))


def marking_at_two_sizes(case):
    projects = [handed_in(students) for students in (200, 2000)]
    compare_once(case, *map(grades, projects))
    compare_once("  feedback", *(from_responses(project, "feedback") for project in projects))


HANDOUTS = ("--only", "lecture", "--only", "worksheet")
AGAINST_R = {
    "handouts": lambda case: compare(case, from_nothing(course(), *HANDOUTS), peer("handouts")),
    "watch": watch,
    "edit": lambda case: compare(
        case, fitsheet("build", course(), *HANDOUTS, prepare=edit_a_sentence), peer("cached", fresh=False)
    ),
    "report-1k": lambda case: compare(case, ours := report(1000), peer("report", ours.command[2])),
    "report-1m": lambda case: compare(case, ours := report(10**6), peer("report", ours.command[2])),
    "logistic-1m": special,
    "clustered-1m": special,
    "absorbed-1m": absorbed,
    "fit": warm_fit,
    "class-200": lambda case: compare_once(
        case, from_nothing(course(students=200), "--only", "homework"), peer("class", 200)
    ),
}
GROWTH = {
    "rows": lambda case: compare(case, report(10**6), report(10**7), 1),
    "predictors": lambda case: compare(case, report(10**5, 5), report(10**5, 50), 1),
    "levels": lambda case: compare(case, report(10**5, 1, 20), report(10**5, 1, 200), 1),
    "xlsx": lambda case: compare(case, workbook(10**4), workbook(10**5), 1),
    "models": lambda case: compare_once(case, models(10), models(100)),
    "by": lambda case: compare_once(case, by_group(12), by_group(120)),
    "replicates": lambda case: compare_once(case, replicates(10**5), replicates(10**6)),
    "poisson": at_two_sizes("abs(y) ~ x * g", "--family", "poisson"),
    "spline": at_two_sizes("y ~ ns(x, 4)", "--cluster", "g"),
    "predict": at_two_sizes("y ~ x + g", "--predict", "{}", "--residuals"),
    "exam": lambda case: compare_once(case, exam(3), exam(30)),
    "bank": lambda case: compare_once(case, bank(10), bank(100)),
    "students": lambda case: compare_once(
        case, *(from_nothing(course(f"c{n}", n), "--only", "homework") for n in (200, 2000))
    ),
    "marking": marking_at_two_sizes,
}
GROUPS = {
    f"{'':<14}{'fitsheet':>11}{'R':>11}{'speed-up':>9}   peak memory": AGAINST_R,
    f"{'':<14}{'empty':>11}{'fitsheet':>11}{'ratio':>9}": {"nothing-to-do": nothing_to_do},
    f"{'':<14}{'a table':>11}{'forms':>11}{'ratio':>9}   peak memory": {
        "marking-200": marking_by_both_routes
    },
    f"{'':<14}{'keys':>11}{'feedback':>11}{'ratio':>9}   peak memory": {"feedback-200": feedback_beside_keys},
    f"{'':<14}{'a tenth':>11}{'full size':>11}{'ratio':>9}   peak memory": GROWTH,
}

if __name__ == "__main__":
    known = [case for cases in GROUPS.values() for case in cases]
    wanted = sys.argv[1:] or known
    if not set(wanted) <= set(known):
        raise SystemExit(f"Choose from: {' '.join(known)}")
    for heading, cases in GROUPS.items():
        if chosen := [case for case in cases if case in wanted]:
            print(heading)
        for case in chosen:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                cases[case](case)
                os.chdir(ROOT)

"""How often keys accept honest answers and wrong methods, for simulated students on ten real data sets.

python tests/simulated_students.py [--students N] [--only CASE] [--rejected [--careful]] [--accepted]

It prints Markdown tables. `--rejected` adds each honest answer that was refused, and `--accepted` each wrong
one that passed. With `--careful`, the refused answers are those of students who carry ten figures where they
subtract nearly equal sums. The students' arithmetic is in student_work.py.
"""

import argparse
import math
import re
import tempfile
from collections import defaultdict
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import student_work as students
from helpers import ROOT, write

from fitsheet.config.loading import load_project
from fitsheet.document.tree import Blank, Document, Printout, Question, Table, Text, Value, find, plain
from fitsheet.pipeline.dispatch import run_step
from fitsheet.pipeline.planning.plan import Plan

WORKS = ("hand", "software")
STUDENTS = 8
GIVEN_FIGURES = 4
RESIDUAL_ROW = 3
# A smaller p-value is printed only as a bound, so no method of finding it can be told from another.
SMALLEST_P = 0.0001
NUMBER = r"[-−]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"


@dataclass(frozen=True)
class Case:
    """A data set, its model, and how each student's rows are drawn."""

    file: str
    response: str
    predictors: tuple[str, ...]
    # Where predictions are asked for, in the data's units.
    point: tuple[float, ...]
    variant: str
    is_logistic: bool = False


REFERENCE = "tests/reference/data"
NIST = "tests/reference/nist"
# On these, six figures leave one or none in a shortcut formula or in SST − SSR.
EXTREME = ("huron", "longley", "norris")
CASES = {
    "birds": Case("data/birds.csv", "WingLength", ("Weight",), (140,), "draw: simulate, rows: 12"),
    # Both are on the log scale.
    "trees": Case("data/trees.csv", "log(Volume)", ("log(Girth)",), (14,), "draw: sample, rows: 15"),
    # A t table has no row for 38 degrees of freedom.
    "cars": Case(f"{REFERENCE}/cars.csv", "dist", ("speed",), (18,), "draw: sample, rows: 40"),
    # The slope is weak.
    "mtcars": Case(f"{REFERENCE}/mtcars.csv", "qsec", ("wt",), (3,), "draw: sample, rows: 20"),
    # The predictor is the year, and the response too has a large mean and a small spread.
    "huron": Case(f"{REFERENCE}/lake_huron.csv", "value", ("time",), (1930,), "draw: sample, rows: 36"),
    # GNP over sixteen years.
    "longley": Case(
        f"{NIST}/Longley.csv", "x2", ("x6",), (1957,), "draw: sample, rows: 12, require: [r_squared > 0.99]"
    ),
    # A calibration, with an intercept near 0 and an R² of 0.99999.
    "norris": Case(f"{NIST}/Norris.csv", "y", ("x",), (500,), "draw: sample, rows: 14"),
    "penguins": Case("data/penguins.csv", "mass", ("flipper", "bill"), (200, 45), "draw: sample, rows: 60"),
    "ozone": Case(
        f"{REFERENCE}/airquality.csv",
        "log(Ozone)",
        ("Temp", "Wind", "Solar.R"),
        (80, 10, 200),
        "draw: sample, rows: 30",
    ),
    "birthwt": Case(f"{REFERENCE}/birthwt.csv", "low", ("lwt", "smoke"), (), "draw: sample, rows: 150", True),
}


def both_ends(*names):
    return [f"{name} {end}" for name in names for end in ("lower", "upper")]


def own(*calls):
    """A question that an author would write, where none is ready-made."""
    return "{% question %}\n" + "\n".join(f"{{{{ {call} }}}}" for call in calls) + "\n{% endquestion %}"


# Each question's text in the template, and the names of its numeric blanks in order.
QUESTIONS = {
    "line": ("{{ ready.line(m) }}", ["slope", "intercept"]),
    "test": ("{{ ready.test(m) }}", ["t"]),
    "p_value": (own('numeric("p-value of the slope", m.slope.p)'), ["p of t"]),
    "slope_interval": ("{{ ready.slope_interval(m) }}", both_ends("slope")),
    "whole_anova": (
        "{{ ready.anova(m) }}",
        ["regression df", "SSR", "MSR", "F", "p of F", "residual df", "SSE", "MSE", "total df", "SST"],
    ),
    "anova": (
        "{{ ready.anova(m) }}",
        ["regression df", "MSR", "F", "p of F", "residual df", "MSE", "total df"],
    ),
    "r_squared": ("{{ ready.r_squared(m) }}", ["R²"]),
    "adjusted_r_squared": ("{{ ready.adjusted_r_squared(m) }}", ["adjusted R²"]),
    "intervals": ("{{ ready.intervals(m, point) }}", both_ends("CI", "PI")),
    "extrapolation": ("{{ ready.extrapolation(m) }}", ["inside", "outside"]),
    "residual": (f"{{{{ ready.residual(m, {RESIDUAL_ROW}) }}}}", ["residual"]),
    "prediction": ("{{ ready.prediction(m, point) }}", ["prediction"]),
    "coefficients": ("{{ ready.coefficients(m) }}", [*both_ends("slope"), "change"]),
    "vif": ("{{ ready.vif(m, m.coefficients[1].term) }}", ["VIF"]),
    "nested": ("{{ ready.nested(comparisons.nested) }}", ["nested F"]),
    "gaps_in_output": (
        own('m.printout("coefficients", blank=[(last.term, "t value"), (last.term, "Pr(>|t|)")])'),
        ["t", "p of t"],
    ),
    "odds_ratio": (
        own('numeric("Odds ratio", exp(last))', 'interval("Its interval", exp(last.lower), exp(last.upper))'),
        ["odds ratio", *both_ends("odds ratio")],
    ),
    "likelihood_ratio": (own('numeric("p-value", comparisons.nested.p)'), ["p of the likelihood ratio"]),
}
FROM_DATA = (
    *("line", "test", "p_value", "slope_interval", "whole_anova", "r_squared"),
    *("intervals", "extrapolation", "residual", "prediction"),
)
FROM_OUTPUT = ("coefficients", "adjusted_r_squared", "residual", "prediction")
# The words after which a question states the numbers to start from.
STATED = {
    "r_squared": ("sum of squares is", "total of"),
    "adjusted_r_squared": ("sum of squares is", "total of"),
    "vif": (r"R\^2 =",),
    "nested": ("sum of squares of", r"freedom, and .*? has"),
}


class Answer(NamedTuple):
    """One simulated answer to one blank, and the interval that the key accepts."""

    case: str
    work: str
    student: str
    question: str
    item: str
    route: str
    value: float
    key: float
    low: float
    high: float

    @property
    def is_accepted(self):
        return self.low <= self.value <= self.high

    @property
    def start(self):
        """How the route begins, such as "deviations" or "copied from summary"."""
        return self.route.partition(",")[0]


@dataclass
class Results:
    honest: list[Answer] = field(default_factory=list)
    # The same students, but that they carry more figures where they subtract nearly equal sums.
    careful: list[Answer] = field(default_factory=list)
    wrong: list[Answer] = field(default_factory=list)
    # By case, how many routes by hand were given up at an impossible sum of squares.
    abandoned: dict[str, int] = field(default_factory=lambda: defaultdict(int))


@dataclass
class Sheet:
    """What one student was given, and the key to it."""

    student: str
    questions: tuple[str, ...]
    data: pd.DataFrame
    copy: Document
    key: Document

    def parts(self, document):
        return dict(zip(self.questions, find(document.body, Question), strict=True))

    def blanks(self):
        """Yield the question, name and key of each numeric blank."""
        for question, part in self.parts(self.key).items():
            numeric = [blank for blank in find([part], Blank) if blank.kind == "numeric"]
            for name, blank in zip(QUESTIONS[question][1], numeric, strict=True):
                yield question, name, blank

    def stated(self, question, *phrases):
        """The number that follows each phrase in a question."""
        text = plain([self.parts(self.copy)[question]])
        return [number(re.search(rf"{phrase} ({NUMBER})", text)[1]) for phrase in phrases]

    def printouts(self):
        return [
            "".join(node.text for node in find(printout.body, (Text, Value)))
            for printout in find(self.copy.body, Printout)
        ]


# Building the sheets


def sheets_of(case, work):
    """By its name, each sheet's opening and its questions. No sheet prints what it asks for."""
    if case.is_logistic:
        output = '{{ m.printout("summary") }}\n\n{{ models.smaller.printout("summary") }}'
        return {"odds": (output if work == "hand" else "", ("odds_ratio", "likelihood_ratio"))}
    if len(case.predictors) == 1:
        return {"data": ("{{ ready.data(m) }}", FROM_DATA), "output": ("", FROM_OUTPUT)}
    return {
        "output": ("{{ ready.data(m) }}", (*FROM_OUTPUT, "test", "anova", "r_squared", "vif", "nested")),
        "gaps": ("", ("gaps_in_output",)),
    }


def column_of(term):
    return term.removeprefix("log(").removesuffix(")")


def project_files(case, count):
    family = ", family: binomial" if case.is_logistic else ""
    config = [
        "datasets: {real: {file: data/real.csv}}",
        "models:",
        f"  m: {{data: real, formula: {case.response} ~ {' + '.join(case.predictors)}{family}}}",
    ]
    if len(case.predictors) > 1:
        config.append(f"  smaller: {{data: real, formula: {case.response} ~ {case.predictors[0]}{family}}}")
        config.append("comparisons: {nested: [smaller, m]}")
    config.append("documents:")
    names = "{% set m = models.m %}{% set last = m.coefficients[-1] %}"
    if case.point:
        point = dict(zip(map(column_of, case.predictors), case.point, strict=True))
        names += f"{{% set point = m.predict({point}) %}}"
    files = {"data/real.csv": (ROOT / case.file).read_bytes()}
    for work in WORKS:
        for sheet, (opening, questions) in sheets_of(case, work).items():
            name = f"{work}-{sheet}"
            texts = [names, opening, *(QUESTIONS[question][0] for question in questions)]
            files[f"templates/{name}.md.j2"] = "\n\n".join(texts)
            variants = f"lms: {{versions: {count}}}, variant: {{model: m, {case.variant}}}"
            config.append(f"  {name}: {{template: {name}.md.j2, work: {work}, {variants}}}")
    return files | {"config/config.yaml": "\n".join(config)}


def build_sheets(case, count):
    """Return the sheets for each way of working. They are a bank's versions, which need no PDF."""
    sheets = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write(Path(), project_files(case, count))
        graph = Plan(load_project(Path())).graph
        versions = graph.jobs_of("version")
        for job in graph.closure(versions):
            run_step(job.step, job.inputs, job.outputs, job.recipe, job.log)
        for job in versions:
            work, name = job.wildcards["document"].split("-")
            sheet = Sheet(
                student=f"{name} {job.wildcards['variant'].removeprefix('version-')}",
                questions=sheets_of(case, work)[name][1],
                data=pd.read_csv(graph.job("variant", **job.wildcards).outputs["csv"]),
                copy=Document.load(Path(job.outputs["student"])),
                key=Document.load(Path(job.outputs["key"])),
            )
            sheets[work].append(sheet)
    return sheets


# Reading a sheet, as a student does


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def on_scale(term, values):
    return np.log(values) if term.startswith("log(") else np.asarray(values, float)


def design(case, data):
    """The design matrix and the response."""
    columns = [on_scale(term, data[column_of(term)].to_numpy()) for term in (*case.predictors, case.response)]
    return np.column_stack([np.ones(len(data)), *columns[:-1]]), columns[-1]


def read_task(case, sheet):
    points = {"prediction": case.point}
    if "extrapolation" in sheet.questions:
        blanks = find([sheet.parts(sheet.copy)["extrapolation"]], Blank)
        for name, blank in zip(("inside", "outside"), blanks, strict=True):
            points[name] = [number(re.search(NUMBER, blank.label)[0])]
    step = math.nan
    if "coefficients" in sheet.questions:
        [step] = sheet.stated("coefficients", "is higher by")
    return students.Task(
        *design(case, sheet.data),
        back=math.exp if case.response.startswith("log(") else float,
        points={name: np.array([1, *map(on_scale, case.predictors, at)]) for name, at in points.items()},
        row=RESIDUAL_ROW - 1,
        step=step,
    )


def read_coefficients(printout):
    """The estimates and the standard errors in R's table."""
    rows = re.findall(rf"(?m)^\S+ +({NUMBER}) +({NUMBER}) ", printout)
    return [[number(cell) for cell in column] for column in zip(*rows, strict=True)]


def read_printed(sheet):
    """The numbers that the sheet gives to start from, as `student_work.from_the_sheet` takes them."""
    printed = {name: sheet.stated(name, *STATED[name]) for name in sheet.questions if name in STATED}
    [printout] = sheet.printouts()
    printed["coefficients"] = read_coefficients(printout)
    if "anova" in sheet.questions:
        [table] = find([sheet.parts(sheet.copy)["anova"]], Table)
        column = [plain(heading) for heading in table.header].index("Sum of squares")
        printed["anova"] = [number(plain(row[column])) for row in table.rows[:2]]
    return printed


def linear_routes(case, sheet, work):
    """The honest routes and the wrong methods, each by name."""
    task = read_task(case, sheet)
    df = len(task.y) - len(case.predictors) - 1
    honest = students.with_r(task) if work == "software" else {}
    if sheet.questions == FROM_DATA:
        if work == "hand":
            honest = students.by_hand(task)
    elif work == "hand":
        for name, multiplier in students.t_multipliers(df).items():
            route = students.from_the_sheet(task, read_printed(sheet), multiplier, students.six)
            honest[f"from the sheet, {name}"] = route
    else:
        honest["from the sheet"] = students.from_the_sheet(
            task, read_printed(sheet), students.exact_t(df), float
        )
    return honest, students.wrong_methods(task)


def logistic_routes(case, sheet, work):
    """The same for a logistic regression."""
    X, y = design(case, sheet.data)
    wrong = students.logistic_wrong_methods(X, y)
    if work == "software":
        wording = [plain([sheet.copy]), *(blank.rounding for blank in find([sheet.copy], Blank))]
        return students.logistic_with_r(X, y, says_wald="Wald" in " ".join(wording)), wrong
    larger, smaller = sheet.printouts()
    b, se = read_coefficients(larger)
    deviances = [number(re.search(rf"Residual deviance: +({NUMBER})", text)[1]) for text in (smaller, larger)]
    return {"from the sheet": students.odds_answers(b[-1], se[-1], deviances, keep=students.six)}, wrong


# Marking


def measure(names=tuple(CASES), count=STUDENTS):
    """Have `count` students answer each sheet of these cases by every route."""
    results = Results()
    for name in names:
        case = CASES[name]
        for work, sheets in build_sheets(case, count).items():
            for sheet in sheets:
                honest, wrong = (logistic_routes if case.is_logistic else linear_routes)(case, sheet, work)
                results.abandoned[name] += sum(route is None for route in honest.values())
                results.honest += answers(name, work, sheet, honest)
                if work == "hand" and sheet.questions == FROM_DATA:
                    honest = students.by_hand(read_task(case, sheet), minds_subtractions=True)
                results.careful += answers(name, work, sheet, honest)
                results.wrong += [
                    answer
                    for answer in answers(name, work, sheet, wrong)
                    if not (answer.item == "p of t" and answer.key < SMALLEST_P)
                ]
    return results


def answers(case, work, sheet, routes):
    """Yield what each route writes in each blank that it answers."""
    for question, item, blank in sheet.blanks():
        for route, values in routes.items():
            if values and item in values:
                given = students.to_figures(values[item], GIVEN_FIGURES)
                yield Answer(
                    case,
                    work,
                    sheet.student,
                    question,
                    item,
                    route,
                    given,
                    blank.value,
                    blank.low,
                    blank.high,
                )


def share(answers):
    return sum(answer.is_accepted for answer in answers) / len(answers)


def _row(label, answers, decimals):
    cells = []
    for work in WORKS:
        of_work = [answer for answer in answers if answer.work == work]
        cells.append(f"{share(of_work):.{decimals}%} of {len(of_work):,}" if of_work else "")
    return [label, *cells]


def _split_row(label, answers, decimals):
    """The shares on the ordinary data sets, and then on the extreme ones."""
    ordinary = [answer for answer in answers if answer.case not in EXTREME]
    extreme = [answer for answer in answers if answer.case in EXTREME]
    return _row(label, ordinary, decimals) + _row(label, extreme, decimals)[1:]


def _table(header, rows):
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _grouped(answers, field):
    groups = defaultdict(list)
    for answer in answers:
        groups[getattr(answer, field)].append(answer)
    return groups.items()


def summary(results):
    """The shares accepted: of honest answers and each wrong method, then by data set and by route."""
    works = [f"`work: {work}`" for work in WORKS]
    honest = [
        _split_row("Honest work, as the sheet asks", results.careful, 2),
        _split_row("Honest work, with six figures even in a close subtraction", results.honest, 2),
    ]
    methods = [_split_row(method, answers, 1) for method, answers in _grouped(results.wrong, "route")]
    cases = [
        [*_row(case, answers, 2), f"{results.abandoned[case]:,}"]
        for case, answers in _grouped(results.honest, "case")
    ]
    starts = [_row(start, answers, 2) for start, answers in _grouped(results.honest, "start")]
    tables = [
        _table(["Accepted", *works, *(f"{work}, extreme data" for work in works)], [*honest, *methods]),
        _table(["Accepted, with six figures throughout", *works, "Routes given up"], cases),
        _table(["Accepted, with six figures throughout", *works], starts),
    ]
    return "\n\n".join(tables)


def listing(answers):
    """A table with a row for each answer."""
    header = ["Data set", "Work", "Student", "Question", "Item", "Route", "Value", "Key", "Lowest", "Highest"]
    rows = [[cell if isinstance(cell, str) else f"{cell:.10g}" for cell in answer] for answer in answers]
    return _table(header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=STUDENTS, help="how many get each sheet")
    parser.add_argument("--only", action="append", choices=CASES, help="a data set; may be repeated")
    parser.add_argument("--rejected", action="store_true", help="list the honest answers that were refused")
    parser.add_argument(
        "--careful", action="store_true", help="list only those that more figures do not cure"
    )
    parser.add_argument("--accepted", action="store_true", help="list the wrong answers that passed")
    options = parser.parse_args()
    results = measure(options.only or tuple(CASES), options.students)
    print(summary(results))
    if options.rejected:
        honest = results.careful if options.careful else results.honest
        print("\n" + listing(answer for answer in honest if not answer.is_accepted))
    if options.accepted:
        print("\n" + listing(answer for answer in results.wrong if answer.is_accepted))


if __name__ == "__main__":
    main()

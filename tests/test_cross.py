"""Every kind of table, figure and question, for every shape of model, in every output.

The kinds are read from the code. A new one fails the first test until it is given its expected values here.
"""

import csv
import io
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import lms
import numpy as np
import pandas as pd
import pikepdf
import pypdfium2
import pytest
from helpers import ROOT, pdf_pages, words
from PIL import Image
from scipy import ndimage, stats
from textbook import Shape, Textbook

from fitsheet.describe.figures.model import ModelFigures
from fitsheet.describe.tables.comparison import ComparisonTables
from fitsheet.describe.tables.model import ModelTables
from fitsheet.document.blanks import Blanks
from fitsheet.document.choices import Choices
from fitsheet.document.questions import Questions
from fitsheet.document.tree import Blank, Document, find, plain

SHAPES = {
    "simple": Shape(["x"]),
    "multiple": Shape(["x", "z", "g"]),
    "logs": Shape(["log(x)"], is_log=True),
    "subset": Shape(["x"], settings={"where": "z > 3"}),
    "ordered": Shape(["x"], settings={"order": "t"}),
    "weighted": Shape(["x"], settings={"weights": "w"}),
    "origin": Shape(["x"], has_intercept=False),
    "groups": Shape(["g"]),
    "curve": Shape(["x", "I(x^2)"]),
    "interaction": Shape(["x", "g", "x:g"], is_log=True),
}
# Within the data, and beyond it.
POINTS = [{"x": 30, "z": 6, "g": "b"}, {"x": 70, "z": 6, "g": "c"}]
ROWS = 18
# A value that the tests against R cover, and that need only be asked for here.
ANY = None


# Each of these functions gives the numbers of one table or question, in reading order, from a Textbook fit.


def flat(rows):
    return [value for row in rows for value in row]


def classical(fit, with_p=False):
    se, lower, upper = fit.inference(fit.classical)
    p = [fit.p_values(fit.classical)] if with_p else []
    return flat(zip(fit.b, se, fit.b / se, *p, lower, upper, strict=True))


def robust(fit):
    columns = flat([*fit.inference(each), fit.p_values(each)] for each in (fit.hc3, fit.classical))
    return flat(zip(fit.b, *columns, strict=True))


def summary(fit):
    adjusted = 1 - (1 - fit.r_squared) * (fit.n - fit.shape.has_intercept) / fit.df
    r = [np.sign(fit.b[1]) * np.sqrt(fit.r_squared)] if fit.p == 2 else []
    criteria = [fit.deviance + penalty * (fit.p + 1) for penalty in (2, np.log(fit.n))]
    return [fit.n, fit.df, fit.s, fit.r_squared, adjusted, *r, *criteria, ((fit.e / (1 - fit.h)) ** 2).sum()]


def anova(fit, rows, total=False):
    last = [fit.n - fit.shape.has_intercept, fit.sst] if total else []
    tests = flat([*row, stats.f.sf(row[-1], row[0], fit.df)] for row in rows)
    return [*tests, fit.df, fit.sse, fit.s**2, *last]


def overall(fit):
    return anova(fit, [fit.gain([], fit.terms)], total=True)


def type2(fit):
    others = {
        term: [other for other in fit.terms if term not in (other, *other.split(":"))] for term in fit.terms
    }
    return anova(fit, [fit.gain(others[term], [term]) for term in fit.terms])


def unusual(fit, shown):
    rows = [list(fit.data.index).index(line - 2) for line in shown[::6]]
    cooks = fit.e**2 * fit.h / (fit.p * fit.s**2 * (1 - fit.h) ** 2)
    columns = (fit.data.index + 2, fit.data.y, fit.back(fit.fitted), fit.h, fit.studentised, cooks)
    return flat(np.column_stack(columns)[rows])


def predictions(fit):
    smearing = [np.exp(fit.y - fit.fitted).mean()] if fit.shape.is_log else []
    rows = [list(fit.predict(point)) for point in POINTS]
    return flat([*row, *(row[0] * factor for factor in smearing)] for row in rows)


def coverage(fit):
    """Each row is predicted from the others. Rows with one fitted value share a fifth."""
    is_covered = abs(fit.studentised) <= stats.t.ppf(0.975, fit.df - 1)
    return [100 * is_covered.mean(), *[ANY] * min(5, len(set(fit.fitted.round(9))))]


def comparison_row(fit):
    left_out = fit.y - (fit.y - fit.fitted) / (1 - fit.h)
    error = abs(fit.data.y - fit.back(left_out)).mean()
    aic = fit.deviance + 2 * (fit.p + 1)
    if fit.shape.is_log:
        aic += 2 * fit.y.sum()  # the Jacobian of the logarithm
    return [fit.r_squared, ANY, error, ANY, aic]


def type2_df(fit):
    return [
        fit.inflation(term)[0] if len(fit.terms) > 1 else fit.p - fit.shape.has_intercept
        for term in fit.terms
    ]


def group_rows(fit):
    """The design's row for each level of g, at the means of the other predictors."""
    means = fit.data.select_dtypes("number").mean().to_dict()
    return fit.design(pd.DataFrame(means | {"g": list("abc")}))


def adjusted_means(fit):
    return flat([fit.back(row @ fit.b), ANY, ANY] for row in group_rows(fit))


def pairs(fit):
    return flat(fit.tukey(second - first, 3) for first, second in combinations(group_rows(fit), 2))


def in_words(*_):
    return [[]]


# Each gives the lists of numbers that would be right in the blanks.
MODEL_TABLES = {
    "coefficients": lambda fit, _: [classical(fit, with_p=True)],
    "classical": lambda fit, _: [classical(fit, with_p=True)],
    "robust": lambda fit, _: [robust(fit)],
    "effects": lambda fit, shown: [[ANY] * max(3, len(shown))],
    "fit": lambda fit, _: [summary(fit)],
    "residuals": lambda fit, _: [np.quantile(fit.e, [0, 0.25, 0.5, 0.75, 1])],
    "anova": lambda fit, _: [overall(fit)],
    "sequential": lambda fit, _: [
        anova(fit, (fit.gain(fit.terms[:i], [term]) for i, term in enumerate(fit.terms)))
    ],
    "type2": lambda fit, _: [type2(fit)],
    "vif": lambda fit, shown: [
        [ANY] * len(shown) if "x:g" in fit.terms else flat(map(fit.inflation, fit.terms))
    ],
    "unusual": lambda fit, shown: [unusual(fit, shown)],
    "predictions": lambda fit, _: [predictions(fit)],
    "coverage": lambda fit, _: [coverage(fit)],
    "adaptive": None,  # a sheet has too few rows for it
    "means": lambda fit, _: [adjusted_means(fit)],
    "pairs": lambda fit, _: [pairs(fit)],
    **dict.fromkeys(["calibration", "inverse"]),  # test_families.py has models for these
    **dict.fromkeys(["main", "estimates", "effect_pairs"]),  # a report's own, in test_first_page.py
    "tests": lambda fit, _: [flat([df, ANY] for df in type2_df(fit))],
    **dict.fromkeys(["assumptions", "conditions", "trust", "data", "variables"], in_words),
}
WITHOUT_RESULTS = ("data", "variables")
COMPARISON_TABLES = {
    "fit": lambda fit, _: [comparison_row(fit) + comparison_row(larger(fit))],
    "coverage": lambda fit, _: [coverage(fit) + coverage(larger(fit))],
    "verdicts": lambda fit, _: [coverage(fit)[:2] + coverage(larger(fit))[:2]],
    "nested": in_words,
}
READY = {
    "line": lambda fit, _: [fit.b[::-1]],
    "test": lambda fit, _: [classical(fit)[7:8]],
    "slope_interval": lambda fit, _: [classical(fit)[8:]],
    "anova": lambda fit, _: [overall(fit)],
    "r_squared": lambda fit, _: [[fit.r_squared]],
    "intervals": lambda fit, _: [fit.predict(POINTS[0])[1:]],
    "extrapolation": lambda fit, _: [[fit.predict(point)[0] for point in POINTS]],
    **dict.fromkeys(["data", "assumptions", "transformation"], in_words),
}
FOR_ANY_MODEL = ("assumptions", "transformation")
QUESTIONS = {
    "question_block": ("", in_words),
    "part_block": (
        "{% part %}{{ blank(m.df) }}{% endpart %}{% part %}Why?{% endpart %}",
        lambda fit, _: [[fit.df]],
    ),
    "answer_block": ("{% answer %}It is {{ m.sigma }}.{% endanswer %}", in_words),
    "blank": ('It is {{ blank("concealed") }}, with $s = {{ blank(m.sigma) }}$.', lambda fit, _: [[fit.s]]),
    "numeric": ('{{ numeric("Other", models.larger.sigma) }}', lambda fit, _: [[larger(fit).s]]),
    "interval": (
        '{{ interval("Range", m.points[1].pi.lower, m.points[1].pi.upper) }}',
        lambda fit, _: [fit.predict(POINTS[1])[3:]],
    ),
    "pool_block": (
        "{% pool 2 %}" + "{% part %}{{ blank(m.n) }}{% endpart %}" * 3 + "{% endpool %}",
        lambda fit, _: [[fit.n] * 2],
    ),
    "short_text": ('{{ short_text("Word", "concealed") }}', in_words),
    "select_all": ('{{ select_all("Ash", "Elm", "Oak", correct=["A", "C"], shuffle=true) }}', in_words),
    "true_false": ('{{ true_false("It is so.", m.n > 3) }}', in_words),
    "matching": ('{{ matching({"Up": "High", "Down": "Low"}) }}', in_words),
    "columns": ('{% columns %}{{ m.figure("points") }}{{ m.figure("qq") }}{% endcolumns %}', in_words),
    "row": (
        "{{ blank(m.row(2).fitted) }} {{ blank(sd(m.fitted)) }}",
        lambda fit, _: [[fit.fitted[1], fit.fitted.std(ddof=1)]],
    ),
    "predict": (
        "{{ blank(m.predict(m.points[0].values).pi.upper) }} {{ blank(comparisons.both.p) }}",
        lambda fit, _: [[fit.predict(POINTS[0])[-1], stats.f.sf(nested(fit), 1, fit.df - 1)]],
    ),
    "choice": ('{{ choice("Alpha", "Omega", correct="B") }}', in_words),
}
OTHER_CALLS = ("columns", "row", "predict")


def nested(fit):
    return larger(fit).gain(fit.terms, ["u"])[-1]


def reading(fit, shown):
    """The first slope, or else the first level. A slope is also multiplied by a step."""
    index = int(fit.shape.has_intercept)
    _, lower, upper = fit.inference(fit.classical)
    change = [] if fit.terms == ["g"] else [ANY]
    return [[lower[index], upper[index], *change]]


def group_lines(fit, _):
    def at(level, x):
        return (fit.design(pd.DataFrame({"x": [x], "z": 0, "g": level})) @ fit.b)[0]

    return [flat([at(level, 0), at(level, 1) - at(level, 0)] for level in "bc")]


# These state some results in order to ask for others, so they have a sheet of their own.
READY_FOR_ANY_MODEL = {
    "coefficients": ("(m)", reading),
    "coefficient_test": (
        '(m, null=1, alternative="less")',
        lambda fit, _: [[(fit.b[-1] - 1) / classical(fit)[-4]]],
    ),
    "prediction": ("(m, m.points[0])", lambda fit, _: [fit.predict(POINTS[0])[:1]]),
    "residual": ("(m, 3)", lambda fit, _: [[(fit.y - fit.fitted)[2]]]),
    "group_lines": ("(m)", group_lines),
    "interaction": ("(m)", lambda fit, _: [fit.gain(["x", "g"], ["x:g"])[-1:]]),
    "nested": ("(comparisons.both)", lambda fit, _: [[nested(fit)]]),
    "overall_test": (
        "(m)",
        lambda fit, _: [[*np.delete(overall(fit)[:5], 1), fit.df, fit.s**2, overall(fit)[-2]]],
    ),
    "adjusted_r_squared": ("(m)", lambda fit, _: [summary(fit)[4:5]]),
    "vif": ('(m, "x")', lambda fit, _: [[ANY if "x:g" in fit.terms else fit.inflation("x")[1]]]),
}
PIECES = ("needs", "all", "multiple", "model", "output", "caution", "added", "f_question", "f_working")
PIECES += ("coefficients_once",)
# These have tests of their own beside this file.
OTHER_READY_FILES = ("ready-tests.md.j2", "ready-groups.md.j2", "ready-counts.md.j2")


def data_points(fit):
    return (fit.X[:, 1], fit.y) if fit.shape.is_simple else None


def residual_points(fit):
    return fit.X[:, 1] if fit.shape.is_simple else fit.fitted, fit.e


# The panel of each figure that has points, and where they lie.
FIGURES = {
    **dict.fromkeys(["scatter", "points", "smoother", "bands", "textbook"], (0, data_points)),
    "effect": (0, data_points),
    "original": (0, lambda fit: (fit.data.x, fit.data.y) if fit.shape.is_simple else None),
    **dict.fromkeys(["residuals", "diagnostics"], (1, residual_points)),
    **dict.fromkeys(["residual_plot", "checks"], (0, residual_points)),
    "qq": (0, lambda fit: (stats.norm.ppf((np.arange(fit.n) + 0.5) / fit.n), np.sort(fit.e))),
    "histogram": (0, None),
    "influence": (0, lambda fit: (fit.h, fit.studentised)),
    **dict.fromkeys(["coefficients", "means", "pairs"], (0, lambda fit: None)),
    "interaction": (0, None),
    "forest": (0, None),
}


def larger(fit):
    """The second model of the comparison needs a column that the first does not."""
    return fit.with_terms([*fit.terms, "u"])


def test_every_kind_is_in_the_cross():
    def kinds(owner):
        return {name for name in dir(owner) if not name.startswith("_")}

    assert set(MODEL_TABLES) == kinds(ModelTables)
    assert set(COMPARISON_TABLES) == kinds(ComparisonTables)
    assert set(FIGURES) == kinds(ModelFigures)
    assert set(QUESTIONS) == {*Questions.WORDS, *Blanks.WORDS, *Choices.WORDS, *OTHER_CALLS}
    paths = [path for path in ROOT.glob("templates/ready*.md.j2") if path.name not in OTHER_READY_FILES]
    macros = "".join(path.read_text() for path in paths)
    assert {*READY, *READY_FOR_ANY_MODEL, *PIECES} == set(re.findall(r"\{% macro (\w+)", macros))


def sample(seed, n=48, scale=1):
    rng = np.random.default_rng(seed)
    x, z, u, w = (rng.uniform(*span, n).round(1) for span in ((10, 50), (1, 11), (0, 9), (1, 3)))
    g = np.resize(list("abc"), n)
    y = scale * (40 + 1.7 * x + 0.9 * z + 6 * (g == "b") + rng.normal(0, 5, n))
    data = {"y": y.round(max(0, 1 - int(np.log10(scale)))), "x": x, "z": z, "u": u, "w": w, "g": g}
    return pd.DataFrame(data | {"t": rng.permutation(n)})


def output_tasks(shape):
    terms = shape.terms
    unsuited = {
        "group_lines": "g" not in terms or "x" not in terms,
        "interaction": "x:g" not in terms,
        "vif": len(terms) < 2,
        "coefficients": "I(x^2)" in terms,
    }
    tasks = {
        f"ready {kind}": (f"{{{{ ready.{kind}{call} }}}}", right)
        for kind, (call, right) in READY_FOR_ANY_MODEL.items()
        if not unsuited.get(kind)
    }
    if shape.is_simple:
        # Its coefficients answer the later questions, so they must be shown on purpose.
        shown = '{{ given(m.printout("coefficients", id="coefficients of own", caption="Meant.")) }}'
        tasks = {"coefficients given": (shown, lambda *_: [[]])} | tasks
    # Its other cells answer earlier questions.
    printout = '{{ given(m.printout("coefficients", blank=[(1, "SE")])) }}{{ t_table(df=[m.df]) }}'
    side_by_side = "{{ given(model_table(m, m, blank=[(1, 2), (2, 3)])) }}"
    return tasks | {
        "printout": (printout, lambda fit, _: [classical(fit)[1:2]]),
        "model table": (side_by_side, first_slope),
        "figure forest": ('{{ given(m.figure("forest")) }}', in_words),
    }


def first_slope(fit, _):
    """Its estimate and its standard error."""
    index = int(fit.shape.has_intercept)
    se, _, _ = fit.inference(fit.classical)
    return [[fit.b[index], se[index]]]


def tasks_for(shape):
    """By name, what a question holds and the numbers that are right for it."""

    def applies(kind):
        if kind == "vif":
            return len(shape.terms) > 1
        if kind in ("means", "pairs"):
            return "g" in shape.terms
        # The first needs two categories, which test_cross_designs.py has. The second is in `output_tasks`.
        return kind not in ("interaction", "forest")

    tasks = {
        f"table {kind}": (f'{{{{ m.table("{kind}", blank={kind not in WITHOUT_RESULTS}) }}}}', right)
        for kind, right in MODEL_TABLES.items()
        if right and applies(kind)
    }
    tasks |= {
        f"comparison {kind}": (f'{{{{ comparisons.both.table("{kind}", blank=true) }}}}', right)
        for kind, right in COMPARISON_TABLES.items()
    }
    tasks |= {
        f"figure {kind}": (f'{{{{ m.figure("{kind}") }}}}', in_words) for kind in FIGURES if applies(kind)
    }
    tasks["comparison figure"] = ("{{ comparisons.both.figure() }}", in_words)
    tasks |= {
        f"ready {kind}": (f"{{{{ ready.{kind}(m) }}}}", right)
        for kind, right in READY.items()
        if shape.is_simple or kind in FOR_ANY_MODEL
    }
    return tasks | QUESTIONS


@dataclass
class Output:
    """One medium's version of the sheet."""

    data: pd.DataFrame
    # What students see and what the instructor sees, as words.
    student: str
    key: str
    # By the question's number, each numeric blank's value and tolerance.
    answers: dict[int, list[tuple[float, float]]]
    descriptions: list[str]


def by_question(html):
    pieces = re.split(r"<h\d[^>]*>Question (\d+)", html)
    return {int(number): piece for number, piece in zip(pieces[1::2], pieces[2::2], strict=True)}


def handout(reports, data):
    student, key = ((reports / f"{name}.html").read_text() for name in ("public/sheet", "private/sheet-key"))
    tree = Document.load(reports.parent / "results/documents/sheet-key.json")
    answers = defaultdict(list)
    for blank in find([tree], Blank):
        if blank.kind != "numeric":
            continue
        number = int(blank.number.rstrip("ab"))
        assert plain(blank.answer) in words(by_question(key)[number])
        answers[number].append((blank.value, max(blank.value - blank.low, blank.high - blank.value)))
    return Output(data, words(student), words(key), answers, [alt for _, alt in lms.images(student)])


def personal(folder):
    answers = defaultdict(list)
    for row in csv.DictReader(io.StringIO((folder / "answers.csv").read_text())):
        if row["tolerance"]:
            answer = float(row["answer"])
            reach = max(answer - float(row["lowest"]), float(row["highest"]) - answer)
            answers[int(row["question"].rstrip("ab"))].append((answer, reach))
    with pikepdf.open(folder / "sheets/007.pdf") as pdf:
        tagged = [node for node in pdf.objects if isinstance(node, pikepdf.Dictionary)]
        descriptions = [str(node.Alt) for node in tagged if node.get("/S") == "/Figure" and "/Alt" in node]
    student, key = (" ".join(pdf_pages(folder / f"{copy}/007.pdf")) for copy in ("sheets", "keys"))
    return Output(pd.read_csv(folder / "data/007.csv"), student, key, answers, descriptions)


def value_and_reach(gap):
    """A lopsided interval is a further right option."""
    value, _margin = gap.number
    options = (map(float, option.split(":")) for option in gap.right)
    return value, max(abs(centre - value) + margin for centre, margin in options)


def moodle(folder):
    questions = lms.moodle(folder)
    cloze = questions[0]
    answers = {
        number: [value_and_reach(gap) for gap in lms.gaps(html) if gap.kind == "NUMERICAL"]
        for number, html in by_question(cloze.text).items()
    }
    return Output(
        pd.read_csv(io.BytesIO(cloze.files["work_001.csv"])),
        words(" ".join(lms.GAP.sub(" ", question.text) for question in questions)),
        words(" ".join(cloze.text + question.solution for question in questions)),
        answers,
        [alt for _, alt in lms.images(cloze.text)],
    )


def canvas(folder):
    [quiz] = lms.canvas(folder)
    answers = defaultdict(list)
    for item in quiz.items:
        scale = 10**item.power
        accepted = answers[int(re.search(r"\d+", item.title)[0])]
        if item.ranges:
            low = item.ranges[0][0] / scale
            high = item.ranges[0 if item.right else -1][1] / scale
            slack = 0 if item.right else 1e-4
            accepted.append(((low + high) / 2, (high - low) / 2 + slack))
        elif item.kind == "short_answer" and "0" in item.right:
            accepted.append((0, 0.1))
    return Output(
        pd.read_csv(io.BytesIO(quiz.files["work_001.csv"])),
        words(" ".join(item.text + " ".join(item.options) for item in quiz.items)),
        words(" ".join(f"{item.text}{item.solution} {' '.join(item.right)}" for item in quiz.items)),
        answers,
        [alt for item in quiz.items for _, alt in lms.images(item.text)],
    )


class Course:
    """One template with every task, built as a handout, a personal sheet and both question banks."""

    def __init__(self, name, build, planned=tasks_for):
        shape = SHAPES[name]
        self.shape = shape
        self.tasks = planned(shape)
        data = sample(list(SHAPES).index(name))
        used = [column for column in "xzg" if re.search(rf"\b{column}\b", shape.formula)]
        points = [{column: point[column] for column in used} for point in POINTS]
        config = {
            "datasets": {"d": {"file": "data/d.csv", "share": True}},
            "models": {
                "own": {"data": "d", "formula": shape.formula, "predict": points, **shape.settings},
                "larger": {"data": "d", "formula": f"{shape.formula} + u", **shape.settings},
            },
            "comparisons": {"both": ["own", "larger"]},
            "documents": {
                "sheet": {"template": "all.md.j2"},
                "work": {
                    "template": "all.md.j2",
                    "roster": "data/roster.csv",
                    "variant": {
                        "model": "own",
                        "rows": ROWS,
                        "draw": "sample" if len(used) > 1 else "simulate",
                    },
                    "lms": {"versions": 1},
                },
            },
        }
        template = "{% set m = models.own %}\n# Everything\n"
        for number, (body, _) in enumerate(self.tasks.values(), 1):
            points = "" if "ready." in body and "ready.data" not in body else "points=2"
            template += (
                f"\nPassage{number}.\n\n{{% question {points} %}}Prompt{number}.\n\n{body}\n"
                f"{{% answer lines=1 %}}Solved{number}. {{% endanswer %}}{{% endquestion %}}\n"
            )
        files = {
            "config/config.yaml": json.dumps(config),
            "data/d.csv": data.to_csv(index=False),
            "data/roster.csv": "id\n007\n",
            "templates/all.md.j2": f"{template}\nFarewell.",
        }
        build(files=files, only=["work"], formats=["pdf"])
        self.reports = build(only=["sheet"])
        self.folder = self.reports / "private/work"
        self.outputs = {"handout": handout(self.reports, data)}
        self.outputs |= {read.__name__: read(self.folder) for read in (personal, moodle, canvas)}

    def fit(self, output):
        # A student's file holds only rows that meet the condition, and so lacks its column.
        return Textbook(self.shape, output.data if "z" in output.data else output.data.assign(z=9))


_COURSES = {}


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in SHAPES])
def course(request, build):
    if request.param not in _COURSES:
        _COURSES[request.param] = Course(request.param, build)
    return _COURSES[request.param]


OUTPUTS = pytest.mark.parametrize("medium", ["handout", "personal", "moodle", "canvas"])


def agrees(shown, right, is_ordered):
    def is_near(answer, expected):
        return expected is ANY or abs(answer[0] - expected) <= answer[1] + 1e-9

    if len(shown) != len(right):
        return False
    if is_ordered:
        return all(map(is_near, shown, right))
    return all(any(is_near(answer, expected) for answer in shown) for expected in right)


@OUTPUTS
def test_each_key_is_the_fit_of_its_own_data(course, medium):
    fit = check_keys(course, medium)
    assert f"F = {nested(fit):,.2f} on 1 and {fit.df - 1} df" in course.outputs[medium].key


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "interaction" else [pytest.mark.slow]) for name in SHAPES]
)
def test_questions_on_output_are_keyed_in_every_medium(build, name):
    course = Course(name, build, output_tasks)
    for medium in course.outputs:
        check_keys(course, medium)
    everything = {"templates/all.md.j2": "{{ ready.all(models.own) }}"}
    assert (build(files=everything) / "private/sheet-key.html").exists()


def check_keys(course, medium):
    output = course.outputs[medium]
    fit = course.fit(output)
    assert medium == "handout" or len(output.data) == ROWS
    for number, (name, (_, right)) in enumerate(course.tasks.items(), 1):
        shown = output.answers.get(number, [])
        # Moodle's gaps come in the order of the page, where a wide table is set in slabs.
        is_ordered = medium != "moodle" or "table" not in course.tasks[name][0]
        options = right(fit, [value for value, _ in shown])
        assert any(agrees(shown, option, is_ordered) for option in options), (name, shown, options)
    return fit


@OUTPUTS
def test_students_see_no_result(course, medium):
    output = course.outputs[medium]
    decimals = {float(text) for text in re.findall(r"\d+\.\d+", output.student)}
    numbers = output.data.select_dtypes("number")
    # A caption says at what the other predictors are held.
    held = {float(f"{mean:.4g}") for mean in numbers.mean()}
    assert decimals <= {0.05, *numbers.to_numpy().ravel(), *held}
    assert not re.search(r"Solved|concealed|\(correct\)|skewness", output.student + str(output.descriptions))


@OUTPUTS
def test_every_output_holds_the_same_text_and_figures(course, medium):
    output = course.outputs[medium]
    numbers = range(1, len(course.tasks) + 1)
    for word in [
        "Farewell",
        "Omega",
        *(f"{kind}{number}." for kind in ("Passage", "Prompt") for number in numbers),
    ]:
        assert word in output.student
    for word in ["concealed", *(f"Solved{number}." for number in numbers)]:
        assert word in output.key
    assert not re.search(r"</?\w+>|&\w+;", output.student + output.key)
    wanted = course.outputs["handout"].descriptions
    assert len(wanted) > len(FIGURES)
    assert set(wanted) <= set(output.descriptions)


def test_points_add_up(course):
    total = float(re.search(r"([\d.]+) points", course.outputs["handout"].student)[1])
    [quiz] = lms.canvas(course.folder)
    questions = lms.moodle(course.folder)
    assert sum(item.points for item in quiz.items) == pytest.approx(total) == quiz.points
    assert sum(question.marks for question in questions) == pytest.approx(total)
    assert pd.read_csv(course.folder / "answers.csv").points.sum() == pytest.approx(total)


def dots(picture):
    """Where the picture is blue and thicker than any line."""
    red, _, blue = np.moveaxis(np.asarray(picture.convert("RGB"), int), 2, 0)
    return ndimage.binary_opening((blue - red > 8) & (red < 130), np.ones((6, 6)))


def share_drawn(picture, x, y):
    """The outermost dots fix the axes. A line may hide a few of the rest."""
    mask = dots(picture)
    rows, columns = np.nonzero(mask)
    radius = ndimage.distance_transform_edt(mask).max()

    def place(values, pixels):
        return np.interp(values, [min(values), max(values)], [pixels.min() + radius, pixels.max() - radius])

    reach = ndimage.distance_transform_edt(~mask)
    return np.mean(reach[place(-np.asarray(y), rows).astype(int), place(x, columns).astype(int)] <= radius)


@pytest.mark.parametrize("kind", FIGURES)
def test_a_figure_shows_its_points(course, kind):
    if f"figure {kind}" not in course.tasks or not FIGURES[kind][1]:
        pytest.skip("it has no points here")
    cloze = lms.moodle(course.folder)[0]
    [quiz] = lms.canvas(course.folder)
    panel, locate = FIGURES[kind]
    number = list(course.tasks).index(f"figure {kind}") + 1
    name, _ = lms.images(by_question(cloze.text)[number])[panel]
    assert cloze.files[name] in quiz.files.values()
    picture = Image.open(io.BytesIO(cloze.files[name]))
    assert dots(picture).any()
    points = locate(course.fit(course.outputs["moodle"]))
    if points:
        assert share_drawn(picture, *points) > 0.85


def test_a_personal_sheet_prints_its_points(course):
    path = course.folder / "sheets/007.pdf"
    prompt = f"Prompt{list(course.tasks).index('figure scatter') + 1}."
    page = next(index for index, text in enumerate(pdf_pages(path)) if prompt in text)
    if "Figure" not in pdf_pages(path)[page].partition(prompt)[2]:
        page += 1  # The figure heads the next page.
    with pypdfium2.PdfDocument(path) as pdf:
        assert ndimage.label(dots(pdf[page].render(scale=3).to_pil()))[1] > ROWS / 2


WORKSHEETS = [
    "{{ ready.data(m) }}{{ ready.line(m) }}{{ ready.test(m) }}{{ ready.anova(m) }}{{ ready.r_squared(m) }}",
    "{{ ready.data(m) }}{{ ready.intervals(m) }}{{ ready.extrapolation(m) }}{{ ready.slope_interval(m) }}",
    """Read pages 120 to 135, sections 12.1 and 12.25, and try exercises 101, 117 and 240 in room 314.

    For these data $S_{xx}$ = {{ m.hand.sxx }}, $S_{xy}$ = {{ m.hand.sxy }}, and the means are
    {{ m.hand.mean_x }} and {{ m.hand.mean_y }}. {{ ready.line(m) }}{{ ready.r_squared(m) }}""",
    """{% question %}Interpret this output. {{ wide.table("coefficients") }}{{ wide.table("fit") }}
    {% answer %}{{ wide.say("finding") }} {{ wide.say("explained") }}{% endanswer %}{% endquestion %}
    {% question %}{{ wide.table("assumptions") }}{{ m.table("classical", blank=true) }}
    {{ m.table("conditions", blank=true) }}{{ m.table("residuals", blank=true) }}{% endquestion %}""",
]
LECTURE = """{{ m.say("finding") }} {{ m.say("reliability") }} {{ m.equation() }}
{% for kind in ("coefficients", "anova", "fit", "assumptions", "trust", "residuals", "coverage", "unusual") %}
{{ m.table(kind) }}{{ wide.table(kind) }}{% endfor %}"""


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.slow
def test_no_honest_course_is_refused(build, seed):
    """A lecture has data of its own. Worksheets share theirs, and one is also a bank and one a class set."""
    rng = np.random.default_rng(seed)
    config = {"seed": seed, "datasets": {}, "models": {}, "documents": {}}
    files = {"data/roster.csv": "id\n1\n"}
    for name in "abc":
        data = sample([seed, ord(name)], rng.choice([10, 20, 25, 40]), 10.0 ** rng.integers(-2, 3))
        files[f"data/{name}.csv"] = data.to_csv(index=False)
        config["datasets"][name] = {"file": f"data/{name}.csv", "share": True}
        config["models"][name] = {"data": name, "formula": rng.choice(["y ~ x", "log(y) ~ log(x)"])}
        config["models"][f"{name}_wide"] = {"data": name, "formula": "y ~ x + z + u"}
    bodies = {f"{name}{index}": body for name in "ab" for index, body in enumerate(WORKSHEETS)}
    for name, body in (bodies | {"c_lecture": LECTURE}).items():
        files[f"templates/{name}.md.j2"] = (
            f"{{% set m, wide = models.{name[0]}, models.{name[0]}_wide %}}{body}"
        )
        config["documents"][name] = {"template": f"{name}.md.j2"}
    config["documents"]["a3"] |= {"variant": {"model": "a", "rows": 20}, "lms": {"versions": 20}}
    config["documents"][f"b{seed % 4}"] |= {
        "variant": {"model": "b", "rows": 10},
        "roster": "data/roster.csv",
    }
    reports = build(files=files | {"config/config.yaml": json.dumps(config)}, only=list(config["documents"]))
    assert len(list(reports.glob("public/*.html"))) == 9

"""No random sequence of edits, builds, clones and kills after an issue changes an issued answer.

What counts is read from the published files, as a marker would read it, and never from the record.
"""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import chdir, suppress

import pytest
from courses import (
    BIRDS,
    CONFIG,
    COURSE,
    EXAM,
    HOMEWORK,
    ROSTER,
    SLOPE,
    TREES,
    WORKSHEET,
    build,
    clone,
    issue,
)
from helpers import BIN, ROOT, pdf_pages, words, write

from fitsheet import InputError
from fitsheet.writers.spreadsheets import read_table

NAMES = ("homework", "exam", "worksheet")
ISSUED_TO = ("0042", "0043", "A", "B")
# Each is made if it has not been, and otherwise undone. The first few leave every paper as it is.
HARMLESS = [
    *((template, "Some prose.", "Other words.") for template in (HOMEWORK, EXAM, WORKSHEET)),
    (CONFIG, "seed: 1", "seed: 2"),
    (CONFIG, "WingLength ~ Weight", "log(WingLength) ~ Weight"),
    (CONFIG, "{model: birds}", "{model: birds, rows: 20}"),
    (CONFIG, "name_column: name\n", "name_column: name\n    drop: [2]\n"),
    (BIRDS, "32.4", "28.49"),
    (ROSTER, "id,name\n", "id,name\n0001,Late Arrival\n"),
    (ROSTER, "0043,Yolanda Xyzzy\n", " \n"),
    (WORKSHEET, COURSE[str(WORKSHEET)].splitlines()[2], "<!-- struck -->"),
]
HARMFUL = [
    (TREES, "8.3,", "18.35,"),
    (CONFIG, "Volume ~ Girth", "Volume ~ Height"),
    (CONFIG, "Spring", "Autumn"),
    (CONFIG, "2027}", "2027, tolerance: 5%}"),
    (CONFIG, "  exam:", "  final:"),
    (CONFIG, "    key: public", "    key:  public\n    variant: {rows: 9}"),
    (ROSTER, "\n0042,", "\n42,"),
    (HOMEWORK, "birds.slope", "birds.intercept"),
    (HOMEWORK, COURSE[str(HOMEWORK)].splitlines()[2], "<!-- struck -->"),
    (HOMEWORK, 'correct="A"', 'correct="B"'),
    (EXAM, "{% pool 1 %}\n", "{% pool 1 %} " + SLOPE.replace("slope", "sse")),
    (EXAM, "ant bee", "bee ant"),
    (WORKSHEET, "r_squared", "r "),
]
REQUESTS = [
    *(([name], ["html", "pdf"]) for name in (*NAMES, "public")),
    (NAMES, ["html", "pdf"]),
    (NAMES, ["html"]),
    (["private/homework/keys/0042.pdf"], ["pdf"]),
    (["private/exam/answers.csv"], ["pdf"]),
]
MARKED_WITH = re.compile(r"\d+\.\d+|\b(?:ant|bee|cat|dog|elk)\b")


def published(project):
    """Every issued answer, range and data file that a project's reports/ holds, under a name of its own."""
    found = {}
    reports = project / "reports"
    for table in reports.glob("private/*/answers.csv"):
        for row in read_table(table):
            if row["id"].lstrip("0") in {id.lstrip("0") for id in ISSUED_TO}:
                found[row["id"], row["item_id"]] = (row["answer"], row["lowest"], row["highest"])
    for id in ISSUED_TO:
        for data in reports.glob(f"private/*/data/{id}.csv"):
            found[id, "data"] = data.read_text()
    for key in reports.glob("public/*/keys/*.pdf"):
        found[key.stem, "key"] = MARKED_WITH.findall(" ".join(pdf_pages(key)))
    for key in reports.glob("private/worksheet-key.html"):
        found["worksheet"] = MARKED_WITH.findall(words(key.read_text()))
    return found


class Term:
    """A course that has been issued, and what may befall it. It runs its commands in this process."""

    def __init__(self, folder, seed, monkeypatch):
        self.folder = folder
        self.random = random.Random(seed)
        self.monkeypatch = monkeypatch
        self.project = write(folder / "course", COURSE)
        monkeypatch.chdir(self.project)
        for name in NAMES:
            issue(name, monkeypatch)
        self.issued = published(self.project)
        self.edits = []
        self.outcomes = Counter()
        self.steps = []

    def live(self, actions):
        for action in actions:
            self.steps.append(action)
            getattr(self, action)()
            self.check(self.project)
        self.edits = []
        self.write_edits()
        assert self.run_build(NAMES, ["html", "pdf"]), self.steps
        assert published(self.project) == self.issued

    def check(self, project):
        now = published(project)
        assert now == {name: self.issued.get(name) for name in now}, self.steps

    def edit(self):
        harmful = [edit for edit in self.edits if edit in HARMFUL]
        edit = self.random.choice(self.random.choice([HARMLESS, harmful or HARMFUL]))
        self.steps.append(edit)
        if edit in self.edits:
            self.edits.remove(edit)
        else:
            self.edits.append(edit)
        self.write_edits()

    def write_edits(self):
        contents = dict(COURSE)
        for file, old, new in self.edits:
            assert old in COURSE[str(file)]
            contents[str(file)] = contents[str(file)].replace(old, new, 1)
        write(self.project, contents)

    def build(self):
        request = self.random.choice(REQUESTS)
        self.steps.append(request)
        self.outcomes[self.run_build(*request)] += 1

    def forget(self):
        shutil.rmtree(self.random.choice(["results", "reports", ".snakemake"]), ignore_errors=True)

    def reissue(self):
        with suppress(InputError):
            issue(self.random.choice(NAMES), self.monkeypatch)

    def clone(self):
        other = self.folder / f"clone-{len(self.steps)}"
        clone(self.project, other)
        shutil.copyfile(ROSTER, other / ROSTER)
        with chdir(other):
            self.run_build([self.random.choice(["public", *NAMES])], ["html", "pdf"])
        self.check(other)

    def run_build(self, only, formats):
        """Say whether the build went through."""
        try:
            build(*only, formats=formats)
        except InputError:
            return False
        return True


class TermWithCommands(Term):
    """The same by the real commands, which can be killed."""

    def run_build(self, only, formats):
        if "/" in only[0]:
            command = [
                BIN / "snakemake",
                "--snakefile",
                ROOT / "Snakefile",
                "--cores",
                "2",
                f"reports/{only[0]}",
            ]
        else:
            names = [f"--only={name}" for name in only]
            command = [BIN / "fitsheet", "build", *names, "--format", ",".join(formats)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode in (0, 2), done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return not done.returncode

    def kill(self):
        name = self.random.choice(NAMES)
        arguments = self.random.choice([["build", "--only", name], ["issue", name]])
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([BIN / "fitsheet", *arguments], start_new_session=True, **quiet) as command:
            time.sleep(self.random.uniform(0.5, 3))
            os.killpg(command.pid, signal.SIGKILL)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_edits_builds_and_clones(tmp_path, monkeypatch, seed):
    term = Term(tmp_path, seed, monkeypatch)
    after_an_edit = term.random.choices(["edit", "forget", "reissue", "clone"], k=20 if seed else 8)
    term.live([action for other in after_an_edit for action in ("edit", other, "build")])
    assert term.outcomes.keys() == {True, False}


@pytest.mark.slow
def test_with_the_real_commands_and_kills(tmp_path, monkeypatch):
    term = TermWithCommands(tmp_path, 5, monkeypatch)
    after_an_edit = term.random.sample(["kill"] * 5 + ["forget", "clone"], k=7)
    term.live([action for other in after_an_edit for action in ("edit", other, "build")])

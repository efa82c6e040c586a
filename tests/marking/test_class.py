"""A class of simulated students gets the marks that it deserves, from a table and from forms."""

import csv
import zipfile

import pandas as pd
import pytest
from filling import fill
from helpers import ROOT, fitsheet, write
from marking import simulated_class as simulated

pytestmark = pytest.mark.slow

IDS = [f"{number:04}" for number in range(200)]
HOMEWORK = "reports/private/homework"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """An issued homework, and each student's attempt by their id."""
    folder = tmp_path_factory.mktemp("class")
    files = {
        "config/config.yaml": simulated.CONFIG,
        "templates/homework.md.j2": simulated.TEMPLATE,
        "data/trees.csv": (ROOT / "data/trees.csv").read_bytes(),
        "data/roster.csv": "\n".join(["id", *IDS]),
    }
    fitsheet("issue", "homework", write(folder, files))
    attempts = {}
    for index, id in enumerate(IDS):
        data = pd.read_csv(folder / HOMEWORK / f"data/{id}.csv")
        kind = simulated.KINDS[index % len(simulated.KINDS)]
        attempts[id] = simulated.attempt(kind, data["Girth"].to_numpy(), data["Volume"].to_numpy(), index)
    return folder, attempts


def as_table(folder, attempts):
    rows = [{"id": id} | attempt.responses for id, attempt in attempts.items()]
    pd.DataFrame(rows).to_csv(folder / "data/responses.csv", index=False)
    return "data/responses.csv"


def as_forms(folder, attempts):
    with zipfile.ZipFile(folder / "data/handed-in.zip", "w") as archive:
        for index, (id, attempt) in enumerate(attempts.items()):
            sheet = (folder / HOMEWORK / f"sheets/{id}.pdf").read_bytes()
            responses = attempt.responses | {"decision": attempt.responses["decision"].upper()}
            archive.writestr(f"my homework ({index}).pdf", fill(sheet, responses))
    return "data/handed-in.zip"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("hand_in", [as_table, as_forms])
def test_each_student_gets_what_their_way_of_working_deserves(course, hand_in):
    folder, attempts = course
    write(folder, {"config/config.yaml": f"{simulated.CONFIG}    responses: {hand_in(folder, attempts)}\n"})
    fitsheet("build", folder)

    items = rows_of(folder / HOMEWORK / "marks/items.csv")
    assert len(items) == len(IDS) * simulated.OUT_OF
    undeserved = [row for row in items if row["outcome"] not in attempts[row["id"]].outcomes[row["item_id"]]]
    assert undeserved == []
    named = {(row["id"], row["item_id"]): row["reason"] for row in items if row["outcome"] == "mistake"}
    assert named == {(id, item): name for id in IDS for item, name in attempts[id].mistakes.items()}

    grades = rows_of(folder / HOMEWORK / "marks/grades.csv")
    totals = {row["id"]: [float(row[name]) for name in ("total", "out_of", "unmarked")] for row in grades}
    assert totals == {id: [attempt.total, simulated.OUT_OF, 0] for id, attempt in attempts.items()}

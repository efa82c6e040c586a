"""What a built class might hand in: a table of responses, or a zip of filled-in forms."""

import csv
import random
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from filling import field_names, fill

# A wrong number is the dear case, since the key is worked again from it.
SHARE_WRONG = 0.3
SENTENCE = "The points scatter evenly about the line, so I see no reason to doubt the model."


def responses(project):
    """Each student's responses by item id, from their key."""
    rng = random.Random(0)
    by_student = defaultdict(dict)
    with Path(project, "reports/private/homework/answers.csv").open(encoding="utf-8-sig") as answers:
        for row in csv.DictReader(answers):
            response = row["answer"].strip()
            if row["item_id"].endswith("-written"):
                response = SENTENCE
            elif row["lowest"] and rng.random() < SHARE_WRONG:
                response = f"{float(response) * rng.uniform(1.1, 1.5):.4g}"
            by_student[row["id"]][row["item_id"]] = response
    return by_student


def write_table(project, path):
    by_student = responses(project)
    item_ids = dict.fromkeys(item_id for answers in by_student.values() for item_id in answers)
    with Path(project, path).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, ["id", *item_ids])
        writer.writeheader()
        writer.writerows({"id": id} | answers for id, answers in by_student.items())


def write_forms(project, path):
    with zipfile.ZipFile(Path(project, path), "w") as bundle:
        for id, answers in responses(project).items():
            sheet = Path(project, f"reports/private/homework/sheets/{id}.pdf").read_bytes()
            fields = {name: answers[name] for name in field_names(sheet) if name in answers}
            bundle.writestr(f"{id}.pdf", fill(sheet, fields))

"""Ways to get each student their own files."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fitsheet import formatting as fmt
from fitsheet.config.schema import Student


def mail_merge(students: Iterable[Student], has_data: bool) -> str:
    """Paths are from the folder that holds this file. It names no key."""
    writer = csv.writer(stream := io.StringIO(), lineterminator="\n")
    writer.writerow(["id", "name", "email", "sheet", "data"])
    for each in students:
        row = [each.id, each.name, each.email, f"sheets/{each.id}.pdf", f"data/{each.id}.csv" * has_data]
        writer.writerow(map(fmt.inert, row))
    return stream.getvalue()


def feedback_zip(
    students: Sequence[Student], parcels: Mapping[str, Mapping[str, Path]], target: Path
) -> None:
    """Moodle splits a folder's name at underscores, and goes by the participant number alone."""
    with zipfile.ZipFile(target, "w") as package:
        for student in students:
            name = " ".join(re.sub(r"[\W_]", " ", student.name or student.id).split())[:60] or "Student"
            for file, path in parcels[student.id].items():
                # A bare ZipInfo has a fixed date.
                entry = zipfile.ZipInfo(f"{name}_{student.participant}_assignsubmission_file_/{file}")
                package.writestr(entry, path.read_bytes())

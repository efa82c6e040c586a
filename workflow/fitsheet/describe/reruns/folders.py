"""Find the results of every model, and of every group of one, below a folder of reports."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fitsheet import files
from fitsheet.describe.reruns.snapshot import Snapshot, Unfitted, take_snapshot
from fitsheet.errors import InputError

RESULTS = "results.json"
GROUPS = "groups.json"
# The name of a model whose folder is the one that was given, as `fitsheet report` writes it.
UNNAMED = "report"

Run = Snapshot | Unfitted


class Found(NamedTuple):
    """A run of a model or of one of its groups, and the file that tells of it."""

    model: str
    path: Path
    run: Run


def find_runs(root: Path, skip_damaged: bool = False) -> dict[str, Found]:
    """Return every run below a folder by its name, which for a group is "MODEL, LABEL".

    A damaged file is an InputError, unless it is to be skipped.
    """
    found = {}
    groups = {}
    for path in sorted(root.rglob(GROUPS)):
        model = _model_name(path.parent, root)
        with _reading(path, skip_damaged):
            for group in files.read_json(path)["groups"]:
                name = f"{model}, {group['label']}"
                if group.get("problem"):
                    found[name] = Found(model, path, Unfitted(problem=group["problem"]))
                else:
                    groups[path.parent / group["folder"]] = (model, name)
    missing = [folder / RESULTS for folder in groups if not (folder / RESULTS).exists()]
    if missing and not skip_damaged:
        problem = "This group's results are missing. Write its report again, with json among the formats."
        raise InputError(problem, str(missing[0]))
    for path in sorted(root.rglob(RESULTS)):
        model = _model_name(path.parent, root)
        model, name = groups.get(path.parent, (model, model))
        with _reading(path, skip_damaged):
            found[name] = Found(model, path, take_snapshot(files.read_json(path)))
    return found


def _model_name(folder: Path, root: Path) -> str:
    if folder == root:
        return UNNAMED
    return folder.relative_to(root).as_posix().removeprefix("private/").removeprefix("analyses/")


@contextmanager
def _reading(path: Path, skip_damaged: bool) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, InputError):
        # The JSON is broken, or has another shape, or its formula is none.
        if not skip_damaged:
            raise InputError(
                "This file is damaged, or fitsheet did not write it. "
                "Build that folder again, or restore the file from a copy.",
                str(path),
            ) from None

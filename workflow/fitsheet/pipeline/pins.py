"""issued/: the data that students were given, which no later change may alter."""

from pathlib import Path
from urllib.parse import unquote

from fitsheet import files
from fitsheet.errors import InputError

ISSUED = Path("issued")
FORMAT_VERSION = 1


def pin_path(document: str, variant: str) -> Path:
    return ISSUED / document / f"{variant}.json"


def common_path(document: str) -> Path:
    """The hashes of what every sheet shows alike, such as a model of another data set."""
    return ISSUED / document / "common.json"


def seed_path(document: str) -> Path:
    """The seed that the options and pools were shuffled by."""
    return ISSUED / document / "seed.json"


def seed(root: Path, document: str, present: int) -> int:
    return int(files.read_record(root / seed_path(document)).get("seed", present))


def shuffles_path(document: str) -> Path:
    """By variant, the questions that were shuffled, so that each keeps its order when it is moved."""
    return ISSUED / document / "shuffles.json"


def shuffles(root: Path, document: str) -> dict[str, list[tuple[str, str]]]:
    found = files.read_record(root / shuffles_path(document))
    return {variant: [(place, words) for place, words in each] for variant, each in found.items()}


def students(root: Path, document: str) -> list[str]:
    variants = {path.stem for path in (root / ISSUED / document).glob("*.json")} | {*shuffles(root, document)}
    return sorted(unquote(each.removeprefix("student-")) for each in variants if each.startswith("student-"))


def find(root: Path, document: str, variant: str, identity: list[str | int]) -> str | None:
    """A variant's pin, unless `redraw` has since asked for new data."""
    path = pin_path(document, variant)
    if not (root / path).exists():
        return None
    if (pin := files.read_record(root / path)).get("format_version") != FORMAT_VERSION:
        raise InputError("This record of issued data is damaged. Restore it from a backup.", str(path))
    return path.as_posix() if pin.get("identity") == identity else None

"""Find and run Pandoc, which only Word files need. Nothing here runs it until one is asked for."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from fitsheet.errors import FitsheetError
from fitsheet.pipeline import pango

OLDEST_VERSION = (2, 17)
_SYSTEM_COMMAND = "brew install pandoc" if sys.platform == "darwin" else "sudo apt install pandoc"
_HOW_TO_INSTALL = (
    f"Install it with `{_SYSTEM_COMMAND}` or `conda install -c conda-forge pandoc`, "
    "or leave docx out of the formats."
)
NO_PANDOC = f"Word files need Pandoc, which was not found. {_HOW_TO_INSTALL}"


class Converted(NamedTuple):
    """A Word file, and what Pandoc could not do in making it."""

    content: bytes
    # The LaTeX of each formula that it left as text.
    unconverted: list[str]
    warnings: list[str]


def require() -> None:
    """Raise a FitsheetError, which says what to install, unless Word files can be made on this machine."""
    numbers = tuple(int(number) for number in version().split("."))
    if numbers < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise FitsheetError(f"Word files need Pandoc {oldest} or later, not {version()}. {_HOW_TO_INSTALL}")
    if not pango.can_print():
        raise FitsheetError(f"The figures of Word files are drawn as those of PDFs are. {pango.NO_PANGO}")


def version() -> str:
    """Return the version of the Pandoc that would be run, such as "3.1.11"."""
    return _version_of(_program())


def to_docx(blocks: list[Any], reference: bytes, pictures: Mapping[str, bytes]) -> Converted:
    """Convert the blocks of Pandoc's syntax tree, in the styles of a reference document.

    Debian's Pandoc cannot write Word files under --sandbox. So it runs in a folder that holds only these
    files, and which also stands for the user's own data directory.
    """
    program = _program()
    document = {"pandoc-api-version": _api_version(program), "meta": {}, "blocks": blocks}
    with tempfile.TemporaryDirectory(prefix="fitsheet-") as name:
        folder = Path(name)
        for file, content in {"styles.docx": reference, **pictures}.items():
            (folder / file).write_bytes(content)
        options = ["--from=json", "--to=docx", "--data-dir=.", "--reference-doc=styles.docx"]
        _run(program, [*options, "--log=log.json", "--output=out.docx"], json.dumps(document), folder)
        converted = Converted((folder / "out.docx").read_bytes(), unconverted=[], warnings=[])
        log = json.loads((folder / "log.json").read_bytes())
    for message in log:
        if message["type"] == "CouldNotConvertTeXMath":
            converted.unconverted.append(message["contents"])
        elif message["verbosity"] != "INFO":
            converted.warnings.append(f"Pandoc: {message.get('pretty') or message['type']}")
    return converted


def _program() -> str:
    """That of Python's own environment comes first, whether or not the environment is active."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    program = shutil.which("pandoc", path=folders)
    if not program:
        raise FitsheetError(NO_PANDOC)
    return str(Path(program).absolute())


@cache
def _version_of(program: str) -> str:
    number = re.search(r"\d+(?:\.\d+)+", _run(program, ["--version"]))
    if not number:
        raise FitsheetError(f"{program} does not say which version of Pandoc it is. {_HOW_TO_INSTALL}")
    return number[0]


@cache
def _api_version(program: str) -> list[int]:
    """Pandoc reads only the version of its syntax tree that it writes. Our elements are the same in all."""
    return json.loads(_run(program, ["--from=html", "--to=json", "--sandbox"]))["pandoc-api-version"]


def _run(program: str, arguments: list[str], text: str = "", folder: Path | None = None) -> str:
    try:
        done = subprocess.run([program, *arguments], input=text.encode(), cwd=folder, capture_output=True)
    except OSError as error:
        raise FitsheetError(f"{program} could not be run: {error.strerror}. {_HOW_TO_INSTALL}") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
        raise FitsheetError(f"Pandoc ({program}) failed: {reason}")
    return done.stdout.decode(errors="replace")

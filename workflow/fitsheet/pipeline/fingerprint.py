"""Hash the code and library versions that can change each step's output, so that an upgrade reruns it.

Code is taken a whole folder at a time, so a module can be added, split or moved with no change here.
tests/pipeline/test_fingerprint.py fails if a step imports a module that its fingerprint leaves out.
"""

import platform
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fitsheet import files
from fitsheet.pipeline import pandoc, pango
from fitsheet.pipeline.hashes import hash_of
from fitsheet.resources import FONTS, PACKAGE


class Stage(NamedTuple):
    """A kind of work that steps do, with the folders of the package and the libraries that do it."""

    folders: tuple[str, ...]
    libraries: tuple[str, ...]
    uses_fonts: bool = False
    uses_pandoc: bool = False


DATA = Stage(
    folders=("data",),
    libraries=(
        "numpy",
        "pandas",
        "pyarrow",
        "python-calamine",
        "pyreadstat",
        "beautifulsoup4",
        "pydantic",
    ),
)
STATS = Stage(folders=("stats",), libraries=("scipy",))
DESCRIBE = Stage(folders=("describe",), libraries=("pydantic",))
DRAW = Stage(folders=("describe",), libraries=("matplotlib", "contourpy", "numpy"), uses_fonts=True)
WRITE = Stage(
    folders=("document", "writers", "publish"),
    libraries=("jinja2", "markdown-it-py", "pygments", "math-core"),
    uses_fonts=True,
)
PRINT = Stage(
    folders=("writers",),
    libraries=(
        "weasyprint",
        "pydyf",
        "tinycss2",
        "pyphen",
        "fonttools",
        "ziamath",
        "ziafont",
        "pillow",
        "pikepdf",
        "pypdfium2",
    ),
)
MARK = Stage(folders=("marking",), libraries=("pikepdf",))
WORD = Stage(folders=("writers",), libraries=(), uses_pandoc=True)
_ALL_STAGES = (DATA, STATS, DESCRIBE, DRAW, WRITE, PRINT, MARK)
# A template can ask for a figure that was not drawn ahead, or for the rows of a fit.
_RUN_TEMPLATE = (DATA, STATS, DESCRIBE, DRAW, WRITE)

# The stages that the steps in each module of pipeline/steps/ go through.
_STAGES_BY_MODULE = {
    "data": (DATA,),
    "models": (DATA, STATS),
    "exports": (DATA, STATS),
    "groups": (DATA, STATS),
    "variants": (DATA, STATS),
    "summaries": (DESCRIBE,),
    "figures": (DESCRIBE, DRAW),
    "documents": _RUN_TEMPLATE,
    "group_reports": _RUN_TEMPLATE,
    "versions": (*_RUN_TEMPLATE, PRINT),
    "sheets": (*_RUN_TEMPLATE, PRINT),
    "pages": (DESCRIBE, WRITE),
    "printing": (DESCRIBE, WRITE, PRINT),
    "word": (WRITE, PRINT, WORD),
    "tables": (WRITE,),
    "classes": (WRITE, PRINT),
    "marking": (DATA, WRITE, MARK),
    "practice": (DESCRIBE, WRITE, MARK),
    "feedback": (DESCRIBE, WRITE, PRINT, MARK),
    "marking_pages": (DESCRIBE, DRAW, WRITE, MARK),
    "publishing": (DATA, DESCRIBE, WRITE),
}
# The code that counts towards every step.
_COMMON_FOLDERS = ("config", "formatting", "formula", "hand", "record", "results", "pipeline/steps")
_COMMON_FILES = ("*.py", "pipeline/dispatch.py", "pipeline/pandoc.py", "pipeline/settings.py")


@cache
def fingerprint(step: str) -> str:
    """Return a hash of the code, libraries, fonts and Python that a step, such as "models.fit", runs on."""
    stages = _stages(step)
    code = [_code_hash(pattern) for pattern in _patterns(step)]
    libraries = [_library_versions(stage) for stage in stages]
    fonts = _fonts_hash() if any(stage.uses_fonts for stage in stages) else None
    return files.digest(code, libraries, fonts, platform.python_version())


def programs(step: str) -> dict[str, str]:
    """Return the rest of a step's fingerprint: the version of each program that it runs.

    A program has to be run to learn that, so this is asked only of the jobs that a build needs.
    """
    if any(stage.uses_pandoc for stage in _stages(step)):
        return {"pandoc": pandoc.version()}
    return {}


def source_files(step: str) -> set[Path]:
    """Return the files of the package that a step's fingerprint covers."""
    return {path for pattern in _patterns(step) for path in PACKAGE.glob(pattern)}


def is_numerical(step: str) -> bool:
    """Say whether a step only reads data and computes, and so needs none of the libraries that write."""
    return set(_stages(step)) <= {DATA, STATS}


def package_hash() -> str:
    """Return a hash of all of fitsheet's code and fonts."""
    return files.digest(_code_hash("**/*.py"), _fonts_hash())


def versions() -> dict[str, str | None]:
    """Return the versions of fitsheet, Python and every library that can change an output."""
    by_name: dict[str, str | None] = {
        "fitsheet": _installed_version("fitsheet"),
        "python": platform.python_version(),
    }
    for stage in _ALL_STAGES:
        by_name |= _library_versions(stage)
    return by_name


def _stages(step: str) -> tuple[Stage, ...]:
    module, _, _function = step.partition(".")
    return _STAGES_BY_MODULE[module]


def _patterns(step: str) -> list[str]:
    folders = {*_COMMON_FOLDERS, *(folder for stage in _stages(step) for folder in stage.folders)}
    return [*_COMMON_FILES, *(f"{folder}/**/*.py" for folder in sorted(folders))]


@cache
def _code_hash(pattern: str) -> str:
    return files.digest([hash_of(path) for path in sorted(PACKAGE.glob(pattern))])


@cache
def _fonts_hash() -> str:
    return files.digest([files.file_sha256(path) for path in sorted(FONTS.iterdir())])


@cache
def _library_versions(stage: Stage) -> dict[str, str | None]:
    by_name: dict[str, str | None] = {name: _installed_version(name) for name in stage.libraries}
    if stage is PRINT:
        by_name["pango"] = pango.pango_version()
        by_name["harfbuzz"] = pango.harfbuzz_version()
    return by_name


def _installed_version(package: str) -> str:
    from importlib import metadata  # It is slow to load, and `fitsheet report` starts its workers first.

    return metadata.version(package)

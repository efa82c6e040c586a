"""Which of our files and which libraries can change each rule's output."""

import ctypes
import platform
import sys
from functools import cache
from importlib.metadata import version

from fitsheet import files
from fitsheet.resources import FONTS, PACKAGE

_COMMON = ("*.py", "config/*.py", "results/*.py", "formula/*.py", "steps/__init__.py", "steps/stored.py")
_STAGES = {
    "data": (("data/*.py",), ("numpy", "pyarrow", "python-calamine", "charset-normalizer", "pydantic")),
    "stats": (("data/*.py", "stats/*.py", "steps/fit.py"), ("numpy", "scipy", "pydantic")),
    "figures": (("describe/**/*.py", "steps/figure.py"), ("matplotlib", "contourpy", "numpy")),
    "pages": (
        ("describe/*.py", "render/**/*.py", "steps/documents.py"),
        ("jinja2", "markdown-it-py", "pygments", "latex2mathml"),
    ),
    "publishing": (("publishing/*.py",), ()),
    "print": (
        (),
        ("weasyprint", "pydyf", "tinycss2", "pyphen", "fonttools", "ziamath", "ziafont", "pillow", "pikepdf"),
    ),
}
RULES = {
    **dict.fromkeys(("load", "share", "gradebook"), ("data",)),
    **dict.fromkeys(("fit", "diagnose", "transform", "compare", "simulate", "variant"), ("stats",)),
    **dict.fromkeys(("compose", "html", "script", "results"), ("pages",)),
    "publish": ("pages", "publishing"),
    **dict.fromkeys(("pdf", "sheet", "binder", "formulas"), ("pages", "print")),
    "figure": ("figures",),
    "version": ("pages", "figures"),
    "bank": ("pages", "data"),
}
# The names under which WeasyPrint looks for Pango and HarfBuzz.
_SYSTEM_LIBRARIES = {
    "pango_version_string": (
        "libpango-1.0.so.0",
        "libpango-1.0.dylib",
        "/opt/homebrew/lib/libpango-1.0.dylib",
    ),
    "hb_version_string": ("libharfbuzz.so.0", "libharfbuzz.0.dylib", "/opt/homebrew/lib/libharfbuzz.0.dylib"),
}
NO_PANGO = (
    "PDFs need the Pango library, which could not be loaded. Install it with "
    + (
        "`brew install pango`"
        if sys.platform == "darwin"
        else "`sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0`"
    )
    + " or `conda install -c conda-forge pango`, then build again."
)


@cache
def _sources(pattern: str) -> str:
    return files.digest([files.file_sha256(path) for path in sorted(PACKAGE.glob(pattern))])


@cache
def _fonts() -> str:
    return files.digest([files.file_sha256(path) for path in sorted(FONTS.iterdir())])


@cache
def _system_version(function: str) -> str | None:
    for name in _SYSTEM_LIBRARIES[function]:
        try:
            ask = getattr(ctypes.CDLL(name), function)
        except OSError:
            continue
        ask.restype = ctypes.c_char_p
        return str(ask().decode())
    return None


@cache
def can_print() -> bool:
    """Whether WeasyPrint will load.

    Importing it is slow, so that is tried only if Pango is not where it usually is.
    """
    if _system_version("pango_version_string"):
        return True
    import subprocess

    return subprocess.run([sys.executable, "-c", "import weasyprint"], capture_output=True).returncode == 0


@cache
def _libraries(stage: str) -> dict[str, str | None]:
    versions: dict[str, str | None] = {name: version(name) for name in _STAGES[stage][1]}
    if stage == "print":
        versions |= {
            "pango": _system_version("pango_version_string"),
            "harfbuzz": _system_version("hb_version_string"),
        }
    return versions


def versions() -> dict[str, str | None]:
    libraries = {name: number for stage in _STAGES for name, number in _libraries(stage).items()}
    return {"fitsheet": version("fitsheet"), "python": platform.python_version(), **libraries}


def code() -> str:
    return files.digest(_sources("**/*.py"), _fonts())


@cache
def fingerprint(rule: str) -> str:
    stages = RULES[rule]
    patterns = [*_COMMON, f"steps/{rule}.py", *(pattern for stage in stages for pattern in _STAGES[stage][0])]
    fonts = _fonts() if {"figures", "pages"} & set(stages) else None
    return files.digest(
        [_sources(pattern) for pattern in patterns],
        [_libraries(stage) for stage in stages],
        fonts,
        platform.python_version(),
    )

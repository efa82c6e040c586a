"""Where the installation keeps its workflow, templates and example."""

from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_CHECKOUT = PACKAGE.parents[1]
ROOT = _CHECKOUT if PACKAGE.parent.name == "workflow" else PACKAGE / "bundled"

SNAKEFILE = ROOT / "Snakefile"
PROFILES = ROOT / "profiles"
TEMPLATES = ROOT / "templates"
FONTS = TEMPLATES / "fonts"


def library_file(library: str, path: str) -> Path:
    """A file that another library ships, found without the cost of importing the library."""
    spec = find_spec(library)
    assert spec and spec.origin
    return Path(spec.origin).parent / path

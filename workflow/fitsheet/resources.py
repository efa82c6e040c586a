"""Where the installation keeps its workflow, templates and example."""

from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_CHECKOUT = PACKAGE.parents[1]
ROOT = _CHECKOUT if PACKAGE.parent.name == "workflow" else PACKAGE / "bundled"

# The rules, and the few lines that bring them into a project.
WORKFLOW, SNAKEFILE = ROOT / "workflow/Snakefile", ROOT / "Snakefile"
PROFILES = ROOT / "profiles"
TEMPLATES = ROOT / "templates"
FONTS = TEMPLATES / "fonts"
# In a project, beside Snakemake's own records.
RECORDS = Path(".snakemake/fitsheet")


def library_file(library: str, path: str) -> Path:
    """A file that another library ships, found without the cost of importing the library."""
    spec = find_spec(library)
    assert spec and spec.origin
    return Path(spec.origin).parent / path


def has_own_rules(project: Path) -> bool:
    snakefile = project / "Snakefile"
    return snakefile.is_file() and snakefile.read_bytes() != SNAKEFILE.read_bytes()

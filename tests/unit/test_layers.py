"""Imports point one way. docs/architecture.md explains the layers."""

import ast
import sys

import pytest
from helpers import ROOT, run

PACKAGE = ROOT / "workflow/fitsheet"
BASE = {
    "errors",
    "resources",
    "files",
    "formatting",
    "delimited",
    "distributions",
    "formula",
    "config",
    "results",
    "jobs",
    "manifest",
}
MAY_IMPORT = {
    **dict.fromkeys(BASE, frozenset()),
    "data": set(),
    "stats": {"data"},
    "describe": set(),
    "render": {"describe"},
    "publishing": {"render"},
    "steps": {"data", "stats", "describe", "render"},
    "api": {"data", "stats", "describe"},
    "plan": set(),
    "run": {"plan", "steps", "publishing"},
    "cli": {"plan", "run", "api"},
    "__init__": {"api"},
    "__main__": {"cli"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fitsheet"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


@pytest.mark.parametrize(
    "layer", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")})
)
def test_a_layer_imports_only_those_below_it(layer):
    name, paths = (
        layer.removesuffix(".py"),
        (PACKAGE / layer).rglob("*.py") if "." not in layer else [PACKAGE / layer],
    )
    assert {module for path in paths for module in imported(path)} <= BASE | MAY_IMPORT[name] | {name}


@pytest.mark.parametrize(
    ("module", "absent"), [("cli", "pydantic"), ("cli.build", "numpy"), ("steps.html", "numpy")]
)
def test_heavy_libraries_load_late(module, absent):
    assert (
        run(sys.executable, "-c", f"import sys, fitsheet.{module}; print({absent!r} in sys.modules)")
        == "False\n"
    )

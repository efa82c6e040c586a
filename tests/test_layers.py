"""Imports point one way. docs/architecture.md explains the layers."""

import ast
import sys
from graphlib import TopologicalSorter

import pytest
from helpers import ROOT, run

from fitsheet.families import FAMILIES

PACKAGE = ROOT / "workflow/fitsheet"
# Any layer may import these.
BASE = {
    "config",
    "delimited",
    "distributions",
    "errors",
    "families",
    "files",
    "formatting",
    "formula",
    "hand",
    "resources",
    "results",
    "scales",
    "timeline",
}
MAY_IMPORT = {
    "stats": {"data"},
    "describe": {"document"},
    "writers": {"document"},
    "publish": {"document", "writers"},
    "record": {"document", "writers"},
    "marking": {"data", "document", "record", "writers"},
    "pipeline": {"marking", "record", "data", "stats", "describe", "document", "writers", "publish"},
    "notebook": {"describe", "writers"},
    "api": {"data", "stats", "describe", "pipeline", "notebook"},
    "cli": {"record", "describe", "document", "publish", "pipeline"},
    "__init__": {"api"},
    "__main__": {"cli"},
}
# Each may import those before it. The modules beside them may import any.
STATS_FOLDERS = [
    "descriptive",
    "estimation",
    "inference",
    "prediction",
    "diagnostics",
    "suggestions",
    "groups",
    "simulation",
    "plots",
]
# The record itself, the choice of its solver, and the guess at which family a response calls for.
MAY_NAME_A_FAMILY = {"families", "stats.estimation.solvers", "stats.suggestions.other_family"}


def module_name(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {module_name(path): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}


def imported_by(module):
    """Our modules that it imports anywhere: at its top, within a function, or only for type checking."""
    names = []
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    ours = [name.removeprefix("fitsheet.") for name in names if name.startswith("fitsheet.")]
    return {name if name in MODULES else name.rpartition(".")[0] or "__init__" for name in ours}


def layer_of(module):
    return module.partition(".")[0]


@pytest.mark.parametrize("layer", sorted(set(map(layer_of, MODULES))))
def test_a_layer_imports_only_those_below_it(layer):
    names = {name for module in MODULES if layer_of(module) == layer for name in imported_by(module)}
    if layer == "describe":
        # A template chooses its summaries as it runs, so they cannot be saved beforehand.
        names = {name for name in names if not name.startswith("stats.descriptive.")}
    imported = set(map(layer_of, names))
    assert imported <= {layer, *BASE, *MAY_IMPORT.get(layer, ())}


@pytest.mark.parametrize("folder", STATS_FOLDERS)
def test_the_statistics_follow_the_analysis(folder):
    modules = [module for module in MODULES if module.startswith(f"stats.{folder}.")]
    imported = {
        name.split(".")[1] for module in modules for name in imported_by(module) if layer_of(name) == "stats"
    }
    assert modules
    assert imported <= set(STATS_FOLDERS[: STATS_FOLDERS.index(folder) + 1])


def test_every_folder_of_the_statistics_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("stats/*/__init__.py")} == set(STATS_FOLDERS)


def test_no_import_closes_a_cycle():
    in_order = TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order()
    assert set(in_order) == set(MODULES)


def test_code_asks_a_family_and_never_tests_its_name():
    def names_a_family(node):
        is_name = isinstance(node, ast.Constant) and node.value in FAMILIES
        return is_name or (isinstance(node, ast.Name) and node.id.isupper() and node.id.lower() in FAMILIES)

    places = [
        f"{module}:{node.lineno}"
        for module, tree in MODULES.items()
        if module not in MAY_NAME_A_FAMILY
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare | ast.Dict | ast.MatchValue)
        and any(map(names_a_family, ast.walk(node)))
    ]
    assert places == []


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("cli", "pydantic"),
        ("cli.build", "numpy"),
        ("cli.report", "snakemake"),
        ("pipeline.steps.documents", "numpy"),
    ],
)
def test_heavy_libraries_load_late(module, absent):
    code = f"import sys, fitsheet.{module}; print({absent!r} in sys.modules)"
    assert run(sys.executable, "-c", code) == "False\n"

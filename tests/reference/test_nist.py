"""NIST's certified least-squares problems, through the command line."""

import json
import math

import pytest
from helpers import REFERENCE, fitsheet

CERTIFIED = json.loads((REFERENCE / "nist/certified.json").read_text())


def correct_digits(value, certified):
    return -math.log10(max(abs(value - float(certified)) / (abs(float(certified)) or 1), 1e-15))


@pytest.mark.parametrize("name", CERTIFIED)
def test_certified_digits(name, tmp_path):
    problem = CERTIFIED[name]
    fitsheet(
        "report", REFERENCE / "nist" / problem["data"], problem["formula"], "-o", tmp_path, "--format", "json"
    )
    found = json.loads((tmp_path / "results.json").read_text())
    pairs = list(zip(found["coefficients"], problem["coefficients"], strict=True))
    needed = 7 if name == "Filip" else 10
    assert min(correct_digits(ours["estimate"], theirs["estimate"]) for ours, theirs in pairs) >= needed
    assert found["exact"] == (name in ("Wampler1", "Wampler2"))
    if not found["exact"]:
        assert min(correct_digits(ours["se"], theirs["se"]) for ours, theirs in pairs) >= needed

"""A build that is killed recovers, and the same project gives the same bytes anywhere."""

import random
import shutil
import subprocess
import time

import pytest
from helpers import BIN, edit, fitsheet, snapshot

pytestmark = pytest.mark.slow


def test_killed_at_twenty_random_moments(tmp_path):
    """The project flips between two states.

    After each kill every file is whole, and the next build recovers.
    """
    project = tmp_path / "project"
    config = project / "config/config.yaml"
    fitsheet("init", project)
    formulas = ("Volume ~ Girth", "log(Volume) ~ Girth")
    clean = {}  # what an undisturbed build gives for each formula
    for target in (1, 0):
        edit(config, formulas[1 - target], formulas[target])
        for folder in ("results", "reports"):
            shutil.rmtree(project / folder, ignore_errors=True)
        began = time.monotonic()
        fitsheet("build", project)
        seconds = time.monotonic() - began
        clean[target] = snapshot(project / "reports")
    moments = random.Random(4)
    for turn in range(20):
        target = 1 - turn % 2
        edit(config, formulas[1 - target], formulas[target])
        with subprocess.Popen(
            [BIN / "fitsheet", "build", project], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as build:
            time.sleep(moments.uniform(0.1, 1.05) * seconds)
            build.kill()
        for path in clean[0]:
            if "-key." in path and not (project / "reports" / path).exists():
                # The old key leaves before the new sheet comes.
                assert clean[1 - target][path] in [
                    kept.read_bytes() for kept in project.glob(f"archive/*/{path}")
                ]
                continue
            assert (project / "reports" / path).read_bytes() in (clean[0][path], clean[1][path])
        fitsheet("build", project)
        assert snapshot(project / "reports") == clean[target]


def test_the_example_is_the_same_everywhere(example):
    assert "Every byte" in fitsheet(
        "verify", example, env={"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "3"}
    )

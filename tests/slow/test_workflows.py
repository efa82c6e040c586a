import pytest
import yaml
from helpers import CHECKS, ROOT, fitsheet, run

pytestmark = pytest.mark.slow


def test_both_workflows_pass_actionlint(example):
    paths = [*ROOT.glob(".github/workflows/*.yml"), *example.glob(".github/workflows/*.yml")]
    assert len(paths) == 2
    assert run(CHECKS / "bin/actionlint", *paths) == ""


def test_a_course_workflow_never_holds_a_key(tmp_path):
    fitsheet("init", tmp_path)
    steps = yaml.safe_load((tmp_path / ".github/workflows/handouts.yml").read_text())["jobs"]["build"][
        "steps"
    ]
    assert [step["with"]["path"] for step in steps if "path" in step.get("with", {})] == ["reports/public"]
    fitsheet("build", tmp_path, "--strict", "--only", "public")
    assert {path.name for path in tmp_path.glob("reports/private/*")} == {"index.html", "manifest.json"}

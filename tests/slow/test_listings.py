"""The students' code, run in R and in Python."""

import json
import math
import re

import numpy as np
import pytest
from helpers import CHECKS, ROOT, fitsheet, run, words, write

pytestmark = pytest.mark.slow
RSCRIPT = CHECKS / "bin/Rscript"
MODELS = {
    "odd": {
        "formula": "log(`Body mass`) ~ `pre-test` * g + I(x^2)",
        "where": 'x > 1.5 & g %in% c("a", "NA")',
    },
    "weighted": {"formula": "sqrt(`Body mass`) ~ x + factor(k, ref = 2)", "weights": "1 / x"},
    "dated": {"formula": "1/`Body mass` ~ day + flag + gappy"},
}


def test_the_r_listings_reproduce_the_key(example, tmp_path):
    write(tmp_path, {path.name: path.read_bytes() for path in example.glob("reports/public/*")})
    output = run(RSCRIPT, "lecture.R", cwd=tmp_path) + run(RSCRIPT, "worksheet.R", cwd=tmp_path)
    for figure in (
        "7791.825",
        "7846.827",
        "25.929",
        "23.548",
        "28.31",
        "1.608",
        "13182.6",
        "1429.80",
        "896.50",
        "2280.3",
    ):
        assert figure in output
    key, coverages = (
        words((example / "reports/private/worksheet-key.html").read_text()),
        re.findall(r"(\w+), n = (\d+): CI (\S+)%, PI (\S+)%", output),
    )
    assert len(coverages) == 9
    for law, n, *theirs in coverages:
        ours = re.search(rf"{law.title()} {n} (\S+)% (\S+)%", key).groups()
        for first, second in zip(map(float, ours), map(float, theirs), strict=True):
            assert abs(first - second) <= 0.1 + 4 * math.sqrt(2 * first * (100 - first) / 5000)


@pytest.mark.parametrize(
    ("language", "command"),
    [("r", [RSCRIPT, "a.R"]), ("python", [ROOT / ".tools/student/bin/python", "a.py"])],
)
def test_awkward_models_give_the_same_predictions(tmp_path, language, command):
    rng = np.random.default_rng(5)
    rows = [
        f"{rng.uniform(2, 4):.3f};{rng.normal():.2f};{rng.uniform(1, 5):.2f};{['a', 'NA', 'z'][i % 3]};"
        f"{i % 4};2024-02-{1 + i % 28:02};{i % 5 < 2};{'' if i == 7 else i % 9}"
        for i in range(60)
    ]
    config = {
        "course": {"code": language},
        "datasets": {"d": {"file": "data/d.csv", "share": True}},
        "models": {name: model | {"data": "d"} for name, model in MODELS.items()},
        "documents": {"a": {"template": "a.md.j2"}},
    }
    template = '{% for m in models.values() %}{{ m.code("fit", "summary", "anova", "predict") }}{% endfor %}'
    data = "\n".join(["Body mass;pre-test;x;g;k;day;flag;gappy", *rows])
    write(
        tmp_path,
        {"config/config.yaml": json.dumps(config), "data/d.csv": data, "templates/a.md.j2": template},
    )
    fitsheet("build", tmp_path, "--format", "html")
    printed = np.array(re.findall(r"-?\d+\.\d+", run(*command, cwd=tmp_path / "reports/public")), dtype=float)
    for name in MODELS:
        for point in json.loads((tmp_path / f"reports/private/analyses/{name}/results.json").read_text())[
            "predictions"
        ]:
            for value in point["back_transformed"]["pi"]["0.95"].values():
                assert np.abs(printed - value).min() < 1e-5, name

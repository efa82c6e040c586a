"""Printouts and the calculator against R. printouts.R makes the expected values."""

import json
import re
from html import unescape

import pytest
from helpers import REFERENCE, data_file, words

EXPECTED = json.loads((REFERENCE / "printouts.json").read_text())


def printed(build, file, models, template):
    config = {
        "datasets": {"d": {"file": "data/d.csv"}},
        "models": {name: {"data": "d", **model} for name, model in models.items()},
        "comparisons": {"all": list(models)} if len(models) > 1 else {},
        "documents": {"sheet": {"template": "sheet.md.j2"}},
    }
    files = {"config/config.yaml": json.dumps(config), "data/d.csv": data_file(file).read_bytes()}
    page = (build(files=files | {"templates/sheet.md.j2": template}) / "public/sheet.html").read_text()
    return [
        unescape(each).splitlines() for each in re.findall(r'(?s)<pre class="printout">(.*?)</pre>', page)
    ]


def tidy(lines):
    """R breaks a long call over lines, and only it knows how often it iterated."""
    text = "\n".join(line.expandtabs().rstrip() for line in lines)
    text = re.sub(r"(?s)lm\(.*?\n\n", lambda call: " ".join(call[0].split()) + "\n\n", text)
    return text.partition("Number of Fisher")[0].strip().splitlines()


@pytest.mark.parametrize("case", EXPECTED["models"], ids=lambda case: case["model"]["formula"])
def test_a_model_prints_as_in_r(build, case):
    kinds = [kind for kind in ("summary", "anova") if case[kind]]
    template = "".join(f'{{{{ models.a.printout("{kind}") }}}}' for kind in kinds)
    ours = printed(build, case["file"], {"a": case["model"]}, template)
    assert [tidy(each) for each in ours] == [tidy(case[kind]) for kind in kinds]


def test_nested_models_print_as_in_r(build):
    formulas = ("mpg ~ wt", "mpg ~ wt + hp", "mpg ~ wt + hp + factor(cyl)")
    models = {name: {"formula": formula} for name, formula in zip("abc", formulas, strict=True)}
    [ours] = printed(build, "mtcars.csv", models, "{{ comparisons.all.printout() }}")
    assert tidy(ours) == tidy(EXPECTED["nested"])


def test_the_calculator_agrees_with_r(build):
    checks = "".join(
        f"{{{{ '{index}' if abs(({text}) / {value!r} - 1) > 1e-10 else 'ok' }}}} "
        for index, (text, value) in enumerate(EXPECTED["calculator"].items())
    )
    page = (
        build(f'{{% set x, y = m.x.values, m.column("winglength") %}}Start {checks}end') / "public/sheet.html"
    )
    assert f"Start {'ok ' * len(EXPECTED['calculator'])}end" in words(page.read_text())

"""A model's `require`. Expected values are from R: lm(Volume ~ Girth, trees)."""

import pytest
from helpers import data_file, snapshot

from fitsheet import InputError

CONFIG = """\
datasets:
  trees: {{file: data/trees.csv}}
models:
  line:
    data: trees
    formula: {formula}
    require:
      - r_squared > 0
      - {condition}
  flat: {{data: trees, formula: Volume ~ 1}}
comparisons:
  both: [flat, line]
documents:
  sheet: {{template: sheet.md.j2}}
"""
TREES = data_file("trees.csv").read_text()


@pytest.fixture
def build_with(build):
    def build_with(condition, template="{{ models.line.n }}", data=TREES, formula="Volume ~ Girth"):
        config = CONFIG.format(condition=condition, formula=formula)
        return build(
            files={"config/config.yaml": config, "data/trees.csv": data, "templates/sheet.md.j2": template}
        )

    return build_with


@pytest.mark.parametrize(
    ("holds", "fails", "values"),
    [
        ("n >= 31", "n >= 32", "n is 31"),
        ("slope > 5.06", "slope > 5.07", "slope is 5.06586"),
        ("missing == 0", "missing > 0 | max_x > 21", "missing is 0 and max_x is 20.6"),
        ('linearity == "violated"', 'linearity == "ok"', "linearity is “violated”"),
        ('trust == "no"', 'trust != "no"', "trust is “no”"),
    ],
)
def test_a_condition_that_fails_is_named_with_its_values(build_with, holds, fails, values):
    published = snapshot(reports := build_with(holds))
    with pytest.raises(InputError) as refusal:
        build_with(fails, template="Now {{ models.line.n }}")
    assert f"The condition {fails} fails: {values}." in str(refusal.value)
    assert refusal.value.place.endswith("line 9")
    assert snapshot(reports) == published


def test_estimate_is_of_the_effect_and_slope_of_the_last_term(build_with):
    # R: 4.70816 for Girth, and 0.339251 for Height.
    condition = "abs(estimate - 4.70816) < 1e-5 & abs(slope - 0.339251) < 1e-6"
    assert (build_with(condition, formula="Volume ~ Girth + Height") / "public/sheet.html").exists()


def test_rows_that_lack_a_value_are_counted(build_with):
    lines = TREES.splitlines()
    lines[3] = lines[3].rpartition(",")[0] + ","
    with pytest.raises(InputError, match="missing is 1"):
        build_with("missing < 1", data="\n".join(lines))


def test_a_comparison_waits_for_each_of_its_models(build_with):
    with pytest.raises(InputError, match="n is 31"):
        build_with("n > 100", template="{{ comparisons.both.table() }}")


def test_an_unknown_name_is_refused(build_with):
    with pytest.raises(
        InputError, match=r"line 9: A condition cannot use 'r_square'. Did you mean 'r_squared'"
    ):
        build_with("r_square > 0.5")

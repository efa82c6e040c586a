"""An unclosed quote is reported where it opens, and takes the blame for nothing else."""

import pytest

from fitsheet import InputError
from fitsheet.config.yaml_text import YamlText

BETWEEN = "  term: Spring\n" * 15


@pytest.mark.parametrize(
    ("opening", "later"),
    [
        ('"Statistics', 'other: "y ~ x"'),
        ('"Statistics', 'other: "{{ a }}"\nmore: 1'),
        ('"Statistics', 'other: {label: "mass", unit: g}'),
        ("'Statistics", "# Don't share this\nmore: 1"),
        ("'Statistics", "other: none"),
    ],
)
def test_an_unclosed_quote_is_named_by_the_line_where_it_opens(opening, later):
    with pytest.raises(InputError, match=r"config, line 2: This is not valid YAML"):
        YamlText(f"course:\n  title: {opening}\n{BETWEEN}{later}\n".encode(), "config")


@pytest.mark.parametrize("title", ['"Two\n  lines"', '"Two\n  lines"  # why', '["Two\n  lines", b]'])
def test_quoted_text_over_two_lines_is_not_blamed_for_a_later_mistake(title):
    with pytest.raises(InputError, match="line 3") as failure:
        YamlText(f"title: {title}\nterm: a: b\n".encode(), "config")
    assert "quotation mark" not in str(failure.value)

"""What moved, in the few lines that a build prints."""

import re

from fitsheet.describe.reruns.comparison import Comparison, Event
from fitsheet.describe.reruns.wording import Row, rows, sentences
from fitsheet.errors import printable

MOST_MODELS = 5
LONGEST_LINE = 600
# What is still worth a count among the models that are not listed.
_COUNTED = {
    Event.UNFITTED: "could not be fitted",
    Event.SIGN: "changed sign",
    Event.TAKES_IN: "became unclear",
    Event.LEAVES_OUT: "became clear",
    Event.WORSE_MARK: "got a worse mark",
}


def terminal_lines(comparison: Comparison) -> list[str]:
    """Return the lines on the most serious movements, and one that counts the rest."""
    lines = []
    for movement in comparison.movements[:MOST_MODELS]:
        lines.append(" ".join([f"  {movement.name}:", *sentences(movement)]))
        lines += [f"    {row.label}: {_values(row)}" for row in rows(movement) if row.is_essential]
    rest = comparison.movements[MOST_MODELS:]
    if rest:
        tallies = {
            words: sum(event in movement.events for movement in rest) for event, words in _COUNTED.items()
        }
        details = "".join(f"; {tally:,} {words}" for words, tally in tallies.items() if tally)
        lines.append(f"  and {len(rest):,} more{details}. `fitsheet diff` lists all, given the old reports/.")
    return [printable(re.sub(r"\s", " ", line), LONGEST_LINE) for line in lines]


def _values(row: Row) -> str:
    if row.old is None:
        return f"now {row.new}"
    if row.new is None:
        return f"was {row.old}"
    return f"still {row.new}" if row.old == row.new else f"{row.old} -> {row.new}"

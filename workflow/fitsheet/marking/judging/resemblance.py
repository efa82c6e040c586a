"""Find students whose answers fit the data of another paper, and not their own."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from fitsheet.marking.judging.numbers import Unreadable, read_number
from fitsheet.marking.results import Resemblance, Script
from fitsheet.record.papers import Paper

# In a large class a few answers fit some other key by chance, so this many must, and this share of those
# that the student's own key rejects.
FEWEST_ITEMS = 3
LEAST_SHARE = 2 / 3


class _Ranges:
    """What each paper accepts for one item."""

    def __init__(self, ranges: Iterable[tuple[float, float, str]]) -> None:
        self._ranges = sorted(ranges)
        self._lows = [low for low, _, _ in self._ranges]
        self._widest = max(high - low for low, high, _ in self._ranges)

    def accepting(self, value: float) -> set[str]:
        """Return the papers that accept a value."""
        near = self._ranges[
            bisect_left(self._lows, value - 2 * self._widest) : bisect_right(self._lows, value)
        ]
        return {paper for _, high, paper in near if value <= high}


def resemblances(scripts: Iterable[Script], papers: Mapping[str, Paper]) -> list[Resemblance]:
    """Return each student's closest fit to another paper, if it is close. `papers` go by their stems."""
    by_item: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
    for stem, paper in papers.items():
        for item in paper.items:
            by_item[item.item_id] += [(low, high, stem) for low, high in item.ranges]
    ranges = {item_id: _Ranges(accepted) for item_id, accepted in by_item.items() if accepted}

    found = []
    for script in scripts:
        rejected = dict(_rejected_numbers(script, papers[script.paper]))
        fitting = defaultdict(list)
        for item_id, values in rejected.items():
            for stem in set().union(*map(ranges[item_id].accepting, values)) - {script.paper}:
                fitting[stem].append(item_id)
        best = max(sorted(fitting), key=lambda stem: len(fitting[stem]), default=None)
        if best and len(fitting[best]) >= max(FEWEST_ITEMS, LEAST_SHARE * len(rejected)):
            found.append(Resemblance(id=script.id, other=str(papers[best].holder), item_ids=fitting[best]))
    return found


def _rejected_numbers(script: Script, paper: Paper) -> Iterator[tuple[str, list[float]]]:
    """Copied answers can follow from one another, so those that were carried count too."""
    items = {item.item_id: item for item in paper.items if item.ranges}
    for mark in script.marks:
        if mark.item_id in items and mark.outcome in ("wrong", "mistake", "carried"):
            item = items[mark.item_id]
            with suppress(Unreadable):
                yield (
                    item.item_id,
                    list(map(float, read_number(mark.response, item.unit, item.value or 0).readings)),
                )

"""What a class is marked against: each paper as it went out, and the items that no longer count."""

from fitsheet.record.papers import WRITTEN, Paper
from fitsheet.results.base import Result


class Scheme(Result):
    """The papers of one document. Both fields go by the stem of a paper's holder."""

    papers: dict[str, Paper] = {}
    # The ids of the items that a paper has, but that count for nobody.
    dropped: dict[str, list[str]] = {}

    def add(self, composed: Paper, issued: Paper | None) -> None:
        """Add a paper as it was `issued`, or else as the build has `composed` it.

        A dropped item stays on it, so that an error there is still carried forward.
        """
        whole = composed.whole or composed
        paper = issued if issued and _can_mark(issued, whole) else whole
        counted = {item.item_id: item for item in composed.items}
        for item in paper.items:
            in_key = counted.get(item.item_id, item)
            item.label = in_key.label
            if paper is whole:
                item.ranges = in_key.ranges
                item.mistakes = in_key.mistakes
        paper.editions = composed.editions
        stem = composed.holder.stem
        self.papers[stem] = paper
        self.dropped[stem] = [item.item_id for item in paper.items if item.item_id not in counted]


def _can_mark(issued: Paper, whole: Paper) -> bool:
    """A record lacks the working of an item that was dropped before it was issued or corrected."""
    worked = {item.item_id for item in issued.items if item.step is not None}
    needed = {item.item_id for item in whole.items if item.step is not None}
    return bool(issued.items) and not issued.is_partial and needed <= worked and _ids(whole) <= _ids(issued)


def _ids(paper: Paper) -> set[str]:
    """A model answer that carries no points is prose, which may be added at any time."""
    return {item.item_id for item in paper.items if item.kind != WRITTEN or item.points}

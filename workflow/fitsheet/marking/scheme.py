"""What a class is marked against: each paper as it went out, and the items that no longer count."""

from fitsheet.record.papers import Paper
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
        counted = {item.item_id: item for item in composed.items}
        is_on_record = issued is not None and bool(issued.items) and not issued.is_partial
        paper = issued if issued and is_on_record else composed.whole or composed
        for item in paper.items:
            in_key = counted.get(item.item_id, item)
            item.label = in_key.label
            if not is_on_record:
                item.ranges = in_key.ranges
                item.mistakes = in_key.mistakes
        stem = composed.holder.stem
        self.papers[stem] = paper
        self.dropped[stem] = [item.item_id for item in paper.items if item.item_id not in counted]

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

        The build has the last word only on which items count, and on what they are called.
        """
        labels = {item.item_id: item.label for item in composed.items}
        paper = issued if issued and issued.items and not issued.is_partial else composed
        for item in paper.items:
            item.label = labels.get(item.item_id, item.label)
        stem = composed.holder.stem
        self.papers[stem] = paper
        self.dropped[stem] = [item.item_id for item in paper.items if item.item_id not in labels]

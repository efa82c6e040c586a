"""Hold the papers of a build against the record, or in a clone against the seal."""

from collections.abc import Sequence

from fitsheet import formatting as fmt
from fitsheet.document.layout import in_order, question_of
from fitsheet.errors import InputError, listing
from fitsheet.record.differences import Difference, differences, is_replaced, struck_numbers, summary, ways_on
from fitsheet.record.holder import ISSUED, Holder
from fitsheet.record.papers import Paper
from fitsheet.record.store import UNKNOWN_DIGESTS, IssuedSet, Seal, seal_path

_MOST_NAMED = 4


def check(issued: IssuedSet, papers: Sequence[Paper], shows_ranges: bool) -> list[str]:
    """Raise an InputError unless these papers are as they were issued, and return any remarks on them."""
    if issued.damage:
        raise InputError(issued.damage)
    if not issued.index:
        return _check_against_seal(issued, papers, shows_ranges)
    found = changed_papers(issued, papers)
    if found:
        raise InputError(refusal(issued, found))
    return _remarks(issued, issued.index.seal, papers)


def check_shared_data(issued: IssuedSet, fits: Sequence[str]) -> None:
    """Raise an InputError if the data that all of a set's students download now give other fits."""
    if issued.seal and is_replaced(issued.seal.common_fits, fits):
        problem = (
            f"{issued.name} has been issued, and the shared data that it uses, or their model, have changed."
        )
        raise InputError("\n".join([problem, *ways_on(issued.name)]))


def check_answered(issued: IssuedSet, changed: Sequence[Holder], responses: str) -> None:
    """Raise an InputError if any of these papers, whose answers a build would change, is not on record."""
    name = issued.name
    sealed = issued.seal.papers if issued.seal else {}
    unrecorded = [
        holder
        for holder in changed
        if holder.kind != "bank" and holder.stem not in sealed and not is_recorded(issued, holder)
    ]
    if unrecorded:
        raise InputError(
            f"{name} has responses in {responses}, and this would change the answers that they are marked "
            f"against, for {listing(unrecorded, _MOST_NAMED)}.\n"
            f"If students hold the papers in reports/, undo the edit and record them: fitsheet issue {name}\n"
            f"To correct their key after that, make the edit again and run: fitsheet issue {name} --correct\n"
            f"If the responses are to other papers, move {responses} away and build."
        )


def is_recorded(issued: IssuedSet, holder: Holder) -> bool:
    """Say whether the record has this holder's paper, and `redraw` has not since asked for another."""
    recorded = issued.holders.get(holder.stem)
    return bool(recorded and recorded.redraw == holder.redraw)


def changed_papers(issued: IssuedSet, papers: Sequence[Paper]) -> dict[Holder, list[Difference]]:
    """Return the differences of each of these papers that is not as it was recorded."""
    found = {
        paper.holder: differences(issued.paper(paper.holder), paper)
        for paper in papers
        if is_recorded(issued, paper.holder)
    }
    return {holder: changes for holder, changes in found.items() if changes}


def refusal(issued: IssuedSet, found: dict[Holder, list[Difference]]) -> str:
    """Return the message that stops a build which would change these papers."""
    lines = [f"{issued.name} has been issued, and this would change {fmt.count(len(found), 'paper')}:"]
    lines += summary(found)
    if issued.index and any(holder.stem in issued.index.partial for holder in found):
        lines.append(
            "An earlier release issued it, so the upgrade may be the cause. Questions now use the textbook's "
            'standard errors; for robust ones as before, take the model as `models.NAME.using("leading")`.'
        )
    return "\n".join([*lines, *ways_on(issued.name, list(found.values()))])


def _check_against_seal(issued: IssuedSet, papers: Sequence[Paper], shows_ranges: bool) -> list[str]:
    name = issued.name
    sealed = issued.seal.papers if issued.seal else {}
    pairs = [(paper, sealed[paper.holder.stem]) for paper in papers if paper.holder.stem in sealed]
    differing = [paper.holder for paper, (substance, _) in pairs if paper.digests[0] != substance]
    if differing:
        raise InputError(
            f"{name} has been issued, and this copy of the project does not give "
            f"{listing(differing, _MOST_NAMED)} as {seal_path(name)} seals it.\n"
            f"Undo the edit, or copy in the record, {ISSUED / name}/, which git ignores. A build that has "
            f"the record says what differs, and offers `fitsheet issue {name} --correct`.\n"
            f"If the set is over: fitsheet issue {name} --retire"
        )
    if shows_ranges and any(paper.digests != digests for paper, digests in pairs):
        raise InputError(
            f"{name} has been issued. This copy of the project gives its answers, but not the accepted "
            "ranges that they went out with, which only the record has. To build its key, copy in "
            f"{ISSUED / name}/."
        )
    return [f"{name} is issued, and matches its seal in {fmt.count(len(pairs), 'paper')}."] if pairs else []


def _remarks(issued: IssuedSet, seal: Seal, papers: Sequence[Paper]) -> list[str]:
    name = issued.name
    holders = [paper.holder for paper in papers]
    kept = [holder for holder in holders if is_recorded(issued, holder)]
    redrawn = [
        holder for holder in holders if holder.stem in issued.holders and not is_recorded(issued, holder)
    ]
    remarks = []
    if kept:
        remarks.append(f"{name} is issued, and matches its record in {fmt.count(len(kept), 'paper')}.")
    struck: set[str] = set()
    for paper in papers:
        if is_recorded(issued, paper.holder):
            struck |= struck_numbers(issued.paper(paper.holder), paper)
    if struck:
        numbers = sorted((number for number in struck if question_of(number) not in struck), key=in_order)
        remarks.append(
            f"Struck from its key, while the others keep their numbers: Question {listing(numbers)}."
        )
    dropped = sorted({item_id for paper in papers for item_id in paper.layout.dropped_items})
    if dropped:
        remarks.append(f"Struck from its key, while the other items keep their points: {listing(dropped)}.")
    if redrawn:
        remarks.append(f"`redraw` has replaced the issued paper of {listing(redrawn, _MOST_NAMED)}.")
    if len(kept) < len(holders):
        remarks.append(f"To record the other {len(holders) - len(kept):,} too: fitsheet issue {name}")
    elif not seal.has_students and any(_is_behind(seal, paper) for paper in papers):
        remarks.append(f"A clone would refuse this edit of {name}. To seal it: fitsheet issue {name}")
    return remarks


def _is_behind(seal: Seal, paper: Paper) -> bool:
    sealed = seal.papers.get(paper.holder.stem, UNKNOWN_DIGESTS)
    return sealed != UNKNOWN_DIGESTS and sealed != paper.digests

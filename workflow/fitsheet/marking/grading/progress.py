"""Say in a few lines how far a class's marking has come, and what waits for the instructor."""

from collections import Counter
from collections.abc import Sequence

from fitsheet import formatting as fmt
from fitsheet.errors import listing
from fitsheet.marking.results import WHOLE_PAPER, Marked, Notice, Script
from fitsheet.results.progress import Progress

MAX_NAMED = 5
MAX_LINE_LENGTH = 300


def progress(name: str, marked: Marked) -> Progress:
    """Return the final grades of a document, and what every build says of its marking."""
    scripts = marked.scripts
    grades = {
        script.id: f"{fmt.plain(script.total)} of {fmt.plain(script.out_of)}"
        for script in scripts
        if script.is_final
    }
    details = [*_waiting_lines(scripts), *_notice_lines(marked)]
    if not details:
        return Progress(grades=grades)
    headline = f"Marking {name}: {len(grades):,} of {fmt.count(len(scripts), 'grade')} final."
    return Progress(grades=grades, headline=headline, details=[_printable(line) for line in details])


def _waiting_lines(scripts: Sequence[Script]) -> list[str]:
    waiting = [
        (script.id, mark)
        for script in scripts
        for mark in script.marks
        if script.has_submission and mark.points is None and mark.out_of
    ]
    written = Counter(mark.item_id for _, mark in waiting if mark.outcome == "by_hand")
    unreadable = [f"{id} {mark.item_id}" for id, mark in waiting if mark.outcome == "unreadable"]
    absent = [script.id for script in scripts if not script.has_submission and not script.is_final]
    lines = []
    if written:
        counts = listing((f"{item_id} ({count:,})" for item_id, count in written.items()), MAX_NAMED)
        lines.append(f"Written answers that need points in `marks`: {counts}.")
    if unreadable:
        lines.append(f"Unreadable responses that need points in `marks`: {listing(unreadable, MAX_NAMED)}.")
    if absent:
        lines.append(
            f"No responses to mark: {listing(absent, MAX_NAMED)}. "
            f"A row such as {absent[0]},{WHOLE_PAPER},0 in `marks` gives a missing paper 0."
        )
    return lines


def _notice_lines(marked: Marked) -> list[str]:
    """Missing papers have a line of their own, and submissions that agree need nothing."""
    all_read = {
        script.id
        for script in marked.scripts
        if script.has_submission and not any(mark.outcome == "unreadable" for mark in script.marks)
    }
    notices = [
        notice
        for notice in marked.notices
        if notice.kind != "missing" and not (notice.kind == "repeated" and notice.id in all_read)
    ]
    lines = [_line(notice) for notice in notices[:MAX_NAMED]]
    if len(notices) > MAX_NAMED:
        lines.append(f"And {len(notices) - MAX_NAMED:,} more, which marks/summary.html lists.")
    return lines


def _line(notice: Notice) -> str:
    student = f"({notice.id})" if notice.id and notice.source else notice.id
    place = " ".join(filter(None, [notice.source[-MAX_LINE_LENGTH // 3 :], student]))
    return f"{place}: {notice.message}" if place else notice.message


def _printable(line: str) -> str:
    """A student's text or file name must not steer the terminal."""
    shortened = line if len(line) <= MAX_LINE_LENGTH else f"{line[:MAX_LINE_LENGTH]}…"
    return "".join(letter if letter.isprintable() else "?" for letter in shortened)

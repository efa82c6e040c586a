"""Take in a class's submissions one by one, and give each student at most one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from fitsheet import delimited
from fitsheet.config.student import Student
from fitsheet.errors import listing
from fitsheet.marking.collecting.matching import ClassList, Names, Sender
from fitsheet.marking.results import Collected, Notice, NoticeKind, Submission
from fitsheet.record.papers import Item, Paper

MAX_RESPONSE_LENGTH = 20_000
# By the stem of a paper's holder, the ids of its items that count for nobody.
Dropped = Mapping[str, Collection[str]]


class Intake:
    """The papers that went out, and what has come back so far."""

    def __init__(self, students: Sequence[Student], papers: Sequence[Paper], dropped: Dropped) -> None:
        self.class_list = ClassList(students)
        self.dropped = dropped
        # By the id of the student or version that each is for. A plain worksheet's is "".
        self.papers = {paper.holder.id: paper for paper in papers if paper.holder.kind != "bank"}
        self.kind = next((paper.holder.kind for paper in self.papers.values()), "handout")
        self.versions = Names(self.papers if self.kind == "version" else ())
        self._submissions: dict[str, list[Submission]] = defaultdict(list)
        self._senders: dict[str, set[Sender]] = defaultdict(set)
        self._notices: list[Notice] = []
        self._not_forms: list[Notice] = []

    @property
    def items(self) -> list[Item]:
        """Those of every paper."""
        return [item for paper in self.papers.values() for item in paper.items]

    def paper_of(self, id: str, version: str) -> Paper | None:
        """Return the paper that a student had, given its version if it is an exam."""
        return self.papers.get(id if self.kind == "student" else version)

    def counts(self, item: Item, paper: Paper) -> bool:
        """Say whether an item of a paper needs a response, as any does that is not dropped."""
        return item.item_id not in self.dropped.get(paper.holder.stem, ())

    def notice(self, kind: NoticeKind, message: str, source: str, id: str = "") -> None:
        """Note something that the instructor must look at."""
        self._notices.append(Notice(kind=kind, id=id, source=source, message=message))

    def not_a_form(self, message: str, source: str, id: str) -> None:
        """Note a file such as a photograph. It needs no notice of its own if its student has a submission."""
        self._not_forms.append(Notice(kind="other", id=id, source=source, message=message))

    def add(self, submission: Submission, sender: Sender | None = None) -> None:
        """Take in one row or form. `sender` is whoever the LMS says uploaded it."""
        if sender:
            self._senders[submission.id].add(sender)
        for item_id, response in submission.responses.items():
            if len(response) > MAX_RESPONSE_LENGTH:
                submission.responses[item_id] = response[:MAX_RESPONSE_LENGTH]
                problem = f"is cut short at {MAX_RESPONSE_LENGTH:,} characters."
                submission.doubts[item_id] = f"It {problem}"
                message = (
                    f"The response to {item_id} {problem} Read it there, and give its points in `marks`."
                )
                self.notice("other", message, submission.source, submission.id)
        self._submissions[submission.id].append(submission)

    def close(self, file: str) -> Collected:
        """Return all that came in, with a notice for each student from whom nothing did."""
        joined = (self._joined(self._submissions[id]) for id in sorted(self._submissions))
        submissions = [submission for submission in joined if submission]
        submitted = {submission.id for submission in submissions}

        self._notices += [notice for notice in self._not_forms if notice.id not in submitted]
        extras = [notice.source for notice in self._not_forms if notice.id in submitted]
        if extras:
            message = (
                f"Some students who are marked also sent files that are not read: {listing(extras)}. "
                "Look at them if they may hold answers."
            )
            self.notice("other", message, file)

        explained = submitted | {notice.id for notice in self._notices}
        for id in self.class_list.students:
            if id not in explained:
                fix = f"Add them to {file}, or give points in `marks`."
                self.notice("missing", f"No responses were found for this student. {fix}", "", id)
        if not submissions and not self._notices:
            self.notice("other", "It holds no responses yet. Add them, or check `responses`.", file)
        return Collected(submissions=submissions, notices=self._notices)

    def _joined(self, submissions: list[Submission]) -> Submission | None:
        """One student's submissions as one. Nothing says which is the last, so none is preferred."""
        first, *others = submissions
        if not others:
            return first
        sources = listing((submission.source for submission in submissions), most=5).replace(
            ", line", " line"
        )
        repeated = f"This student has {len(submissions)} submissions"
        versions = sorted({submission.version for submission in submissions})
        if len(versions) > 1:
            message = f"{repeated}, for versions {listing(versions)}, so none is marked. Keep the right one."
            self.notice("repeated", message, sources, first.id)
            return None

        joined = Submission(id=first.id, version=first.version, source=sources)
        written: dict[str, list[str]] = defaultdict(list)
        for submission in submissions:
            joined.doubts |= submission.doubts
            for item_id, response in submission.responses.items():
                written[item_id] += submission.conflicts.get(item_id, [response])
        for item_id, responses in written.items():
            record(joined, item_id, responses)

        if len(self._senders[first.id]) > 1:
            fix = "Remove all but the student's own, and ask the others for theirs."
            message = f"Different people handed in this student's sheet. {fix}"
            self.notice("other_paper", message, sources, first.id)
        elif joined.conflicts:
            message = (
                f"{repeated}, which differ in {listing(joined.conflicts)}. "
                "Remove all but the one that counts, or give those items' points in `marks`."
            )
            self.notice("repeated", message, sources, first.id)
        else:
            message = f"{repeated}. They agree, so they are marked as one, and nothing needs doing."
            self.notice("repeated", message, sources, first.id)
        return joined


def record(submission: Submission, item_id: str, responses: Sequence[str]) -> None:
    """Enter a student's responses to one item. They conflict if they differ in more than case and spacing."""
    distinct: dict[str, str] = {}
    for response in responses:
        distinct.setdefault(delimited.tidy(response).casefold(), response)
    submission.responses[item_id] = responses[0]
    if len(distinct) > 1:
        submission.conflicts[item_id] = list(distinct.values())


def is_empty(responses: Collection[str]) -> bool:
    """Say whether nothing at all was written."""
    return not any(response.strip() for response in responses)

"""Take in the files of a folder or zip: filled-in forms, and the table of any that had to be typed."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePath

from fitsheet.errors import listing, printable
from fitsheet.marking.collecting import from_table
from fitsheet.marking.collecting.bundles import File
from fitsheet.marking.collecting.forms import FilledForm, FormError, read_form
from fitsheet.marking.collecting.headers import Headers
from fitsheet.marking.collecting.intake import Intake, is_empty
from fitsheet.marking.collecting.matching import sender_of
from fitsheet.marking.collecting.tables import parse_table
from fitsheet.marking.results import NoticeKind, Submission
from fitsheet.record.papers import Paper
from fitsheet.results.stamp import Stamp

_TABLE_STEM = "responses"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_PDF_SIGNATURE = b"%PDF-"
_SIGNATURE_WITHIN = 1024
_ASK_AGAIN = "Ask for the saved form itself, or type its answers into a table."
_ASK_FOR_ANOTHER = "Ask the student for the right sheet, or give points in `marks`."


def take_files(files: Iterator[File], document: str, headers: Headers, intake: Intake) -> None:
    """Add each file's submission to the intake, or a notice of why it has none."""
    first_two = list(islice(files, 2))
    for file in chain(first_two, files):
        if _is_table(file, is_alone=len(first_two) == 1):
            table = parse_table(file.content, file.name, headers.is_header, from_table.WANTED)
            from_table.take_table(table, headers, intake)
        else:
            _Upload(file, document, intake).take()


def _is_table(file: File, is_alone: bool) -> bool:
    """A table may answer for anyone, so none is read that came through the LMS or lies further in.

    Google Forms gives its table in a zip of its own.
    """
    name = PurePath(file.parts[0].lower())
    if file.problem or len(file.parts) > 1 or sender_of(file.parts[0]):
        return False
    return name.suffix in _TABLE_SUFFIXES and (is_alone or name.stem == _TABLE_STEM)


class _Upload:
    """One student's file, with what its name says of who sent it."""

    def __init__(self, file: File, document: str, intake: Intake) -> None:
        self.file = file
        self.document = document
        self.intake = intake
        self.class_list = intake.class_list
        # The LMS gives the outermost name, and the student those within it.
        senders = [sender for sender in map(sender_of, file.parts) if sender]
        self.sender = senders[0] if senders else None
        self.sender_id = self.class_list.find_sender(self.sender) if self.sender else None

    def take(self) -> None:
        """Add the file's submission, or a notice of why it has none."""
        form = self._form()
        if not form:
            return
        if (form.stamp.document, form.stamp.kind) != (self.document, self.intake.kind):
            name = printable(form.stamp.document, most=60)
            other = "another kind of sheet" if name == self.document else f"a sheet of '{name}'"
            self._refuse("other_paper", f"It is {other}.", _ASK_FOR_ANOTHER, self._whose(form.stamp))
            return
        if is_empty(form.responses.values()):
            problem = "None of its fields is filled in, as happens when a form is not saved."
            self._refuse(
                "other", problem, "Ask for it again, or give points in `marks`.", self._whose(form.stamp)
            )
            return
        id = self._student(form)
        paper = self._paper(form, id) if id else None
        if id and paper:
            self._add(form, id, paper)

    def _form(self) -> FilledForm | None:
        is_pdf = _PDF_SIGNATURE in self.file.content[:_SIGNATURE_WITHIN]
        if self.file.problem:
            self._refuse("damaged", self.file.problem, _ASK_AGAIN, self._whose())
        elif not is_pdf and not self.file.name.lower().endswith(".pdf"):
            self.intake.not_a_form(f"It is not a PDF form. {_ASK_AGAIN}", self.file.name, self._whose())
        else:
            try:
                return read_form(self.file.content)
            except FormError as error:
                self.intake.notice(error.kind, str(error), self.file.name, self._whose(error.stamp))
        return None

    def _whose(self, stamp: Stamp | None = None) -> str:
        """The student whom a notice concerns. A file's own name is too weak a sign to give marks by."""
        if self.sender_id or not self.class_list.students:
            return self.sender_id or ""
        names = [stamp.id] if stamp and stamp.kind == "student" else []
        names += [PurePath(part).stem for part in reversed(self.file.parts)]
        return next(filter(None, map(self.class_list.find, names)), "")

    def _student(self, form: FilledForm) -> str | None:
        """The student that both the form and the LMS allow."""
        id = self.class_list.find(form.student_id, has_its_zeros=True)
        if id and self.sender_id and id != self.sender_id:
            problem = f"It came from student {self.sender_id}, but is the sheet of student {id}."
            fix = "Ask for their own. To count it for the other student, add a copy under a plain name."
            self._refuse("other_paper", problem, fix, self.sender_id)
            return None
        # A mistyped id does no harm if the LMS says who it was.
        if not id and form.stamp.kind != "student":
            id = self.sender_id
        if not id:
            is_typed = form.stamp.kind != "student"
            fix = "Type the right id into the form, and save it." if is_typed else "Check the roster."
            self._refuse("unknown_id", self.class_list.why_unknown(form.student_id), fix, self._whose())
        return id

    def _paper(self, form: FilledForm, id: str) -> Paper | None:
        paper = self.intake.paper_of(id, form.version)
        if paper:
            problem = form.difference_from(paper)
        elif form.version:
            problem = f"It is version '{printable(form.version, most=60)}', which the exam does not have."
        else:
            problem = "No sheet was issued to this student."
        if problem:
            self._refuse("other_paper", problem, _ASK_FOR_ANOTHER, id)
            return None
        return paper

    def _add(self, form: FilledForm, id: str, paper: Paper) -> None:
        source = self.file.name
        read = [item.item_id for item in paper.items if item.item_id in form.responses]
        responses = {item_id: form.responses[item_id] for item_id in read}
        self.intake.add(
            Submission(id=id, version=form.version, source=source, responses=responses), self.sender
        )

        unread = [
            item.item_id
            for item in paper.items
            if item.item_id not in read and self.intake.counts(item, paper)
        ]
        if unread:
            problem = f"No field gives a response to {listing(unread)}, which may be written on the page."
            self.intake.notice("other", f"{problem} Look at it, and give the points in `marks`.", source, id)
        if self.sender and not self.sender_id and not self.class_list.may_be(self.sender, id):
            name = printable(self.sender.name, most=60)
            problem = f"It is marked as student {id}'s, but came from '{name}', who is not on the roster."
            self.intake.notice("other", f"{problem} Check that they are the same person.", source, id)

    def _refuse(self, kind: NoticeKind, problem: str, fix: str, id: str) -> None:
        self.intake.notice(kind, f"This file is not marked. {problem} {fix}", self.file.name, id)

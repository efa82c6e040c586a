"""A small class and its papers, for the tests of collecting."""

from fitsheet.config.student import Student
from fitsheet.record.holder import Holder
from fitsheet.record.papers import Item, Paper

STUDENTS = [
    Student(id="0042", name="Zoë North", email="north@example.edu", participant="11"),
    Student(id="ab7", name="South, Sam", email="south@example.edu", participant="12"),
]
ITEMS = [
    Item(item_id="1-1", kind="numeric", label="Slope", answer="0.5", value=0.5, ranges=[(0.49, 0.51)]),
    Item(item_id="1-2", kind="one", label="Choice", answer="B", options=["Up", "Down"], correct=[1]),
    Item(item_id="2-written", kind="written", label="Written answer", answer="So."),
]
PERSONAL = [Paper(holder=Holder("student", student.id), items=ITEMS) for student in STUDENTS]
EXAM = [Paper(holder=Holder("version", version), items=ITEMS) for version in "AB"]
WORKSHEET = [Paper(holder=Holder("handout"), items=ITEMS)]


def worksheet_of(*item_ids):
    items = [Item(item_id=item_id, kind="numeric", answer="1") for item_id in item_ids]
    return [Paper(holder=Holder("handout"), items=items)]


def responses_of(collected):
    """Each student's responses, in the order of their paper."""
    return {submission.id: list(submission.responses.values()) for submission in collected.submissions}


def notices_of(collected):
    return [(notice.kind, notice.id) for notice in collected.notices]

"""Hash what a student is given, so that a form can say which paper it is without telling of its answers."""

import re
from collections import defaultdict

from fitsheet import files
from fitsheet.document import tree
from fitsheet.document.tree import Blank, Choice, Document, Part, Question, find, plain
from fitsheet.results.stamp import Edition

_HASH_LENGTH = 8
_NUMBER = re.compile(r"[−-]?\d[\d,]*(?:\.\d+)?(?<!,)")
# A part has a hash of its own. The numbers in the others are not data.
_LEFT_OUT = (Part, tree.Reference, tree.Image)


def edition_of(term: str, data_hashes: list[str], student_copy: Document | None) -> Edition:
    """Return the hashes of a paper's term and data and, given the students' copy, of each question.

    A question's covers its numbers, its items and their options, and so outlasts a change of prose.
    """
    parts: dict[str, object] = {"term": term, "data": sorted(set(data_hashes))}
    if student_copy:
        items = defaultdict(list)
        for item in find(student_copy.body, (Blank, Choice)):
            options = [plain(option) for option in item.options] if isinstance(item, Choice) else []
            if item.kind != "written":
                items[item.number].append((item.item_id, item.kind, options))
        parts["the items outside the questions"] = items[""]
        for question in find(student_copy.body, (Question, Part)):
            numbers = _NUMBER.findall(plain([tree.Paragraph(question.title), *question.body], _LEFT_OUT))
            parts[f"question {question.number}"] = (sorted(set(numbers)), items[question.number])
    return {name: files.digest(part)[:_HASH_LENGTH] for name, part in parts.items()}

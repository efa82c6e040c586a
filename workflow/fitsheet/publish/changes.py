"""A key's answers, for telling which ones a rebuild changed."""

import re

from fitsheet import files
from fitsheet.document.tree import Blank, Document, Image, Maths, Solution, find, plain
from fitsheet.writers.gradebook import answer_rows

_SIGNED_NUMBER = re.compile(r"[−-]?\d(?:[\d,]*\d)?(?:\.\d+)?")


def _numbers(node: Solution | Blank) -> list[str]:
    return _SIGNED_NUMBER.findall(plain([node], (Image, Maths)))


def answers(key: Document, name: str) -> dict[str, str]:
    """By a label that stays the same from build to build."""
    rows = answer_rows(key)
    facts = {f"{name}, question {row['question']}, {row['item']}": row["answer"] for row in rows}
    with_blanks = {row["question"] for row in rows} - {""}
    for index, solution in enumerate(find([key], Solution), 1):
        if solution.number not in with_blanks:
            label = f"question {solution.number}" if solution.number else f"answer {index}"
            facts[f"{name}, {label}"] = "; ".join(_numbers(solution))
    return facts


def answers_hash(key: Document) -> str:
    """Rewording leaves it as it is."""
    in_words = {number for node in find([key], (Solution, Blank)) for number in _numbers(node)}
    return files.digest([row["answer"] for row in answer_rows(key)], sorted(in_words))

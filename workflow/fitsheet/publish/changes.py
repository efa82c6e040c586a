"""Summarise a key's answers, so as to tell which ones a rebuild changed."""

import re

from fitsheet import files
from fitsheet.document.tree import Blank, Choice, Document, Image, Maths, Reference, Solution, find, plain
from fitsheet.writers.gradebook import answer_rows

_SIGNED_NUMBER = re.compile(r"[−-]?\d(?:[\d,]*\d)?(?:\.\d+)?")
_DIGIT_IN_A_SYMBOL = re.compile(r"(?<=[A-Za-z}])[_^](?:\d|\{\d\})")
# The columns of answers.csv that can change while every response is marked as before.
_WORDING_COLUMNS = ("item", "unit", "common_mistakes")


def _numbers(node: Solution) -> list[str]:
    return _SIGNED_NUMBER.findall(plain([node], without=(Image, Maths)))


def answers(key: Document, name: str) -> dict[str, str]:
    """Return the answers of the document `name`, by labels that stay the same from build to build.

    A question that has no blanks or choices is summed up by the numbers in its answer block.
    """
    rows = answer_rows(key)
    facts = {f"{name}, question {row['question']}, {row['item']}": row["answer"] for row in rows}
    with_blanks = {row["question"] for row in rows} - {""}
    for index, solution in enumerate(find([key], Solution), 1):
        if solution.number not in with_blanks:
            label = f"question {solution.number}" if solution.number else f"answer {index}"
            facts[f"{name}, {label}"] = "; ".join(_numbers(solution))
    return facts


def answers_hash(key: Document) -> str:
    """Return a hash of what a key accepts and of the numbers in its working, which rewording leaves alone."""
    marked = [
        {column: cell for column, cell in row.items() if column not in _WORDING_COLUMNS}
        for row in answer_rows(key)
    ]
    unmarked: list[object] = []
    for node in find([key], (Solution, Blank, Choice)):
        if isinstance(node, Choice):
            # The same letter is another answer once it stands for another option.
            unmarked.append([plain(node.options[index]) for index in node.correct])
        elif isinstance(node, Solution):
            unmarked.append([node.number, _numbers_in_working(node)])
        elif node.kind == "written":
            unmarked.append(plain(node.answer))
    return files.digest(marked, unmarked)


def _numbers_in_working(solution: Solution) -> list[str]:
    """Those in formulas count too, but not the 1 of b_1, the 2 of R^2 or the number of a table."""
    text = _DIGIT_IN_A_SYMBOL.sub("", plain([solution], without=(Image, Reference)))
    return sorted(set(_SIGNED_NUMBER.findall(text)))

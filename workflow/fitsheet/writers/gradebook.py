"""Write answers.csv, the spreadsheet of every student's answers."""

from collections.abc import Iterable, Mapping

from fitsheet import formatting as fmt
from fitsheet.document.tree import Blank, Choice, Document
from fitsheet.writers.items import Item, choice_answer, items
from fitsheet.writers.rules import number_rule, text_rule
from fitsheet.writers.spreadsheets import ID_AS_TEXT, text_cell, write_table

COLUMNS = (
    "id",
    "name",
    "question",
    "item",
    "answer",
    "tolerance",
    "unit",
    "points",
    "common_mistakes",
    "also_accept",
    ID_AS_TEXT,
    "item_id",
    "lowest",
    "highest",
)
_TEXT_COLUMNS = ("name", "item", "unit", "common_mistakes", "also_accept")


def answer_rows(key: Document, with_written: bool = False) -> list[dict[str, str]]:
    """Return a row for each blank and choice of a key, in the order of the sheet.

    `with_written` adds one for each written answer, and then the points add up to the sheet's.
    Beside its columns, a row has the `kind` of its blank or choice.
    """
    return [_row(item) for item in items(key) if item.node or with_written]


def _row(item: Item) -> dict[str, str]:
    row = {
        "question": item.question,
        "item": item.label,
        "item_id": item.id,
        "points": fmt.plain(float(item.points)),
        "kind": item.kind,
    }
    if isinstance(item.node, Blank):
        return row | _blank_columns(item.node)
    return row | {"answer": choice_answer(item.node) if isinstance(item.node, Choice) else item.model_answer}


def _blank_columns(blank: Blank) -> dict[str, str]:
    if blank.kind != "numeric":
        answer, *synonyms = text_rule(blank).wordings
        return {"answer": answer, "unit": blank.unit, "also_accept": "; ".join(synonyms)}
    rule = number_rule(blank)
    return {
        "answer": f"{rule.value:f}",
        "unit": blank.unit,
        "lowest": f"{rule.accepted.low:f}",
        "highest": f"{rule.accepted.high:f}",
        "tolerance": f"{rule.margin:f}",
        "also_accept": "; ".join(f"from {low:f} to {high:f}" for low, high in rule.beyond_margin),
        "common_mistakes": "; ".join(f"{name}: {value:f}" for name, value in rule.mistakes.items()),
    }


def answers_csv(rows: Iterable[Mapping[str, str]]) -> bytes:
    """Return the file of these rows from `answer_rows`, to which each student's id and name are added."""
    return write_table(COLUMNS, map(_cells, rows))


def _cells(row: Mapping[str, str]) -> dict[str, str]:
    cells = {column: row.get(column, "") for column in COLUMNS}
    cells[ID_AS_TEXT] = text_cell(row["id"])
    for column in _TEXT_COLUMNS:
        cells[column] = text_cell(cells[column])
    if row["kind"] in ("text", "written"):
        cells["answer"] = text_cell(row["answer"])
    return cells

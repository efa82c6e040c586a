"""A key's markable answers, as data."""

from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.render.draft import Draft

COLUMNS = ("question", "item", "answer", "tolerance", "unit", "points", "common_mistakes")


@dataclass(frozen=True)
class Item:
    """One number or choice. The blanks of a part share its points equally."""

    field: dict[str, Any]
    points: Fraction


def items(key: Draft) -> list[Item]:
    points = {
        node.data["number"]: Fraction(str(node.data["points"])) for node in key.find("question", "part")
    }
    fields = [node.data for node in key.find("field") if node.data["type"] != "text"]
    shares = {number: sum(field["number"] == number for field in fields) for number in points}
    return [
        Item(field, points[field["number"]] / shares[field["number"]] if field["number"] else Fraction())
        for field in fields
    ]


def answer_rows(key: Draft) -> list[dict[str, str]]:
    rows = []
    for item in items(key):
        field = item.field
        is_choice = field["type"] == "choice"
        values = (
            field["number"],
            key.plain(field["label"]) or ("Choice" if is_choice else f"Blank {field['index']}"),
            ascii_uppercase[field["correct"]] if is_choice else fmt.plain(field["value"]),
            "" if is_choice else fmt.plain(field["tolerance"]),
            key.plain(field.get("unit", "")),
            fmt.plain(round(float(item.points), 4)),
            "; ".join(
                f"{mistake['name']}: {fmt.plain(mistake['value'])}" for mistake in field.get("mistakes", [])
            ),
        )
        rows.append(dict(zip(COLUMNS, values, strict=True)))
    return rows

"""What differs between two folders of reports, as Markdown."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from fitsheet import formatting as fmt
from fitsheet.describe.reruns.comparison import Comparison, Movement
from fitsheet.describe.reruns.wording import counts, rows, sentences

ABSENT = "—"
_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>|&$\#]
    | (?<![^\W_]) _ | _ (?![^\W_])  # Within a word, an underscore is only itself.
    | (?<![ ]) ~ | ~ (?![ ])        # So is a tilde between spaces.
    """,
    re.VERBOSE,
)


def as_markdown(comparison: Comparison, paths: Mapping[str, Sequence[str]], cautions: Sequence[str]) -> str:
    """Return a section on the models and one on the files, whose `paths` are grouped by their fate."""
    blocks = ["## What moved", *map(_text, cautions)]
    if comparison.movements or comparison.unchanged:
        blocks.append(counts(comparison))
    else:
        blocks.append("Neither folder has a model's results.")
    for movement in comparison.movements:
        blocks += _model_blocks(movement)

    blocks.append("## Other files")
    for fate, listed in paths.items():
        if listed:
            blocks += [f"{fmt.count(len(listed), 'file')} {fate}:", _file_list(listed)]
    if not any(paths.values()):
        blocks.append("No other file differs.")
    return "\n\n".join(blocks)


def _model_blocks(movement: Movement) -> list[str]:
    blocks = [f"### {_text(movement.name)}"]
    said = sentences(movement)
    if said:
        blocks.append("\n".join(f"- {_text(sentence)}" for sentence in said))
    table = [
        f"| {_text(row.label)} | {_text(row.old or ABSENT)} | {_text(row.new or ABSENT)} |"
        for row in rows(movement)
    ]
    if table:
        blocks.append("\n".join(["| | Old | New |", "|---|---|---|", *table]))
    return blocks


def _file_list(paths: Sequence[str]) -> str:
    by_folder = defaultdict(list)
    for path in map(PurePosixPath, paths):
        by_folder[path.parent].append(path.name)
    lines = []
    for folder, names in by_folder.items():
        place = f"In {folder}/" if folder.name else "At the top"
        lines.append(f"- {_text(place)}: {_text(', '.join(names))}")
    return "\n".join(lines)


def _text(text: str) -> str:
    """Keep text on one line, and keep any of it from being read as markup."""
    one_line = "".join(letter if letter.isprintable() else " " for letter in text)
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}", one_line)

"""Stop a build whose public files would show an answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fitsheet.render import leaks
from fitsheet.render.draft import Draft


def refuse_leaks(handouts: Mapping[str, Mapping[str, Any]]) -> None:
    """Check every handout that has been built against every key that has."""
    secrets = {
        name: leaks.Secrets.of(key) for name, handout in handouts.items() if (key := _draft(handout["key"]))
    }
    for name, handout in handouts.items() if secrets else ():
        if not (student := _draft(handout["student"])):
            continue
        words, givens = student.plain(student.title + student.body), set(student.givens)
        for path, folder in handout["pages"].items():
            if not (folder / "job.done").exists():
                continue
            content = (folder / path).read_bytes()
            text = (
                words
                + "\n"
                + (leaks.pdf_text(content) if path.endswith(".pdf") else leaks.exposed_text(content.decode()))
            )
            for owner, answers in secrets.items():
                if owner == name:
                    leak = answers.find(text, givens)
                else:
                    # Between unrelated models a match is chance, unless the author typed it.
                    is_related = set(handout["subjects"]) & set(handouts[owner]["subjects"])
                    leak = answers.find(
                        text if is_related else handout["typed"], givens, figures=4, worked=False
                    )
                leaks.refuse(leak, f"reports/{path}", owner)


def _draft(folder: Path | None) -> Draft | None:
    return Draft.load(folder / "draft.json") if folder and (folder / "job.done").exists() else None

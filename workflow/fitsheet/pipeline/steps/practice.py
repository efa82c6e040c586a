"""The step that writes a practice page."""

from pathlib import PurePath

from fitsheet.document.layout import Layout
from fitsheet.document.tree import Document
from fitsheet.marking.judging import self_check
from fitsheet.pipeline.settings import Practice
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.publish.leaks import refuse_own_leaks
from fitsheet.record.holder import Holder
from fitsheet.record.keys import paper_of
from fitsheet.writers.practice import PracticeSet, practice_page


def page(inputs: Files, outputs: Files, settings: Practice) -> list[str]:
    """Write the page, and return its warnings. A set whose questions show their own answers is an error."""
    sets = [_read_set(inputs, settings, number) for number in range(1, len(settings.data_files) + 1)]
    html = practice_page(sets, self_check.CONSTANTS, read_theme(settings.page), settings.page.links)
    outputs["page"].write_bytes(html.encode())
    return [warning for practice_set in sets for warning in practice_set.key.warnings]


def _read_set(inputs: Files, settings: Practice, number: int) -> PracticeSet:
    student_copy = Document.load(inputs[f"{number} student"])
    key = Document.load(inputs[f"{number} key"])
    data = inputs.get(f"{number} data")
    shown_in = f"Before its solutions are opened, reports/public/{settings.name}.html"
    refuse_own_leaks(student_copy, key, shown_in, settings.name, is_drawn=bool(data))

    data_file = settings.data_files[number - 1]
    downloads = {data_file: data.read_bytes()} if data else {}
    if student_copy.script:
        downloads[f"{PurePath(data_file).stem}.{settings.script_suffix}"] = (
            f"{student_copy.script}\n".encode()
        )
    rules = self_check.rules(paper_of(key, Holder("handout"), Layout()))
    return PracticeSet(student_copy, key, rules, downloads)

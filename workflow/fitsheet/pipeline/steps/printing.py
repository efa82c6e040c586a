from fitsheet import files
from fitsheet.document.tree import Document, plain
from fitsheet.pipeline.fingerprint import fingerprint
from fitsheet.pipeline.settings import Page, Sheet
from fitsheet.pipeline.steps import Files, saved
from fitsheet.pipeline.steps.author import Author
from fitsheet.publish import exposure
from fitsheet.publish.changes import answers, answers_hash
from fitsheet.publish.leaks import refuse_own_leaks
from fitsheet.resources import RECORDS
from fitsheet.writers.gradebook import answer_rows
from fitsheet.writers.pdf import to_pdf

# Typesetting a formula is slow, so each is kept for as long as the code that set it.
FORMULAS = RECORDS / "formulas" / fingerprint("printing.pdf")


def pdf(inputs: Files, outputs: Files, settings: Page) -> list[str]:
    document = Document.load(inputs["tree"])
    content, warnings = to_pdf(document, saved.theme(settings), settings.fonts, FORMULAS)
    outputs["page"].write_bytes(content)
    return document.warnings + warnings


def sheet(inputs: Files, outputs: Files, settings: Sheet) -> list[str]:
    author, theme, student = Author(inputs, settings.compose), saved.theme(settings.page), settings.student
    copies, warnings = (
        {"sheet": author.compose(is_key=False), "key": author.compose(is_key=True)},
        [*author.warnings, *filter(None, [author.saved.refitted.get("warning")])],
    )
    for name, document in copies.items():
        content, complaints = to_pdf(
            document, theme, settings.page.fonts, FORMULAS, None if settings.compose.version else student
        )
        outputs[name].write_bytes(content)
        warnings = warnings + complaints
    name, key = settings.compose.name, copies["key"]
    copies["sheet"].givens.append(f"{student.id} {student.name}")
    file, printed = f"reports/private/{name}/sheets/{student.id}.pdf", exposure.text_of(outputs["sheet"])
    refuse_own_leaks(copies["sheet"], key, file, name, printed, settings.is_drawn)
    record = {
        "title": plain(key.title),
        "student": student.name,
        "rows": [
            {"id": student.id, "name": student.name} | row for row in answer_rows(key, with_written=True)
        ],
        "facts": answers(key, f"{name} {student.id}"),
        "answers": answers_hash(key),
        "shuffles": key.shuffles,
    }
    outputs["answers"].write_bytes(files.to_json(record).encode())
    return warnings

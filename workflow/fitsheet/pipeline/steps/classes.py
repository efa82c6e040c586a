from fitsheet import files
from fitsheet.document.tree import Document, plain
from fitsheet.pipeline.settings import Bank, Nothing, Parcels
from fitsheet.pipeline.steps import Files, saved
from fitsheet.writers.bank import Version
from fitsheet.writers.binder import bind
from fitsheet.writers.canvas import canvas_zip
from fitsheet.writers.gradebook import answers_csv
from fitsheet.writers.moodle import moodle_xml
from fitsheet.writers.parcels import feedback_zip, mail_merge


def gradebook(inputs: Files, outputs: Files, settings: Nothing) -> None:
    rows = (row for path in inputs.values() for row in files.read_json(path)["rows"])
    outputs["csv"].write_bytes(answers_csv(rows).encode())


def binder(inputs: Files, outputs: Files, settings: Nothing) -> None:
    bind(inputs.values(), outputs["pdf"])


def merge(inputs: Files, outputs: Files, settings: Parcels) -> None:
    # Without its mark, a word processor takes UTF-8 for another encoding.
    outputs["csv"].write_bytes(mail_merge(settings.students, settings.has_data).encode("utf-8-sig"))


def feedback(inputs: Files, outputs: Files, settings: Parcels) -> None:
    parcels = {
        each.id: {"sheet.pdf": inputs[f"{each.id} sheet"]}
        | ({f"{each.id}.csv": inputs[f"{each.id} data"]} if settings.has_data else {})
        for each in settings.students
    }
    feedback_zip(settings.students, parcels, outputs["zip"])


def bank(inputs: Files, outputs: Files, settings: Bank) -> None:
    keys = [Document.load(inputs[f"{number} key"]) for number in settings.versions]
    # Canvas overwrites a question whose identifier it knows, so the identifier names the build.
    id = files.digest([key.id for key in keys])[:8]
    versions = [
        Version(
            f"{settings.name.replace('-', '_')}_{id}_v{number}",
            Document.load(inputs[f"{number} student"]),
            key,
            {file: inputs[file].read_bytes() for file in data},
        )
        for number, key, data in zip(settings.versions, keys, settings.data, strict=True)
    ]
    title, sources = (
        ", ".join(filter(None, [plain(keys[0].title), settings.term])),
        saved.sources(settings.templates),
    )
    outputs["moodle"].write_bytes(moodle_xml(versions, sources, title, id))
    outputs["canvas"].write_bytes(canvas_zip(versions, sources, title))

from fitsheet import files
from fitsheet.document.tree import Document, plain
from fitsheet.pipeline.settings import Bank, Nothing
from fitsheet.pipeline.steps import Files, saved
from fitsheet.writers.bank import Version
from fitsheet.writers.binder import bind
from fitsheet.writers.canvas import canvas_zip
from fitsheet.writers.gradebook import answers_csv
from fitsheet.writers.moodle import moodle_xml


def gradebook(inputs: Files, outputs: Files, settings: Nothing) -> None:
    rows = (row for path in inputs.values() for row in files.read_json(path)["rows"])
    outputs["csv"].write_bytes(answers_csv(rows).encode())


def binder(inputs: Files, outputs: Files, settings: Nothing) -> None:
    bind(inputs.values(), outputs["pdf"])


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

"""Export a document's versions for Moodle and Canvas."""

from fitsheet import files
from fitsheet.data.export import table_csv
from fitsheet.data.table import Table
from fitsheet.jobs import Job
from fitsheet.render.draft import Draft
from fitsheet.render.lms.canvas import canvas_zip
from fitsheet.render.lms.moodle import moodle_xml
from fitsheet.render.lms.version import Version


def run(job: Job) -> None:
    settings, id = job.settings, job.digest[:8]
    shared = {
        file: table_csv(Table.load(job.inputs[file], columns)).encode()
        for file, columns in settings["tables"].items()
    }
    versions = []
    for number in settings["versions"]:
        folder = job.inputs[number]
        data = shared | {path.name: path.read_bytes() for path in folder.glob("data/*.csv")}
        # Canvas overwrites a question whose identifier it knows, so the identifier names the build.
        name = f"{job.name.replace('-', '_')}_{id}_v{number}"
        versions.append(
            Version(name, Draft.load(folder / "student.json"), Draft.load(folder / "key.json"), data)
        )
    title = ", ".join(filter(None, [versions[0].key.plain(versions[0].key.title), settings["term"]]))
    for path, content in zip(
        settings["paths"], (moodle_xml(versions, title, id), canvas_zip(versions, title)), strict=True
    ):
        files.write(job.folder / path, content)

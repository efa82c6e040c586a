"""The step that writes a document's tables as CSV files."""

from fitsheet import files
from fitsheet.document.tree import Document
from fitsheet.pipeline.settings import NoSettings
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.folders import save_listing
from fitsheet.writers.table_csv import table_files


def tables(inputs: Files, outputs: Files, settings: NoSettings) -> list[str]:
    """Write each table into a folder, list the files, and return the document's warnings."""
    document = Document.load(inputs["tree"])
    folder = outputs["listing"].with_suffix("")
    csvs = table_files(document)
    files.write_all({folder / name: content for name, content in csvs.items()})
    save_listing(outputs["listing"], {name: folder / name for name in csvs})
    return document.warnings

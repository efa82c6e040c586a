"""Write a single report's files, and remove any Word file or table that an earlier report left."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from fitsheet import files
from fitsheet.pipeline.overwriting import refuse_to_overwrite
from fitsheet.writers.word.package import source_if_unedited

# A CSV has no room for a signature, so this file among the tables holds their hashes.
_RECORD = ".fitsheet.json"


class ReportFolder:
    """The folder of a report whose tree has the hash `source`. With none, only its numbers are written.

    `inputs` are the user's files that the report reads.
    """

    def __init__(self, folder: Path, source: str | None, inputs: Collection[Path]) -> None:
        self.warnings: list[str] = []
        self._folder = folder
        self._source = source
        self._inputs = inputs
        self._tables = folder / "tables"
        self._record = files.read_record(self._tables / _RECORD) if self._tables.is_dir() else {}

    def write(self, contents: Mapping[Path, bytes], tables: Mapping[str, bytes] | None) -> list[Path]:
        """Write these files and any tables, which are by name, and return the paths of them all."""
        written = dict(contents)
        record = {}
        earlier_tables = self._unedited_tables()
        if tables is not None:
            csvs = {self._tables / name: content for name, content in tables.items()}
            refuse_to_overwrite(self._tables, csvs, self._inputs, recorded=earlier_tables)
            written |= csvs
            hashes = {name: files.sha256(content) for name, content in tables.items()}
            record[self._tables / _RECORD] = files.to_json({"source": self._source, "files": hashes})
        files.write_all({**written, **record})

        if tables is not None:
            self._remove(path for path in earlier_tables if path not in written)
        elif self._source and self._record.get("source", self._source) != self._source:
            self.remove_tables()
            self._note_removal(f"the tables in {self._tables}", "csv")
        if self._source:
            self._review_word_file()
        return list(written)

    def remove_tables(self) -> None:
        """Remove the tables of an earlier report, apart from any that has been edited."""
        if self._record:
            self._remove([*self._unedited_tables(), self._tables / _RECORD])

    def _unedited_tables(self) -> list[Path]:
        hashes = self._record.get("files", {})
        present = sorted(self._tables.glob("*.csv")) if hashes else []
        return [path for path in present if files.file_sha256(path) == hashes.get(path.name)]

    def _review_word_file(self) -> None:
        path = self._folder / "report.docx"
        if not path.is_file():
            return
        source = source_if_unedited(path.read_bytes())
        if not source:
            self.warnings.append(f"{path} is edited or is not fitsheet's, and was left as it is.")
        elif source != self._source:
            self._remove([path])
            self._note_removal(str(path), "docx")

    def _remove(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if not any(map(path.samefile, self._inputs)):
                files.remove(path, up_to=self._folder)

    def _note_removal(self, what: str, format: str) -> None:
        self.warnings.append(
            f"Removed {what}, of an earlier report. For this one's, add {format} to --format."
        )

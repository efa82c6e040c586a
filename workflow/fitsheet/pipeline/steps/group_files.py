"""The files of a model's groups, whose names are known only once the data have been read.

A job's output lists them, under names such as "north/fit.json". The listing's own folder holds them, each
named by its hash, so that the listing changes whenever one of them does.
"""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Self

from fitsheet import files
from fitsheet.pipeline.settings import Model
from fitsheet.pipeline.steps.folders import save_listing
from fitsheet.results.groups import Group


class GroupFiles:
    """A block in which a step writes each group's files, and at whose end they are kept and listed."""

    def __init__(self, listing: Path) -> None:
        self._listing = listing

    def __enter__(self) -> Self:
        self._scratch = Path(tempfile.mkdtemp())
        return self

    def folder_for(self, group: str) -> Path:
        """Return an empty folder for the files of the group that has this folder in reports/."""
        folder = self._scratch / group
        folder.mkdir()
        return folder

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if not failure:
                written = sorted(path for path in self._scratch.rglob("*") if path.is_file())
                kept = {path.relative_to(self._scratch).as_posix(): self._keep(path) for path in written}
                save_listing(self._listing, kept)
        finally:
            shutil.rmtree(self._scratch)

    def _keep(self, path: Path) -> Path:
        content = path.read_bytes()
        kept = self._listing.with_suffix("") / f"{files.sha256(content)[:32]}{path.suffix}"
        files.write(kept, content)
        return kept


def files_by_group(listings: Iterable[Path]) -> dict[str, dict[str, Path]]:
    """Return the files in some listings, by their group's folder and then by their role, such as "fit"."""
    groups: dict[str, dict[str, Path]] = defaultdict(dict)
    for listing in listings:
        for name, path in files.read_json(listing).items():
            file = PurePosixPath(name)
            groups[file.parent.name][file.stem] = Path(path)
    return groups


def model_of_group(model: Model, formula: str, group: Group) -> Model:
    """Return a model's settings with one group's condition on the rows."""
    return replace(
        model, analysis=model.analysis.model_copy(update={"formula": formula, "where": group.condition})
    )

"""Keep a single report from replacing any file that fitsheet did not write.

Its folder has no manifest, so our own files are recognised by their contents.
"""

from collections.abc import Collection
from pathlib import Path

from fitsheet.errors import InputError
from fitsheet.writers.word.package import source_if_unedited

_CSV_HEADER_ENDINGS = {
    "predictions.csv": b",estimate,ci_lower,ci_upper,pi_lower,pi_upper,extrapolation\n",
    "residuals.csv": b",fitted,residual,leverage,studentised,cooks_distance\n",
}
_MAX_HEADER_BYTES = 1_000_000
_SIGNATURES = {".html": b'<meta name="generator" content="fitsheet">', ".json": b'\n "generator": "fitsheet"'}


def refuse_to_overwrite(
    folder: Path, targets: Collection[Path], inputs: Collection[Path], recorded: Collection[Path] = ()
) -> None:
    """Raise an InputError unless each target in the folder is absent, or is ours and is not an input.

    `recorded` are the files that a record shows to be ours.
    """
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise InputError(f"'{path}' is a file, not a folder. Choose another folder.")
    for path in targets:
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"'{path}' is being read, and would be replaced. Choose another folder.")
        if path.is_symlink() or (path.exists() and path not in recorded and not is_ours(path)):
            problem = f"'{path}' exists and fitsheet did not write it."
            if path.suffix in (".docx", ".csv"):
                problem = f"'{path}' exists and fitsheet did not write it, or it has been edited since."
            raise InputError(f"{problem} Move it, or choose another folder.")


def is_ours(path: Path) -> bool:
    """Say whether a file of a report is there, and is as fitsheet wrote it."""
    if not path.is_file():
        return False
    if path.name in _CSV_HEADER_ENDINGS:
        with path.open("rb") as stream:
            return stream.readline(_MAX_HEADER_BYTES).endswith(_CSV_HEADER_ENDINGS[path.name])
    if path.suffix == ".docx":
        return source_if_unedited(path.read_bytes()) is not None
    if path.suffix in _SIGNATURES:
        return _SIGNATURES[path.suffix] in path.read_bytes()
    return _is_our_pdf(path.read_bytes())


def _is_our_pdf(content: bytes) -> bool:
    import pypdfium2  # It is slow to load, and needed only when a PDF is already there.

    try:
        with pypdfium2.PdfDocument(content) as pdf:
            creator = pdf.get_metadata_value("Creator")
            producer, _, _version = pdf.get_metadata_value("Producer").partition(" ")
    except pypdfium2.PdfiumError:
        return False
    # A viewer that saves someone's notes replaces the producer, or appends to the file.
    return creator == "fitsheet" and producer == "WeasyPrint" and content.count(b"%%EOF") == 1

"""Tell a file's format from its first bytes, since its name may mislead."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from fitsheet.config.schema import Reading
from fitsheet.data.sources.cells import MAX_BYTES, Cells, check_size, from_arrow, from_frame
from fitsheet.data.sources.text import read_text
from fitsheet.data.sources.trimming import trim
from fitsheet.errors import InputError

_UNSUPPORTED = {
    rb"PK\x03\x04": "a zip archive, or a document that is no workbook",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"7z\xbc\xaf|Rar!\x1a": "an archive",
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"RD[ABX][23]\n|X\n\x00\x00": "an R data file",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1|FEA1": "an Arrow or Feather file",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\{\\rtf": "a rich text document",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*"[^"]*"\s*:|\[\s*\[)': "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer, which `git lfs pull` replaces with the data",
}
# The formats that each setting can apply to. The others apply to all.
_APPLIES_TO = {
    "sheet": ("a workbook",),
    "separator": ("text",),
    "encoding": ("text", "an SPSS file", "a Stata file"),
    "header_line": ("text", "a workbook"),
    "data_line": ("text", "a workbook"),
}


def read_cells(content: bytes, file: str, reading: Reading) -> Cells:
    if content.startswith(b"\x1f\x8b"):
        content = _unpacked(content, file)
    format = _format_of(content, file)
    refuse_idle_settings(reading, format, file)
    if format == "text":
        cells = trim(read_text(content, file, reading))
    elif format == "a workbook":
        from fitsheet.data.sources.workbook import read_workbook

        cells = trim(read_workbook(content, file, reading))
    elif format == "a Parquet file":
        cells = _read_parquet(content, file)
    else:
        from fitsheet.data.sources.labelled import read_labelled

        cells = read_labelled(content, file, format, reading)
    check_size(len(cells.lines), len(cells.columns), file)
    return cells


def refuse_idle_settings(reading: Reading, format: str, file: str) -> None:
    for key, formats in _APPLIES_TO.items():
        if getattr(reading, key) is not None and format not in formats:
            raise InputError(f"`{key}` is for reading {formats[0]}, and this is {format}. Remove it.", file)


def _unpacked(content: bytes, file: str) -> bytes:
    parts, size = [], 0
    try:
        with gzip.open(io.BytesIO(content)) as packed:
            while size <= MAX_BYTES and (part := packed.read(1 << 26)):
                parts.append(part)
                size += len(part)
    except (OSError, EOFError, zlib.error):
        raise InputError("This gzip file is damaged or incomplete. Get it again.", file) from None
    if size > MAX_BYTES:
        raise InputError(f"Unpacked, it is past the limit of {MAX_BYTES // 10**9} GB. Use a part.", file)
    return b"".join(parts)


def _format_of(content: bytes, file: str) -> str:
    start, suffix = content[:512], Path(file.lower().removesuffix(".gz")).suffix
    if start.startswith(b"PAR1") and (b"\0" in start or suffix in (".parquet", ".pq")):
        return "a Parquet file"
    if start.startswith((b"$FL2", b"$FL3")):
        return "an SPSS file"
    if re.match(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", start):
        return "a Stata file"
    if start.startswith(b"\xd0\xcf\x11\xe0") or (start.startswith(b"PK\x03\x04") and _is_workbook(content)):
        return "a workbook"
    for pattern, name in _UNSUPPORTED.items():
        if re.match(pattern, start):
            fix = "Unpack or export the table as CSV, xlsx or Parquet."
            raise InputError(f"This is {name}. fitsheet does not read that format. {fix}", file)
    return "text"


def _is_workbook(content: bytes) -> bool:
    """A damaged archive counts as one, so that the workbook's reader can say so."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())
    except zipfile.BadZipFile:
        return True


def _read_parquet(content: bytes, file: str) -> Cells:
    from pyarrow import parquet

    try:
        source = parquet.ParquetFile(pa.BufferReader(content))
        check_size(source.metadata.num_rows, source.metadata.num_columns, file)
        table = source.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"This is not a readable Parquet file ({error}). Export it again.", file) from None
    # Parquet has categories of text only. pandas notes the others, which lose any order but their own.
    noted = (table.schema.pandas_metadata or {}).get("columns", [])
    for name in (each.get("field_name") for each in noted if each.get("pandas_type") == "categorical"):
        if name in table.column_names and not pa.types.is_dictionary(table[name].type):
            levels = from_frame(table.select([name]).to_pandas().astype("category"), file).columns[0].cells
            table = table.set_column(table.column_names.index(name), name, levels)
    return from_arrow(table, file)

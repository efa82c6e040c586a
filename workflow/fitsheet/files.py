"""Hashing, and writing that never leaves half a file."""

import base64
import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

_MEDIA_TYPES = {".jpg": "image/jpeg", ".svg": "image/svg+xml", ".woff2": "font/woff2"}


def data_uri(path: Path) -> str:
    suffix = path.suffix.lower()
    media_type = _MEDIA_TYPES.get(suffix, f"image/{suffix[1:]}")
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(path: Path) -> str | None:
    """The hash of a file, or None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(*values: Any) -> str:
    """A short hash of JSON values that ignores the order of keys."""
    return sha256(json.dumps(values, sort_keys=True).encode())[:16]


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove(path: Path, up_to: Path) -> None:
    """Remove a file, and the folders below `up_to` that this leaves empty."""
    path.unlink(missing_ok=True)
    with suppress(OSError):  # stops at the first folder that still holds something
        for folder in path.relative_to(up_to).parents[:-1]:
            (up_to / folder).rmdir()


def to_json(value: Any) -> str:
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_record(path: Path) -> dict[str, Any]:
    """A JSON object of ours. One that is absent or damaged says nothing."""
    try:
        record = read_json(path)
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}

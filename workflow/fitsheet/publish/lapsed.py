"""Take out of reports/ the Word files and tables that are no longer current.

Only a build that asks for them makes them anew, so any other would leave them beside newer pages.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.errors import listing
from fitsheet.publish import archive, manifest
from fitsheet.publish.manifest import REPORTS
from fitsheet.publish.publication import OPTIONAL_FORMATS, Publication, folder_of

_NOUNS = {"docx": "Word file", "csv": "table"}
_MOST_NAMED = 4


@contextmanager
def removing_lapsed(publication: Publication) -> Iterator[list[str]]:
    """Have the publishing in the block remove what has lapsed, and give the remarks that say so.

    Publishing leaves an edited file where it is. These are made to be edited, and an edited key must not
    stay public, so such a file goes to the archive.
    """
    previous = manifest.read_manifest()
    entries = {
        path: entry
        for path, entry in previous["outputs"].items()
        if entry.get("format") in OPTIONAL_FORMATS and _has_lapsed(path, entry, previous["jobs"], publication)
    }
    publication.lapsed = list(entries)
    present = {path: entry for path, entry in entries.items() if (REPORTS / path).is_file()}
    edited = [path for path, entry in present.items() if files.file_sha256(REPORTS / path) != entry["sha256"]]

    remarks = []
    for format, noun in _NOUNS.items():
        count = sum(
            entry["format"] == format for path, entry in present.items() if publication.digest_of(path)
        )
        if count:
            remarks.append(
                f"Removed for being out of date: {fmt.count(count, noun)}. "
                f"A build with --format {format} makes them anew."
            )
    if edited:
        remarks.append(
            f"Moved to {archive.keep(REPORTS, edited)}/: your edited {listing(edited, _MOST_NAMED)}."
        )
    yield remarks
    for path in edited:
        files.remove(REPORTS / path, up_to=REPORTS)


def _has_lapsed(
    path: str, entry: Mapping[str, Any], jobs: Mapping[str, str], publication: Publication
) -> bool:
    """`jobs` has the hash of all that each job of the earlier build depended on."""
    if path in publication.offers or folder_of(path) in publication.offers:
        return False
    if publication.withholds(path):
        return True
    if not publication.selection.includes(path, entry["owners"], entry["format"]):
        return False
    digest = publication.digest_of(path)
    if not digest:
        return publication.has_dropped(path)
    return digest != jobs.get(entry["job"]) or not (REPORTS / path).exists()

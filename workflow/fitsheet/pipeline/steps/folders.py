"""List the files of a step that cannot declare them to Snakemake, because their names are not known ahead.

They lie in a folder that is named after the listing. The job's receipt covers them.
"""

from collections.abc import Mapping
from pathlib import Path

from fitsheet import files


def save_listing(listing: Path, paths: Mapping[str, Path]) -> None:
    """Write the listing of these files, by their names in reports/, and remove any other from its folder."""
    for path in set(listing.with_suffix("").glob("*")) - set(paths.values()):
        path.unlink()
    files.write(listing, files.to_json({name: path.as_posix() for name, path in paths.items()}))

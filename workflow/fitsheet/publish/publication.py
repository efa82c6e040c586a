"""What the plan tells the publishing step. A file is named here as it is among the step's inputs."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.errors import InputError, suggestion
from fitsheet.publish import manifest

# The formats that are built only on request. Their files stay in reports/ only while they are current.
OPTIONAL_FORMATS = ("docx", "csv")
# In a planned path, this stands for the folder of each group of a model with `by`.
ANY_GROUP = "*"


def is_folder(path: str) -> bool:
    """Whether a planned path is a folder of files whose names are known only once its job has run.

    That job's output is a listing: JSON with the path in results/ of each file, by its name. A path with
    `ANY_GROUP` is listed likewise, by names that start with a group's folder.
    """
    return path.endswith("/") or ANY_GROUP in path.split("/")


def folder_of(path: str) -> str:
    """Return the folder that holds a file, as a plan would name it."""
    match path.split("/"):
        case ["private", "analyses", model, _group, "tables", _]:
            return f"private/analyses/{model}/{ANY_GROUP}/tables/"
        case ["private", "analyses", model, group, name] if group != "tables":
            return f"private/analyses/{model}/{ANY_GROUP}/{name}"
    return f"{path.rpartition('/')[0]}/"


@dataclass
class Offer:
    """A finished file, which is among the step's inputs under its path in reports/."""

    # The job that made it, and the path of that job's log of warnings.
    job: str
    log: str
    # The file that describes it: its document's tree, its student's answers, or its class's progress.
    about: str | None
    # What `--only` and `--format` select it by.
    owners: tuple[str, ...]
    format: str | None
    # For a bank: the trees and data files of its versions, by their roles.
    contents: dict[str, str]
    # The version of each program that made it.
    programs: dict[str, str] = field(default_factory=dict)


@dataclass
class Selection:
    """The part of reports/ that a build answers for. It writes and removes files only there."""

    # Documents, models, "public", or paths in reports/. With none, any is included.
    names: list[str]
    # Those of the default formats that were not asked for.
    skipped_formats: list[str]
    # The documents and models that get any page anew. Their Word files and tables must not lag behind it.
    with_new_pages: list[str] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        """Whether the build was asked for everything."""
        return not self.names and not self.skipped_formats

    def includes(self, path: str, owners: Collection[str], format: str | None) -> bool:
        """Say whether a file of these documents or this model, in this format, was asked for."""
        if format in self.skipped_formats:
            return False
        if not self.names or self.has_path(path) or any(owner in self.names for owner in owners):
            return True
        if format in OPTIONAL_FORMATS and any(owner in self.with_new_pages for owner in owners):
            return True
        return "public" in self.names and path.startswith("public/")

    def has_path(self, path: str) -> bool:
        """Say whether a file was asked for by its path, or a folder by that of a file in it."""
        return path in self.names or path in map(folder_of, self.names)


@dataclass
class PracticeSets:
    """What the check for leaks reads of a practice page, which shows its answers on purpose."""

    # The key of each set, and of two further draws that tell what the draw decides.
    keys: list[str]
    probes: list[str]
    # The fits of each set whose rows are sampled, and those of each private sample with whom it is for.
    samples: list[str]
    # The config's line for how they are drawn.
    place: str | None
    private_samples: dict[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> list[str]:
        """Every one of these files."""
        return [*self.keys, *self.probes, *self.samples, *self.private_samples]


@dataclass
class Copies:
    """The trees of a document that the check for leaks reads."""

    # One of each for every variant that is checked.
    students: list[str]
    keys: list[str]
    # The same with every question of each pool, which is what other documents are held against.
    all_students: list[str]
    all_keys: list[str]
    reaches_students: bool
    has_public_key: bool
    practice: PracticeSets | None = None
    # The students' copy as slides.
    slides: str | None = None
    # Whether its variants are samples of a data set, whose summaries often agree by chance.
    is_sampled: bool = False

    @property
    def paths(self) -> list[str]:
        """Every one of these trees."""
        practice = self.practice.paths if self.practice else []
        slides = [self.slides] if self.slides else []
        return [*self.students, *self.keys, *self.all_students, *self.all_keys, *practice, *slides]


@dataclass
class Publication:
    """All that one build has to publish, and what is needed to check and record it."""

    offers: dict[str, Offer]
    # The files that were not asked for but are made on the way, such as the key of a sheet that was.
    by_products: dict[str, Offer]
    selection: Selection
    # The log of each job that only leads to a finished file, with one such file.
    upstream_logs: dict[str, str]
    # Every path that the config produces, with a hash of all that it depends on.
    planned: dict[str, str]
    # Folders whose contents cannot be planned, because their roster is absent.
    unknown: list[str]
    # The public paths of the data sets that are not to be shared.
    unshared: list[str]
    trees: dict[str, Copies]
    # The diagnostics of each model that this build used.
    verdicts: dict[str, str]
    fits: list[str]
    # By saved source: the names under its `columns`, and their places in the config.
    columns: dict[str, dict[str, str | None]]
    # Further fields for the manifest.
    record: dict[str, Any]
    # For the history, by which the next build explains itself.
    causes: dict[str, str]
    # A message that stops the build before anything is published.
    refusal: str | None
    # The files of an earlier build, in optional formats, that are no longer current and are not made anew.
    lapsed: list[str] = field(default_factory=list)

    def open_folders(self, inputs: dict[str, Path]) -> None:
        """Offer the files of each folder that was made in place of the folder, and add them to `inputs`."""
        for offers in (self.offers, self.by_products):
            for folder in list(filter(is_folder, offers)):
                offer = offers.pop(folder)
                digest = self.planned.pop(folder)
                listing = files.read_json(inputs[folder])
                start = folder.partition(ANY_GROUP)[0]
                self._refuse_unlisted(folder, start, listing)
                # Any one of its files can carry the warnings of the jobs that led to it.
                for log in [log for log, path in self.upstream_logs.items() if path == folder]:
                    del self.upstream_logs[log]
                    if listing:
                        self.upstream_logs[log] = start + min(listing)
                for name, source in listing.items():
                    offers[start + name] = offer
                    self.planned[start + name] = digest
                    inputs[start + name] = Path(source)

    def _refuse_unlisted(self, folder: str, start: str, listing: Collection[str]) -> None:
        """Asking for a file that an earlier build made removes it. Any other must be in the folder."""
        for path in self.selection.names:
            name = path.removeprefix(start)
            is_unlisted = folder_of(path) == folder != path and name not in listing
            if is_unlisted and not (manifest.REPORTS / path).exists():
                raise InputError(f"The build does not produce reports/{path}. {suggestion(name, listing)}")

    def digest_of(self, path: str) -> str | None:
        """Return the hash of all that a file or its folder depends on, if the config produces either."""
        return self.planned.get(path) or self.planned.get(folder_of(path))

    def warnings(self) -> dict[str, dict[str, list[str]]]:
        """Return the warnings of every job by finished file, as the start of its entry in the manifest."""
        offers = self.offers | self.by_products
        warnings = {path: _read_log(offer.log) for path, offer in offers.items()}
        for log, path in self.upstream_logs.items():
            warnings[path] += [warning for warning in _read_log(log) if warning not in warnings[path]]
        return {path: {"warnings": lines} for path, lines in warnings.items()}

    def has_dropped(self, path: str) -> bool:
        """Say whether a path of an earlier build is one that the config no longer produces."""
        if path in self.lapsed:
            return True
        return not (self.digest_of(path) or path in manifest.LISTS or path.startswith(tuple(self.unknown)))

    def withholds(self, path: str) -> bool:
        """Say whether this is the public path of a file that the config keeps from students."""
        if not path.startswith("public/") or path in self.planned:
            return False
        return path in self.unshared or path.replace("public/", "private/", 1) in self.planned

    def refuse_warnings(self) -> None:
        """Raise InputError if any job gave a warning, as --strict asks."""
        entries = self.warnings()
        manifest.refuse_warnings(manifest.warnings({path: entries[path] for path in self.offers}))


def _read_log(log: str) -> list[str]:
    return Path(log).read_text("utf-8").splitlines()

"""Read a project's config and refuse it, by line, before any job runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fitsheet.config.schema import ARTIFACT_SUFFIXES, Config, Document
from fitsheet.config.yaml_text import Key, YamlText
from fitsheet.errors import InputError, nearest, suggestion

CONFIG = Path("config/config.yaml")
MOST_DRAWS = 50_000_000_000
RESERVED = ("index", "public", "analyses", "manifest")
S = TypeVar("S", bound=BaseModel)


@dataclass(frozen=True)
class Project:
    root: Path
    config: Config
    # The config file, and then whatever overrides it.
    sources: Sequence[YamlText] = ()

    def place(self, *key: str | int) -> str | None:
        return _place(self.sources, key)

    def error(self, message: str, *key: str | int) -> InputError:
        return InputError(message, self.place(*key))

    def path(self, path: str, *key: str | int) -> str:
        """A path that the config gives, which must lie in the project."""
        relative = Path(path.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts:
            raise self.error(f"'{path}' is outside the project. Copy or link the file into data/.", *key)
        return relative.as_posix()

    def require(self, path: str, *key: str | int) -> None:
        if not (file := self.root / self.path(path, *key)).is_file():
            nearby = [found.relative_to(self.root).as_posix() for found in file.parent.glob("*")]
            advice = nearest(path, nearby) or "Add it, or a rule in the Snakefile that makes it."
            raise self.error(f"There is no file '{path}'. {advice}", *key)


def _place(sources: Sequence[YamlText], key: Key) -> str | None:
    """In the last source that sets the most of this key."""

    def depth(source: YamlText) -> int:
        value = source.value
        for index, part in enumerate(key):
            if not isinstance(value, dict) or part not in value:
                return index
            value = value[part]
        return len(key)

    return max(reversed(sources), key=depth).place(*key) if sources else None


def _merged(base: Any, override: Any) -> Any:
    """As Snakemake merges: mappings add up, and anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: _merged(base.get(key), value) for key, value in override.items()}


def require_config(root: Path) -> None:
    if not (root / CONFIG).is_file():
        raise InputError(
            f"There is no {CONFIG} in '{root.resolve()}'. Start a project with: fitsheet init DIR"
        )


def load_project(root: Path, overrides: Sequence[YamlText] = ()) -> Project:
    require_config(root)
    sources = [YamlText((root / CONFIG).read_bytes(), CONFIG.as_posix()), *overrides]
    config = validate(Config, reduce(_merged, (source.value for source in sources)), sources)
    if not (config.datasets or config.models or config.comparisons or config.simulations or config.documents):
        raise InputError(
            "The config asks for nothing, so nothing was changed. Add a data set or a document.",
            sources[0].name,
        )
    project = Project(root, config, sources)
    _check_references(project)
    _check_names(project)
    return project


def validate(section: type[S], settings: Any, sources: Sequence[YamlText] = ()) -> S:
    try:
        return section.model_validate(settings)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and the misspelling is the better clue.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise InputError(_explain(first, section), _place(sources, first["loc"])) from None


def _explain(details: ErrorDetails, section: type[BaseModel]) -> str:
    key, given = details["loc"], details["input"]
    path = ".".join(str(part) for part in key if isinstance(part, str) and part != "[key]") or "The file"
    match details["type"]:
        case "extra_forbidden":
            return (
                f"'{key[-1]}' is not a known key. {suggestion(str(key[-1]), _keys_under(section, key[:-1]))}"
            )
        case "missing":
            return f"{path} is missing. Add it."
        case "value_error":
            return f"{path}: {details['ctx']['error']}"
        case "string_pattern_mismatch" if key[-1] == "[key]":
            return f"'{given}' cannot be a name. Start with a letter, and use letters, digits, - and _."
        case "model_type" | "dict_type":
            return (
                f"{path} must hold `key: value` settings. "
                "Check the indentation and the space after each colon."
            )
    if given == {}:
        return f"{path} has no value. Give one or remove the key."
    hint = " Write 95% as 0.95." if str(key[-1]).endswith("level") else ""
    return f"{path} cannot be {given!r}: {details['msg'].replace('Input', 'it', 1)}.{hint}"


def _keys_under(section: type[BaseModel], key: Key) -> list[str]:
    for part in key:
        if field := section.model_fields.get(str(part)):
            options = (field.annotation, *get_args(field.annotation))
            nested = (
                option for option in options if isinstance(option, type) and issubclass(option, BaseModel)
            )
            section = next(nested, section)
    return list(section.model_fields)


def _check_references(project: Project) -> None:
    config = project.config

    def require(name: str | None, kind: str, known: Iterable[str], *key: str | int) -> None:
        if name is not None and name not in known:
            raise project.error(f"There is no {kind} named '{name}'. {suggestion(name, known)}", *key)

    for name, model in config.models.items():
        require(model.data, "data set", config.datasets, "models", name, "data")
    for name, members in config.comparisons.items():
        for index, member in enumerate(members):
            require(member, "model", config.models, "comparisons", name, index)
        if len({config.models[member].data for member in members}) > 1:
            problem = f"The models in '{name}' use different data sets. Compare models of one data set."
            raise project.error(problem, "comparisons", name)
    for name, simulation in config.simulations.items():
        if simulation.x_range[0] >= simulation.x_range[1]:
            raise project.error("x_range must go from low to high.", "simulations", name, "x_range")
        if simulation.draws > MOST_DRAWS:
            problem = (
                f"replicates times the sum of n is {simulation.draws:,}, and the limit is {MOST_DRAWS:,}."
            )
            raise project.error(f"{problem} Lower one of them.", "simulations", name, "replicates")
    for name, file in config.artifacts.items():
        if not file.lower().endswith(ARTIFACT_SUFFIXES):
            raise project.error(
                f"An artifact's name must end in {', '.join(ARTIFACT_SUFFIXES)}.", "artifacts", name
            )
    for name, document in config.documents.items():
        if variant := document.variant:
            require(variant.model, "model", config.models, "documents", name, "variant", "model")
            require(variant.source, "model", config.models, "documents", name, "variant", "source")
            for lesson, about in variant.lessons.items():
                key = ("documents", name, "variant", "lessons", lesson)
                require(about.source, "model", config.models, *key, "source")
                if variant.draw == "sample" and about.changes:
                    problem = f"`{about.changes[0]}` alters simulated rows. Remove it, or `draw: sample`."
                    raise project.error(problem, *key, about.changes[0])
        _check_document(project, name, document)


def _check_document(project: Project, name: str, document: Document) -> None:
    of_roster = ("email_column", "participant_column")
    faults = {
        "variant": document.variant
        and not (document.has_sheets or document.lms)
        and "A variant needs a `roster`, `versions` or `lms`. Add one.",
        "versions": document.roster
        and document.versions
        and "A roster gives each student a version of their own. Remove `versions` or `roster`.",
        "private": document.roster
        and not document.is_private
        and "Sheets that name students cannot be public. Remove `private`.",
        "key": document.roster
        and document.key == "public"
        and "Keys that name students cannot be public. Remove `key`, and hand out each from keys/.",
    } | {
        key: getattr(document, key) and not document.roster and f"`{key}` needs a `roster`. Add one."
        for key in of_roster
    }
    for key, problem in faults.items():
        if problem:
            raise project.error(str(problem), "documents", name, key)


def _check_names(project: Project) -> None:
    """Names become file names, which must stay distinct on a disk that ignores letter case."""
    for section in ("datasets", "models", "documents"):
        taken = set(RESERVED) if section == "documents" else set()
        names = list(getattr(project.config, section))
        if section == "documents":
            taken |= {f"{name.casefold()}-key" for name in names}
        for name in names:
            if name.casefold() in taken:
                raise project.error(
                    f"The name '{name}' would clash with another output. Rename it.", section, name
                )
            taken.add(name.casefold())

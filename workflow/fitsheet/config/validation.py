"""Check settings against the schema, and put pydantic's complaints in a user's words."""

from collections.abc import Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fitsheet.config.yaml_text import Key, YamlText, place_among
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.scope import out_of_scope

SectionT = TypeVar("SectionT", bound=BaseModel)
# pydantic ends a location with this when the fault is in a mapping's key, and not in its value.
_IN_THE_KEY = "[key]"


def validate(section: type[SectionT], settings: Any, sources: Sequence[YamlText] = ()) -> SectionT:
    """Return the settings as a section of the schema, or raise an InputError about their first fault.

    The error names a line if `sources` holds the YAML that the settings came from.
    """
    try:
        return section.model_validate(settings)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key also leaves the right one missing, and the misspelling is the better clue.
        unknown_keys = [fault for fault in faults if fault["type"] == "extra_forbidden"]
        fault = (unknown_keys or faults)[0]
        raise InputError(_explain(fault, section), place_among(sources, fault["loc"])) from None


def _explain(fault: ErrorDetails, section: type[BaseModel]) -> str:
    key = fault["loc"]
    given = fault["input"]
    path = ".".join(part for part in key if isinstance(part, str) and part != _IN_THE_KEY) or "The file"
    match fault["type"]:
        case "extra_forbidden":
            advice = suggestion(str(key[-1]), _keys_under(section, key[:-1]))
            if str(key[-1]) != "strata":  # As a setting, that means a survey's.
                advice = out_of_scope(str(key[-1])) or advice
            return f"'{key[-1]}' is not a known key. {advice}"
        case "missing":
            return f"{path} is missing. Add it."
        case "value_error":
            return f"{path}: {fault['ctx']['error']}"
        case "string_pattern_mismatch" if key[-1] == _IN_THE_KEY:
            return f"'{given}' cannot be a name. Start with a letter, and use letters, digits, - and _."
        case "model_type" | "dict_type":
            fix = "Check the indentation and the space after each colon."
            return f"{path} must hold `key: value` settings. {fix}"
    if given == {}:  # A key with nothing after it is read as an empty section.
        return f"{path} has no value. Give one or remove the key."
    reason = fault["msg"].replace("Input", "it", 1)
    hint = " Write 95% as 0.95." if str(key[-1]).endswith("level") else ""
    return f"{path} cannot be {given!r}: {reason}.{hint}"


def _keys_under(section: type[BaseModel], key: Key) -> list[str]:
    """The keys that the schema allows inside a key."""
    for part in key:
        field = section.model_fields.get(str(part))
        if field is None:  # a name that the user chose, such as a model's
            continue
        for annotation in (field.annotation, *get_args(field.annotation)):
            if isinstance(annotation, type) and issubclass(annotation, BaseModel):
                section = annotation
                break
    return list(section.model_fields)

"""The types of the config's values, each with the check that refuses a bad one.

A check raises ValueError, to which pydantic adds the key.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, GetJsonSchemaHandler, WithJsonSchema

from fitsheet.delimited import SEPARATORS
from fitsheet.distributions import DISTRIBUTIONS
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.families import FAMILIES, FamilyName
from fitsheet.formatting import series
from fitsheet.formula.parser import parse_condition, parse_value
from fitsheet.formula.scope import out_of_scope
from fitsheet.formula.terms import parse_formula

_SEPARATORS_BY_NAME = {name: symbol for symbol, name in SEPARATORS.items()} | {"pipe": "|", "whitespace": " "}
_PERCENTAGE = r"\d{0,2}\.?\d{1,4} ?%"
_VERSION_NAME = r"[A-Za-z0-9][\w-]{0,19}"
# What people may ask for as a family, which fitsheet does not fit.
_OVERDISPERSED_PREFIXES = ("quasi", "neg")


def _parsed_by(parser: Callable[[str], object]) -> AfterValidator:
    """A check that keeps the text as it is, provided that the parser accepts it."""

    def check(source: str) -> str:
        try:
            parser(source)
        except InputError as error:
            raise ValueError(error.message) from None
        return source

    return AfterValidator(check)


def _design_name(value: object) -> object:
    return value.lower().replace("randomized", "randomised") if isinstance(value, str) else value


def _distribution_name(name: str) -> str:
    if name not in DISTRIBUTIONS:
        raise ValueError(f"'{name}' is not an error distribution. {suggestion(name, DISTRIBUTIONS)}")
    return name


def _date_format(date_format: str) -> str:
    try:
        example = datetime(2024, 1, 31, tzinfo=UTC).strftime(date_format)
        datetime.strptime(example, date_format)
    except (ValueError, re.error):
        raise ValueError(f"'{date_format}' is not a date format. Write one such as %d/%m/%Y.") from None
    return date_format


def _separator(given: str) -> str:
    """The character itself, whether it was given by name, as \\t or as it is."""
    name = given.lower().removesuffix("s")
    character = _SEPARATORS_BY_NAME.get(name, given.replace("\\t", "\t"))
    if len(character) != 1 or not character.isascii() or character.isalnum() or character in '"\r\n':
        names = listing(SEPARATORS.values())
        raise ValueError(f"'{given}' cannot separate cells. Give one symbol, or {names}.")
    return character


def _lower_case(given: object) -> str:
    return str(given).lower()


def _family_name(given: object) -> str:
    name = _lower_case(given)
    if out_of_scope(name):
        raise ValueError(out_of_scope(name))
    if name.startswith(_OVERDISPERSED_PREFIXES):
        generalised = series((family.name for family in FAMILIES.values() if not family.is_linear), "or")
        raise ValueError(f"Choose {generalised}, whose errors allow for overdispersion by themselves.")
    return name


def _percentage(given: str) -> str:
    if not re.fullmatch(_PERCENTAGE, given):
        raise ValueError(f"'{given}' is not a percentage. Write one such as 1%.")
    return given


def _version_names(names: list[str]) -> list[str]:
    for name in names:
        if not re.fullmatch(_VERSION_NAME, name):
            raise ValueError(
                f"'{name}' cannot name a version. Use up to 20 letters and digits, as in [A, B]."
            )
    # They become file names, and some disks ignore letter case.
    _distinct([name.upper() for name in names])
    return names


def _distinct(items: list[Any]) -> list[Any]:
    for item in items:
        if items.count(item) > 1:
            raise ValueError(f"{item} is listed twice. Remove one.")
    return items


def _one_or_two_clusters(value: Any) -> Any:
    """One name stays as it is, or comes out of its list. Two must be different columns."""
    if not isinstance(value, list | tuple):
        return value
    if not value or not all(isinstance(name, str) and name for name in value):
        raise ValueError("Name one column, or two that cross, as in [subject, item].")
    if len(value) == 1:
        return value[0]
    if len(value) > 2:
        raise ValueError("Clusters can cross in at most two ways. Name one column or two.")
    if "none" in map(str.casefold, value):
        raise ValueError(
            "none says that the rows are independent, so it cannot go with a column. Remove one."
        )
    _distinct([name.strip("`").casefold() for name in value])
    return list(value)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class _OneOrMany(BeforeValidator):
    """A validator that also tells the JSON Schema that one item may stand for a list."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        many = handler(schema)
        return {"anyOf": [many, many["items"]]}


# Annotations, as in Annotated[list[str], Distinct].
OneOrMany = _OneOrMany(_as_list)
Distinct = AfterValidator(_distinct)
AnyCase = BeforeValidator(_lower_case)

# An editor would take 2027 or yes for something other than text, but the config is read as text.
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Clusters = Annotated[str | list[str], BeforeValidator(_one_or_two_clusters)]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,79}$")]
LanguageTag = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")]
ConfidenceLevel = Annotated[float, Field(ge=0.5, le=0.9999)]
Percentage = Annotated[Text, AfterValidator(_percentage)]
Separator = Annotated[str, AfterValidator(_separator)]
DateFormat = Annotated[str, AfterValidator(_date_format)]
VersionNames = Annotated[list[Text], Field(min_length=1, max_length=200), AfterValidator(_version_names)]

ModelFormula = Annotated[str, _parsed_by(parse_formula)]
Condition = Annotated[str, _parsed_by(parse_condition)]
Calculation = Annotated[str, _parsed_by(parse_value)]
KnownFamily = Annotated[FamilyName, BeforeValidator(_family_name)]
KnownDesign = Annotated[Literal["observational", "randomised"], BeforeValidator(_design_name)]
KnownDistribution = Annotated[
    str, AfterValidator(_distribution_name), WithJsonSchema({"enum": list(DISTRIBUTIONS)})
]
# Several readings of one case, or just one.
Readings = Annotated[list[float], Field(min_length=1), OneOrMany]
SampleSize = Annotated[int, Field(ge=3, le=100_000)]

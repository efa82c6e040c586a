"""Turn the options of `report` and `init` into what the config would hold."""

import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from fitsheet.config.consistency import NO_PREDICTIONS_BY_GROUP
from fitsheet.config.schema import Analysis, Config, Dataset, Model, Reading
from fitsheet.config.validation import validate
from fitsheet.errors import InputError, suggestion

# A comma separates two settings only when a name and = follow it, so a level may hold one.
_COMMA_BEFORE_NAME = re.compile(r",(?=\s*(?:`[^`]+`|[^=,`]+)\s*=)")
_NAME_AND_VALUE = re.compile(r"\s*(?:`(?P<quoted>[^`]+)`|(?P<bare>[^=]+?))\s*=\s*(?P<value>.+?)\s*")
_IN_QUOTES = re.compile(r"""^(["'])(.*)\1$""")


def given_keys(options: Namespace, section: type[Analysis] | type[Reading]) -> dict[str, Any]:
    """Return the options that were given and that are keys of this section of the config."""
    return {
        key: value
        for key, value in vars(options).items()
        if key in section.model_fields and value is not None
    }


def require_file(path: Path) -> None:
    """Raise an InputError, with a suggestion from its folder, if there is no such file."""
    if path.is_file():
        return
    neighbours = [str(neighbour) for neighbour in path.parent.glob("*.*")]
    advice = suggestion(str(path), neighbours) if neighbours else "Check the folder."
    raise InputError(f"There is no file '{path}'. {advice}")


def report_config(options: Namespace) -> Config:
    """Return the options of `fitsheet report` as a config, with a data set "data" and a model "report"."""
    require_file(options.data)
    points = [_parse_point(text) for text in options.at]
    analysis = validate(Analysis, given_keys(options, Analysis) | {"predict": points})
    reading = validate(Reading, given_keys(options, Reading))
    predict_file = None
    if options.new_rows:
        if options.by:
            raise InputError(NO_PREDICTIONS_BY_GROUP)
        require_file(options.new_rows)
        predict_file = options.new_rows.name
    dataset = Dataset(file=_label(options.data), **dict(reading))
    model = Model(
        data="data", by=options.by, residuals=options.residuals, predict_file=predict_file, **dict(analysis)
    )
    return Config(datasets={"data": dataset}, models={"report": model})


def _label(file: Path) -> str:
    """What the report calls a file. It never shows a folder outside the current one."""
    if file.resolve().is_relative_to(Path.cwd()):
        return os.path.relpath(file)
    return file.name


def _parse_point(text: str) -> dict[str, str]:
    """Read one --at, such as x=1,g=a."""
    problem = f"--at {text}: give each predictor once, as name=value, such as --at x=1,g=a."
    point = {}
    for setting in _COMMA_BEFORE_NAME.split(text):
        match = _NAME_AND_VALUE.fullmatch(setting)
        if not match:
            raise InputError(problem)
        name = match["quoted"] or match["bare"]
        if name in point:
            raise InputError(problem)
        point[name] = _IN_QUOTES.sub(r"\2", match["value"])
    return point

"""The options of `report` and `init`, as the config would hold them."""

import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from fitsheet.config.loading import validate
from fitsheet.config.schema import Analysis, Config, Dataset, Model, Reading
from fitsheet.errors import InputError, suggestion

_COMMA_BEFORE_NAME = re.compile(r",(?=\s*(?:`[^`]+`|[^=,`]+)\s*=)")
_NAME_AND_VALUE = re.compile(r"\s*(?:`([^`]+)`|([^=]+?))\s*=\s*(.+?)\s*")


def given(options: Namespace, section: type[Analysis] | type[Reading]) -> dict[str, Any]:
    return {
        key: value
        for key, value in vars(options).items()
        if key in section.model_fields and value is not None
    }


def require_file(path: Path) -> None:
    if not path.is_file():
        nearby = [str(found) for found in path.parent.glob("*.*")]
        raise InputError(
            f"There is no file '{path}'. {suggestion(str(path), nearby) if nearby else 'Check the folder.'}"
        )


def config_of(options: Namespace) -> Config:
    """With one data set and one model."""
    require_file(options.data)
    analysis = validate(
        Analysis, given(options, Analysis) | {"predict": [_point(text) for text in options.at]}
    )
    reading = validate(Reading, given(options, Reading))
    data = options.data.absolute()
    label = os.path.relpath(data) if data.resolve().is_relative_to(Path.cwd()) else data.name
    if options.new_rows:
        require_file(options.new_rows)
    exports = {"residuals": options.residuals, "predict_file": options.new_rows and options.new_rows.name}
    dataset, model = Dataset(file=label, **dict(reading)), Model(data="data", **dict(analysis), **exports)
    return Config(datasets={"data": dataset}, models={"report": model})


def _point(text: str) -> dict[str, str]:
    """A comma separates two settings only when a name and = follow it, so a level may hold one."""
    point = {}
    for setting in _COMMA_BEFORE_NAME.split(text):
        found = _NAME_AND_VALUE.fullmatch(setting)
        if not found or (name := found[1] or found[2]) in point:
            raise InputError(f"--at {text}: give each predictor once, as name=value, such as --at x=1,g=a.")
        point[name] = re.sub(r"""^(["'])(.*)\1$""", r"\2", found[3])
    return point

"""fitsheet report"""

import os
import re
import sys
import textwrap
from argparse import Namespace
from pathlib import Path
from typing import Any

from fitsheet.config.loading import validate
from fitsheet.config.schema import Analysis, Config, Dataset, Model, Reading
from fitsheet.describe import advice
from fitsheet.describe.data_used import reading_decisions
from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError, suggestion
from fitsheet.pipeline.report import write_report
from fitsheet.pipeline.subjects import report_command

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


def run(options: Namespace) -> None:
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
    config = Config(datasets={"data": dataset}, models={"report": model})
    report, written, warnings = write_report(config, data, options.output, options.format, options.new_rows)

    paragraphs = filter(None, [" ".join(reading_decisions(report)), *advice.summary(Naming(report), report)])
    print("\n\n".join(textwrap.fill(text, 100, break_on_hyphens=False) for text in paragraphs))
    if recommended := report.transformations.recommended:
        command = report_command(dataset, model)
        command[2] = str(options.data)
        print(f"  {advice.with_formula(command, recommended, report.transformations.family)}")
    print(f"\nWrote {', '.join(map(str, written))}")
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _point(text: str) -> dict[str, str]:
    """A comma separates two settings only when a name and = follow it, so a level may hold one."""
    point = {}
    for setting in _COMMA_BEFORE_NAME.split(text):
        found = _NAME_AND_VALUE.fullmatch(setting)
        if not found or (name := found[1] or found[2]) in point:
            raise InputError(f"--at {text}: give each predictor once, as name=value, such as --at x=1,g=a.")
        point[name] = re.sub(r"""^(["'])(.*)\1$""", r"\2", found[3])
    return point

"""What the rules do. A step takes inputs, outputs and typed settings, and returns any warnings."""

import errno
import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from fitsheet.errors import FitsheetError

Files = Mapping[str, Path]
Step = Callable[[Files, Files, Any], Iterable[str] | None]


@cache
def prepare(step: str) -> tuple[Step, TypeAdapter[Any]]:
    """A step's function, and what reads its settings."""
    module, _, name = step.partition(".")
    function = getattr(import_module(f"{__name__}.{module}"), name)
    return function, TypeAdapter(get_type_hints(function)["settings"])


def run(step: str, inputs: Mapping[str, str], outputs: Mapping[str, str], recipe: str, log: str) -> None:
    try:
        for path in (*outputs.values(), log):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        function, adapter = prepare(step)
        read, written = ({role: Path(path) for role, path in paths.items()} for paths in (inputs, outputs))
        try:
            warnings = function(read, written, adapter.validate_python(json.loads(recipe)["settings"]))
        except FitsheetError as error:
            Path(log).write_text(f"{error}\n", "utf-8")
            raise
        Path(log).write_text("".join(f"{warning}\n" for warning in dict.fromkeys(warnings or ())), "utf-8")
    except MemoryError:
        raise FitsheetError(
            f"There is not enough memory for the step {step}. Use fewer rows or terms."
        ) from None
    except OSError as error:
        fix = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Correct that"
        raise FitsheetError(f"The step {step} failed: {error}. {fix} and build again.") from None

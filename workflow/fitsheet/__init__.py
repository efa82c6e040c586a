"""Regression reports and course handouts from data and one YAML file."""

# Nothing is imported until it is used, so that the command line can handle Ctrl-C from its first moment.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from fitsheet.api import Regression, fit, model_table
    from fitsheet.errors import InputError
    from fitsheet.resources import WORKFLOW

__all__ = ["WORKFLOW", "InputError", "Regression", "fit", "model_table"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(name)
    module = {"WORKFLOW": "resources", "InputError": "errors"}.get(name, "api")
    return getattr(import_module(f"fitsheet.{module}"), name)

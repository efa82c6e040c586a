"""Regression reports and course handouts from data and one YAML file."""

from typing import TYPE_CHECKING, Any

from fitsheet.errors import InputError

if TYPE_CHECKING:
    from fitsheet.api import fit

__all__ = ["InputError", "fit"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without NumPy.
    if name == "fit":
        from fitsheet.api import fit

        return fit
    raise AttributeError(name)

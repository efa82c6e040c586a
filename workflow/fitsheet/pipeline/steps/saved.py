"""Read the results that earlier jobs saved."""

from typing import TypeVar

from fitsheet import files
from fitsheet.pipeline.steps import Files
from fitsheet.results.base import Result
from fitsheet.results.fit import FitResult

ResultT = TypeVar("ResultT", bound=Result)


class SavedResults:
    """A job's results by subject and role, such as "models.birds" and "fit".

    Each is a file of its own, apart from those of a variant, which come together in the input "fits".
    """

    def __init__(self, inputs: Files) -> None:
        self.inputs = inputs
        self._of_variant: dict[str, str] = files.read_json(inputs["fits"]) if "fits" in inputs else {}

    @property
    def lesson(self) -> str:
        """The name of the variant's lesson, or "" if it has none."""
        return self._of_variant.get("lesson", "")

    @property
    def warnings(self) -> list[str]:
        """Any warning that drawing the variant gave."""
        warning = self._of_variant.get("warning")
        return [warning] if warning else []

    @property
    def sampled_rows(self) -> str:
        """A hash of which rows a variant has, if they were sampled straight from a data set."""
        return self._of_variant.get("rows", "")

    def drawn_fits(self) -> list[FitResult]:
        """Load the fit of each model to the variant's own data."""
        return [
            FitResult.model_validate_json(saved)
            for key, saved in self._of_variant.items()
            if key.endswith(" fit")
        ]

    def has(self, subject: str, role: str) -> bool:
        """Say whether the job was given this result."""
        key = f"{subject} {role}"
        return key in self._of_variant or key in self.inputs

    def read(self, subject: str, role: str, result_type: type[ResultT]) -> ResultT:
        """Load one result."""
        key = f"{subject} {role}"
        if key in self._of_variant:
            return result_type.model_validate_json(self._of_variant[key])
        return result_type.load(self.inputs[key])

"""Write a model of the config as the `fitsheet report` command that fits it."""

from fitsheet.config.schema import Analysis, Dataset, Reading
from fitsheet.formatting import plain

# The keys of a model that are options of the same name.
_MODEL_OPTIONS = {
    "family",
    "effect",
    "design",
    "where",
    "weights",
    "sampling_weights",
    "order",
    "cluster",
    "level",
}


def report_command(dataset: Dataset, model: Analysis, file: str | None = None) -> list[str]:
    """Return the command's words without the formula. It names `file`, or else the data set's own."""
    options = model.model_dump(include=_MODEL_OPTIONS, exclude_defaults=True)
    options |= dataset.model_dump(include=set(Reading.model_fields), exclude_defaults=True)
    options["at"] = [
        ",".join(f"{column}={value}" for column, value in sorted(point.items())) for point in model.predict
    ]
    options["inverse"] = [",".join(map(plain, readings)) for readings in model.inverse or ()]

    command = ["fitsheet", "report", file or dataset.file]
    for key, setting in options.items():
        flag = "--" + key.replace("_", "-")
        values = setting if isinstance(setting, list) else [setting]
        for value in map(str, values):
            if value.startswith("-"):  # on its own, it would be read as another option
                command.append(f"{flag}={value}")
            else:
                command += [flag, value]
    return command

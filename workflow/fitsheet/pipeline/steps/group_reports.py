"""The steps that take each group's results to its report, by those that any model's report goes through."""

from dataclasses import replace
from pathlib import PurePosixPath

from fitsheet import files
from fitsheet.document.tree import Value
from fitsheet.pipeline.dispatch import load_step
from fitsheet.pipeline.settings import Compose, EachGroup, GatherGroups
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.composer import Composer
from fitsheet.pipeline.steps.group_files import GroupFiles, files_by_group, model_of_group
from fitsheet.results.groups import Group, Split


def compose(inputs: Files, outputs: Files, settings: Compose) -> None:
    """Run the report's template for each fitted group of a batch, drawing figures as it asks for them."""
    split = Split.load(inputs["split"])
    groups = {group.folder: group for group in split.groups}
    with GroupFiles(outputs["listing"]) as saved:
        for folder, results in _fitted(inputs).items():
            own = {f"{settings.model} {role}": path for role, path in results.items()}
            group = groups[folder]
            document = Composer({**inputs, **own}, _for_group(settings, split, group)).compose(is_key=False)
            document.title.append(Value(f", for {split.by} = {group.label}"))
            document.save(saved.folder_for(folder) / "tree.json")


def each(inputs: Files, outputs: Files, settings: EachGroup) -> list[str]:
    """Run another step on the files of each fitted group of a batch, and return its warnings."""
    step = load_step(settings.step)
    step_settings = step.settings_adapter.validate_python(settings.settings)
    warnings: list[str] = []
    with GroupFiles(outputs["listing"]) as saved:
        for folder, results in _fitted(inputs).items():
            target = saved.folder_for(folder) / settings.name
            # A step that fills a folder writes its listing beside that.
            is_folder = settings.role == "listing"
            output = target.with_suffix(".json") if is_folder else target
            warnings += step.function(results, {settings.role: output}, step_settings) or ()
            if is_folder:
                output.unlink()
    return warnings


def gather(inputs: Files, outputs: Files, settings: GatherGroups) -> None:
    """List one file or folder of every group, from the listings of the batches."""
    listing = {
        name: path
        for batch in inputs.values()
        for name, path in files.read_json(batch).items()
        if PurePosixPath(name).parts[1] == settings.name
    }
    outputs["gathered"].write_text(files.to_json(listing), "utf-8")


def _fitted(inputs: Files) -> dict[str, Files]:
    """A group that could not be fitted has nothing but its row of the overview."""
    groups = files_by_group([inputs["groups"]])
    return {folder: results for folder, results in groups.items() if set(results) != {"row"}}


def _for_group(settings: Compose, split: Split, group: Group) -> Compose:
    subject = settings.model or ""
    dataset, model = settings.models[subject]
    description = settings.subjects[subject]
    command = [*(description.command or []), "--where", group.condition]
    return replace(
        settings,
        models=settings.models | {subject: (dataset, model_of_group(model, split.formula, group))},
        subjects=settings.subjects | {subject: replace(description, command=command)},
    )

"""The step that composes a handout, its key or a model's report."""

from fitsheet.pipeline.settings import Compose
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.composer import Composer


def compose(inputs: Files, outputs: Files, settings: Compose) -> list[str]:
    """Run a template, save the document tree that every writer reads, and return any variant's warnings."""
    composer = Composer(inputs, settings)
    composer.compose(settings.is_key).save(outputs["tree"])
    composer.save_paper(outputs["paper"])
    return composer.saved.warnings

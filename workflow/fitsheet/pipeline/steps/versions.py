"""The step that composes a variant for a question bank, for a practice page, or for the check for leaks."""

from fitsheet.document.tree import Document, Image, find
from fitsheet.pipeline.settings import Version
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.composer import Composer
from fitsheet.publish.leaks import refuse_own_leaks


def version(inputs: Files, outputs: Files, settings: Version) -> list[str]:
    """Save both copies of one variant, and return any warnings.

    A bank's version is checked for leaks, and gets bitmap images.
    """
    composer = Composer(inputs, settings.compose, settings.has_figures)
    student_copy = composer.compose(is_key=False)
    key = composer.compose(is_key=True)
    if settings.is_for_bank:
        is_sampled = bool(composer.saved.sampled_rows)
        refuse_own_leaks(student_copy, key, "The question bank", settings.compose.name, is_sampled=is_sampled)
        _rasterise_images([student_copy, key])
    student_copy.save(outputs["student"])
    key.save(outputs["key"])
    composer.save_paper(outputs["paper"])
    return [*composer.warnings, *composer.saved.warnings]


def _rasterise_images(documents: list[Document]) -> None:
    from fitsheet.writers.pdf import as_bitmap  # WeasyPrint is slow to load, and a probe does not need it.

    for image in find(documents, Image):
        image.uri = as_bitmap(image.svg, image.uri)
        image.svg = ""

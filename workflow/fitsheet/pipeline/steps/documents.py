from fitsheet.document.tree import Document, Image, find
from fitsheet.pipeline.settings import Compose, Nothing, Version, WebPage
from fitsheet.pipeline.steps import Files, saved
from fitsheet.pipeline.steps.author import Author
from fitsheet.publish.leaks import refuse_own_leaks
from fitsheet.writers.web import web_page


def compose(inputs: Files, outputs: Files, settings: Compose) -> None:
    Author(inputs, settings).compose(settings.is_key).save(outputs["tree"])


def html(inputs: Files, outputs: Files, settings: WebPage) -> list[str]:
    document = Document.load(inputs["tree"])
    outputs["page"].write_bytes(web_page(document, saved.theme(settings), settings.links).encode())
    return document.warnings


def listings(inputs: Files, outputs: Files, settings: Nothing) -> None:
    outputs["code"].write_bytes(f"{Document.load(inputs['tree']).script}\n".encode())


def version(inputs: Files, outputs: Files, settings: Version) -> None:
    """Both copies of one variant, with their images as bitmaps."""
    author = Author(inputs, settings.compose, settings.has_figures)
    copies = {"student": author.compose(is_key=False), "key": author.compose(is_key=True)}
    if settings.has_figures:
        from fitsheet.writers.pdf import as_bitmap

        refuse_own_leaks(copies["student"], copies["key"], "The question bank", settings.compose.name)
        for image in find(copies.values(), Image):
            image.uri, image.svg = as_bitmap(image.svg, image.uri), ""
    for name, document in copies.items():
        document.save(outputs[name])

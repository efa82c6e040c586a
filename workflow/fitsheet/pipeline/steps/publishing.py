import shutil

from fitsheet.pipeline.settings import Page
from fitsheet.pipeline.steps import Files, saved
from fitsheet.publish import manifest
from fitsheet.publish.publication import Publication
from fitsheet.publish.publisher import publish as publish_reports


def publish(inputs: Files, outputs: Files, settings: tuple[Publication, Page]) -> None:
    publication, page = settings
    publish_reports(publication, inputs, saved.theme(page))
    shutil.copyfile(manifest.REPORTS / manifest.MANIFEST, outputs["manifest"])

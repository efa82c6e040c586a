"""The jobs of a document that is the same for every student, and of its key and slides."""

import re
from dataclasses import replace

from fitsheet.document.outline import Outline
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.documents import Composition, Documents
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.publish.publication import Copies
from fitsheet.record.holder import Holder

SCRIPT_SUFFIXES = {"r": "R", "python": "py"}
_SLIDES_TAG = re.compile(r"\{%[-+]?\s*slides\b")


def add_handout(documents: Documents, name: str, outline: Outline) -> Copies:
    """Add a handout with its key, script and slides, and return the trees to check for leaks."""
    document = documents.config.documents[name]
    place = documents.project.place("documents", name)
    composition = documents.composition(name, document.template, document.title, outline)
    holder = Holder("handout")
    if outline.has_key:
        composition = documents.as_paper(composition, holder)
    documents.note_shown(name, composition.settings.subjects)
    folder = "private" if document.is_private else "public"
    has_public_key = document.key == "public"
    language = documents.config.course.code
    suffix = SCRIPT_SUFFIXES[language]

    links = {}
    if document.slides:
        links["Slides"] = f"{name}-slides.html"
    if outline.has_listings:
        links[f"{settings.LANGUAGE_NAMES[language]} script"] = f"{name}.{suffix}"
    links |= _data_links(documents, composition, document.is_private)
    student_copy = documents.add_compose(name, composition, place)
    documents.pages.add_published(student_copy, [f"{folder}/{name}"], name, links)

    key_trees = []
    if outline.has_key:
        key = documents.add_compose(f"{name}-key", composition.with_settings(is_key=True), place)
        paths = [f"private/{name}-key"]
        if has_public_key:
            paths.append(f"public/{name}-key")
        documents.pages.add_published(key, paths, name, links={})
        key_trees.append(key.outputs["tree"])
        documents.note_paper(name, PlannedPaper(holder, key, student_copy=student_copy))

    if outline.has_listings:
        script = documents.graph.add(
            "listings",
            settings.NoSettings(),
            {"tree": student_copy.outputs["tree"]},
            document=name,
            suffix=suffix,
        )
        documents.graph.outputs[f"{folder}/{name}.{suffix}"] = Output(script, "code", owners=(name,))

    slides_tree = None
    if document.slides:
        slides = _compose_slides(documents, composition, student_copy)
        documents.pages.add_slides(slides, folder, name)
        slides_tree = slides.outputs["tree"]

    student_trees = [student_copy.outputs["tree"]]
    return Copies(
        students=student_trees,
        keys=key_trees,
        all_students=student_trees,
        all_keys=key_trees,
        reaches_students=not document.is_private,
        has_public_key=has_public_key,
        slides=slides_tree,
    )


def _compose_slides(documents: Documents, composition: Composition, student_copy: Job) -> Job:
    """Slides wait for the students' copy, and so follow it when the record of an issue changes."""
    slides = composition.with_settings(is_slides=True, is_form=False)
    slides = replace(slides, inputs=slides.inputs | {"notes": student_copy.outputs["tree"]})
    return documents.add_compose(f"{slides.settings.name}-slides", slides, student_copy.place)


def remarks_on_slides(documents: Documents, name: str) -> list[str]:
    """Return a sentence if a document's template has passages for slides that no document shows."""
    template = documents.config.documents[name].template
    source = documents.library.source(template, None)
    is_shown = any(
        other.slides for other in documents.config.documents.values() if other.template == template
    )
    if is_shown or not (source and _SLIDES_TAG.search(source.text)):
        return []
    return [f"{name} has no `slides: true`, so the {{% slides %}} blocks of {source.label} appear nowhere."]


def _data_links(documents: Documents, composition: Composition, is_private: bool) -> dict[str, str]:
    """Links to the shared data sets that a handout uses, by their text."""
    used = {documents.subjects.dataset_of(subject) for subject in composition.settings.subjects}
    shared = [name for name, dataset in documents.config.datasets.items() if dataset.share and name in used]
    folder = "../public/" if is_private else ""
    return {f"{name}.csv": f"{folder}{name}.csv" for name in sorted(shared)}

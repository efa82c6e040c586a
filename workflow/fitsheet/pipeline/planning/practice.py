"""The jobs of a practice page: its sets of data, the page that holds them all, and a PDF of the first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeGuard

from fitsheet.document.outline import Outline
from fitsheet.pipeline import pango, settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.classes import ClassSet, PlannedVariant, VariantId
from fitsheet.pipeline.planning.documents import Documents
from fitsheet.pipeline.planning.handouts import SCRIPT_SUFFIXES
from fitsheet.pipeline.planning.pages import SCREEN_TEMPLATES, page_files
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.pipeline.planning.versions import add_probes, add_version
from fitsheet.publish.publication import Copies, PracticeSets

_TEMPLATES = ("practice.html.j2", "practice.css", "practice-marking.js", "practice.js")


class _Sets(ClassSet):
    """The sets of a practice page, each of which is a variant."""

    def _draws_data(self, used: list[str]) -> bool:
        """Several sets imply drawn data, as a roster does. A single set has the real data."""
        if self.document.variant:
            return True
        return self.document.practice != 1 and any(map(self.subjects.dataset_of, used))


def add_practice(documents: Documents, name: str, outline: Outline) -> Copies:
    """Add a practice page with its PDF and key, and return the trees that the check for leaks will read."""
    sets = _Sets(documents, name, outline)
    _refuse_pointless(sets)
    variants = [_add_set(sets, number) for number in range(1, (sets.document.practice or 1) + 1)]
    first = variants[0].composition
    student_copy = documents.add_compose(name, first, sets.place)
    key = documents.add_compose(f"{name}-key", first.with_settings(is_key=True), sets.place)
    versions = [
        add_version(sets, f"set-{number}", variant.composition, has_figures=True)
        for number, variant in enumerate(variants, 1)
    ]
    for job in (key, *versions):
        job.place_of_setting = partial(documents.project.place, "documents", name)

    outputs = documents.graph.outputs
    page = _add_page(sets, student_copy, variants, versions)
    outputs[f"public/{name}.html"] = Output(page, "page", owners=(name,), format="html")
    outputs[f"public/{name}.pdf"] = Output(documents.pages.add_pdf(student_copy), "page", (name,), "pdf")
    outputs[f"public/{name}.docx"] = Output(documents.pages.add_word(student_copy), "page", (name,), "docx")
    documents.pages.add_tables(student_copy, f"public/{name}", name)
    folders = ["private", "public"] if sets.document.key == "public" else ["private"]
    documents.pages.add_published(key, [f"{folder}/{name}-key" for folder in folders], name, links={})

    probes = add_probes(sets).all_keys if sets.dataset else []
    students = [student_copy.outputs["tree"]]
    # With a probe beside it, the key stands for the answers that every draw has.
    keys = [key.outputs["tree"], *probes]
    shown = PracticeSets(
        keys=[job.outputs["key"] for job in versions],
        probes=probes,
        samples=[variant.draw.outputs["fits"] for variant in variants if _is_sample(variant.draw)],
        place=documents.project.place("documents", name, "variant"),
    )
    return Copies(students, keys, students, keys, reaches_students=True, has_public_key=True, practice=shown)


def note_private_samples(trees: Mapping[str, Copies], papers: Mapping[str, Sequence[PlannedPaper]]) -> None:
    """Have sampled sets compared with every sample whose key is private. Simulated data never recur."""
    for copies in trees.values():
        if not (copies.practice and copies.practice.samples):
            continue
        for name, planned in papers.items():
            copies.practice.private_samples |= {
                paper.draw.outputs["fits"]: f"{paper.holder} of {name}"
                for paper in planned
                if _is_sample(paper.draw) and (paper.holder.kind == "bank" or not trees[name].has_public_key)
            }


def _is_sample(draw: Job | None) -> TypeGuard[Job]:
    return draw is not None and draw.settings.variant.draw == "sample"


def _refuse_pointless(sets: _Sets) -> None:
    name = sets.name
    if not sets.outline.has_key:
        problem = "This document asks nothing, so there is nothing to check. Remove `practice`."
    elif sets.document.practice != 1 and not (sets.dataset or sets.outline.shuffles):
        problem = "With no data, shuffle or pool, this document's sets would be alike. Set `practice: 1`."
    elif name in sets.documents.issued:
        problem = (
            f"{name} has been issued, and a practice page would show its answers. Remove `practice`, or if "
            f"it is over: fitsheet issue {name} --retire"
        )
    else:
        return
    raise sets.project.error(problem, "documents", name, "practice")


def _add_set(sets: _Sets, number: int) -> PlannedVariant:
    variant = VariantId(f"set-{number}", ["practice", number], _data_file(sets, number), turn=number - 1)
    planned = sets.add_variant(variant)
    return replace(planned, composition=planned.composition.with_settings(drop=sets.document.drop))


def _data_file(sets: _Sets, number: int) -> str:
    return f"{sets.name}_{number}.csv"


def _add_page(sets: _Sets, student_copy: Job, variants: list[PlannedVariant], versions: list[Job]) -> Job:
    """The first set's `student_copy` is what an index describes."""
    documents = sets.documents
    inputs = {"tree": student_copy.outputs["tree"]}
    for number, (variant, version) in enumerate(zip(variants, versions, strict=True), 1):
        inputs |= {f"{number} {copy}": version.outputs[copy] for copy in ("student", "key")}
        if variant.draw:
            inputs[f"{number} data"] = variant.draw.outputs["csv"]

    links = {"All files": "index.html"}
    if pango.can_print():
        links["PDF" if len(variants) == 1 else "PDF of set 1"] = f"{sets.name}.pdf"
    used = set(map(sets.subjects.dataset_of, sets.common))
    for dataset_name, dataset in sorted(documents.config.datasets.items()):
        if dataset.share and dataset_name in used:
            links[f"{dataset_name}.csv"] = f"{dataset_name}.csv"

    usual = documents.pages.html
    templates = documents.library.templates([*SCREEN_TEMPLATES, *_TEMPLATES])
    page = settings.WebPage(templates, usual.course, usual.logo, usual.fonts, links)
    data_files = [_data_file(sets, number) for number in range(1, len(variants) + 1)]
    script_suffix = SCRIPT_SUFFIXES[documents.config.course.code]
    practice = settings.Practice(sets.name, page, data_files, script_suffix)
    return documents.graph.add("practice", practice, inputs, page_files(page), sets.place, document=sets.name)

"""The jobs of variants that are saved as document trees: probes for leaks, and a bank's versions."""

from collections.abc import Mapping

from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.classes import ClassSet, VariantId
from fitsheet.pipeline.planning.documents import Composition
from fitsheet.pipeline.planning.library import template_files
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.publish.publication import Copies
from fitsheet.record.holder import Holder

# Whatever two independent draws have in common is taken to be common to the whole class.
PROBE_COUNT = 2


def add_probes(class_set: ClassSet) -> Copies:
    """Add draws that need no roster, and return their trees, which stand for the class in the leak check."""
    as_printed = []
    with_whole_pools = []
    for number in range(1, PROBE_COUNT + 1):
        probe = VariantId(
            f"probe-{number}", identity=["probe", number], data_file="data.csv", turn=number - 1
        )
        composition = class_set.add_variant(probe, has_figures=False).composition
        job = add_version(class_set, probe.name, composition, has_figures=False)
        as_printed.append(job)
        if class_set.outline.has_pools:
            whole = composition.with_settings(takes_all=True)
            job = add_version(class_set, f"{probe.name}-whole", whole, has_figures=False)
        with_whole_pools.append(job)
    return Copies(
        students=[job.outputs["student"] for job in as_printed],
        keys=[job.outputs["key"] for job in as_printed],
        all_students=[job.outputs["student"] for job in with_whole_pools],
        all_keys=[job.outputs["key"] for job in with_whole_pools],
        reaches_students=True,
        has_public_key=class_set.document.key == "public",
        is_sampled=bool(class_set.dataset and not class_set.main_model),
    )


def add_bank(class_set: ClassSet, version_count: int, shared_data: Mapping[str, str]) -> None:
    """Add the Moodle and Canvas banks. `shared_data` has the CSV of each data set that students get."""
    name = class_set.name
    if not (class_set.dataset or class_set.outline.shuffles):
        version_count = 1
    datasets = {class_set.subjects.dataset_of(subject) for subject in class_set.common}
    common_data = {f"{dataset}.csv": path for dataset, path in shared_data.items() if dataset in datasets}
    templates = class_set.documents.library.templates(["components.html.j2"])

    bank = settings.Bank(name, class_set.project.config.course.term, templates, versions=[], data=[])
    inputs = dict(common_data)
    for number in range(1, version_count + 1):
        label = f"{number:03}"
        holder = Holder("bank", label)
        variant = VariantId(holder.stem, ["version", number], f"{name}_{label}.csv", number - 1, holder)
        planned = class_set.add_variant(variant)
        version = add_version(
            class_set, variant.name, planned.composition, has_figures=True, is_for_bank=True
        )
        class_set.documents.note_paper(name, PlannedPaper(holder, version, planned.draw))
        inputs |= {f"{label} {copy}": version.outputs[copy] for copy in ("student", "key")}
        attachments = list(common_data)
        if planned.draw:
            inputs[variant.data_file] = planned.draw.outputs["csv"]
            attachments.append(variant.data_file)
        bank.versions.append(label)
        bank.data.append(attachments)

    graph = class_set.graph
    place = class_set.project.place("documents", name, "lms")
    job = graph.add("bank", bank, inputs, template_files(templates), place, document=name)
    graph.outputs[f"private/{name}/moodle.xml"] = Output(job, "moodle", owners=(name,))
    graph.outputs[f"private/{name}/canvas.zip"] = Output(job, "canvas", owners=(name,))


def add_version(
    class_set: ClassSet, variant: str, composition: Composition, has_figures: bool, is_for_bank: bool = False
) -> Job:
    """Add the job that saves both copies of a variant as trees."""
    return class_set.graph.add(
        "version",
        settings.Version(composition.settings, has_figures, is_for_bank),
        inputs=composition.inputs,
        files=composition.files,
        place=class_set.place,
        document=class_set.name,
        variant=variant,
    )

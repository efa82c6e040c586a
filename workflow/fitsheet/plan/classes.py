"""The jobs of documents with many versions: a class's sheets, and question banks."""

from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from fitsheet import files
from fitsheet.config.schema import Document, Variant
from fitsheet.errors import suggestion
from fitsheet.plan.composing import Output, composing_job
from fitsheet.plan.roster import read_roster
from fitsheet.plan.subjects import Subject, Subjects
from fitsheet.plan.templates import Reads


def _variant(
    subjects: Subjects, name: str, document: Document, reads: Reads, identity: list[str | int], file: str
) -> dict[str, Subject]:
    variant = document.variant or Variant()
    place = subjects.project.place("documents", name, "variant")
    used = [key.partition(".")[2] for key in reads.subjects if key.startswith("models.")]
    model = variant.model or (used[0] if len(used) == 1 else None)
    if model not in used or model is None:
        problem = (
            f"Set `variant: {{model: ...}}` to the model that each student fits, "
            f"and use it in {document.template}."
        )
        raise subjects.project.error(problem, "documents", name, "variant")
    source = variant.source or model
    settings = {
        "variant": variant.model_dump(),
        "model": subjects.analysis(model),
        "source": subjects.analysis(source),
        "identity": [subjects.config.seed, name, *identity],
        "file": file,
        "tries_scales": reads.tries_scales,
    }
    inputs = {
        "table": subjects.tables[subjects.config.models[source].data],
        "fit": subjects.all[f"models.{source}"].results["fit"],
    }
    job = subjects.graph.add(
        "variant", f"{name}.{identity[0]}.{quote(str(identity[1]), safe='')}", settings, inputs, place
    )
    return {
        f"models.{model}": subjects.model_subject(model, job.name, {"fit": job, "diagnose": job}, job, file)
    }


def class_sheets(
    subjects: Subjects,
    name: str,
    document: Document,
    content: dict[str, Any],
    reads: Reads,
    look: dict[str, Any],
) -> list[Output]:
    roster = subjects.project.file(document.roster or "", "documents", name, "roster").read_bytes()
    subjects.hashes[document.roster or ""] = files.sha256(roster)
    students = read_roster(roster, document)
    folder = f"private/{name}"
    sheets, outputs = {}, []
    ids = [student.id for student in students]
    for id in document.redraw:
        if id not in ids:
            raise subjects.project.error(
                f"'{id}' is not on the roster. {suggestion(id, ids)}", "documents", name, "redraw", id
            )
    for student in students:
        identity: list[str | int] = ["student", student.id, document.redraw.get(student.id, 0)]
        own = _variant(subjects, name, document, reads, identity, f"{student.id}.csv")
        paths = tuple(
            f"{folder}/{kind}/{student.id}.{suffix}"
            for kind, suffix in (("sheets", "pdf"), ("keys", "pdf"), ("data", "csv"))
        )
        settings = {
            "content": content,
            "look": look,
            "student": asdict(student),
            "paths": paths,
            "own": next(iter(own)),
        }
        sheets[student.id] = composing_job(
            subjects,
            "sheet",
            f"{name}.{quote(student.id, safe='')}",
            settings,
            reads,
            own,
            subjects.project.place("documents", name),
        )
        outputs.append(Output(sheets[student.id], (name,), "pdf", paths))
    for rule, path in (("gradebook", f"{folder}/answers.csv"), ("binder", f"{folder}/all-sheets.pdf")):
        job = subjects.graph.add(rule, name, {"path_in_reports": path}, sheets)
        outputs.append(Output(job, (name,), "pdf", (path,)))
    return outputs


def bank(subjects: Subjects, name: str, document: Document, content: dict[str, Any], reads: Reads) -> Output:
    assert document.lms
    varies = bool(document.roster or document.variant)
    place = subjects.project.place("documents", name, "lms")
    versions = {}
    shared = {
        dataset
        for key in reads.subjects
        for dataset in subjects.all[key].datasets
        if subjects.config.datasets[dataset].share
    }
    for number in range(1, 1 + (document.lms.versions if varies else 1)):
        own = (
            _variant(subjects, name, document, reads, ["version", number], f"{name}_{number:03}.csv")
            if varies
            else {}
        )
        settings = {"content": content, "own": next(iter(own), None)}
        versions[f"{number:03}"] = composing_job(
            subjects, "version", f"{name}.{number:03}", settings, reads, own, place
        )
    tables = {f"{dataset}.csv": subjects.tables[dataset] for dataset in sorted(shared) if not varies}
    columns = {file: subjects.shared_columns(job.name) for file, job in tables.items()}
    paths = (f"private/{name}/moodle.xml", f"private/{name}/canvas.zip")
    job = subjects.graph.add(
        "bank",
        name,
        {"paths": paths, "versions": list(versions), "tables": columns, "term": subjects.config.course.term},
        versions | tables,
        place,
    )
    return Output(job, (name,), None, paths)

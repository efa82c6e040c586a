"""The files that Snakemake is told to build."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fitsheet.errors import InputError, suggestion
from fitsheet.pipeline.graph import Graph
from fitsheet.pipeline.job import Job, PathsByRole
from fitsheet.pipeline.planning.request import Request
from fitsheet.publish import manifest
from fitsheet.publish.publication import folder_of


def narrowed_to_targets(request: Request, targets: Iterable[str], graph: Graph) -> Request:
    """Restrict a request to the files in reports/ that Snakemake's command line names, if it names any."""
    paths = [Path(os.path.relpath(target)) for target in targets]
    in_reports = [
        path.relative_to(manifest.REPORTS).as_posix()
        for path in paths
        if path.is_relative_to(manifest.REPORTS)
    ]
    for path in in_reports:
        if path not in graph.outputs and path not in manifest.LISTS and folder_of(path) not in graph.outputs:
            raise InputError(f"The config does not produce reports/{path}. {suggestion(path, graph.outputs)}")
    # An index or the manifest lists the other files, so asking for one asks for them all.
    wants_all = Path("all") in paths or any(path in manifest.LISTS for path in in_reports)
    if wants_all or not in_reports:
        return request
    return replace(request, only=in_reports)


class Targets:
    """The results that a publication needs.

    Snakemake's time to start a job grows with the square of its inputs. A class's gradebook already waits
    for every student's files, so those count as gathered, and are not named again.
    """

    def __init__(self, graph: Graph, publication: Job, request: Request) -> None:
        needed = graph.closure(graph.dependencies(publication))
        self._jobs = needed
        self._publication = publication
        # The path of the gradebook that gathers each student's file.
        self._gradebooks: dict[str, str] = {}
        names_single_files = any("/" in name for name in request.only)
        if not names_single_files:
            for job in needed:
                if job.rule == "gradebook":
                    self._gradebooks |= dict.fromkeys(_variant_files(graph, job), job.outputs["csv"])

    def paths(self) -> list[str]:
        """Return the results to ask for. Naming those in between makes Snakemake restore any that is lost."""
        lost = [path for job in self._jobs for path in job.outputs.values() if self._must_be_named(path)]
        return [*lost, *self._publication.outputs.values()]

    def without_gathered(self, inputs: PathsByRole) -> PathsByRole:
        """Return these inputs without the ones that a gradebook waits for."""
        return {role: path for role, path in inputs.items() if path not in self._gradebooks}

    def _must_be_named(self, path: str) -> bool:
        """Once a gradebook exists, Snakemake no longer looks for a missing file that it gathered."""
        if Path(path).exists():
            return False
        return path not in self._gradebooks or Path(self._gradebooks[path]).exists()


def _variant_files(graph: Graph, gradebook: Job) -> list[str]:
    upstream = graph.closure(graph.dependencies(gradebook))
    return [path for job in upstream if "variant" in job.wildcards for path in job.outputs.values()]

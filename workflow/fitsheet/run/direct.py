"""Run jobs without Snakemake, whose start-up alone takes longer than `watch` has to refresh a page."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from fitsheet.jobs import Job
from fitsheet.plan.graph import Graph


def run_jobs(graph: Graph, targets: Iterable[Job], perform: Callable[[Job], object], at_once: int) -> None:
    jobs = {job.marker: job for job in graph.closure(targets)}
    order = TopologicalSorter(
        {marker: [need.marker for need in graph.needs[marker] if need.marker in jobs] for marker in jobs}
    )
    order.prepare()
    threads = ThreadPoolExecutor(at_once)
    running: dict[Future[object], Path] = {}
    try:
        while order.is_active():
            running |= {threads.submit(perform, jobs[marker]): marker for marker in order.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                order.done(running.pop(future))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)

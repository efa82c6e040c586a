"""Print the keys of a built class again on every core, and do nothing else.

A build makes a sheet and its key in one job, so this is how the keys' own cost is known.
"""

import os
import sys
from multiprocessing import Pool
from pathlib import Path

from fitsheet.config.loading import load_project
from fitsheet.document.tree import Document
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.steps.printing import print_document
from fitsheet.pipeline.steps.templates import read_theme


def print_key(tree, page, student):
    print_document(Document.load(Path(tree)), read_theme(page), page, student)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    sheets = Plan(load_project(Path())).graph.jobs_of("sheet")
    with Pool() as pool:
        pool.starmap(
            print_key, [(job.outputs["key_tree"], job.settings.page, job.settings.student) for job in sheets]
        )

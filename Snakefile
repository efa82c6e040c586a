"""Build the project in the working folder. Rules only connect files; workflow/fitsheet/plan decides the jobs."""

from fitsheet.run.build import Build

build = Build.for_snakemake(config, workflow.is_main_process)


def result(rule, part="job"):
    """The marker of a job's folder, whose name holds a hash of everything that the job depends on."""
    return f"results/{rule}/{{job}}/{part}.done"


def needs(rule, part="job"):
    # A result that exists is current, so dates are ignored.
    return lambda wildcards: [ancient(path) for path in build.needs(result(rule, part).format(**wildcards))]


wildcard_constraints:
    job="[^/]+",


# Snakemake deletes a rule's outputs before it runs, so the files in reports/ are not this rule's outputs.
# A rule without outputs always runs; it is therefore defined only when reports/ is behind.
if build.is_published:

    rule all:
        input:
            build.targets(),
        localrule: True

else:

    rule all:
        """Check the finished files for leaked answers, then move them into reports/."""
        input:
            build.targets(),
        localrule: True
        run:
            build.publish()


include: "workflow/rules/data.smk"
include: "workflow/rules/statistics.smk"
include: "workflow/rules/documents.smk"
include: "workflow/rules/students.smk"
include: "workflow/rules/publish.smk"


onstart:
    build.start()


onerror:
    build.exit_on_failure()

# Snakemake deletes a rule's outputs before it runs, so the files in reports/ are not this rule's outputs.
rule publish:
    """Check the finished files against the record and for leaks, archive what would be lost, and fill reports/."""
    input:
        FITSHEET.files("publish"),
        unpack(FITSHEET.results("publish")),
    output:
        manifest="results/manifest.json",
    log:
        "results/logs/publish.log",
    localrule: True
    params:
        settings=FITSHEET.settings("publish"),
    run:
        FITSHEET.step(input, output, params, log)


rule published_file:
    """Let a file in reports/ be a target. update() keeps the old one in place meanwhile."""
    input:
        "results/manifest.json",
    output:
        update("reports/{path}"),
    localrule: True

rule practice:
    """Write every set of a document, with its answers, as one page that checks a student's own."""
    input:
        FITSHEET.files("practice"),
        unpack(FITSHEET.results("practice")),
    output:
        page=report("results/practice/{document}.html", category=FITSHEET.category),
    log:
        "results/logs/practice/{document}.log",
    wildcard_constraints:
        document=FITSHEET.names("practice", "document"),
    localrule: True
    params:
        settings=FITSHEET.settings("practice"),
    run:
        FITSHEET.step(input, output, params, log)

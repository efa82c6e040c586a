rule scheme:
    """Gather the papers that a class is marked against, from the record if they were issued."""
    input:
        unpack(FITSHEET.results("scheme")),
    output:
        scheme="results/marks/{document}/scheme.json",
    log:
        "results/logs/scheme/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("scheme"),
    run:
        FITSHEET.step(input, output, params, log)


rule collect:
    """Read what the students handed in."""
    input:
        FITSHEET.files("collect"),
        unpack(FITSHEET.results("collect")),
    output:
        collected="results/marks/{document}/collected.json",
    log:
        "results/logs/collect/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("collect"),
    run:
        FITSHEET.step(input, output, params, log)


rule mark:
    """Mark every response, and add the instructor's own marks."""
    input:
        FITSHEET.files("mark"),
        unpack(FITSHEET.results("mark")),
    output:
        marked="results/marks/{document}/marked.json",
        item_marks="results/marks/{document}/items.csv",
        grades="results/marks/{document}/grades.csv",
    log:
        "results/logs/mark/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("mark"),
    run:
        FITSHEET.step(input, output, params, log)

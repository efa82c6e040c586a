rule response_table:
    """Write the empty table that responses can be typed into."""
    input:
        unpack(FITSHEET.results("response_table")),
    output:
        csv="results/classes/{document}/responses.csv",
    log:
        "results/logs/response_table/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("response_table"),
    run:
        FITSHEET.step(input, output, params, log)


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
        progress="results/marks/{document}/progress.json",
        item_marks="results/marks/{document}/items.csv",
        grades="results/marks/{document}/grades.csv",
    log:
        "results/logs/mark/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("mark"),
    run:
        FITSHEET.step(input, output, params, log)


rule upload:
    """Fill in Moodle's grading worksheet or Canvas's gradebook."""
    input:
        FITSHEET.files("upload"),
        unpack(FITSHEET.results("upload")),
    output:
        csv="results/marks/{document}/upload.csv",
    log:
        "results/logs/upload/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("upload"),
    run:
        FITSHEET.step(input, output, params, log)

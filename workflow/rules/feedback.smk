rule feedback:
    """Make the feedback of a batch of students. Their PDFs lie beside the listing that names them."""
    input:
        FITSHEET.files("feedback"),
        unpack(FITSHEET.results("feedback")),
    output:
        listing="results/feedback/{document}/batches/{batch}.json",
    log:
        "results/logs/feedback/{document}/{batch}.log",
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        settings=FITSHEET.settings("feedback"),
    run:
        FITSHEET.step(input, output, params, log)


rule feedback_parcels:
    """Gather a class's feedback, with its mail merge and its zip for Moodle."""
    input:
        unpack(FITSHEET.results("feedback_parcels")),
    output:
        folder="results/feedback/{document}/files.json",
        zip="results/feedback/{document}/moodle.zip",
        csv="results/feedback/{document}/mail-merge.csv",
    log:
        "results/logs/feedback_parcels/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("feedback_parcels"),
    run:
        FITSHEET.step(input, output, params, log)


rule marking_pages:
    """Write the summary of a class's marks, and a page for each written question."""
    input:
        FITSHEET.files("marking_pages"),
        unpack(FITSHEET.results("marking_pages")),
    output:
        summary="results/feedback/{document}/summary.html",
        listing="results/feedback/{document}/written.json",
    log:
        "results/logs/marking_pages/{document}.log",
    priority: 1
    localrule: True
    params:
        settings=FITSHEET.settings("marking_pages"),
    run:
        FITSHEET.step(input, output, params, log)

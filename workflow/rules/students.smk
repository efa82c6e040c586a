rule variant:
    """Draw the data of one student or version, and refit the document's models to it."""
    input:
        FITSHEET.files("variant"),
        unpack(FITSHEET.results("variant")),
    output:
        csv="results/variants/{document}/{variant}/data.csv",
        pin="results/variants/{document}/{variant}/data.json",
        fits="results/variants/{document}/{variant}/fits.json",
    log:
        "results/logs/variant/{document}/{variant}.log",
    priority: 1
    resources:
        mem_mb=1000,
        runtime=2,
    params:
        settings=FITSHEET.settings("variant"),
    run:
        FITSHEET.step(input, output, params, log)


rule variant_figures:
    """Draw the figures of a variant's own models."""
    input:
        FITSHEET.files("variant_figures"),
        fits="results/variants/{document}/{variant}/fits.json",
    output:
        figures="results/variants/{document}/{variant}/figures.json",
    log:
        "results/logs/variant_figures/{document}/{variant}.log",
    priority: 2
    resources:
        mem_mb=1000,
        runtime=1,
    params:
        settings=FITSHEET.settings("variant_figures"),
    run:
        FITSHEET.step(input, output, params, log)


rule sheet:
    """Make one student's sheet, key and answers."""
    input:
        FITSHEET.files("sheet"),
        unpack(FITSHEET.results("sheet")),
    output:
        sheet="results/variants/{document}/{variant}/sheet.pdf",
        key="results/variants/{document}/{variant}/key.pdf",
        answers="results/variants/{document}/{variant}/answers.json",
        paper="results/variants/{document}/{variant}/paper.json",
        key_tree="results/variants/{document}/{variant}/key-tree.json",
        sheet_tree="results/variants/{document}/{variant}/sheet-tree.json",
    log:
        "results/logs/sheet/{document}/{variant}.log",
    priority: 3
    resources:
        mem_mb=1000,
        runtime=2,
    params:
        settings=FITSHEET.settings("sheet"),
    run:
        FITSHEET.step(input, output, params, log)


rule sheet_docx:
    """Write one student's sheet and key as Word files."""
    input:
        FITSHEET.files("sheet_docx"),
        unpack(FITSHEET.results("sheet_docx")),
    output:
        sheet="results/variants/{document}/{variant}/sheet.docx",
        key="results/variants/{document}/{variant}/key.docx",
    log:
        "results/logs/sheet_docx/{document}/{variant}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("sheet_docx"),
    run:
        FITSHEET.step(input, output, params, log)


rule version:
    """Compose both copies of one variant, for the question banks, a practice page and the check for leaks."""
    input:
        FITSHEET.files("version"),
        unpack(FITSHEET.results("version")),
    output:
        student="results/variants/{document}/{variant}/student.json",
        key="results/variants/{document}/{variant}/key.json",
        paper="results/variants/{document}/{variant}/key-paper.json",
    log:
        "results/logs/version/{document}/{variant}.log",
    priority: 3
    localrule: True
    params:
        settings=FITSHEET.settings("version"),
    run:
        FITSHEET.step(input, output, params, log)


rule gradebook:
    """Gather a class's answers into one table."""
    input:
        unpack(FITSHEET.results("gradebook")),
    output:
        csv="results/classes/{document}/answers.csv",
    log:
        "results/logs/gradebook/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("gradebook"),
    run:
        FITSHEET.step(input, output, params, log)


rule binder:
    """Join a class's sheets for printing."""
    input:
        unpack(FITSHEET.results("binder")),
    output:
        pdf="results/classes/{document}/all-sheets.pdf",
    log:
        "results/logs/binder/{document}.log",
    priority: 3
    localrule: True
    params:
        settings=FITSHEET.settings("binder"),
    run:
        FITSHEET.step(input, output, params, log)


rule mail_merge:
    """List each student's address and files."""
    output:
        csv="results/classes/{document}/mail-merge.csv",
    log:
        "results/logs/mail_merge/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("mail_merge"),
    run:
        FITSHEET.step(input, output, params, log)


rule feedback_zip:
    """Pack the sheets and data for Moodle to hand to each student."""
    input:
        unpack(FITSHEET.results("feedback_zip")),
    output:
        zip="results/classes/{document}/moodle-feedback.zip",
    log:
        "results/logs/feedback_zip/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("feedback_zip"),
    run:
        FITSHEET.step(input, output, params, log)


rule bank:
    """Export Moodle XML and Canvas QTI."""
    input:
        FITSHEET.files("bank"),
        unpack(FITSHEET.results("bank")),
    output:
        moodle="results/classes/{document}/moodle.xml",
        canvas="results/classes/{document}/canvas.zip",
    log:
        "results/logs/bank/{document}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("bank"),
    run:
        FITSHEET.step(input, output, params, log)

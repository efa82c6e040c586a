# A rule that is used again does not inherit `localrule`.
localrules:
    key_html,
    key_pdf,


rule draw_figure:
    """Draw one figure of a model, comparison or simulation."""
    input:
        FITSHEET.files("draw_figure"),
        unpack(FITSHEET.results("draw_figure")),
    output:
        figures="results/{section}/{subject}/figures/{kind}.json",
    log:
        "results/logs/draw_figure/{section}/{subject}/{kind}.log",
    wildcard_constraints:
        section="models|comparisons|simulations",
        subject=FITSHEET.names("draw_figure", "subject"),
        kind=FITSHEET.names("draw_figure", "kind"),
    priority: 6
    localrule: True
    params:
        settings=FITSHEET.settings("draw_figure"),
    run:
        FITSHEET.step(input, output, params, log)


rule compose:
    """Run a template into a document tree: a handout, its key, its slides or a model's report."""
    input:
        FITSHEET.files("compose"),
        unpack(FITSHEET.results("compose")),
    output:
        tree="results/documents/{document}.json",
        paper="results/papers/{document}.json",
    log:
        "results/logs/compose/{document}.log",
    wildcard_constraints:
        document=FITSHEET.names("compose", "document"),
    priority: 5
    localrule: True
    params:
        settings=FITSHEET.settings("compose"),
    run:
        FITSHEET.step(input, output, params, log)


rule html:
    """Write a document as one self-contained web page."""
    input:
        FITSHEET.files("html"),
        tree="results/documents/{document}.json",
    output:
        page=report("results/documents/{document}.html", category=FITSHEET.category),
    log:
        "results/logs/html/{document}.log",
    wildcard_constraints:
        document=FITSHEET.pages(private=False),
    localrule: True
    params:
        settings=FITSHEET.settings("html"),
    run:
        FITSHEET.step(input, output, params, log)


# Keys and private documents stay out of Snakemake's report.
use rule html as key_html with:
    output:
        page="results/documents/{document}.html",
    wildcard_constraints:
        document=FITSHEET.pages(private=True),


rule pdf:
    """Write a document as a PDF. These are the longest jobs, so they start before the web pages."""
    input:
        FITSHEET.files("pdf"),
        tree="results/documents/{document}.json",
    output:
        page=report("results/documents/{document}.pdf", category=FITSHEET.category),
    log:
        "results/logs/pdf/{document}.log",
    wildcard_constraints:
        document=FITSHEET.pages(private=False),
    priority: 3
    localrule: True
    params:
        settings=FITSHEET.settings("pdf"),
    run:
        FITSHEET.step(input, output, params, log)


# Keys and private documents stay out of Snakemake's report.
use rule pdf as key_pdf with:
    output:
        page="results/documents/{document}.pdf",
    wildcard_constraints:
        document=FITSHEET.pages(private=True),
    priority: 4


rule docx:
    """Write a document as a Word file, through Pandoc."""
    input:
        FITSHEET.files("docx"),
        tree="results/documents/{document}.json",
    output:
        page="results/documents/{document}.docx",
    log:
        "results/logs/docx/{document}.log",
    wildcard_constraints:
        document=FITSHEET.names("docx", "document"),
    priority: 2
    localrule: True
    params:
        settings=FITSHEET.settings("docx"),
    run:
        FITSHEET.step(input, output, params, log)


rule tables:
    """Write each table of a document as a CSV, and list the files."""
    input:
        tree="results/documents/{document}.json",
    output:
        listing="results/tables/{document}.json",
    log:
        "results/logs/tables/{document}.log",
    wildcard_constraints:
        document=FITSHEET.names("tables", "document"),
    localrule: True
    params:
        settings=FITSHEET.settings("tables"),
    run:
        FITSHEET.step(input, output, params, log)


rule slides_html:
    """Write a document's slides as one self-contained web page."""
    input:
        FITSHEET.files("slides_html"),
        tree="results/documents/{document}.json",
    output:
        page="results/slides/{document}.html",
    log:
        "results/logs/slides_html/{document}.log",
    wildcard_constraints:
        document=FITSHEET.names("slides_html", "document"),
    localrule: True
    params:
        settings=FITSHEET.settings("slides_html"),
    run:
        FITSHEET.step(input, output, params, log)


rule slides_pdf:
    """Write a document's slides as a PDF."""
    input:
        FITSHEET.files("slides_pdf"),
        tree="results/documents/{document}.json",
    output:
        page="results/slides/{document}.pdf",
    log:
        "results/logs/slides_pdf/{document}.log",
    wildcard_constraints:
        document=FITSHEET.names("slides_pdf", "document"),
    priority: 3
    localrule: True
    params:
        settings=FITSHEET.settings("slides_pdf"),
    run:
        FITSHEET.step(input, output, params, log)


rule listings:
    """Save a handout's listings as one script, since code copied from a PDF rarely runs."""
    input:
        tree="results/documents/{document}.json",
    output:
        code="results/documents/{document}.{suffix}",
    log:
        "results/logs/listings/{document}/{suffix}.log",
    wildcard_constraints:
        document=FITSHEET.names("listings", "document"),
        suffix="R|py",
    localrule: True
    params:
        settings=FITSHEET.settings("listings"),
    run:
        FITSHEET.step(input, output, params, log)

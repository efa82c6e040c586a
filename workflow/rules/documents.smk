rule figure:
    """Draw a figure."""
    input:
        needs("figure", "{kind}"),
    output:
        result("figure", "{kind}"),
    priority: 6
    localrule: True
    run:
        build.run(output[0])


rule compose:
    """Run a template into a draft."""
    input:
        needs("compose"),
    output:
        result("compose"),
    priority: 5
    localrule: True
    run:
        build.run(output[0])


rule html:
    """Set a draft as a web page."""
    input:
        needs("html"),
    output:
        result("html"),
    localrule: True
    run:
        build.run(output[0])


rule pdf:
    """Set a draft as a PDF. These are the longest jobs, so they start before the pages."""
    input:
        needs("pdf"),
    output:
        result("pdf"),
    priority: 4
    localrule: True
    run:
        build.run(output[0])


rule script:
    """Save a handout's listings as one script."""
    input:
        needs("script"),
    output:
        result("script"),
    localrule: True
    run:
        build.run(output[0])

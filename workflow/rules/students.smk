rule sheet:
    """Draw one student's data unless it is cached, and make their sheet and key."""
    input:
        needs("sheet"),
    output:
        result("sheet"),
    priority: 2
    resources:
        mem_mb=1000,
        runtime=2,
    run:
        build.run(output[0])


rule gradebook:
    """Gather a class's answers."""
    input:
        needs("gradebook"),
    output:
        result("gradebook"),
    localrule: True
    run:
        build.run(output[0])


rule binder:
    """Join a class's sheets for printing."""
    input:
        needs("binder"),
    output:
        result("binder"),
    priority: 3
    localrule: True
    run:
        build.run(output[0])


rule version:
    """Compose one version for the question banks."""
    input:
        needs("version"),
    output:
        result("version"),
    localrule: True
    run:
        build.run(output[0])


rule bank:
    """Export Moodle XML and Canvas QTI."""
    input:
        needs("bank"),
    output:
        result("bank"),
    localrule: True
    run:
        build.run(output[0])

rule load:
    """Read a data file into a typed table."""
    input:
        needs("load"),
    output:
        result("load"),
    priority: 9
    resources:
        mem_mb=4000,
        runtime=20,
    run:
        build.run(output[0])


rule share:
    """Write the data that students need."""
    input:
        needs("share"),
    output:
        result("share"),
    localrule: True
    run:
        build.run(output[0])

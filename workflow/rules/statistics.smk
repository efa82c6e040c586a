rule fit:
    """Fit a model."""
    input:
        needs("fit"),
    output:
        result("fit"),
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    run:
        build.run(output[0])


rule diagnose:
    """Check a model's assumptions."""
    input:
        needs("diagnose"),
    output:
        result("diagnose"),
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    run:
        build.run(output[0])


rule transform:
    """Try a model on other scales."""
    input:
        needs("transform"),
    output:
        result("transform"),
    priority: 7
    resources:
        mem_mb=4000,
        runtime=20,
    run:
        build.run(output[0])


rule compare:
    """Compare models on the rows that they share."""
    input:
        needs("compare"),
    output:
        result("compare"),
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    run:
        build.run(output[0])


rule simulate:
    """Simulate interval coverage under one error law."""
    input:
        needs("simulate"),
    output:
        result("simulate"),
    priority: 9
    resources:
        mem_mb=1000,
        runtime=60,
    run:
        build.run(output[0])


rule results:
    """Write a model's results.json."""
    input:
        needs("results"),
    output:
        result("results"),
    localrule: True
    run:
        build.run(output[0])

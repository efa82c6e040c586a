rule simulate:
    """Simulate the coverage of intervals under one distribution of errors."""
    output:
        scenarios="results/simulations/{simulation}/{errors}.json",
    log:
        "results/logs/simulate/{simulation}/{errors}.log",
    wildcard_constraints:
        simulation=FITSHEET.names("simulate", "simulation"),
        errors=FITSHEET.names("simulate", "errors"),
    priority: 9
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        settings=FITSHEET.settings("simulate"),
    run:
        FITSHEET.step(input, output, params, log)

rule fit:
    """Fit a model."""
    input:
        table=FITSHEET.results("fit", "table"),
        source=FITSHEET.results("fit", "source"),
    output:
        fit="results/models/{model}/fit.json",
        solution="results/models/{model}/solution.json",
    log:
        "results/logs/fit/{model}.log",
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("fit"),
    run:
        FITSHEET.step(input, output, params, log)


rule diagnose:
    """Check a model's assumptions, and summarise its rows for plotting."""
    input:
        table=FITSHEET.results("diagnose", "table"),
        source=FITSHEET.results("diagnose", "source"),
        fit="results/models/{model}/fit.json",
        solution="results/models/{model}/solution.json",
    output:
        diagnostics="results/models/{model}/diagnostics.json",
        plots="results/models/{model}/plots.json",
    log:
        "results/logs/diagnose/{model}.log",
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("diagnose"),
    run:
        FITSHEET.step(input, output, params, log)


rule require:
    """Hold a model to its conditions. Whatever shows the model waits for this."""
    input:
        unpack(FITSHEET.results("require")),
    output:
        met="results/models/{model}/conditions-met.json",
    log:
        "results/logs/require/{model}.log",
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("require"),
    run:
        FITSHEET.step(input, output, params, log)


rule transform:
    """Try transformations of a model. It follows `diagnose`, so that a large table is not in memory twice."""
    input:
        table=FITSHEET.results("transform", "table"),
        source=FITSHEET.results("transform", "source"),
        fit="results/models/{model}/fit.json",
        diagnostics="results/models/{model}/diagnostics.json",
    output:
        scales="results/models/{model}/scales.json",
    log:
        "results/logs/transform/{model}.log",
    priority: 7
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("transform"),
    run:
        FITSHEET.step(input, output, params, log)


rule results_json:
    """Gather a model's results, for reports/ and for rules of your own."""
    input:
        unpack(FITSHEET.results("results_json")),
    output:
        results="results/models/{model}/results.json",
    log:
        "results/logs/results_json/{model}.log",
    priority: 7
    localrule: True
    params:
        settings=FITSHEET.settings("results_json"),
    run:
        FITSHEET.step(input, output, params, log)


rule predict:
    """Predict each row of a file."""
    input:
        FITSHEET.files("predict"),
        table=FITSHEET.results("predict", "table"),
        source=FITSHEET.results("predict", "source"),
        solution="results/models/{model}/solution.json",
        diagnostics="results/models/{model}/diagnostics.json",
    output:
        csv="results/models/{model}/predictions.csv",
    log:
        "results/logs/predict/{model}.log",
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("predict"),
    run:
        FITSHEET.step(input, output, params, log)


rule residuals:
    """List each row's fitted value and residual."""
    input:
        table=FITSHEET.results("residuals", "table"),
        source=FITSHEET.results("residuals", "source"),
        solution="results/models/{model}/solution.json",
    output:
        csv="results/models/{model}/residuals.csv",
    log:
        "results/logs/residuals/{model}.log",
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("residuals"),
    run:
        FITSHEET.step(input, output, params, log)


rule compare:
    """Compare models on the rows that they share."""
    input:
        unpack(FITSHEET.results("compare")),
    output:
        comparison="results/comparisons/{comparison}/comparison.json",
    log:
        "results/logs/compare/{comparison}.log",
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("compare"),
    run:
        FITSHEET.step(input, output, params, log)

rule load:
    """Read a data file into a typed table."""
    input:
        FITSHEET.files("load"),
    output:
        table="results/data/{dataset}.parquet",
        source="results/data/{dataset}.source.json",
    log:
        "results/logs/load/{dataset}.log",
    wildcard_constraints:
        dataset=FITSHEET.names("load", "dataset"),
    priority: 9
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("load"),
    run:
        FITSHEET.step(input, output, params, log)


rule share:
    """Write the columns that students need."""
    input:
        table="results/data/{dataset}.parquet",
        source="results/data/{dataset}.source.json",
    output:
        csv="results/shared/{dataset}.csv",
    log:
        "results/logs/share/{dataset}.log",
    wildcard_constraints:
        dataset=FITSHEET.names("share", "dataset"),
    localrule: True
    params:
        settings=FITSHEET.settings("share"),
    run:
        FITSHEET.step(input, output, params, log)


rule ingredients:
    """A target for just the data sets and artifacts that rules of your own make."""
    input:
        FITSHEET.ingredients,
    localrule: True

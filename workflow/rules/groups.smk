rule split_groups:
    """Find the groups of a model with `by`, and settle the errors and comparisons that they share."""
    input:
        unpack(FITSHEET.results("split_groups")),
    output:
        split="results/groups/{model}/split.json",
    log:
        "results/logs/split_groups/{model}.log",
    priority: 8
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=FITSHEET.settings("split_groups"),
    run:
        FITSHEET.step(input, output, params, log)


rule analyse_groups:
    """Fit and check a batch of the groups. Their results lie beside the listing that names them."""
    input:
        unpack(FITSHEET.results("analyse_groups")),
    output:
        listing="results/groups/{model}/analyses/{batch}.json",
    log:
        "results/logs/analyse_groups/{model}/{batch}.log",
    priority: 8
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        settings=FITSHEET.settings("analyse_groups"),
    run:
        FITSHEET.step(input, output, params, log)


rule overview:
    """Set the groups' estimates side by side."""
    input:
        unpack(FITSHEET.results("overview")),
    output:
        overview="results/groups/{model}/groups.json",
        fit="results/groups/{model}/fit.json",
    log:
        "results/logs/overview/{model}.log",
    priority: 7
    localrule: True
    params:
        settings=FITSHEET.settings("overview"),
    run:
        FITSHEET.step(input, output, params, log)


rule compose_groups:
    """Run the report's template for a batch of the groups."""
    input:
        FITSHEET.files("compose_groups"),
        unpack(FITSHEET.results("compose_groups")),
    output:
        listing="results/groups/{model}/trees/{batch}.json",
    log:
        "results/logs/compose_groups/{model}/{batch}.log",
    priority: 5
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        settings=FITSHEET.settings("compose_groups"),
    run:
        FITSHEET.step(input, output, params, log)


rule write_groups:
    """Write one kind of file, such as the PDF, for a batch of the groups."""
    input:
        FITSHEET.files("write_groups"),
        unpack(FITSHEET.results("write_groups")),
    output:
        listing="results/groups/{model}/written/{file}/{batch}.json",
    log:
        "results/logs/write_groups/{model}/{file}/{batch}.log",
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        settings=FITSHEET.settings("write_groups"),
    run:
        FITSHEET.step(input, output, params, log)


rule gather_groups:
    """List one kind of file for all the groups."""
    input:
        unpack(FITSHEET.results("gather_groups")),
    output:
        gathered="results/groups/{model}/gathered/{file}.json",
    log:
        "results/logs/gather_groups/{model}/{file}.log",
    localrule: True
    params:
        settings=FITSHEET.settings("gather_groups"),
    run:
        FITSHEET.step(input, output, params, log)

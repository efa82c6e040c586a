rule one_file:
    """Publish a single file that was named as a target. update() keeps the old one in place meanwhile."""
    input:
        lambda wildcards: build.targets_for(wildcards.path),
    output:
        update("reports/{path}"),
    resources:
        publisher=1,
    localrule: True
    run:
        build.publish(wildcards.path)

cores: all
# Jobs are threads that hand their step to a warm worker, instead of a new Python each.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 64
scheduler-greedy-omit-prioritize-by-temp-and-input: true
max-jobs-per-timespan: 100000/1s
resources:
  publisher: 1
# A result's name is a hash of its inputs and its marker is written last, so Snakemake's own records add nothing.
rerun-triggers: mtime
drop-metadata: true
ignore-incomplete: true
# fitsheet holds a lock that a killed build cannot leave behind.
nolock: true

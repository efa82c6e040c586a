cores: all
# Jobs are threads that hand their step to a warm worker, instead of a new Python each.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 64
scheduler-greedy-omit-prioritize-by-temp-and-input: true
max-jobs-per-timespan: 100000/1s
# A killed build needs no help to carry on: fitsheet holds a lock that cannot be left behind.
rerun-incomplete: true
nolock: true

# fitsheet build -- --profile profiles/slurm
# Copy this folder into a project to add its account or partition under default-resources.
executor: slurm
jobs: 50
latency-wait: 60
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
default-resources:
  mem_mb: 1000
  runtime: 10
# One Slurm job takes a data set with all its models, or 25 students.
groups:
  load: models
  fit: models
  diagnose: models
  transform: models
  compare: models
  variant: students
  variant_figures: students
  sheet: students
group-components:
  students: 25

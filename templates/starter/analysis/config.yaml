# yaml-language-server: $$schema=schema.json
course:
  title: Analysis  # printed above each document's title
  paper: letter    # or a4

datasets:
  $name:
$file
    columns:  # each takes a label and a unit, such as {label: weight, unit: kg}
$columns

# Each model gets a full report in reports/private/analyses/. Among its keys:
#   effect: TERM     what the finding is about; the other terms are controls
#   cluster: COLUMN  rows that share a value are related, as a clinic's patients are; without it, fitsheet guesses
#   by: COLUMN       a report for each group, and an overview; give it to a new model, beside those of the memo
#   require: [...]   conditions that stop the build if they fail, such as too few rows in a file that was cut short
models:
$models

documents:
  memo:
    template: memo.md.j2
    private: true  # so it stays in reports/private/

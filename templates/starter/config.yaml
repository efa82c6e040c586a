# yaml-language-server: $schema=schema.json
course:
  title: Statistics
  paper: letter  # or a4
  code: r        # or python

seed: 1

datasets:
  {name}:
{file}
    share: true  # students get the columns below, as reports/public/{name}.csv
    columns:     # each takes a label and a unit, such as {{label: weight, unit: kg}}
{columns}

models:
  main:
    data: {name}
{formula}

documents:
  worksheet:
    template: worksheet.md.j2
    # For different data on every student's sheet, add a CSV file with a column named id:
    # roster: data/roster.csv

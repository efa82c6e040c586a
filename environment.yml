# A second way to install, which brings Python, Pango and Pandoc too. From a checkout:
#   micromamba create -y -f environment.yml && micromamba run -n fitsheet fitsheet build
name: fitsheet
channels: [conda-forge]
dependencies:
  - python=3.11
  - pango
  - harfbuzz
  - pandoc>=2.17  # only for --format docx
  - pip
  - pip:
      - -r requirements/runtime.txt
      - -e .

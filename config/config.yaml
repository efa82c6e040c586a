# yaml-language-server: $schema=schema.json
# The example course. docs/config.md describes every key.

course:
  title: Introduction to Statistics
  term: Spring 2027
  paper: letter  # or a4
  code: r        # the language of the listings: r or python

# Every simulation and every student's data derive from this number and their own name.
seed: 350

datasets:
  diamonds:
    file: data/diamonds.csv
    share: true  # students get reports/public/diamonds.csv
    case: diamond
    columns:
      price: {label: price, unit: US$, description: Price in US dollars}
      carat: {label: weight, unit: carat, description: Weight in carats}
      cut: {description: "Quality of the cut: Fair, Good, Very Good, Premium or Ideal"}
      color: {description: "Colour grade, from D (best) to J (worst)"}
      clarity: {description: "Clarity grade, from I1 (worst) to IF (best)"}
      depth: {description: Depth as a percentage of the mean diameter}
      table: {description: Width of the flat top as a percentage of the widest point}
      x: {description: Length in mm}
      y: {description: Width in mm}
      z: {description: Depth in mm}
  birds:
    file: data/birds.csv
    share: true
    case: bird
    columns:
      Weight: {label: weight, unit: g}
      WingLength: {label: wing length, unit: cm}
  trees:
    file: data/trees.csv
    share: true
    case: tree
    columns:
      Girth: {label: diameter, unit: in}
      Volume: {label: volume, unit: ft³}
  penguins:
    file: data/penguins.csv
    share: true
    case: penguin
    columns:
      mass: {label: body mass, unit: g}
      flipper: {label: flipper length, unit: mm}
      bill: {label: bill length, unit: mm}

# Each model also gets a report and a results.json in reports/private/analyses/.
models:
  diamonds:
    data: diamonds
    where: carat <= 3
    formula: price ~ carat
  small_diamonds:
    data: diamonds
    where: &small carat < 1  # shared with the next model, so one edit changes both
    formula: price ~ carat
    band_level: 0.90
  small_diamonds_log:
    data: diamonds
    where: *small
    formula: log(price) ~ log(carat)
    predict: [{carat: 0.5}]  # always in the data's own units
    band_level: 0.90
    alpha: 0.01
  birds:
    data: birds
    formula: WingLength ~ Weight
    predict: [{Weight: 140}, {Weight: 210}]
  trees:
    data: trees
    formula: Volume ~ Girth
  trees_log:
    data: trees
    formula: log(Volume) ~ log(Girth)
  penguin_lines:
    data: penguins
    formula: mass ~ flipper + species
  penguin_slopes:
    data: penguins
    formula: mass ~ flipper * species
  penguin_bills:
    data: penguins
    formula: bill ~ flipper

comparisons:
  penguin_interaction: [penguin_lines, penguin_slopes]
  diamond_scale: [small_diamonds, small_diamonds_log]

simulations:
  coverage:
    errors: [normal, uniform, lognormal]
    n: [3, 30, 500]
    replicates: 5000

documents:
  lecture:
    template: lecture.md.j2
    slides: true  # also gives lecture-slides
  week1:
    template: week1.md.j2  # summaries and a t test, with no model
  worksheet:
    template: worksheet.md.j2  # it has questions, so it also gives worksheet-key
  homework:
    template: homework.md.j2
    roster: data/roster.csv
    variant:
      model: birds
      draw: simulate
      rows: 12
      # A draw that would spoil the lesson is drawn again.
      require:
        - p < 0.001
        - min_x < 130 & max_x > 160 & max_x < 210
        - linearity == "ok" & variance == "ok" & influence == "ok"
    lms: {versions: 4}  # Moodle and Canvas question banks
    form: true  # students can type into their sheets
    # Made-up answers to these very sheets. Delete both lines before you change the homework or the seed.
    responses: data/homework-responses.csv
    marks: data/homework-marks.csv
  practice:
    template: practice.md.j2
    practice: 5  # its public page checks its own answers, on five sets of data
    variant: {rows: 8, require: [p < 0.01]}
  lab:
    template: lab.md.j2
  midterm:
    template: midterm.md.j2
    versions: [A, B, C]  # an exam, which stays in reports/private/
    variant:
      rows: 24
      require: [p < 0.01]
      # The versions take these in turn, so each has its own residual plot to judge.
      lessons:
        sound: {require: linearity == "ok" & variance == "ok" & influence == "ok"}
        fan: {fan: 6, require: linearity == "ok" & variance == "violated"}
        bend: {curve: 3, require: linearity == "violated" & variance == "ok"}

site_name: enuf
site_description: How much training data is enough?
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions: [tables, toc]
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - How much data:
      - forecast.md
      - labelled.md
      - bins.md
      - tables.md
      - runs.md
      - testsize.md
      - buying.md
      - report.md
      - accuracy.md
      - theory.md
      - systems.md
  - N-gram models:
      - train.md
      - text.md
      - estimators.md
      - counts.md
      - toolkit.md
      - scale.md
      - migrating.md
  - Reference:
      - how-it-works.md
      - formats.md
      - benchmarks.md
      - commands.md
      - api.md

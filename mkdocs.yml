site_name: botyard
site_description: Fast, faithful robot worlds for Gymnasium and PettingZoo
site_dir: build/site
strict: true
use_directory_urls: false # so that the site also works from a folder
theme:
  name: readthedocs
  highlightjs: false # it would load scripts from elsewhere
markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
hooks:
  - scripts/site_pages.py
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Using it:
      - api.md
      - evaluation.md
      - training.md
      - reference.md
      - formats.md
  - Worlds:
      - wumpus.md
      - swarm.md
      - swarm-sdk.md
      - maze.md
      - maze-files.md
      - maze-baselines.md
      - rollerslam.md
  - Bridges:
      - erebus.md
      - ros.md
      - match.md
      - play.md
  - Inside:
      - benchmarks.md
      - architecture.md

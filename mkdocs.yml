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
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/sources] # scripts/site_pages.py copies the package there
          options:
            extensions: [griffe_sphinx] # reads the `#:` comments on fields
            docstring_options:
              warn_missing_types: false
              warn_unknown_params: false # it cannot see a named tuple's; a test checks instead
            docstring_section_style: list
            filters: public
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            line_length: 90
            show_bases: false
            show_if_no_docstring: true # the values of an enum, and the fields of a record
            show_labels: false
            show_root_heading: true
            show_source: false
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
      - controls.md
      - evaluation.md
      - suite.md
      - training.md
      - learning.md
      - classroom.md
      - explain.md
  - Reference:
      - reference.md
      - hyperparameters.md
      - python.md
      - formats.md
      - glossary.md
      - changelog.md
  - Worlds:
      - wumpus.md
      - nanobot.md
      - wumpus-text.md
      - swarm.md
      - swarm-suite.md
      - swarm-sdk.md
      - maze.md
      - maze-seasons.md
      - maze-files.md
      - maze-baselines.md
      - maze-suite.md
      - rollerslam.md
  - Bridges:
      - erebus.md
      - erebus-debugging.md
      - erebus-robot.md
      - erebus-cpp.md
      - ros.md
      - match.md
      - play.md
  - Inside:
      - benchmarks.md
      - architecture.md
      - contributing.md

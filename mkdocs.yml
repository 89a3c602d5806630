site_name: botyard
site_description: Fast, faithful robot worlds for Gymnasium and PettingZoo
site_dir: build/site
strict: true
theme:
  name: material
  logo: theme/logo.svg
  favicon: theme/logo.svg
  font: false # it would load fonts from another host
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light mode }
extra_css: [theme/site.css]
extra:
  polyfills: [theme/iframe-worker.js]
markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }
plugins:
  - search
  - offline # so that the site also works from a folder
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
  - Start:
      - start/install.md
      - start/first-episode.md
      - start/write-an-agent.md
      - start/train-and-compare.md
  - Environments:
      - envs/index.md # scripts/site_pages.py adds the ids' pages after it
      - Rulebooks:
          - Wumpus world: [wumpus.md, nanobot.md, wumpus-text.md]
          - Jasmine swarm: [swarm.md, swarm-suite.md]
          - Erebus maze: [maze.md, maze-suite.md, maze-seasons.md, maze-files.md, maze-baselines.md]
          - rollerslam.md
  - Guides:
      - trainers.md
      - levels.md
      - evaluation.md
      - gpu.md
      - A class:
          - classroom.md
          - explain.md
          - Notebooks:
              - notebooks/wumpus_agent.md
              - notebooks/swarm_behaviour.md
              - notebooks/rollerslam_agent.md
              - notebooks/train_and_compare.md
      - A swarm behaviour: swarm-sdk.md
      - own-world.md
      - training.md
      - controls.md
  - Bridges:
      - Erebus: [erebus.md, erebus-debugging.md, erebus-robot.md, erebus-cpp.md]
      - ros.md
      - match.md
      - play.md
  - Results:
      - learning.md
      - suite.md
      - Speed: benchmarks.md
  - Reference:
      - Python: [api.md, python.md, reference.md, hyperparameters.md]
      - commands.md
      - formats.md
      - grading.md
      - corner-cases.md
      - glossary.md
      - The project: [architecture.md, contributing.md, changelog.md]

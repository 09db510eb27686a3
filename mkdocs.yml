site_name: laminet
site_description: Communities in many networks on the same nodes
# Pages then open straight from the disk.
use_directory_urls: false

nav:
  - First result: index.md
  - Which method: choosing.md
  - Worked examples:
      - Trade: trade.md
      - Connectomes: connectomes.md
      - Contacts: contacts.md
  - Guides:
      - Input formats: inputs.md
      - Memberships: memberships.md
      - Transfer: transfer.md
      - Layer clustering: clustering.md
      - Plots and the report: plots.md
      - Saving: saving.md
      - Large networks: scale.md
  - Reference:
      - Python API: api.md
      - Commands: commands.md
      - Methods: methods.md
  - Evidence:
      - The scoreboard: trials.md
      - The papers' studies: studies.md
      - Performance: performance.md
  - Contributing:
      - Architecture: architecture.md

theme:
  name: readthedocs
  highlightjs: false  # it would come from the network; Pygments colours the code instead
  navigation_depth: 2
extra_css: [style.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            members_order: source
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            line_length: 76
            show_signature_annotations: true
            docstring_section_style: list
            filters: ["!^_"]

hooks:
  - docs/command_help.py
exclude_docs: |
  *.py
  __pycache__/

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
      pygments_style: friendly
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

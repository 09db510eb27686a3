"""Tasks with a known answer, each beside its rival in the same run: `python -m benchmarks trials`.

A row is a generator of figures, registered with its section's `row`. A new section is a module
with a `SECTION`, listed in `runner.SECTIONS`. Rows use only laminet's public names.
"""

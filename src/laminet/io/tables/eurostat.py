"""Eurostat's TSV: the dimensions share the first cell, and a flag may follow each value."""

import re

from laminet.io.source import Source
from laminet.io.tables.grid import Grid

_HEADER = re.compile(r"(\w+,)+\w+\\(?i:time(_period)?)\t")
_FLAGS = re.compile(rb"(?<=[\d:]) [a-z@|]*(?=[\t\n])")


def is_eurostat(grid: Grid) -> bool:
    return bool(_HEADER.match(grid.lines[0]))


def as_plain_table(grid: Grid) -> Source:
    """A wide table between tabs. A colon, for a value that is not available, stays."""
    blocks = (_FLAGS.sub(b"", own).replace(b",", b"\t") for own in grid.text.blocks(1 << 22))
    content = re.sub(rb"\\\w+", b"", b"".join(blocks), count=1)
    return Source(grid.text.source.path.with_suffix(".tsv"), content=content)

"""Eurostat's TSV: the dimensions share the first cell, and a flag may follow each value."""

import csv
import io
import re

from laminet.io.source import Source
from laminet.io.tables.grid import Grid

_HEADING = re.compile(r"((?:[\w ]+,)+[\w ]+)\\ ?time(?:.period)?", re.IGNORECASE)
_FLAG = re.compile(r"(?<=[\d:]) [a-z@|]+$")


def as_plain_table(grid: Grid) -> Source | None:
    """A wide table between tabs, or None for any other file."""
    for header in grid.head[:10]:
        if heading := _HEADING.fullmatch(header.cells[0]):
            writer = csv.writer(text := io.StringIO(), delimiter="\t")
            writer.writerow([*heading[1].split(","), *header.cells[1:]])
            for line, (keys, *values), is_comment, _ in grid.rows():
                if line > header.line and not is_comment:
                    writer.writerow([*keys.split(","), *(_FLAG.sub("", own) for own in values)])
            return Source(
                grid.text.source.path.with_suffix(".tsv"), content=text.getvalue().encode()
            )
    return None

"""Eurostat's TSV: the dimensions share the first cell, and a flag may follow each value."""

import csv
import io
import re

from laminet.io.source import Source
from laminet.io.tables.grid import Grid

# The dimensions of the rows, and after a backslash that of the columns.
_HEADING = re.compile(r"([\w ,]+)\\ ?(time(?:.period)?|geo|partner)", re.IGNORECASE)
_FLAG = re.compile(r"(?<=[\d:]) [a-z@|]+$")


def as_plain_table(grid: Grid) -> Source | None:
    """A table between tabs, which is wide if the columns are times. None for any other file."""
    for header in grid.head[:10]:
        # A spreadsheet may have given each dimension a cell.
        n_keys = next((at for at, cell in enumerate(header.cells, 1) if "\\" in cell), 0)
        heading = _HEADING.fullmatch(",".join(header.cells[:n_keys]))
        if not heading or "," not in heading[1]:
            continue
        names = ["TIME_PERIOD" if own == "time" else own for own in heading[1].split(",")]
        across, is_wide = header.cells[n_keys:], heading[2].lower().startswith("time")
        writer = csv.writer(text := io.StringIO(), delimiter="\t")
        writer.writerow(names + (across if is_wide else [heading[2], "OBS_VALUE"]))
        for row in (row for row in grid.rows() if row.line > header.line and not row.is_comment):
            keys = ",".join(row.cells[:n_keys]).split(",")
            values = [_FLAG.sub("", own) for own in row.cells[n_keys:]]
            endings = [values] if is_wide else zip(across, values, strict=False)
            writer.writerows([*keys, *own] for own in endings)
        return Source(grid.text.source.path.with_suffix(".tsv"), content=text.getvalue().encode())
    return None

"""A small table with a row for each node or layer: its cells, and their types."""

import re
from typing import Any

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.source import Source
from laminet.io.tables import headings
from laminet.io.tables.grid import SPACES, Grid
from laminet.io.tables.header import untitled
from laminet.io.tables.numbers import MISSING, decimal_mark, is_number, numbers
from laminet.io.text import Text
from laminet.network.attributes import matching_rows
from laminet.network.names import as_index

_KINDS = ("", "node", "layer", "vertex", "participant", "actor", "region", "roi")
IDS = ("id", "index", *(kind + word for kind in _KINDS[1:] for word in ("id", "index", "")))
LABELS = tuple(kind + word for word in ("name", "label") for kind in _KINDS)


def read_cells(source: Source, names: pd.Index | None = None) -> tuple[pd.DataFrame, str | None]:
    """A small table as text, and the decimal mark that its separator suggests.

    It has a header unless its first cell is a number or in `names`.
    """
    source.check_expansion()
    grid = Grid(Text(source))
    if not (head := untitled(grid)):
        raise LaminetError("It is empty.")
    if len(head) == 1 and names is None and not _is_header(head[0].cells):  # names in one row
        return pd.DataFrame({"id": head[0].cells[: head[0].width]}, dtype=str), None
    while len(head) > 2 and head[0].cells[: head[1].width].count("") > 1 and all(head[1].cells):
        head = head[1:]  # a row that groups the headings
    commented = [row for row in grid.head if row.is_comment and row.line < head[0].line][-1:]
    if commented and commented[0].width >= head[0].width and _is_header(commented[0].cells):
        head = commented
    first = head[0].cells[: head[0].width]
    is_name = names is not None and bool(max(matching_rows(as_index(first[:1]), names)) >= 0)
    # In a list of nodes, words between spaces are more likely one name than a header.
    is_list = len(first) == 1 or (grid.separator == SPACES and names is None)
    has_header = _is_header(first) or not (is_name or is_list or is_number(first[0] or "x"))
    start = head[0].line + has_header
    rows = [row.cells for row in grid.rows() if row.line >= start and not row.is_comment]
    columns = first if has_header else _unnamed(len(first), grid.separator, rows, is_name)
    fitted = [_fitted(cells, columns, grid.separator) for cells in rows]
    return pd.DataFrame(fitted, columns=_distinct(columns), dtype=str), grid.usual_decimal


def _is_header(cells: list[str]) -> bool:
    return any(headings.squashed(cell) in IDS + LABELS for cell in cells if cell)


def _unnamed(width: int, separator: str, rows: list[list[str]], has_keys: bool) -> list[str]:
    is_numbered = all(cells[0].isdecimal() for cells in rows)
    is_worded = not any(is_number(cells[-1]) for cells in rows) and not has_keys
    if separator == SPACES and (is_worded or len({len(cells) for cells in rows}) > 1):
        width = 2 if is_numbered else 1
    has_labels = is_numbered and width > 1 and not all(is_number(own[-1]) for own in rows)
    return ["id", *["label"] * has_labels, *map(str, range(2 + has_labels, width + 1))]


def _fitted(cells: list[str], columns: list[str], separator: str) -> list[str]:
    """Where spaces separate cells, the spare ones belong to a name that holds spaces."""
    n_spare = len(cells) - len(columns)
    if n_spare > 0 and separator == SPACES:
        at = min(1, len(columns) - 1)
        return [*cells[:at], " ".join(cells[at : at + n_spare + 1]), *cells[at + n_spare + 1 :]]
    if any(cells[len(columns) :]):
        raise LaminetError(f"The row for {cells[0]!r} has more cells than the header.")
    return (cells + [""] * len(columns))[: len(columns)]


def _distinct(columns: list[str]) -> list[str]:
    is_repeat = pd.Index(columns).duplicated()
    return [f"{name} ({at + 1})" if is_repeat[at] else name for at, name in enumerate(columns)]


def typed(table: pd.DataFrame, usual_decimal: str | None = None) -> pd.DataFrame:
    """Columns of text as numbers where all are numbers, other than codes such as 007."""
    columns = {name: _typed(column, usual_decimal) for name, column in table.items()}
    return pd.DataFrame(columns, index=table.index)


def _typed(column: pd.Series, usual_decimal: str | None) -> Any:
    if not all(isinstance(cell, str) for cell in column.dropna().tolist()):
        return column
    texts = column.fillna("").tolist()
    filled = [text for text in set(texts) if text not in MISSING]
    is_code = re.compile(r"0\d+$|0\d+\.\d*[1-9]|[tTfF]|-?\d{16}").match
    if not filled or not all(is_number(text) and not is_code(text) for text in filled):
        return column.mask(column == "")
    try:
        values = numbers(texts, decimal_mark(filled, usual_decimal))
    except LaminetError:  # 1,234 could be either of two numbers, so it is carried as written
        return column.mask(column == "")
    is_whole = np.isfinite(values[~np.isnan(values)]).all() and all(
        text.lstrip("-").isdecimal() for text in filled
    )
    if not is_whole:
        return values
    return pd.array(values, "Int64") if np.isnan(values).any() else values.astype(np.int64)

"""A square matrix written as text, with labels on both sides, on one, or on none."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from laminet.io.options import Options
from laminet.io.part import Part, Setting
from laminet.io.tables import headings
from laminet.io.tables.grid import Grid, Row
from laminet.io.tables.header import named_header, untitled
from laminet.io.tables.matrix_habits import MOST_MISSING, empty_share, ends_in_totals
from laminet.io.tables.matrix_shape import (
    NARROW,
    Shape,
    check_labels,
    check_margins,
    find_shape,
    mostly_mirrored,
    not_square,
)
from laminet.io.tables.numbers import MISSING, bad_weight, decimal_mark, is_number, numbers
from laminet.network.building import layer_from_matrix
from laminet.network.limits import check_cells
from laminet.network.names import as_names, positions_of

_MISSING_WORDS = frozenset(MISSING) - {""}
_TOTALS = "Dropped the last row and column of the matrix, which hold totals."
_EMPTY_CELLS = "Took empty cells as no edge, since the matrix writes no 0; NA would be unobserved."
_MISSING_CELLS = "Took the empty cells of matrices as unobserved; write 0 for no edge."


class _Line(NamedTuple):
    """A row's first cell as text, and those after it that are not zero, as numbers."""

    first: str
    width: int
    columns: np.ndarray
    values: np.ndarray
    spells_missing: bool


def read_matrix(grid: Grid, options: Options, setting: Setting) -> Part | None:
    """The file's matrix, or None if it is a table of edges."""
    head = untitled(grid)
    width = max((row.width for row in head), default=0)
    inner = [cell for row in head[1:] for cell in row.cells[1:50]]
    if not inner:
        return None
    is_labelled = {row.cells[0] for row in head[1:]} <= set(head[0].cells) and len(head) > 2
    is_numeric = sum(map(is_number, inner[:400])) >= 0.75 * len(inner[:400])
    # Marks such as - or x between mirrored labels are to be reported as bad weights.
    has_corner = not head[0].cells[0] and not headings.is_machine_made(head[0].cells)
    if not headings.named_ends(head[0].cells) and not headings.named_ends(head[1].cells):
        check_labels(head)
    if not is_numeric and not (is_labelled and has_corner):
        return None
    has_margins = mostly_mirrored(head[0], [row.cells[0] for row in head[1:]])
    if not is_labelled and not has_margins and _names_ends(grid, head):
        return None
    is_wide = width > NARROW or (not head[0].cells[0] and not is_number(head[1].cells[0]))
    if not is_wide and not has_margins and len(head) > width + 1:
        return None
    decimal = options.decimal or decimal_mark(inner, grid.usual_decimal)
    lines = [_parsed(row, decimal) for row in _rows(grid, head[0])]
    shape = find_shape(head, [line.first for line in lines], [line.width for line in lines])
    if shape is None and has_margins and len(lines) > 1:
        check_margins(head[0], [line.first for line in lines[1:]])
    if shape is None and is_wide:
        raise not_square(head, width, len(lines))
    if shape is None:
        return None
    lines = lines[shape.top is not None :]
    matrix = _assembled(lines, shape, decimal)
    if not is_wide and not shape.is_mirrored and not _is_plausible(matrix.toarray(), shape):
        return None
    _check_finite(matrix, shape, grid, head[0])
    return _part(
        matrix, shape, grid.text.notes, setting, any(line.spells_missing for line in lines)
    )


def _names_ends(grid: Grid, head: list[Row]) -> bool:
    """A matrix may have labels such as `node1` and `node2`, but then it has a `node3`."""
    cells = head[0].cells
    stems = [cell.rstrip("0123456789") for cell in cells]
    marked = (stems[first] for first, _ in headings.marked_ends(cells))
    is_marked = any(stems.count(stem) <= 2 and len(stem) > 1 for stem in marked)
    first, second = ({"".join(row.cells[at : at + 1]) for row in head[1:]} for at in (0, 1))
    is_shared = not all(map(is_number, first & second)) and not any(map(is_number, second - {""}))
    return bool(is_marked or is_shared or cells[:2] == ["i", "j"] or named_header(grid, Options()))


def _rows(grid: Grid, first: Row) -> Iterator[Row]:
    """The rows from `first` on, until there are too many for a square."""
    width = len(first.cells)
    rows = (row for row in grid.rows() if row.line >= first.line and not row.is_comment)
    for count, row in enumerate(rows):
        check_cells((width := max(width, row.width)) ** 2)
        if count > width + 1:
            return
        yield row


def _parsed(row: Row, decimal: str) -> _Line:
    width = row.width
    values = numbers(row.cells[1:width], decimal)
    columns = np.flatnonzero(values)
    spells_missing = bool(np.isnan(values).any()) and not _MISSING_WORDS.isdisjoint(row.cells[1:])
    return _Line(row.cells[0], width, columns + 1, values[columns], spells_missing)


def _assembled(lines: list[_Line], shape: Shape, decimal: str) -> csr_array:
    """A sparse matrix, with NaN for an empty cell and infinity for one that is not a number."""
    size, start = shape.n_nodes, int(shape.left is not None)
    columns, values = [np.arange(size)] * size, [np.full(size, np.nan)] * size
    for position, line in enumerate(lines, shape.n_unseen):
        cells = np.zeros(size + start)
        cells[0] = 0 if start else numbers([line.first], decimal)[0]
        cells[line.columns], cells[line.width :] = line.values, np.nan
        if np.isinf(cells[position + start]):  # as Fisher's transform leaves on a diagonal
            cells[position + start] = 0
        columns[position] = np.flatnonzero(cells[start:])
        values[position] = cells[start:][columns[position]]
    starts = np.cumsum([0, *map(len, columns)])
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), (size, size))


def _is_plausible(cells: np.ndarray, shape: Shape) -> bool:
    """Whether a small square is more like a matrix than like a few edges."""
    if np.isinf(cells).any():
        return False
    cells = np.nan_to_num(cells)
    is_hollow, is_symmetric = not cells.diagonal().any(), np.array_equal(cells, cells.T)
    if len(cells) <= 2:
        return is_hollow and is_symmetric and not shape.left
    return is_hollow or is_symmetric or bool((cells[:, 0] % 1).any())


def _check_finite(matrix: csr_array, shape: Shape, grid: Grid, first: Row) -> None:
    if (bad := np.isinf(matrix.data)).any():
        position = matrix.tocoo().row[bad][0] - shape.n_unseen + (shape.top is not None)
        row = next(islice(_rows(grid, first), position, None))
        column = matrix.indices[bad][0] + (shape.left is not None)
        raise bad_weight(row.cells[column], f"line {row.line:,}, column {column + 1}")


def _part(
    matrix: csr_array, shape: Shape, notes: list[str], setting: Setting, spells_missing: bool
) -> Part:
    labels = shape.labels()
    nodes = pd.RangeIndex(shape.n_nodes) if labels is None else as_names(labels, "node")
    if shape.top and shape.is_mirrored:
        matrix = matrix[:, positions_of(as_names(shape.top, "node"), nodes)]
    if ends_in_totals(matrix, nodes):
        matrix, nodes, notes = matrix[:-1, :-1], nodes[:-1], [*notes, _TOTALS]
    if (share := None if spells_missing else empty_share(matrix)) is not None:
        is_zero = share > MOST_MISSING if setting.empty_is_zero is None else setting.empty_is_zero
        matrix = csr_array(np.nan_to_num(matrix.toarray())) if is_zero else matrix
        notes = [*notes, _EMPTY_CELLS if is_zero else _MISSING_CELLS]
    built = [layer_from_matrix(matrix, "matrix")]
    part = Part(nodes, "declared", None, built, tuple(notes), empty_share=share)
    return replace(part, naming="unlabelled") if labels is None else part

"""Whether rows of text are a square matrix, and which of its sides have labels."""

import math
import re
from typing import NamedTuple

import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import option
from laminet.io.tables.grid import Row
from laminet.io.tables.headings import counts_up, is_machine_made
from laminet.io.tables.numbers import is_number
from laminet.io.tables.plausibility import TIME_SERIES
from laminet.network.names import listed

# A table of edges with no more columns than this could be square by chance.
NARROW = 6
TWO_MODE = (
    "Its rows and columns name different things, as in a two-mode (bipartite) network. To read "
    "both kinds as the nodes of one network, save a row for each edge, as pandas' stack gives."
)


class Shape(NamedTuple):
    """The labels above the columns and beside the rows, where there are any."""

    n_nodes: int
    top: list[str] | None = None
    left: list[str] | None = None
    # A row with nothing in it is not seen, and the first of a lower triangle may be one.
    n_unseen: int = 0

    @property
    def is_mirrored(self) -> bool:
        return bool(self.top and self.left and set(self.top) == set(self.left))

    def labels(self) -> list[str] | None:
        """The names of the rows. R and pandas may have numbered one side, or respelled the top."""
        if not self.top or not self.left or self.is_mirrored or _is_counted(self.top):
            return self.left or self.top
        if _is_counted(self.left):
            return self.top
        if list(map(_letters, self.top)) == list(map(_letters, self.left)):
            return self.left
        if set(self.left).isdisjoint(self.top):
            raise LaminetError(TWO_MODE)
        raise _unmatched(self.top, self.left)


def find_shape(head: list[Row], firsts: list[str], widths: list[int]) -> Shape | None:
    """From the first rows, and the first cell and the width of every row."""
    top = head[0].cells[: widths[0]]
    return (
        _with_both_sides(top, firsts[1:], max(widths), head[1].cells[1:2] not in ([], [""]))
        or _with_one_side(top, firsts, max(widths))
        or _with_no_labels(head[0].cells, firsts, widths)
    )


def mostly_mirrored(first: Row, left: list[str]) -> bool:
    """Whether most rows start with a label that is also above a column."""
    has_corner = not first.cells[0] and not is_machine_made(first.cells)
    shared = [own for own in {*first.cells} & {*left} if own and (has_corner or not is_number(own))]
    return len(shared) > max(min(first.width - 1, len(left)) / 2, 1) and _are_labels(left)


def check_labels(head: list[Row]) -> None:
    """Refuse a matrix whose labels take more than the first row and the first column."""
    if len(head) < 4:
        return
    sides = [["".join(row.cells[at : at + 1]) for row in head[2:]] for at in (0, 1)]
    tiers = [_has_words(row.cells[1:]) and row.cells[0] not in sides[0] for row in head[:2]]
    is_mirrored = any(len({*row.cells} & {*sides[0]} - {""}) > 1 for row in head[:2])
    if all(tiers) and is_mirrored and not _has_words(head[-1].cells[2:]):
        raise not_square(head, head[-1].width, len(head))
    last = {row.cells[-1] for row in head[1:]}
    if _has_words([*last]) and last == {*head[0].cells[:-1]} and not _has_words(head[1].cells[:-1]):
        raise LaminetError("The labels of its rows are in its last column; move them to the first.")


def check_margins(first: Row, left: list[str]) -> None:
    """Refuse a matrix with more rows or columns, such as totals, or an economy's final demand."""
    top = first.cells[first.cells[0] not in left : first.width]  # R writes no corner
    if {*top} != {*left}:
        raise _unmatched(top, left)


def _unmatched(top: list[str], left: list[str]) -> LaminetError:
    rows, columns = (
        pd.Index(own).difference(other, sort=False) for own, other in ((left, top), (top, left))
    )
    extra = [f"a row named {listed(rows)}, but no such column"] * bool(len(rows))
    extra += [f"a column named {listed(columns)}, but no such row"] * bool(len(columns))
    return LaminetError(
        f"It has {', and '.join(extra)}. Remove those that are totals or margins; a node needs "
        "both a row and a column, even if they hold only zeros."
    )


def not_square(head: list[Row], width: int, n_rows: int) -> LaminetError:
    """What a wide table of numbers looks like, if not a matrix."""
    body = head[-1].cells
    n_left = next((at for at, cell in enumerate(body) if cell and is_number(cell)), 0)
    n_top = next((at for at, row in enumerate(head) if not _has_words(row.cells[n_left:])), 0)
    n_nodes = math.isqrt(2 * (width - n_left)) + 1
    if n_left > 1 or n_top > 1:
        reason = (
            f"It has {n_top} row(s) and {n_left} column(s) of labels, such as {head[0].cells[:4]} "
            f"and {body[:n_left]}; a matrix may have one of each, so join them into one name."
        )
    elif n_left and n_top and not _is_counted(head[0].cells[1:]):
        reason = f"{TWO_MODE} {TIME_SERIES}"
    elif len({row.width for row in head}) > 2:
        reason = "Its rows differ in length. The name of an adjacency list must end in .adjlist."
    else:
        reason = f"{TIME_SERIES} If it is bipartite, save a row for each edge."
    is_triangle = n_nodes > 3 and n_nodes * (n_nodes - 1) == 2 * (width - n_left)
    if is_triangle and n_top < 2 and not _has_words(body[n_left:]):
        reason = (
            f"Its {width - n_left:,} columns may be the triangle of a matrix of {n_nodes:,} nodes, "
            f"with a layer in each row: read [squareform(row) for row in rows], from SciPy. "
            f"{reason}"
        )
    return LaminetError(
        f"It looks like a matrix, but is not square: it has {width:,} columns and "
        f"{'over ' * (n_rows > width + 1)}{n_rows:,} rows. {reason} Only if two of its columns "
        f"name an edge's ends, give {option('from_column')} and {option('to_column')}."
    )


def _with_both_sides(
    top: list[str], left: list[str], width: int, has_diagonal: bool
) -> Shape | None:
    if not _are_labels(left):
        return None
    if len(top) == len(left) == width - 1 and top[0]:  # R writes no corner
        return Shape(len(left), top, left) if _has_words(top[1:]) or set(top) == set(left) else None
    if not len(top) == len(left) + 1 == width:
        return None
    shape = Shape(len(left), top[1:], left)
    # A symmetric matrix with an empty diagonal also has an empty corner and two equal sides.
    is_numbered = not top[0] and (_is_counted(left) or (shape.is_mirrored and has_diagonal))
    return shape if _has_words(top) or is_numbered else None


def _with_one_side(top: list[str], firsts: list[str], width: int) -> Shape | None:
    if len(firsts) - 1 == len(top) == width and _are_labels(top) and not _has_words(firsts[1:]):
        return Shape(width, top=top)
    if len(firsts) == width - 1 and _are_labels(firsts) and not _has_words(top[1:]):
        return Shape(len(firsts), left=firsts)
    return None


def _with_no_labels(top: list[str], firsts: list[str], widths: list[int]) -> Shape | None:
    n_rows, width = len(firsts), max(widths)
    if sum(not is_number(cell) for cell in top + firsts) > (width > NARROW):
        return None
    if n_rows == width - 1 and not any(firsts):  # an upper triangle with no diagonal
        return Shape(width)
    if widths == list(range(1, n_rows + 1)) and len(top) > n_rows:  # and a lower one
        return Shape(n_rows + 1, n_unseen=1)
    is_last_empty = n_rows == width + 1 == len(top) and width > NARROW
    return Shape(n_rows) if n_rows == width or is_last_empty else None


def _are_labels(cells: list[str]) -> bool:
    return all(cells) and len(set(cells)) == len(cells)


def _has_words(cells: list[str]) -> bool:
    return not all(map(is_number, cells))


def _is_counted(labels: list[str]) -> bool:
    return counts_up([label.lstrip("VX") for label in labels])


def _letters(label: str) -> str:
    return re.sub(r"^X(?=\d)|\W", "", label).casefold()

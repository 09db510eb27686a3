"""Where a text table starts, below any title, and whether its first row names the columns."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from laminet.errors import LaminetError
from laminet.io.options import Options
from laminet.io.tables import headings
from laminet.io.tables.grid import SPACES, Grid, Row
from laminet.io.tables.numbers import DASHES, is_number
from laminet.io.tables.times import is_dated
from laminet.network.names import as_index, listed, plural

_MOST_TITLE_ROWS, _MOST_WIDE_TITLES = 40, 8
_COUNTS = re.compile(r"([0-9]{1,12}) (?:\1 )?([0-9]{1,12})")
_ROW = re.compile(rb"^[ \t,;|]*[^\s,;|#%]", re.MULTILINE)
_SKIPPED = "Took the first line as the counts of nodes and edges, and not as an edge."
_KEPT = "Took the first line as an edge. If it counts nodes and edges, give header=True (--header)."


class Start(NamedTuple):
    """The header, if there is one, the names of the columns, and the line of the first edge."""

    header: Row | None
    columns: list[str]
    line: int
    notes: list[str]


def untitled(grid: Grid) -> list[Row]:
    """The first rows of a file, without comments and without the title above its table."""
    rows = [row for row in grid.head if not row.is_comment]
    width = _usual_width(rows)
    for start, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if not _is_title(row, rows[start + 1 :], width, grid.separator == SPACES):
            return rows[start:]
    return rows


def named_header(grid: Grid, options: Options) -> Row | None:
    """The row that names both ends of an edge in usual words, or as the options do."""
    rows = untitled(grid)
    if options.header is False or not rows:
        return None
    width, given = _usual_width(rows), _given(options)
    for row in grid.head[:_MOST_TITLE_ROWS]:
        is_exact = row.is_comment or row.line < rows[0].line or grid.separator == SPACES
        fits = row.width == width or (not is_exact and row.width >= width - 1)
        fits = fits or (row is rows[0] and row.width == width - 1)
        if fits and _may_be_header(row, rows):
            cells = _unmarked(row)
            if _names_roles(cells) or given & set(map(headings.squashed, cells)):
                return row._replace(cells=cells)
    return None


def find_start(grid: Grid, options: Options) -> Start:
    rows = untitled(grid)
    header = named_header(grid, options) or _commented_header(grid, rows, options)
    has_values = [any(map(_is_value, filter(None, row.cells))) for row in rows[:3]]
    if (
        header is None
        and has_values == [False, False, True]
        and "" in rows[0].cells[: rows[1].width]
    ):
        rows = rows[options.header is None :]  # a row that groups the headings
    if header is None and _is_header(rows, options):
        header = rows[0]._replace(cells=_unmarked(rows[0]))
    first = (header or rows[0]).line
    notes = [f"Skipped {plural(first - 1, 'line')} above the table."] * (grid.head[0].line < first)
    if header is None:
        is_count, more = _count_line(grid, rows) if options.header is None else (False, [])
        _check_lengths(rows := rows[is_count:], grid.separator)
        columns = [str(at + 1) for at in range(max(row.width for row in rows))]
        return Start(None, columns, rows[0].line, more + notes)
    body = [row for row in rows if row.line > first]
    cells = ["", *header.cells] if _is_above_row_names(header, body) else header.cells
    if len(body) > 1 and _is_second_header(header, body):
        first, below = body[0].line, body.pop(0).cells + [""] * len(cells)
        cells = [
            own if headings.is_period(own) else top for top, own in zip(cells, below, strict=False)
        ]
        notes.append(f"Took line {first} as a second row of headings.")
    # A few cells beside the table are strays, unless they have pushed their row out of line.
    width = Row(first, cells).width
    beside = [row for row in body if any(row.cells[width : width + 1])]
    for row in beside:
        if len(row.cells) > len(cells) or len(beside) > max(len(body) / 2, 1):
            raise too_many_cells(row, width)
    return Start(header, _without_side_tables(cells, body), first + 1, notes)


def too_many_cells(row: Row, n_columns: int) -> LaminetError:
    return LaminetError(
        f"Line {row.line:,} has more cells than the table's {plural(n_columns, 'column')}; put "
        "quotes around any cell that holds the separator."
    )


def _is_second_header(header: Row, body: list[Row]) -> bool:
    """Whether the first row has years under no ends, or units above columns of numbers."""
    cells = body[0].cells
    if not any(cells[:2]):
        return sum(map(headings.is_period, cells)) > 1
    n_same = sum(own == other != "" for own, other in zip(cells, header.cells, strict=False))
    n_numbers = sum(bool(cell) and is_number(cell) for cell in body[-1].cells[2:])
    is_worded = not any(is_number(cell) or cell in DASHES for cell in cells[: header.width])
    is_new = not any(cell in row.cells for row in body[1:] for cell in cells[:2])
    return is_worded and is_new and n_numbers > (n_same < 2)


def _without_side_tables(cells: list[str], body: list[Row]) -> list[str]:
    """What stands beyond an empty column, and stops short of the table's end, has no heading."""
    for gap in (at for at in range(2, len(cells) - 1) if not cells[at]):
        is_empty = not any("".join(row.cells[gap : gap + 1]) for row in body)
        if is_empty and body and body[-1].width <= gap:
            return cells[:gap] + [""] * (len(cells) - gap)
    return cells


def _check_lengths(rows: list[Row], separator: str) -> None:
    """With no header, a row may lack only its weight. Otherwise no column can be trusted."""
    rows = [row for row in rows if row.width > 1 or separator == SPACES]
    short, long = (pick(rows, key=lambda row: len(row.cells), default=None) for pick in (min, max))
    if not short or not long or long.width <= len(short.cells):
        return
    is_weighted = all(is_number(row.cells[-1]) for row in rows if len(row.cells) > len(short.cells))
    is_shifted = len({is_number(row.cells[2]) for row in rows if len(row.cells) > 2}) > 1
    firsts = {row.cells[0] for row in rows}
    is_listing = len(firsts) == len(rows) > 2 and all(row.cells[-1] in firsts for row in rows)
    if len(long.cells) > len(short.cells) + 1 or not is_weighted or is_shifted or is_listing:
        raise LaminetError(
            f"Its rows differ in length: line {short.line} is {short.cells[:8]} and line "
            f"{long.line} is {long.cells[:8]}. Put quotes around any name that holds the "
            "separator. If each line is a node and its neighbours, end the file's name in .adjlist."
        )


def _count_line(grid: Grid, rows: list[Row]) -> tuple[bool, list[str]]:
    """Whether the first row counts nodes and edges, as `34 78` may, and a note if it might."""
    first, *below = rows
    counts = _COUNTS.fullmatch(" ".join(first.cells[: first.width]))
    if not counts or not below or any(row.width not in (2, 3) for row in below):
        return False, []
    n_nodes, n_edges = map(int, counts.groups())
    names = {cell for row in below for cell in row.cells[:2]}
    ids = [float(name) for name in names if name.isdecimal()]
    if len(names) > n_nodes or max(ids, default=0) > n_nodes or n_edges < len(below) / 2:
        return False, []
    n_titles = sum(row.line < first.line and not row.is_comment for row in grid.head)
    n_rows = sum(len(_ROW.findall(block)) for block in grid.text.blocks(1 << 20)) - n_titles
    if n_rows - 1 not in (n_edges, 2 * n_edges):  # an undirected edge may be listed both ways
        return False, []
    # As an edge it would end at a number well beyond all the nodes, or be unlike the other rows.
    if n_edges > n_nodes + 1 or not ids or all(row.width != first.width for row in below):
        return True, [_SKIPPED]
    return False, [_KEPT]


def _is_above_row_names(header: Row, body: list[Row]) -> bool:
    """R writes no heading above the names of its rows, which it quotes or counts."""
    if not body or any(row.width != len(header.cells) + 1 for row in body):
        return False
    names = [row.cells[0] for row in body]
    if header.is_quoted and body[0].is_quoted:
        return len(set(names)) == len(names)
    is_counted = headings.counts_up(names)
    is_usual = headings.marked_ends(header.cells) or headings.named_ends(header.cells)
    return is_counted and bool(is_usual or len(names) > 100)


def _is_made_up(first: Row, below: list[Row]) -> bool:
    """Whether a row is the headings that R or pandas gives to columns that have none."""
    cells = first.cells[: first.width]
    seen = {cell for row in below for cell in row.cells}
    if not headings.is_machine_made(cells) or not below:
        return False
    if not cells[0]:
        return True
    if cells[0] != "0":
        return _shape(cells[0]) not in set(map(_shape, seen))
    # 0, 1, 2 is an edge, unless two columns below it, or a long one, hold no whole number.
    columns = zip(*(row.cells[: len(cells)] for row in below), strict=False)
    n_unlike = sum(not any(map(str.isdecimal, column)) for column in columns)
    return n_unlike > (len(below) < 20 or len(cells) < 3)


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(row.width for row in rows)
    return max(counts, key=lambda width: (width > 1, counts[width], width), default=0)


def _is_title(row: Row, below: list[Row], width: int, is_spaced: bool) -> bool:
    filled = [cell for cell in row.cells if cell]
    if not below or all(map(is_number, filled)):
        return False
    if not is_spaced:
        return len(filled) == 1 or len(row.cells) + 1 < width == below[0].width
    known = {cell for other in below for cell in other.cells[:4] if not is_number(cell)}
    known |= {cell for other in below for cell in other.cells[:2]}
    is_labels = row.width == width - 1 and (
        width > 6 or _names_roles(row.cells) or _is_above_row_names(row, below)
    )
    # An edge whose names hold spaces is wider than the others, and ends in a weight as they do.
    last = below[-1].cells
    is_weighted = is_number(last[-1]) and is_number(filled[-1]) and not is_number(last[0])
    if row.width > width > 2 and is_weighted and not headings.is_period(filled[-1]):
        return False
    return row.width != width and not is_labels and known.isdisjoint(filled[:2])


def _unmarked(row: Row) -> list[str]:
    return [row.cells[0].lstrip("#% "), *row.cells[1:]]


def _given(options: Options) -> set[str]:
    """The headings that options name, other than the numbers of columns."""
    names = options.layer_column, options.from_column, options.to_column, options.weight_column
    texts = (headings.squashed(name) for own in names if own for name in as_index(own).tolist())
    return {text for text in texts if text and not text.isdecimal()}


def _names_roles(cells: list[str]) -> bool:
    is_usual = headings.named(cells, ("layer", "weight", "year", "value"))
    return bool(headings.named_ends(cells) or (is_usual and headings.marked_ends(cells)))


def _may_be_header(row: Row, rows: list[Row]) -> bool:
    """Nodes may be named `from` and `to`, so a lower row must not look like an edge.

    A title with commas in it can be as wide as the table.
    """
    if row.line <= rows[0].line:
        return True
    if any(cell and is_number(cell) for cell in row.cells[:3]):
        return False
    above = list(takewhile(lambda other: other.line < row.line, rows))
    if all(sum(map(bool, other.cells)) < row.width for other in above):
        return True
    below = (cell for other in rows[len(above) + 1 :] for cell in other.cells if cell)
    return len(above) <= _MOST_WIDE_TITLES and set(row.cells).isdisjoint(below)


def _commented_header(grid: Grid, rows: list[Row], options: Options) -> Row | None:
    """A header such as `# i j weight`, just above the data."""
    above = [row for row in grid.head if row.is_comment and row.line < rows[0].line][-1:]
    fitting = [row for row in above if row.width == _usual_width(rows)]
    is_named = fitting and options.header is not False and headings.marked_ends(fitting[0].cells)
    return fitting[0] if is_named else None


def _is_header(rows: list[Row], options: Options) -> bool:
    if options.header is not None:
        return options.header
    first, below = rows[0].cells[: rows[0].width], rows[1:]
    if _is_made_up(rows[0], below) or _is_above_row_names(rows[0], below):
        return True
    seen = {cell for row in below for cell in row.cells}
    words = [cell for cell in first if not _is_value(cell)]
    # An edge whose names hold the separator is wider than the others, and ends in its weight.
    is_edge = all(row.width < len(first) for row in below) and is_number(first[-1])
    if (
        len(words) < 2
        or seen.intersection(words)
        or (is_edge and not headings.is_period(first[-1]))
    ):
        return False
    columns = [[row.cells[at] for row in below if at < row.width] for at in range(len(first))]
    numeric = [bool(column) and all(map(_is_value, column[:20])) for column in columns]
    if any(is_numeric and cell in words for cell, is_numeric in zip(first, numeric, strict=True)):
        return all(not is_number(cell) for cell in first[:3] if cell)
    periods = [at for at, cell in enumerate(first) if headings.is_period(cell)]
    if len(periods) > 1 and not any(headings.is_period("".join(columns[at][:1])) for at in periods):
        return True
    shapes = set(map(_shape, seen))
    if (
        headings.marked_ends(first)
        and (below or len(first[0]) > 1)
        and _shape(words[0]) not in shapes
    ):
        return len(words) == len(first) or len(first) > 3
    if len(words) < len(first):
        return False
    if headings.named(first, headings.LAYERS + headings.WEIGHTS + headings.TIMES + headings.NODES):
        return True
    if _stands_apart(words, below):
        raise LaminetError(
            f"Its first row ({listed(first)}) could be a header or an edge; "
            "give header=True or False (--header, --no-header)."
        )
    return False


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_dated(cell)


def _shape(cell: str) -> str:
    """`n1` and `n27` have one shape, and so do `a` and `b`."""
    return "a" if len(cell) == 1 and cell.isalpha() else re.sub(r"\d+", "0", cell)


def _stands_apart(words: list[str], below: list[Row]) -> bool:
    """Whether nearly every other row shares a name with some row, as the first does not."""
    counts = Counter(cell for row in below for cell in row.cells[: row.width])
    n_shared = sum(max(counts[cell] for cell in row.cells[: row.width]) > 1 for row in below)
    shapes = set(map(_shape, counts))
    is_alike = any(_shape(word) in shapes for word in words)
    return len(below) >= 3 and n_shared >= 0.95 * len(below) and not is_alike

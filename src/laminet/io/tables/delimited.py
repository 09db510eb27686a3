"""A text table. DuckDB parses a copy of it in UTF-8, without titles and comments."""

import re
import tempfile
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from laminet.errors import LaminetError
from laminet.io.options import Options
from laminet.io.source import parsing
from laminet.io.tables.grid import COMMENT, SPACES, Grid, Row
from laminet.io.tables.header import Start, find_start, too_many_cells
from laminet.io.tables.numbers import is_number
from laminet.io.tables.query import QueryTable, connection
from laminet.io.tables.table import Columns, Groups
from laminet.network.limits import MAX_LINE_BYTES
from laminet.network.names import plural

_BLOCK_BYTES = 1 << 20
_COMMENTS = re.compile(rf"^{COMMENT}\n".encode(), re.MULTILINE)
_TRAILING_COMMENTS = re.compile(rb'^((?:"[^"\n]*+" |[^ "\n]++ ){2,}?)#(?: .*)?$', re.MULTILINE)
# DuckDB drops whatever follows a quote that is never closed. This last cell makes that an error.
_LAST_CELL = '#"#'
_ROWS = """SELECT * FROM read_csv(
    $path, columns = {{{columns}}}, delim = $separator, quote = '"', escape = '"', new_line = '\\n',
    auto_detect = false, header = false, null_padding = true, parallel = $parallel,
    max_line_size = {line}, buffer_size = {line} + 1024)
WHERE CASE WHEN spare IS NULL THEN true WHEN spare = $last THEN false
    WHEN trim(spare) = '' OR ltrim(spare) LIKE '#%' THEN true
    ELSE error('too many cells') END"""


@contextmanager
def text_table(grid: Grid, options: Options) -> Iterator["TextTable"]:
    with tempfile.TemporaryDirectory(prefix="laminet-") as folder, connection() as cursor:
        yield TextTable(cursor, grid, find_start(grid, options), options, Path(folder, "rows.csv"))


class TextTable(QueryTable):
    def __init__(
        self,
        cursor: duckdb.DuckDBPyConnection,
        grid: Grid,
        start: Start,
        options: Options,
        copy: Path,
    ) -> None:
        self._grid, self._start, self._n_comments = grid, start, 0
        has_quotes = False
        with copy.open("wb") as file:
            for block in self._blocks():
                has_quotes = has_quotes or b'"' in block
                file.write(block)
            file.write(f"{grid.separator * len(start.columns)}{_LAST_CELL}\n".encode())
        names = [f"c{at}" for at in range(len(start.columns))] + ["spare"]
        types = ", ".join(f"{name}: 'VARCHAR'" for name in names)
        # With rows of unequal length, threads cannot tell whether a line end is within quotes.
        values = {"path": str(copy), "separator": grid.separator, "parallel": not has_quotes}
        values |= {"last": _LAST_CELL}
        rows = _ROWS.format(columns=types, line=MAX_LINE_BYTES)
        super().__init__(cursor, rows, values, [*start.columns])
        self.has_header = start.header is not None
        self.decimal, self.usual_decimal = options.decimal, grid.usual_decimal
        self.is_spaced = grid.separator == SPACES
        self.is_two_mode = grid.lines[0].startswith("% bip ")  # as KONECT declares it
        skipped = [f"Skipped {plural(self._n_comments, 'line')} of comment among its rows."]
        self.notes = (*grid.text.notes, *start.notes, *skipped * bool(self._n_comments))

    def read(
        self, groups: Groups, numbers: Collection[int], empty: float, is_hopeful: bool = False
    ) -> Columns:
        names, chunks = super().read(groups, numbers, empty, is_hopeful)
        for texts in (names[group[0]].tolist() for group in groups):
            for name in texts if "\n" in "".join(texts) else ():
                if "\n" in name and (self._grid.separator in name or name.count("\n") > 2):
                    raise LaminetError(f"A quote is left open before {name[:40]!r}; close it.")
        return names, chunks

    def locate(self, cells: Mapping[int, Hashable]) -> str:
        for row in self._body():
            if all("".join(row.cells[at : at + 1]) == name for at, name in cells.items()):
                return f"line {row.line:,}"
        return "one row"

    @contextmanager
    def explaining(self) -> Iterator[None]:
        with parsing("a table"):
            try:
                yield
            except duckdb.InvalidInputException as error:
                if "unterminated quote" in str(error):
                    raise LaminetError(
                        "A quote is left open, or text follows a closing one; correct or remove it."
                    ) from None
                width = len(self._start.columns)
                for row in (row for row in self._body() if row.width > width):
                    raise too_many_cells(row, width) from None
                raise

    def _body(self) -> Iterator[Row]:
        rows = self._grid.rows()
        return (row for row in rows if row.line >= self._start.line and not row.is_comment)

    def _blocks(self) -> Iterator[bytes]:
        """The lines below the header."""
        header, above = self._start.header, list[bytes]()
        is_worded = header is not None and not all(map(is_number, header.cells))
        for block in self._grid.text.blocks(_BLOCK_BYTES):
            if n_left := self._start.line - 1 - len(above):
                *lines, block = block.split(b"\n", n_left)
                above += lines
            # Files that were joined end to end repeat their header.
            if header and is_worded and block and (line := above[header.line - 1] + b"\n") in block:
                self._check_untitled(block, line)
                block = re.sub(b"(?m)^" + re.escape(line), b"", block)
            if any(mark in block for mark in (b"#", b"%", b"`")):
                block = _COMMENTS.sub(self._unless_comment, block)
            block = block.replace(b";\n", b"\n") if self._grid.ends_in_semicolons else block
            yield _unpadded(block, self._grid.separator)

    def _check_untitled(self, block: bytes, header: bytes) -> None:
        """Tables one above another, each with its title, are layers and must not be summed."""
        separator = self._grid.separator
        for above in block.split(b"\n" + header)[:-1]:
            title = above.decode().rstrip(f"{separator}\n ").rpartition("\n")[2].strip(separator)
            if title and separator not in title and not self._grid.is_comment(title):
                raise LaminetError(
                    f"A second table starts below the title {title[:40]!r}. Give each table a file "
                    "or sheet of its own, or put their titles in a column called layer."
                )

    def _unless_comment(self, line: re.Match[bytes]) -> bytes:
        is_comment = self._grid.is_comment(line[0][:-1].decode())
        self._n_comments += is_comment
        return b"" if is_comment else line[0]


def _unpadded(block: bytes, separator: str) -> bytes:
    """DuckDB takes each space for a separator, and allows only one before an opening quote."""
    if separator != SPACES:
        padding = rb"(?m)(^|" + re.escape(separator.encode()) + rb') {2,}+"'
        return re.sub(padding, rb'\1"', block) if b'"' in block and b'  "' in block else block
    block = block.replace(b"\t", b" ")
    while b"  " in block:
        block = block.replace(b"  ", b" ")
    block = block.replace(b"\n ", b"\n").removeprefix(b" ")
    return _TRAILING_COMMENTS.sub(rb"\1", block) if b"#" in block else block

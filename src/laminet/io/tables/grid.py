"""The rows of a text file as cells, for finding where its table starts and for matrices."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from laminet.errors import LaminetError
from laminet.io.options import option
from laminet.io.tables.numbers import is_number
from laminet.io.text import Text, cleaned
from laminet.network.limits import MAX_COLUMNS

SPACES = " "  # any run of spaces and tabs
_SEPARATORS = "\t;|,"  # the earlier ones are rarer within a cell
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_HEAD_LINES, _HEAD_COMMENTS, _HEAD_BYTES = 200, 20, 1 << 18

# `#rust` may be a node's name, so a comment's mark is followed by a space or by another mark.
COMMENT = r"(?:[#%]+(?: .*)?|[#%]{2}.*|```.*)"
_COMMENT = re.compile(COMMENT)
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')


class Row(NamedTuple):
    """The cells that start on a line, counted from 1."""

    line: int
    cells: list[str]
    is_comment: bool = False
    is_quoted: bool = False

    @property
    def width(self) -> int:
        """The number of cells up to the last that is filled."""
        if self.cells and self.cells[-1]:
            return len(self.cells)
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)


class Grid:
    """A text file with its separator. `head` holds its first rows, comments included."""

    def __init__(self, text: Text, separator: str | None = None) -> None:
        self.text = text
        lines = _first_lines(text)
        self._hint = lines[0][0] if lines and re.fullmatch(r'"?sep=."?\W*', lines[0][1]) else 0
        # Excel ends every line in its own separator when it saves a CSV file that it did not split.
        self.ends_in_semicolons = separator != ";" and all(
            line.endswith(";") and line.count(";") == 1 for _, line in lines[-3:]
        )
        self.lines = [self._trimmed(line) for at, line in lines if at > self._hint]
        self.data_lines = [line for line in self.lines if not _COMMENT.fullmatch(line)]
        self.separator = _separator(self.data_lines) if separator is None else _checked(separator)
        self.usual_decimal = "," if self.separator == ";" else None
        self.head = list(self._rows(lines))

    def rows(self) -> Iterator[Row]:
        """Every row that holds something."""
        return self._rows(self.text.lines())

    def is_comment(self, line: str) -> bool:
        """A line that starts as one may still be a row, since a name may be `% cover`."""
        if not _COMMENT.fullmatch(line):
            return False
        is_prose = f"{self.separator} " in _QUOTED.sub("", line)
        if self.separator == SPACES or self.separator not in line or is_prose:
            return True
        widths, known, above = self._table
        first, *rest = next(self._split([line]))
        bare = first.lstrip("#%` ")
        is_switched_off = first not in known and (bare in known or is_number(bare))
        is_header = line in above and known.isdisjoint(filter(None, rest))
        return len(rest) + 1 not in widths or not any(rest) or is_switched_off or is_header

    @cached_property
    def _table(self) -> tuple[list[int], set[str], set[str]]:
        """The usual number of cells, the cells of the plain lines, and the comments above them."""
        rows = [next(self._split([line])) for line in self.data_lines]
        widths = [width for width, _ in Counter(map(len, rows)).most_common(1)]
        known = {cell for row in rows for cell in row}
        return widths, known, set(takewhile(_COMMENT.fullmatch, self.lines))

    def _rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        started: list[tuple[int, bool, bool]] = []

        def prepared() -> Iterator[str]:
            for at, line in lines:
                if at > self._hint:
                    line = self._trimmed(line)
                    is_comment = self.is_comment(line)
                    started.append((at, is_comment, line.startswith('"')))
                    line = line.lstrip("#%` ").replace('"', "") if is_comment else line
                    yield (" ".join(line.split()) if self.separator == SPACES else line) + "\n"

        for cells in self._split(prepared()):
            if self.separator == SPACES and "#" in cells[2:]:
                cells = cells[: cells.index("#", 2)]
            joined = "".join(cells)
            clean = str.strip if joined.isascii() and "+" not in joined else cleaned
            row = Row(started[0][0], list(map(clean, cells)), *started[0][1:])
            started.clear()
            if len(cells) > MAX_COLUMNS:
                raise LaminetError(f"Line {row.line} is past the limit of {MAX_COLUMNS:,} cells.")
            if row.width:
                yield row

    def _trimmed(self, line: str) -> str:
        return line.removesuffix(";") if self.ends_in_semicolons else line

    def _split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        try:
            yield from csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        except csv.Error as error:
            raise LaminetError(f"A cell cannot be read ({error}); is a quote left open?") from None


def _first_lines(text: Text) -> list[tuple[int, str]]:
    """The first lines that are not empty, with their numbers."""
    lines: list[tuple[int, str]] = []
    size = 0
    for at, line in text.lines():
        is_comment = _COMMENT.fullmatch(line)
        if is_comment and len(lines) >= _HEAD_COMMENTS and _COMMENT.fullmatch(lines[-1][1]):
            # Of a long run of comments, only the last could be a header.
            size -= len(lines.pop()[1])
        lines.append((at, line))
        size += len(line)
        if len(lines) == _HEAD_LINES or (size > _HEAD_BYTES and len(lines) >= 8 and not is_comment):
            break
    return lines


def _separator(lines: list[str]) -> str:
    """The mark that most lines hold equally often, or else spaces.

    DuckDB's sniffer prefers whichever gives most columns, and so cuts `0,5;1,5` at its commas.
    """
    lines = [_QUOTED.sub("x", line[:20_000]) for line in lines[-40:]]
    spaced = [line.split() for line in lines]
    is_even = len({len(words) for words in spaced}) == 1 and len(spaced[0]) > 1

    def score(mark: str) -> float:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        is_last = all(mark in line for line in lines[-2:]) and len(lines) < 8
        if not counts or (2 * counts.total() <= len(lines) and not is_last):
            return 0
        # Between spaces, a few names may hold the mark, and numbers may have decimal commas.
        if is_even and (counts.total() < len(lines) - 1 or all(_is_spaced(own) for own in lines)):
            return 0
        return counts.total() + max(counts.values())

    best = max(_SEPARATORS, key=score)
    return best if score(best) else SPACES


def _is_spaced(line: str) -> bool:
    """Numbers between spaces, perhaps with tabs among them, or plain names and then a number."""
    *first, last = words = line.split()
    names = [word for word in words if not is_number(word) or word[-1] == ","]
    if "\t" in line:
        return not names and line.count("\t") < len(first)
    is_weighted = len(words) > 2 and last not in names
    return not names or (is_weighted and set(_SEPARATORS).isdisjoint("".join(names)))


def _checked(separator: str) -> str:
    separator = _NAMED.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise LaminetError(f"{option('separator')} is {separator!r}, but must be one character.")
    return separator

"""The rows of a table that are edges: filtered, and with both ends named."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import Options, spelled
from laminet.io.tables.filters import conditions
from laminet.io.tables.numbers import DASHES, bad_weight, decimal_mark, numbers
from laminet.io.tables.roles import Roles, find_column
from laminet.io.tables.table import Chunk, Table, as_texts, is_blank
from laminet.network.building import Tally

_FOOTER = re.compile(r"[#%]|(grand |sub)?(totals?|sum)\b|(source|notes?) ?:", re.IGNORECASE)
# More rows with one end than this, for each with two, suggest a table that is not what it seems.
_MOST_LONE = 1 / 3
_NO_NODES = "Skipped {row} with no nodes, such as totals or notes."


class EdgeRows:
    """`chunks` hold positions among `names`. `tally` counts the rows that were left out.

    `keep` puts a chunk wherever it is to wait. `seen` has each value of a filter that a row had.
    """

    def __init__(self, table: Table, roles: Roles, options: Options, keep: Callable) -> None:
        self._table, self._roles = table, roles
        self._filters = [
            (find_column(table.columns, own.column), own) for own in conditions(options.where)
        ]
        # A pivot leaves a cell empty where a layer has no edge. Its sign tells that from a 0.
        self._empty = -0.0 if len(roles.weights) > 1 else 1.0 if table.is_spaced else np.nan
        plain = {at for at in roles.weights if table.is_plain(at)} - dict(self._filters).keys()
        # From the quickest way to read the columns to the one that takes any text.
        for numeric, is_hopeful in ((plain, True), (plain, False), (set(), False)):
            if self._gather(numeric, is_hopeful, keep):
                break

    def used(self, position: int) -> np.ndarray:
        """Which of a column's names some edge has."""
        return self._used[id(self.names[position])]

    def weights(self) -> dict[int, np.ndarray]:
        """The number that each name stands for, in columns of weights that were read as text."""
        table = self._table
        names = {
            at: self.names[at][self.used(at)] for at in self._roles.weights if at in self.names
        }
        every = [text for own in names.values() for text in as_texts(own)]
        decimal = table.decimal or decimal_mark(every, table.usual_decimal)
        found = {}
        for position, own in names.items():
            values = numbers(as_texts(own), decimal)
            values[is_blank(own) | own.isin(DASHES * (len(self._roles.weights) > 1))] = self._empty
            for name in own[np.isinf(values)].tolist():
                row = table.locate({position: name})
                raise bad_weight(name, f"{row}, column {table.columns[position]!r}")
            found[position] = np.zeros(len(self.names[position]))
            found[position][self.used(position)] = values
        return found

    def _gather(self, plain: set[int], is_hopeful: bool, keep: Callable) -> bool:
        """False if a column turns out to hold something other than its first rows promised."""
        ends = self._roles.ends
        others = (self._roles.used | dict(self._filters).keys()) - plain - {*ends}
        groups = [ends, *([position] for position in others)]
        self.names, chunks = self._table.read(groups, plain, self._empty, is_hopeful)
        self._blank = {at: is_blank(names) for at, names in self.names.items()}
        self._used = {id(names): np.zeros(len(names), bool) for names in self.names.values()}
        self.chunks: list[Chunk] = []
        self.tally: Tally = Counter()
        self.seen: set[tuple[Hashable, Hashable]] = set()
        self._n_lone, n_kept = 0, 0
        self._first_lone: tuple[Chunk, int] | None = None
        for chunk in chunks:
            if any(chunk[at].max(initial=-1) >= len(names) for at, names in self.names.items()):
                return False
            chunk = self._with_ends(self._filtered(self._without_footers(chunk)))
            if any(np.isinf(chunk[position]).any() for position in plain):
                return False
            for position in (*self._roles.layers, self._roles.time):
                if position is not None and (blank := self._blanks(chunk, position)).any():
                    raise self._unnamed(chunk, blank, position)
            for position in self.names:
                self.used(position)[chunk[position]] = True
            self.chunks.append(keep(chunk))
            n_kept += len(chunk[ends[0]])
        if self._first_lone and self._n_lone > n_kept * (1 if self._roles.is_log else _MOST_LONE):
            raise self._unnamed(self._first_lone[0], np.ones(1, bool), self._first_lone[1])
        return True

    def _blanks(self, chunk: Chunk, position: int) -> np.ndarray:
        if position not in self.names:
            return np.isnan(chunk[position]) | (chunk[position] == self._empty)
        blank = self._blank[position]
        return blank[chunk[position]] if blank.any() else np.zeros(len(chunk[position]), bool)

    def _without_footers(self, chunk: Chunk) -> Chunk:
        first, second = (self._blanks(chunk, position) for position in self._roles.ends)
        dropped = first & second
        for position, is_lone in zip(
            self._roles.ends, (second & ~first, first & ~second), strict=True
        ):
            names = self.names[position][chunk[position][is_lone]]
            dropped[is_lone] = [bool(_FOOTER.match(name)) for name in as_texts(names)]
        if dropped.any():
            is_empty = np.logical_and.reduce([self._blanks(chunk, position) for position in chunk])
            self.tally[_NO_NODES] += int((dropped & ~is_empty).sum())
        return _taken(chunk, ~dropped)

    def _filtered(self, chunk: Chunk) -> Chunk:
        for position, condition in self._filters:
            codes, present = pd.factorize(chunk[position])
            names = self.names[position][present]
            self.seen.update((condition.column, value) for value in condition.found_in(names))
            kept = condition.holds(names, self._table)[codes]
            self.tally[f"Left out {{row}} by the condition {condition}."] += int((~kept).sum())
            chunk = _taken(chunk, kept)
        return chunk

    def _with_ends(self, chunk: Chunk) -> Chunk:
        """A trip that never ended is no edge. But no weight may be lost, and nor may many rows."""
        roles = self._roles
        for position in roles.ends:
            if not (blank := self._blanks(chunk, position)).any():
                continue
            is_weighted = np.logical_or.reduce([~self._blanks(chunk, at) for at in roles.weights])
            self._n_lone += int(blank.sum())
            if (refused := blank & is_weighted).any() and not roles.is_log:
                raise self._unnamed(chunk, refused, position)
            self._first_lone = self._first_lone or (_taken(chunk, blank), position)
            column = str(self._table.columns[position])
            self.tally[f"Skipped {{row}} with one end, as {column!r} is empty."] += int(blank.sum())
            chunk = _taken(chunk, ~blank)
        return chunk

    def _unnamed(self, chunk: Chunk, rows: np.ndarray, position: int) -> LaminetError:
        other = next(at for at in self._roles.ends if at != position)
        cells = {other: self.names[other][chunk[other][rows.argmax()]], position: ""}
        column = self._table.columns[position]
        return LaminetError(
            f"Column {column!r} is empty in {self._table.locate(cells)}; fill it in, or leave out "
            f"such rows with {spelled(where=f'{column}!=')}."
        )


def _taken(chunk: Chunk, rows: np.ndarray) -> Chunk:
    return chunk if rows.all() else {position: own[rows] for position, own in chunk.items()}

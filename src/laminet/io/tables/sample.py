"""What some rows of a table say about its columns."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import Options, spelled
from laminet.io.tables.filters import conditions
from laminet.io.tables.headings import counts_up
from laminet.io.tables.numbers import DASHES, is_number, numbers
from laminet.io.tables.roles import find_column
from laminet.io.tables.table import Table, as_texts
from laminet.io.tables.times import CLOCK, EPOCH_SECONDS, EPOCH_UNITS, compact_format, is_dated

# With fewer rows, chance could make any two columns look alike.
ENOUGH_ROWS = 12
_N_EXAMPLES, _N_SHOWN, _LONGEST_SHOWN = 256, 3, 100


class Sample:
    """The first rows, unless others are given. Each fact is worked out when first asked for."""

    def __init__(self, table: Table, options: Options, rows: pd.DataFrame | None = None) -> None:
        self.table, self.columns, self._options = table, table.columns, options
        self._rows = table.frame.head(table.n_sampled) if rows is None else rows
        self.n_rows = len(self._rows)
        self._coded, self.examples = cache(self._as_coded), cache(self._examples)
        self.distinct = cache(self._distinct)
        self.by_pair: Callable[[tuple[int, int]], Sample] = cache(self._by_pair)

    def question(self, words: str, *readings: dict) -> LaminetError:
        """An error with the keywords for each likely reading, and the first rows."""
        cells = self._rows.head(_N_SHOWN).astype(object).fillna("").to_numpy().tolist()
        rows = [", ".join(map(str, row)) for row in [self.columns] * self.table.has_header + cells]
        shown = (
            row if len(row) <= _LONGEST_SHOWN else f"{row[:_LONGEST_SHOWN]}..." for row in rows
        )
        advice = f" Likely: {'; or '.join(spelled(**own) for own in readings[:6])}." * bool(
            readings
        )
        return LaminetError(f"{words}{advice} It begins: {' / '.join(map(repr, shown))}.")

    def cells(self, position: int) -> np.ndarray:
        codes, texts = self._coded(position)
        return texts[codes]

    def _distinct(self, position: int) -> list[str]:
        """The different values, other than blanks, in the order in which they first appear."""
        return list(filter(None, self._coded(position)[1].tolist()))

    def n_distinct(self, position: int) -> int:
        return len(self.distinct(position))

    def is_filled(self, position: int) -> bool:
        return "" not in self._coded(position)[1]

    def is_numeric(self, position: int) -> bool:
        """Whether most cells are numbers. The others can then be reported as mistakes."""
        n_cells = len(self.examples(position))
        return n_cells > 0 and 2 * self._n_words(position) <= n_cells

    def is_whole_numbers(self, position: int, low: float = -np.inf, high: float = np.inf) -> bool:
        cells = self.examples(position)
        values = numbers(cells, ".")
        is_plain = bool(cells) and np.isfinite(values).all() and "," not in "".join(cells)
        return bool(is_plain and ((values % 1 == 0) & (low <= values) & (values <= high)).all())

    def has_fractions(self, position: int) -> bool:
        """Whether the cells are numbers and not all whole, as weights may be."""
        values = numbers([cell.replace(",", ".") for cell in self.examples(position)], ".")
        return bool((values[np.isfinite(values)] % 1).any()) and not self._n_words(position)

    def is_counted(self, position: int) -> bool:
        """Whether the cells count up from 0 or 1."""
        values = self.distinct(position)
        return len(values) == self.n_rows and counts_up(values[:_N_EXAMPLES])

    def is_years(self, position: int) -> bool:
        return self.is_whole_numbers(position, 1800, 2100)

    def is_dated(self, position: int) -> bool:
        """Whether the cells are written as dates, or as times of day."""
        cells = self.examples(position)
        return bool(cells) and all(map(is_dated, cells))

    def is_instants(self, position: int, units: Sequence[float] = EPOCH_UNITS[:2]) -> bool:
        """Whether the cells are times of day, or seconds or milliseconds since 1970.

        Finer `units` are not tried by default, since the ids of nodes are often as long.
        """
        cells = self.examples(position)
        if cells and all(map(CLOCK.search, cells)):
            return not all("00:00:00" in cell for cell in cells)
        values = numbers(cells, ".")
        low, high = float(values.min(initial=np.inf)), float(values.max(initial=0))
        first, last = EPOCH_SECONDS
        return "%H" in (compact_format(cells) or "") or any(
            first * unit <= low <= high <= min(last * unit, 2 * low) for unit in units
        )

    @cached_property
    def n_clocks(self) -> int:
        """How many columns give each row its own time of day. A trip has two."""
        columns = range(min(len(self.columns), 100))
        clocks = (at for at in columns if self.is_dated(at) and self.is_instants(at))
        return sum(self.n_distinct(position) > 1 for position in clocks)

    @property
    def is_log(self) -> bool:
        """Whether each row is an event."""
        return self.n_clocks > 0

    def values(self, position: int) -> np.ndarray:
        """Each row's number, which is infinite for a word."""
        codes, texts = self._coded(position)
        return numbers(texts.tolist(), self.table.decimal or ".")[codes]

    def overlap(self, first: int, second: int) -> float:
        """The share of two columns' distinct values that both hold."""
        own, other = set(self.distinct(first)), set(self.distinct(second))
        return len(own & other) / max(len(own | other), 1)

    def equal(self, first: int, second: int) -> np.ndarray:
        """Whether each row holds the same in two columns."""
        return self.cells(first) == self.cells(second)

    def groups(self, positions: Sequence[int]) -> np.ndarray:
        """A number for each row, which the rows that agree in these columns share."""
        keys = np.zeros(self.n_rows, np.int64)
        for position in positions:
            codes, values = self._coded(position)
            keys = pd.factorize(keys * len(values) + codes)[0]
        return keys

    def repeats(self, positions: Sequence[int]) -> float:
        """The share of rows that repeat an earlier one in these columns."""
        return 1 - (self.groups(positions).max(initial=0) + 1) / max(self.n_rows, 1)

    def _by_pair(self, ends: tuple[int, int]) -> "Sample":
        """All that the filters keep of some pairs, since a sorted table starts with one layer."""
        rows = self._rows if self.table.is_small else self.table.some_pairs(ends)
        rows = rows if 10 * len(rows) >= self.n_rows else self._rows
        for condition in conditions(self._options.where):
            column = rows.iloc[:, find_column(self.columns, condition.column)]
            codes, names = self.table.coded(column)
            if condition.sign in ("=", "!=") and (kept := condition.holds(names, self.table)).any():
                rows = rows[kept[codes]]
        return Sample(self.table, self._options, rows)

    def _as_coded(self, position: int) -> tuple[np.ndarray, np.ndarray]:
        codes, names = self.table.coded(self._rows.iloc[:, position])
        merged, texts = pd.factorize(np.array(as_texts(names), object))
        return merged[codes], texts

    def _examples(self, position: int) -> list[str]:
        """The filled cells among a few hundred rows."""
        codes, names = self.table.coded(
            self._rows.iloc[:: self.n_rows // _N_EXAMPLES + 1, position]
        )
        return list(filter(None, as_texts(names[codes]))) or self.distinct(position)[:_N_EXAMPLES]

    def _n_words(self, position: int) -> int:
        cells = self.examples(position)
        doubtful = np.flatnonzero(np.isinf(numbers(cells, ".")))
        return sum(not is_number(cells[at]) and cells[at] not in DASHES for at in doubtful)

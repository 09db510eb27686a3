"""A table in a file, read by DuckDB.

No text of the user's enters a query: columns are called c0, c1 and so on, and the rest is bound.
"""

import os
import tempfile
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from laminet.io.source import parsing
from laminet.io.tables.numbers import MISSING, has_plain_marks
from laminet.io.tables.table import Chunk, Columns, Groups, Table
from laminet.io.text import cleaned_names
from laminet.linalg.threads import thread_count

_VECTORS_PER_CHUNK = 512  # of 2,048 cells each
_MOST_COUNTED = 5_000_000


def connection() -> duckdb.DuckDBPyConnection:
    """Opening a database takes longer than reading a small file, so all files share one."""
    cursor = _database(os.getpid(), thread_count()).cursor()
    return cursor.execute("SET enable_progress_bar = false; SET streaming_buffer_size = '32MB'")


@lru_cache(maxsize=1)
def _database(process: int, n_threads: int) -> duckdb.DuckDBPyConnection:
    settings: dict[str, Any] = {
        "threads": n_threads,
        "temp_directory": str(Path(tempfile.gettempdir(), f"laminet-{os.urandom(8).hex()}")),
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        # A file's length is unknown to the planner, which might hold its rows and stream the names.
        "disabled_optimizers": "join_order,build_side_probe_side",
    }
    return duckdb.connect(config=settings)


class QueryTable(Table):
    """The rows of a query. Names are text, so that every format gives the same network."""

    def __init__(
        self, cursor: duckdb.DuckDBPyConnection, rows: str, values: dict, columns: list[Hashable]
    ) -> None:
        self._cursor, self._rows, self._values = cursor, rows, values
        self.columns, self.has_header = columns, True
        self.frame = self.texts(f"LIMIT {self.n_sampled + 1}")

    def explaining(self) -> AbstractContextManager[None]:
        """Turns DuckDB's errors into one line."""
        return parsing("Parquet")

    def texts(self, ending: str = "") -> pd.DataFrame:
        cells = ", ".join(map(_text, range(len(self.columns))))
        with self.explaining():
            return self._run(f"SELECT {cells} FROM rows {ending}").df()

    def some_pairs(self, ends: tuple[int, int]) -> pd.DataFrame:
        with self.explaining():
            step = self._run("SELECT count(*) FROM rows").fetchall()[0][0] // self.n_sampled + 1
        pair = ", ".join(map(_text, ends))
        return self.texts(f"WHERE hash({pair}) % {step} = 0 LIMIT {4 * self.n_sampled}")

    def is_plain(self, position: int) -> bool:
        if self.is_small or self.decimal == ",":
            return False
        return has_plain_marks(self.frame.iloc[:, position].tolist(), self.usual_decimal)

    def names(self, values: pd.Index) -> pd.Index:
        return cleaned_names(values.tolist())

    def read(
        self, groups: Groups, numbers: Collection[int], empty: float, is_hopeful: bool = False
    ) -> Columns:
        if self.is_small:
            return super().read(groups, numbers, empty)
        names: dict[int, pd.Index] = {}
        cells, joins = {at: _number(at, empty) for at in numbers}, ""
        for group in groups:
            if is_hopeful and (bound := self._bound(group)):
                names |= dict.fromkeys(group, pd.Index(["", *map(str, range(bound))], dtype=str))
                cells |= {at: _whole_number(at, bound) for at in group}
        groups = [group for group in groups if group[0] not in names]
        for group, found in zip(groups, self._distinct(groups), strict=True):
            names |= dict.fromkeys(group, found)
            for at in group:
                cells[at] = f"j{at}.rowid::INTEGER"
                joins += f" JOIN n{group[0]} AS j{at} ON j{at}.name = {_text(at)}"
        return names, self._chunks(cells, joins)

    def _bound(self, group: Sequence[int]) -> int:
        """If names are small whole numbers, each can be its own position, which saves a pass."""
        first = set(
            self.frame.iloc[:: len(self.frame) // 4096 + 1, list(group)].to_numpy().ravel()
        ) - {""}
        is_counted = all(own.isdecimal() and len(own) < 8 and own == str(int(own)) for own in first)
        bound = 2 * max(map(int, first), default=0) + 4096 if is_counted else 0
        return bound * (bound < _MOST_COUNTED)

    def _distinct(self, groups: Groups) -> Iterator[pd.Index]:
        """The names of each group, which stay in a table that is named for its first column."""
        texts = ", ".join(f"{_text(at)} AS c{at}" for group in groups for at in group)
        sets = ", ".join(f"(c{at})" for group in groups for at in group)
        if not groups:
            return
        with self.explaining():
            self._run(f"FROM (SELECT {texts} FROM rows) GROUP BY GROUPING SETS ({sets})", "seen")
            for group in groups:
                own = " UNION ".join(f"SELECT c{at} FROM seen WHERE c{at} NOT NULL" for at in group)
                self._cursor.execute(f"CREATE OR REPLACE TEMP TABLE n{group[0]}(name) AS {own}")
                found = self._cursor.execute(f"FROM n{group[0]} ORDER BY rowid").fetchnumpy()
                yield self.names(found["name"])
            self._cursor.execute("DROP TABLE seen")

    def locate(self, cells: Mapping[int, Hashable]) -> str:
        names, chunks = self.read([[position] for position in cells], (), np.nan)
        found = [
            np.logical_and.reduce([(names[at] == cells[at])[chunk[at]] for at in cells])
            for chunk in chunks
        ]
        return f"row {np.concatenate(found).argmax() + 1:,}"

    def _chunks(self, cells: dict[int, str], joins: str) -> Iterator[Chunk]:
        with self.explaining():
            result = self._run(f"SELECT {', '.join(cells.values())} FROM rows {joins}")
            # A chunk that waits on disk holds a file open, so chunks grow as they become many.
            sizes = ((1 + n // 32) * _VECTORS_PER_CHUNK // len(cells) + 1 for n in count())
            for frame in takewhile(len, map(result.fetch_df_chunk, sizes)):
                yield {at: frame.iloc[:, place].to_numpy() for place, at in enumerate(cells)}

    def _run(self, query: str, into: str | None = None) -> duckdb.DuckDBPyConnection:
        making = f"CREATE OR REPLACE TEMP TABLE {into} AS " if into else ""
        return self._cursor.execute(f"{making}WITH rows AS ({self._rows}) {query}", self._values)


def _text(position: int) -> str:
    return f"coalesce(c{position}::VARCHAR, '')"


def _whole_number(position: int, bound: int) -> str:
    """The position among "", "0", "1" and so on, which is past their end for a name such as 007."""
    cell = f"c{position}::VARCHAR"
    whole = f"greatest(least(try_cast({cell} AS INTEGER), {bound - 1}), 0)"
    # Within CASE or coalesce, DuckDB would work out the cast anew each time.
    is_other = f"({whole}::VARCHAR IS DISTINCT FROM {cell})::INTEGER"
    return f"({whole} + 1 + {is_other} * {bound}) * ({cell} NOT NULL)::INTEGER"


def _number(position: int, empty: float) -> str:
    missing = ", ".join(f"'{word}'" for word in MISSING)
    return (
        f"coalesce(try_cast(c{position} AS DOUBLE), (CASE WHEN trim({_text(position)}) = '' THEN "
        f"'{empty}' WHEN trim({_text(position)}) IN ({missing}) THEN 'nan' ELSE 'inf' END)::DOUBLE)"
    )

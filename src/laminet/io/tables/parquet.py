"""A Parquet file, or a table that is saved in several."""

import glob
import tempfile
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from laminet.io.options import TABLE_OPTIONS, Options
from laminet.io.part import Part, Setting
from laminet.io.source import Source, parsing
from laminet.io.tables.headings import named_ends
from laminet.io.tables.query import QueryTable, connection
from laminet.io.tables.reading import read_frame_as_text, read_table
from laminet.network.limits import check_rows

_FILES = "read_parquet($paths, hive_partitioning = false, union_by_name = true)"


def read_parquet(source: Source, options: Options, setting: Setting) -> Part:
    options.allow("a Parquet file", *TABLE_OPTIONS)
    with _opened(source.parts or [source]) as (table, n_rows):
        may_be_matrix = 0 <= len(table.columns) - n_rows <= 2 and not named_ends(table.columns)
        if may_be_matrix:
            return read_frame_as_text(_index_first(table), source, options, setting)
        table.notes = (f"Read {len(source.parts):,} files as one table.",) * (len(source.parts) > 1)
        return read_table(table, options, setting)


def read_frame(source: Source) -> pd.DataFrame:
    """A whole small table, as text."""
    with _opened([source]) as (table, _):
        return table.texts().set_axis(table.columns, axis=1)


def _index_first(table: QueryTable) -> pd.DataFrame:
    """pandas saves the labels of rows after the other columns."""
    frame = table.texts().set_axis(table.columns, axis=1)
    *others, last = table.columns
    if last == "__index_level_0__" or set(frame[last]) == set(others):
        return frame[[last, *others]].rename(columns={"__index_level_0__": ""})
    return frame


@contextmanager
def _opened(sources: Sequence[Source]) -> Iterator[tuple[QueryTable, int]]:
    """The table and its number of rows. A folder such as `year=2019` gives it a column."""
    with tempfile.TemporaryDirectory(prefix="laminet-") as folder, connection() as cursor:
        paths = [_plain(own, Path(folder, f"{at}.parquet")) for at, own in enumerate(sources)]
        values: dict = {"paths": list(map(str, paths))}
        with parsing("Parquet"):
            described = cursor.execute(f"FROM {_FILES} LIMIT 0", values).description
            n_rows = cursor.execute(f"SELECT count(*) FROM {_FILES}", values).fetchall()[0][0]
        check_rows(n_rows, sum(path.stat().st_size for path in paths))
        columns: list[Hashable] = [name for name, *_ in described]
        cells = [f"#{at + 1} AS c{at}" for at in range(len(columns))]
        partitions = pd.DataFrame([dict(own.partition) for own in sources]).fillna("")
        for name in (name for name in partitions if name not in columns):
            values[key := f"c{len(columns)}"] = partitions[name].tolist()
            cells.append(f"${key}[file_index::BIGINT + 1] AS {key}")
            columns.append(name)
        rows = f"SELECT {', '.join(cells)} FROM {_FILES}"
        yield QueryTable(cursor, rows, values, columns), n_rows


def _plain(source: Source, copy: Path) -> Path:
    """DuckDB takes a path as a pattern, and a backslash in it as a separator."""
    path = source.path.resolve()
    if source.is_plain and not glob.has_magic(str(path)) and "\\" not in path.as_posix():
        return path
    with copy.open("wb") as file:
        file.writelines(source.chunks(1 << 22))
    return copy

"""Names and attributes of nodes or layers, from a table that lists them."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from laminet.errors import LaminetError
from laminet.io.part import Catalog
from laminet.io.source import Source, blaming
from laminet.io.tables import headings
from laminet.io.tables.listing import IDS, LABELS, read_cells, typed
from laminet.network.attributes import matching_rows
from laminet.network.names import as_index, as_names, listed


def read_catalog(source: Source, kind: str) -> Catalog:
    """A list such as `x_nodes.txt`. Labels become the names, with the id after a shared one."""
    with blaming(source):
        return replace(_catalog(*_cells(source), kind), is_beside=True)


def _cells(source: Source, names: pd.Index | None = None) -> tuple[pd.DataFrame, str | None]:
    if source.format in ("parquet", "pq"):
        from laminet.io.tables.parquet import read_frame

        return read_frame(source), None
    if source.format in ("xlsx", "xlsm", "xls", "ods"):
        from laminet.io.tables.sheets import sheets_as_text

        source = next(iter(sheets_as_text(source)[0].values()), Source(source.path, content=b""))
    return read_cells(source, names)


def _catalog(table: pd.DataFrame, usual_decimal: str | None, kind: str) -> Catalog:
    squashed = [headings.squashed(column) for column in table.columns]
    key = next((table.columns[squashed.index(word)] for word in IDS if word in squashed), None)
    key = table.columns[0] if key is None else key
    ids = as_names(table[key], kind)
    found = None
    for word in LABELS:
        if word in squashed and (label := table.columns[squashed.index(word)]) != key:
            labels = table[label].fillna("").astype(str)
            found = pd.Index(labels) if labels.nunique() > len(labels) / 2 else found
            # A label that many share is a class, not a name.
            if labels.nunique() >= 0.9 * len(labels):
                names = labels.mask(labels.duplicated(keep=False), labels + " (" + table[key] + ")")
                names = as_names(names.mask(labels == "", table[key]), kind)
                others = typed(table.drop(columns=[key, label]), usual_decimal)
                return Catalog(ids, names, others, labels=found)
    return Catalog(ids, ids, typed(table.drop(columns=key), usual_decimal), labels=found)


def attribute_table(table: Any, names: pd.Index, kind: str) -> pd.DataFrame:
    """A file or a data frame, indexed by whichever of its columns holds most of the names."""
    if isinstance(table, pd.Series | dict):
        table = pd.Series(table).to_frame(getattr(table, "name", None) or "label")
    if isinstance(table, pd.DataFrame):
        return _keyed(table, names, kind)
    source = Source.given(table)
    with blaming(source):
        cells, usual_decimal = _cells(source, names)
        return typed(_keyed(cells, names, kind), usual_decimal)


def _keyed(table: pd.DataFrame, names: pd.Index, kind: str) -> pd.DataFrame:
    def n_found(keys: Any) -> int:
        return int((matching_rows(as_index(keys).dropna().unique(), names) >= 0).sum())

    is_counted = isinstance(table.index, pd.RangeIndex)
    found: dict[Hashable, int] = {
        name: n_found(column)
        for name, column in table.items()
        if not any(isinstance(cell, list | dict) for cell in column.head(100))
    }
    key = max(found, key=found.__getitem__, default=None)
    best = found.get(key, 0)
    if not is_counted and n_found(table.index) >= max(best, 1):
        return table
    # Nodes that have only numbers take their rows in order, unless a column lists them all.
    if isinstance(names, pd.RangeIndex) and len(table) == len(names) and best < len(names):
        return table.reset_index(drop=True)
    if not best:
        raise LaminetError(
            f"No column of the {kind} attributes holds names such as {listed(names, most=3)}."
        )
    return table[table[key].notna() & (table[key] != "")].set_index(key)

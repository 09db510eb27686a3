"""Tables as a page shows them: text, and no more of it than a browser handles at ease."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laminet.report.palette import colour
from laminet.report.text import in_words, printable
from laminet.results.fit import FitRecord

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 2_500, 40, 25_000
_LONGEST_TEXT, _MOST_CHARACTERS = 200, 400_000


class Column(NamedTuple):
    title: str
    is_number: bool
    swatch: str | None


class Table(NamedTuple):
    """`cut` says what was left out, if anything."""

    stem: str
    title: str
    columns: list[Column]
    rows: list[tuple[str, ...]]
    cut: str


def attributed_tables(fit: FitRecord, tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {stem: with_attributes(table, fit) for stem, table in tables.items()}


def with_attributes(table: pd.DataFrame, fit: FitRecord) -> pd.DataFrame:
    """A table by node or by layer, with the attributes of each after its own columns."""
    layers = fit.layer_attributes
    attributes = {"node": fit.node_attributes, "layer": layers, "source": layers}.get(
        table.index.name
    )
    if attributes is None or attributes.empty:
        return table
    if not table.index.isin(attributes.index).all():
        attributes = attributes.convert_dtypes()  # so that gaps leave whole numbers whole
    taken = {str(name) for name in (table.index.name, *table.columns)}
    names = [f"{name} (attribute)" if str(name) in taken else name for name in attributes.columns]
    rows = attributes.reindex(table.index).set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    return pd.concat([table, rows], axis=1).rename_axis(columns=table.columns.name)


def all_shown(
    tables: dict[str, pd.DataFrame], active: np.ndarray, most: int = MOST_ROWS
) -> list[Table]:
    """Tables by node repeat the nodes' names and attributes, so they share one allowance."""
    share = 1 / max(sum(table.index.name == "node" for table in tables.values()), 1)
    return [
        shown(stem, table, active, most, share if table.index.name == "node" else 1)
        for stem, table in tables.items()
    ]


def shown(
    stem: str, table: pd.DataFrame, active: np.ndarray, most: int = MOST_ROWS, share: float = 1
) -> Table:
    """Of too many rows, the first stay, or the most `active` if the rows are nodes."""
    ranked = (
        np.argsort(-active, kind="stable") if table.index.name == "node" else np.arange(len(table))
    )
    n_columns = min(table.shape[1], MOST_COLUMNS)
    part = table.iloc[ranked[: min(most, MOST_CELLS // (n_columns + 1))], :n_columns]
    named = [(part.index.name, part.index.to_series())] if part.index.name else []
    named += part.items()
    rows = list(zip(*(_texts(column) for _, column in named), strict=True))
    lengths = np.cumsum([sum(map(len, row)) for row in rows])
    count = int(np.searchsorted(lengths, share * _MOST_CHARACTERS))
    in_order = [rows[at] for at in np.argsort(ranked[:count])]
    columns = [_column(name, column, table.columns.name) for name, column in named]
    return Table(stem, in_words(stem), columns, in_order, _cut(table, count, n_columns))


def _cut(table: pd.DataFrame, n_rows: int, n_columns: int) -> str:
    cuts = []
    if n_rows < len(table):
        which = f"{n_rows:,} most active" if table.index.name == "node" else f"first {n_rows:,}"
        cuts.append(f"the {which} of {len(table):,} rows")
    if n_columns < table.shape[1]:
        cuts.append(f"{n_columns} of {table.shape[1]:,} columns")
    return " and ".join(cuts)


def _column(name: Any, values: pd.Series, kind: Any) -> Column:
    """A header that is only a number says what it numbers."""
    is_label = kind in ("community", "group") and isinstance(name, int | np.integer)
    swatch = colour(name) if is_label and kind == "community" else None
    title = f"{kind} {name}" if is_label else clipped(name)
    return Column(title, values.dtype.kind in "iuf", swatch)


def _texts(column: pd.Series) -> list[str]:
    as_text = {"f": _number, "b": lambda x: "yes" if x else "no"}.get(column.dtype.kind, clipped)
    if column.dtype.kind == "f" and _are_shares(column.dropna()):
        as_text = "{:.3f}".format
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if is_missing else as_text(cell) for cell, is_missing in cells]


def _are_shares(values: pd.Series) -> bool:
    """Whether fixed decimals, which line up, would show them well."""
    return values.round(6).between(0, 1).all() and (values >= 0.1).any()


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"


def clipped(value: Any, longest: int = _LONGEST_TEXT) -> str:
    text = printable(str(value)[: longest + 1])
    return text if len(text) <= longest else f"{text[: longest - 1]}…"

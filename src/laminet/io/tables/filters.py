"""Conditions on rows. They are tried on a column's distinct values, and never become a query."""

import operator
import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.tables.numbers import decimal_mark, numbers
from laminet.io.tables.table import Table, as_texts
from laminet.io.text import cleaned
from laminet.network.names import as_index, listed, positions_of, split_list

_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)


class Condition(NamedTuple):
    column: Hashable
    sign: str
    values: tuple[Hashable, ...]

    def __str__(self) -> str:
        return f"{self.column} {self.sign} {listed(list(self.values), 'or')}"

    @property
    def pins(self) -> bool:
        return self.sign == "=" and len(self.values) == 1

    def found_in(self, names: pd.Index) -> list[Hashable]:
        positions = positions_of(names.unique(), as_index(list(self.values)))
        return [value for value, at in zip(self.values, positions, strict=True) if at >= 0]

    def holds(self, names: pd.Index, table: Table) -> np.ndarray:
        """Whether each of a column's values meets the condition. A missing one has no order."""
        if self.sign not in _ORDERS:
            is_listed = positions_of(as_index(list(self.values)).unique(), names) >= 0
            return (is_listed | (names.isna() & ("" in self.values))) == (self.sign == "=")
        texts, bound = as_texts(names), str(self.values[0])
        decimal = table.decimal or decimal_mark(texts, table.usual_decimal)
        values, limit = numbers(texts, decimal), numbers([bound], ".")[0]
        if np.isfinite(limit) and not np.isinf(values).any():
            return _ORDERS[self.sign](values, limit)
        return _ORDERS[self.sign](*self._dates(texts, bound))

    def _dates(self, texts: list[str], bound: str) -> tuple[pd.Index, pd.Timestamp]:
        both = pd.to_datetime([bound, *texts], format="ISO8601", utc=True, errors="coerce")
        for text in np.array([bound, *texts], object)[both.isna()]:
            if text or not bound:
                raise LaminetError(
                    f"The condition {self} compares numbers, or dates such as 2024-01-31, "
                    f"but {text!r} is neither."
                )
        return both[1:], both[0]


def conditions(where: Any) -> list[Condition]:
    """From a mapping of columns to the values to keep, or from texts such as `year>=2000`."""
    if isinstance(where, Mapping):
        return [Condition(name, "=", tuple(as_index(own).tolist())) for name, own in where.items()]
    return [] if where is None else [_parsed(text) for text in as_index(where).tolist()]


def _parsed(text: object) -> Condition:
    if not (found := _CONDITION.fullmatch(str(text))):
        raise LaminetError(
            f"{text!r} is not a condition; write one such as year>=2000 or partner!=World."
        )
    column, sign, rest = found[1].strip(), found[2].replace("==", "="), found[3]
    values = [rest] if sign in _ORDERS else split_list(rest) or [""]
    return Condition(column, sign, tuple(map(cleaned, values)))

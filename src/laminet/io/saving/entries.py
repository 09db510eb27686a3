"""Format 2: fields as arrays, tables and plain values. docs/saving.md defines it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from laminet.io.saving.scalars import decoded, encoded

Entry = dict[str, Any]

_NULLABLE = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
_NULLABLE |= dict.fromkeys("iu", pd.arrays.IntegerArray)
_COMPOUND = (dict, np.ndarray, pd.DataFrame, pd.Series)


class Writer:
    """Describes values in JSON. `store` keeps an array under a name, and returns its member."""

    def __init__(self, store: Callable[[np.ndarray, str], str]) -> None:
        self.store = store
        self.labels: list[Entry] = []
        self._indexes: list[pd.Index] = []
        self._arrays: dict[int, Entry] = {}

    def entry(self, value: Any, name: str) -> Entry:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            # One array in two fields, as in `left is right`, is one array again when it is read.
            if id(value) not in self._arrays:
                self._arrays[id(value)] = {"array": self.store(value, name)}
            return self._arrays[id(value)]
        if isinstance(value, pd.DataFrame):
            return {"table": self._table(value, name)}
        if isinstance(value, pd.Series):
            return {"series": self._table(value, name)}
        if type(value) is dict and all(type(key) is str for key in value):
            return {
                "group": {key: self.entry(each, f"{name}/{key}") for key, each in value.items()}
            }
        if type(value) is tuple and any(isinstance(each, _COMPOUND) for each in value):
            return {"items": [self.entry(each, f"{name}/{at}") for at, each in enumerate(value)]}
        return {"value": encoded(value)}

    def _table(self, table: pd.DataFrame | pd.Series, name: str) -> Entry:
        entry = {"rows": self._labels(table.index), "attrs": encoded(table.attrs)}
        if isinstance(table, pd.Series):
            return entry | {"name": encoded(table.name), "values": self._column(table, name)}
        entry["columns"], dtypes = self._labels(table.columns), set(table.dtypes)
        # One block where the columns allow, which keeps the order in memory and so later rounding.
        if len(dtypes) == 1 and _is_plain(dtypes.pop()):
            return entry | {"array": self.store(table.to_numpy(), name)}
        columns = enumerate(column for _, column in table.items())
        return entry | {"values": [self._column(each, f"{name}/{at}") for at, each in columns]}

    def _column(self, column: pd.Series | pd.Index, name: str) -> Entry:
        values, dtype = column.array, column.dtype
        if _is_plain(dtype):
            return {"array": self.store(column.to_numpy(), name)}
        if type(values) in _NULLABLE.values():
            numbers = self.store(values.to_numpy(dtype.numpy_dtype, na_value=0), name)
            return {"array": numbers, "missing": self.store(values.isna(), f"{name}/missing")}
        if isinstance(values, pd.Categorical):
            codes, categories = self.store(values.codes, name), self._labels(values.categories)
            return {"array": codes, "categories": categories, "ordered": values.ordered}
        if pd.api.types.pandas_dtype(str(dtype)).type is not dtype.type:
            raise TypeError(f"the dtype {dtype} cannot be named")
        return {"dtype": str(dtype), "items": encoded(np.asarray(column, object).tolist())}

    def _labels(self, index: pd.Index) -> int:
        """Their place in `labels`. Most tables of a result have the same, which are stored once."""
        for place, earlier in enumerate(self._indexes):
            if _are_same(index, earlier):
                return place
        place, entry = len(self.labels), {"names": encoded(list(index.names))}
        self._indexes.append(index)
        self.labels.append(entry)
        if isinstance(index, pd.RangeIndex):
            entry["range"] = [index.start, index.stop, index.step]
        elif isinstance(index, pd.MultiIndex):
            entry["levels"] = [self._labels(level) for level in index.levels]
            entry["codes"] = self.store(np.array(index.codes), f"labels/{place}")
        else:
            has_step = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex)
            entry["values"] = self._column(index, f"labels/{place}")
            entry["frequency"] = index.freqstr if has_step else None
        return place


class Reader:
    """The inverse of `Writer`. `fetch` returns the array in a member."""

    def __init__(self, fetch: Callable[[str], np.ndarray], labels: list[Entry]) -> None:
        self.fetch, self.labels = fetch, labels
        self._indexes: dict[int, pd.Index] = {}

    def value(self, entry: Entry) -> Any:
        match entry:
            case {"array": member}:
                return self.fetch(member)
            case {"table": table}:
                axes = self._index(table["rows"]), self._index(table["columns"])
                columns = list(map(self._column, table.get("values", [])))
                data = self.fetch(table["array"]) if "array" in table else columns
                return as_frame(data, *axes, decoded(table["attrs"]))
            case {"series": {"values": values, "rows": rows, "name": name, "attrs": attrs}}:
                return as_series(self._column(values), self._index(rows), *decoded([name, attrs]))
            case {"group": entries}:
                return {key: self.value(each) for key, each in entries.items()}
            case {"items": entries}:
                return tuple(map(self.value, entries))
        return decoded(entry["value"])

    def _column(self, entry: Entry) -> Any:
        match entry:
            case {"dtype": dtype, "items": items}:
                return as_typed(dtype, decoded(items))
            case {"array": member, "missing": missing}:
                return as_nullable(self.fetch(member), self.fetch(missing))
            case {"array": member, "categories": place, "ordered": ordered}:
                return pd.Categorical.from_codes(self.fetch(member), self._index(place), ordered)
        return self.fetch(entry["array"])

    def _index(self, place: int) -> pd.Index:
        if place not in self._indexes:
            entry = self.labels[place]
            if "range" in entry:
                index = pd.RangeIndex(*entry["range"])
            elif "levels" in entry:
                levels = list(map(self._index, entry["levels"]))
                index = pd.MultiIndex(levels, self.fetch(entry["codes"]))
            else:
                index = as_index(self._column(entry["values"]), None, entry["frequency"])
            index.names = decoded(entry["names"])
            self._indexes[place] = index
        return self._indexes[place].view()


def as_typed(dtype: str, items: list[Any]) -> Any:
    if dtype == "object":
        return np.fromiter(items, object, len(items))
    return pd.Series(items, dtype=dtype).array


def as_nullable(values: np.ndarray, missing: np.ndarray) -> Any:
    return _NULLABLE[values.dtype.kind](values, missing)


def as_index(values: Any, name: Any, frequency: str | None) -> pd.Index:
    index = pd.Index(values, values.dtype, name=name, tupleize_cols=False)
    return index if frequency is None else type(index)(index, freq=frequency)


def as_series(values: Any, index: pd.Index, name: Any, attrs: dict[Any, Any]) -> pd.Series:
    series = pd.Series(values, index, values.dtype, name)
    series.attrs = attrs
    return series


def as_frame(data: Any, index: pd.Index, columns: pd.Index, attrs: dict[Any, Any]) -> pd.DataFrame:
    """`data` is one block, or a list of columns."""
    if isinstance(data, list):
        data = {at: pd.Series(values, dtype=values.dtype) for at, values in enumerate(data)}
    frame = pd.DataFrame(data, copy=False) if len(columns) else pd.DataFrame(index=index)
    frame.index, frame.columns, frame.attrs = index, columns, attrs
    return frame


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and not dtype.hasobject


def _are_same(first: pd.Index, second: pd.Index) -> bool:
    """Stricter than `identical`, for which 1, 1.0 and True are one name."""
    if len(first) != len(second) or first.dtype != second.dtype or not first.identical(second):
        return False
    is_typed = first.is_(second) or first.dtype != object
    return is_typed or repr(first.tolist()) == repr(second.tolist())

"""The files of Stata and R."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from laminet.errors import LaminetError
from laminet.io.arrays import read_array
from laminet.io.combining import merged_parts
from laminet.io.options import TABLE_OPTIONS, Options, option, spelled
from laminet.io.part import Part, Setting
from laminet.io.source import Source, blaming, extra, parsing
from laminet.io.tables import headings
from laminet.io.tables.matrix_shape import TWO_MODE
from laminet.io.tables.reading import read_frame_as_text
from laminet.io.variables import chosen, from_variables
from laminet.network.names import as_names, listed, positions_of

# R counts days or seconds since 1970.
_TIMES = {
    "Date": lambda days, _: pd.to_datetime(days, unit="D"),
    "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s"),
}


def read_stata(source: Source, options: Options, setting: Setting) -> Part:
    """Values that have labels are read as their labels."""
    options.allow("a Stata file", *TABLE_OPTIONS)
    with parsing("a Stata file"):
        frame = pd.read_stata(io.BytesIO(source.whole()))
    return read_frame_as_text(frame, source, options, setting)


def read_r(source: Source, options: Options, setting: Setting) -> Part:
    """Data frames of edges, or matrices: alone, in lists, or as the objects of a workspace."""
    rdata = extra("rdata", "r", "R's files")
    with parsing("a file of R"), warnings.catch_warnings(action="ignore"):  # of unknown classes
        parsed = rdata.parser.parse_data(source.whole(), extension=f".{source.format}")
        content = rdata.conversion.convert(parsed, {**rdata.conversion.DEFAULT_CLASS_MAP, **_TIMES})
        objects = chosen(dict(_objects("", content)), options)
    options = replace(options, variables=None)
    frames = {name: own for name, own in objects.items() if isinstance(own, pd.DataFrame)}
    if len(objects) > len(frames) and not any(map(_is_matrix, objects.values())) and frames:
        objects = frames
    if len(frames) > 1:  # beside tables of edges, the others describe the nodes
        edges = {name: own for name, own in frames.items() if headings.named_ends(list(own))}
        matrices = {name: own for name, own in frames.items() if _is_matrix(own)}
        if not (frames := edges | matrices):
            raise LaminetError(
                f"Which of {listed(list(objects), 'or')} is the network? Give "
                f"{option('variables')}, as in {spelled(variables=next(iter(objects)))}."
            )
    if not frames or (len(frames) == 1 and _describes_nodes(frames, objects)):
        arrays = {name: own for name, own in objects.items() if name not in frames}
        return from_variables(arrays, options, usual_axis=2)

    def read(name: str, setting: Setting) -> Part:
        frame = frames[name].rename(columns=str)
        with blaming(f"Object {name!r}"):
            if _is_matrix(frame):
                return read_array(frame, options)
            options.allow("a data frame", *TABLE_OPTIONS)
            return read_frame_as_text(frame, source, options, setting)

    part = merged_parts(list(frames), read, options, setting)
    unused = [str(name) for name in objects if name not in frames]
    return replace(
        part, notes=part.notes + (f"Variables not used: {listed(unused)}.",) * bool(unused)
    )


def _is_matrix(value: Any) -> bool:
    if isinstance(value, pd.DataFrame):
        return {*map(str, value.index)} == {*map(str, value.columns)}
    return np.ndim(value) > 1 if hasattr(value, "shape") else False


def _describes_nodes(frames: dict[str, pd.DataFrame], objects: dict[str, Any]) -> bool:
    (frame,) = frames.values()
    has_arrays = any(_is_matrix(own) for name, own in objects.items() if name not in frames)
    return has_arrays and not _is_matrix(frame) and not headings.named_ends(list(frame))


def _objects(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """What nested lists hold, by path. A matrix with dimnames becomes a data frame."""
    if isinstance(value, dict | list):
        for key, own in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _objects(f"{name}.{key}" if name else str(key), own)
    elif hasattr(value, "coords") and value.ndim == 3:
        axis = 2 if value.shape[0] == value.shape[1] else 0
        for at, key in enumerate(_labels(value, axis) or range(1, value.shape[axis] + 1)):
            yield from _objects(
                f"{name}.{key}" if name else str(key), value.isel({value.dims[axis]: at})
            )
    elif hasattr(value, "coords") and value.ndim == 2:
        yield name or "matrix", _labelled(value.to_numpy(), _labels(value, 0), _labels(value, 1))
    elif {"i", "Dim"} <= getattr(value, "__dict__", {}).keys():
        yield name or "matrix", _sparse(value)
        for labels in [own for own in value.Dimnames if own is not None][:1]:
            yield f"{name}.names".lstrip("."), np.asarray(labels, str)
    else:
        yield name or "matrix", value


def _sparse(value: Any) -> Any:
    """One of the package Matrix, by columns or in triplets, with its columns in its rows' order."""
    weights = getattr(value, "x", np.ones(len(value.i)))
    layout = (weights, value.i, value.p) if hasattr(value, "p") else (weights, (value.i, value.j))
    matrix = csc_array(layout, tuple(value.Dim))
    matrix.check_format(full_check=True)
    if str(vars(value)["class"][0])[1] == "s":  # a symmetric one stores one triangle
        return matrix + matrix.T
    rows, columns = value.Dimnames
    if rows is None or columns is None or len(rows) != len(columns):
        return matrix
    if {*rows} != {*columns}:
        raise LaminetError(TWO_MODE)
    return matrix[:, positions_of(as_names(columns, "node"), as_names(rows, "node"))]


def _labels(array: Any, axis: int) -> list[str] | None:
    side = array.dims[axis]
    return list(map(str, array.coords[side].to_numpy())) if side in array.coords else None


def _labelled(cells: np.ndarray, rows: list[str] | None, columns: list[str] | None) -> Any:
    if cells.shape[0] == cells.shape[1] and not headings.named_ends(columns or []):
        rows, columns = rows or columns, columns or rows
    return pd.DataFrame(cells, rows and as_names(rows, "node"), columns) if columns else cells

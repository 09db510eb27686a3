"""Layers, names and attributes among the named arrays of a file."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from laminet.errors import LaminetError
from laminet.io.options import Options, option, spelled
from laminet.io.part import Part
from laminet.io.source import parsing
from laminet.io.tables.plausibility import TIME_SERIES
from laminet.network.building import layer_from_matrix
from laminet.network.limits import check_cells, check_declared
from laminet.network.names import as_index, find, listed, split_list
from laminet.network.ordering import natural_order

_FOR_LAYERS = re.compile(r"layer|subj|participant|year|time|session|scan|network", re.IGNORECASE)
_NAMING = re.compile(r"name|node|layer|year|^ids?$|_ids?$", re.IGNORECASE)


def from_variables(variables: Mapping[str, Any], options: Options, usual_axis: int) -> Part:
    """A stack, a cell array or a variable for each layer, and any vectors of labels beside them."""
    every, variables = variables, chosen(variables, options)
    has_stack = any(np.ndim(value) == 3 for value in variables.values())
    options.allow("this kind of matrix", *["layer_axis"] * has_stack, "variables")
    groups = {name: _matrices(value, options, usual_axis) for name, value in variables.items()}
    groups = {name: group for name, group in groups.items() if group}
    if not groups:
        shapes = [
            f"{name} {'(an object)' if value is None else np.shape(value)}"
            for name, value in variables.items()
        ]
        raise LaminetError(
            f"It holds no square matrix of numbers, only {listed(shapes) or 'nothing'}. "
            f"{TIME_SERIES} If it lists edges, or is a bipartite network's matrix, save a table "
            "with a row for each edge."
        )
    layers = _layers(groups)
    n_nodes = _common_size(groups)
    check_declared(n_nodes, len(layers), sum(matrix.size for matrix in layers.values()))
    is_single = len(layers) == 1
    part = Part(
        pd.RangeIndex(n_nodes),
        "unlabelled",
        None if is_single else as_index(list(layers)),
        (layer_from_matrix(matrix, name) for name, matrix in layers.items()),
    )
    # Of several vectors that could name the nodes, that whose name is most like a matrix's does.
    beside = every if variables.keys() == groups.keys() else variables
    others = sorted(
        (name for name in beside if name not in groups),
        key=lambda name: -max(_n_shared(name, own) for own in groups),
    )
    return _with_labels(part, {name: every[name] for name in others}, len(groups) == 1)


def _n_shared(name: str, other: str) -> int:
    """How many words two names have in common, as `aal_labels` and `aal_counts` have one."""
    return len({*re.split(r"[._]", name)} & {*re.split(r"[._]", other)})


def chosen(variables: Mapping[str, Any], options: Options) -> dict[str, Any]:
    """The variables that the options name, and the fields of those that are structs."""
    if options.variables is None:
        return dict(variables)
    patterns = [own for text in as_index(options.variables) for own in split_list(str(text))]
    found = set()
    for pattern in patterns:
        forms = (pattern, f"{pattern}.*", f"*.{pattern}")
        names = [name for name in variables if any(fnmatchcase(name, own) for own in forms)]
        last = pattern.rpartition(".")[2]
        found.update(names or [list(variables)[find(as_index(list(variables)), last, "variable")]])
    return {name: value for name, value in variables.items() if name in found}


def _matrices(value: Any, options: Options, usual_axis: int) -> list[Any]:
    """The square matrices that a variable holds."""
    if issparse(value):
        with parsing("a sparse matrix"):
            _check_indices(value)
        return [value] * (value.ndim == 2 and value.shape[0] == value.shape[1] > 0)
    if not isinstance(value, np.ndarray):
        return []
    if value.dtype == object:
        cells = [_matrices(cell, options, usual_axis) for cell in value.ravel("F")]
        return [matrix for cell in cells for matrix in cell] if all(cells) else []
    if value.dtype.kind not in "biufc" or value.ndim not in (2, 3) or value.size < 4:
        return []
    check_cells(value.size if value.ndim == 2 else max(value.shape) * sorted(value.shape)[1])
    if value.ndim == 2:
        return [value] * (value.shape[0] == value.shape[1])
    axis = _layer_axis(value, options, usual_axis)
    if axis is not None:
        check_declared(value.shape[1], value.shape[axis], value.size)
    return [] if axis is None else list(np.moveaxis(value, axis, 0))


def _check_indices(matrix: Any) -> None:
    """Bad ones would crash SciPy later."""
    if hasattr(matrix, "indptr"):
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("its indices are out of order")


def _layer_axis(stack: np.ndarray, options: Options, usual_axis: int) -> int | None:
    """Python puts layers first and MATLAB last. In a cube, only the values can tell."""
    axes = [axis for axis in (0, 2) if stack.shape[1] == stack.shape[2 - axis]]
    if options.layer_axis is not None:
        if options.layer_axis % 3 not in axes:
            raise LaminetError(f"Along {option('layer_axis')}, shape {stack.shape} is not square.")
        return options.layer_axis % 3
    if len(axes) < 2:
        return axes[0] if axes else None
    looks = {axis: _likeness(np.moveaxis(stack, axis, 0)) for axis in axes}
    if looks[0] == looks[2] != (True, True):
        raise LaminetError(
            f"An array of shape {stack.shape} could hold its layers first, as in Python, or last, "
            f"as in MATLAB; give {option('layer_axis')} as 0 or 2."
        )
    return max(axes, key=lambda axis: (looks[axis], axis == usual_axis))


def _likeness(stack: np.ndarray) -> tuple[bool, bool]:
    """Whether every matrix is symmetric, and whether all have one value along their diagonals."""
    diagonals = np.nan_to_num(np.diagonal(stack, axis1=1, axis2=2))
    is_symmetric = all(np.allclose(matrix, matrix.T, equal_nan=True) for matrix in stack)
    return is_symmetric, bool(np.allclose(diagonals, diagonals[0, 0]))


def _layers(groups: dict[str, list[Any]]) -> dict[Hashable, Any]:
    if len(groups) == 1:
        return dict(enumerate(next(iter(groups.values()))))
    names = list(groups)
    # MATLAB saves variables in the order of the alphabet, which puts A10 before A2.
    if names == sorted(names):
        names = [names[position] for position in natural_order(as_index(names))]
    return {
        name if len(groups[name]) == 1 else f"{name}/{position}": matrix
        for name in names
        for position, matrix in enumerate(groups[name])
    }


def _common_size(groups: dict[str, list[Any]]) -> int:
    sizes: dict[int, list[str]] = {}
    for name, group in groups.items():
        for size in dict.fromkeys(matrix.shape[0] for matrix in group):
            sizes.setdefault(size, []).append(name)
    (size, names), *others = sizes.items()
    if others:
        choices = "; or ".join(spelled(variables=",".join(own)) for own in list(sizes.values())[:4])
        raise LaminetError(
            f"Matrix {names[0]!r} has {size:,} rows and {others[0][1][0]!r} has {others[0][0]:,}. "
            + (
                f"Choose those of one size: {choices}."
                if len(groups) > 1
                else "Give them one size."
            )
        )
    return size


def _with_labels(part: Part, variables: Mapping[str, Any], may_name_layers: bool) -> Part:
    """Vectors as long as the nodes or the layers name them, or else are their attributes."""
    n_layers = 0 if part.layers is None else len(part.layers)
    vectors: tuple[dict[str, pd.Index], ...] = ({}, {})
    for name, value in variables.items():
        vector = _vector(name, value, len(part.nodes))
        if vector is not None and len(vector) in (len(part.nodes), n_layers):
            is_layers = len(vector) != len(part.nodes) or (
                len(vector) == n_layers and bool(_FOR_LAYERS.search(name))
            )
            vectors[is_layers][name] = vector
    unused = [name for name in variables if name not in vectors[0] | vectors[1]]
    part = replace(part, notes=(f"Variables not used: {listed(unused)}.",) * bool(unused))
    if (nodes := _names(vectors[0])) is not None:
        part = replace(part, nodes=nodes, naming="declared")
    if may_name_layers and (layers := _names(vectors[1])) is not None:
        part = replace(part, layers=layers)
    tables = [
        pd.DataFrame({name: own.to_numpy() for name, own in columns.items()}, names)
        if columns
        else None
        for columns, names in zip(vectors, (part.nodes, part.layers), strict=True)
    ]
    return replace(part, node_attributes=tables[0], layer_attributes=tables[1])


def _vector(name: str, value: Any, n_nodes: int) -> pd.Index | None:
    if not isinstance(value, np.ndarray) or value.size < 2 or value.size != max(value.shape):
        return None
    cells = value.ravel()
    if cells.dtype == object:  # MATLAB wraps each cell in an array
        lists = [
            own
            for own in (_vector(name, cell, n_nodes) for cell in cells)
            if own is not None and own.dtype.kind == "O"
        ]
        if len(lists) == len(cells) and len(lists[0]) == n_nodes:  # each layer's own labels
            if not all(map(lists[0].equals, lists)):
                raise _differing(f"The cells of {name!r}")
            return lists[0]
        if not all(isinstance(cell, np.ndarray) and cell.size == 1 for cell in cells):
            return None
        cells = np.array([cell.item() for cell in cells if cell.dtype.kind in "Ubiuf"] or [0])
    if cells.dtype.kind in "SU":
        texts = np.strings.decode(cells, errors="replace") if cells.dtype.kind == "S" else cells
        return pd.Index(np.strings.strip(texts).tolist(), dtype=str)
    return pd.Index(cells.tolist()) if cells.dtype.kind in "biuf" else None


def _differing(lists: str) -> LaminetError:
    return LaminetError(
        f"{lists} list other nodes, or list them in different orders. Save the matrices in one "
        "order, or each with its names in a file of its own."
    )


def _names(vectors: dict[str, pd.Index]) -> pd.Index | None:
    """Take out the vector that serves as names: distinct texts, or numbers that are called so."""
    distinct = [name for name, own in vectors.items() if own.is_unique and not own.hasnans]
    texts = [name for name in distinct if vectors[name].dtype.kind == "O"]
    named = [name for name in texts + distinct if _NAMING.search(name)]
    if not (found := [name for name in named if name in texts] or texts or named):
        return None
    names = vectors.pop(found[0])
    for other in [name for name in found if name in vectors and name in texts]:
        is_twin = other.rpartition(".")[2] == found[0].rpartition(".")[2]  # a field of two structs
        if (is_twin or set(vectors[other]) == set(names)) and not vectors[other].equals(names):
            raise _differing(f"{found[0]!r} and {other!r}")
    is_whole = names.dtype.kind == "f" and np.array_equal(
        names, np.clip(names, -1e15, 1e15).round()
    )
    return names.astype(np.int64) if is_whole else names

"""Matrices in the files of NumPy, MATLAB and Matrix Market. Nothing is ever unpickled."""

import io
import math
import struct
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
from scipy.io.matlab import MatlabOpaque
from scipy.sparse import load_npz

from laminet.errors import LaminetError
from laminet.io.options import Options
from laminet.io.part import Part, Setting
from laminet.io.saving.archive import DOCUMENT
from laminet.io.source import Source, extra, parsing, zip_members
from laminet.io.text import Text
from laminet.io.variables import from_variables
from laminet.network import matrices
from laminet.network.limits import FREE_ARRAY_BYTES, check_cells, check_declared, check_expansion

_MAYBE_SPARSE = ("sparse", "logical")
_MAT_TYPES, _MAT_ARRAY = {*range(1, 8), 9, *range(12, 19)}, 14


def read_npy(source: Source, options: Options, setting: Setting) -> Part:
    with parsing("a NumPy array of numbers"):
        start = io.BytesIO(next(source.chunks(1 << 14), b""))
        is_first = np.lib.format.read_magic(start) == (1, 0)
        header = (
            np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
        )
        check_cells(math.prod(sorted(header(start)[0])[-2:]))
        file = source.seekable()
        array = np.load(file, mmap_mode="r" if isinstance(file, Path) else None, allow_pickle=False)
    return from_variables({"array": array}, options, usual_axis=0)


def read_npz(source: Source, options: Options, setting: Setting) -> Part:
    if any(own.filename == DOCUMENT for own in zip_members(source.seekable(), FREE_ARRAY_BYTES)):
        raise LaminetError(
            "laminet wrote it, and it is not a network. laminet.load opens a fit, and a summary "
            "goes among the sources (--sources)."
        )
    with parsing("a NumPy archive of numbers and text"):
        with np.load(source.seekable(), allow_pickle=False) as archive:
            variables = {name: _plain(archive, name) for name in archive}
        if {"format", "shape", "data"} <= variables.keys():
            check_declared(int(variables["shape"].max()), 1, variables["data"].size)
            variables = {"matrix": load_npz(source.seekable())}
    return from_variables(variables, options, usual_axis=0)


def read_mat(source: Source, options: Options, setting: Setting) -> Part:
    if next(source.chunks(10), b"") == b"MATLAB 7.3":
        return from_variables(_flattened(_read_hdf5(source)), options, usual_axis=2)
    with parsing("a MATLAB file"):
        content = np.memmap(source.path, mode="r").data if source.is_plain else source.whole()
        if content[124:128] == b"\0\1IM":
            _check_elements(memoryview(content)[128:])
        declared = _declared(source)
        dense = (math.prod(shape) for _, shape, kind in declared if kind not in _MAYBE_SPARSE)
        check_expansion(8 * sum(dense), source.path.stat().st_size, FREE_ARRAY_BYTES)
        variables = scipy.io.loadmat(_openable(source))
    variables = {
        name: value
        for name, value in variables.items()
        if not name.startswith("__") and not isinstance(value, MatlabOpaque)
    }
    return from_variables(_flattened(variables), options, usual_axis=2)


def read_mtx(source: Source, options: Options, setting: Setting) -> Part:
    content = Text(source).whole().replace("\0", "").encode() + b"\n"
    with parsing("a Matrix Market file"):
        n_rows, n_columns, n_entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        if n_entries > 4 * len(content):
            raise LaminetError(f"It declares {n_entries:,} entries, but is too short to hold them.")
        check_declared(max(n_rows, n_columns), 1, n_entries)
        matrix = scipy.io.mmread(io.BytesIO(content))
    return from_variables({"matrix": matrix}, options, usual_axis=0)


def read_array(array: Any, options: Options) -> Part:
    """A matrix or a stack of them from Python. A data frame's labels name its nodes."""
    if not isinstance(array, pd.DataFrame):
        return from_variables({"array": array}, options, usual_axis=0)
    options.allow("a matrix")
    nodes, _, built = matrices.build([array], None, options.absent)
    return Part(
        nodes, "unlabelled" if isinstance(nodes, pd.RangeIndex) else "declared", None, built
    )


def _plain(archive: Mapping[str, Any], name: str) -> Any:
    """An array, or None for one of Python objects, which only a pickle could give."""
    try:
        return archive[name]
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        return None


def _check_elements(data: memoryview, is_array: bool = False) -> None:
    """SciPy crashes on an unknown type or an array with no shape, where no checksum guards them."""
    start = 0
    while start + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, start)
        kind, size = (kind & 0xFFFF, 0) if kind >> 16 else (kind, size)  # data within the tag
        lacks_shape = is_array and (start, kind) == (16, 5) and size < 8
        if kind not in _MAT_TYPES or lacks_shape:
            raise ValueError("it is damaged")
        if kind == _MAT_ARRAY:
            _check_elements(data[start + 8 : start + 8 + size], is_array=True)
        start += 8 + size + (-size % 8 if is_array else 0)


def _declared(source: Source) -> list[tuple[str, tuple[int, ...], str]]:
    """The name, shape and kind of each variable. SciPy can list no string, date or table."""
    try:
        return scipy.io.whosmat(_openable(source))
    except TypeError:
        declared = []
        for _, variable in scipy.io.matlab.varmats_from_mat(io.BytesIO(source.whole())):
            with suppress(TypeError):
                declared += scipy.io.whosmat(variable)
        return declared


def _openable(source: Source) -> Any:
    file = source.seekable()
    return str(file) if isinstance(file, Path) else file


def _read_hdf5(source: Source) -> dict[str, Any]:
    reader = extra("pymatreader", "matlab", "Files of MATLAB 7.3")
    with parsing("a MATLAB file"), tempfile.TemporaryDirectory() as folder:
        path = source.path if source.is_plain else Path(folder, "copy.mat")
        if not source.is_plain:
            path.write_bytes(source.whole())
        with extra("h5py", "matlab", "Files of MATLAB 7.3").File(path) as file:
            sizes: list[int] = []
            file.visititems(lambda _, own: sizes.append(getattr(own, "nbytes", 0)))
        check_expansion(sum(sizes), source.path.stat().st_size, FREE_ARRAY_BYTES)
        with warnings.catch_warnings(action="ignore"):  # of classes, which hold no network
            return {
                name: own for name, own in sorted(reader.read_mat(path).items()) if name[0] != "#"
            }


def _flattened(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of structs become variables, named by as much of their paths as they need."""
    flat = dict(own for name, value in variables.items() for own in _fields(name, value))
    counts = Counter(path.rpartition(".")[2] for path in flat)
    is_shared = max(counts.values(), default=0) > 1
    return flat if is_shared else {path.rpartition(".")[2]: own for path, own in flat.items()}


def _fields(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A field of an array of structs becomes a cell array."""
    if isinstance(value, list):  # a cell array of MATLAB 7.3
        cells, value = value, np.empty(len(value), object)
        for at, cell in enumerate(cells):
            value[at] = np.asarray(cell) if np.isscalar(cell) else cell
    if isinstance(value, np.ndarray) and value.dtype == object and value.size:
        kinds = {_field_names(cell) for cell in value.flat}
        if len(kinds) == 1 and (shared := kinds.pop()):
            value = {own: [_field(cell, own) for cell in value.ravel("F")] for own in shared}
    for name in (names := _field_names(value)):
        yield from _fields(f"{path}.{name}", _field(value, name))
    if not names:
        yield path, value


def _field_names(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict):
        return tuple(sorted(value))
    return getattr(getattr(value, "dtype", None), "names", None) or ()


def _field(record: Any, name: str) -> Any:
    return (
        record[name].item() if not isinstance(record, dict) and record.size == 1 else record[name]
    )

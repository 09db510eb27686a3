"""A network in a folder, from which each layer is mapped when it is needed.

The folder holds an index, with names and attributes, and one file of every layer's arrays.
"""

import uuid
import zlib
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import prod
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.io.finding import data_files
from laminet.io.saving.archive import read_record, write_record
from laminet.io.saving.folder import OutputFolder
from laminet.network.disk import Disk, mapped, write_aligned
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import listed
from laminet.network.place import Place
from laminet.network.stack import Stack
from laminet.progress import counted, stage

INDEX = "laminet-network.npz"
_ARRAYS = ("indptr", "indices", "weights", "missing_nodes", "missing_pairs")


@dataclass(frozen=True)
class StoredArray:
    dtype: str
    shape: tuple[int, ...]
    offset: int
    checksum: int | None = None  # CRC-32


@dataclass(frozen=True)
class StoredLayer:
    symmetric: bool
    arrays: dict[str, StoredArray]


@dataclass(frozen=True)
class StoredNetwork:
    KIND = "network"

    file: str
    layers: tuple[StoredLayer, ...]
    node_attributes: pd.DataFrame  # each indexed by name
    layer_attributes: pd.DataFrame
    notes: tuple[str, ...]
    weighting: str
    # The data files that shared the folder, by path: size, time of last change, and CRC-32.
    sources: dict[str, tuple[int, int, int]] | None = None


def is_store(path: Path) -> bool:
    return (path / INDEX).is_file()


def store_folder(path: Path) -> OutputFolder:
    """The folder to write to, refused now if it cannot take a network."""
    folder = OutputFolder(path, "network")
    folder.check([INDEX])
    return folder


def write_store(net: Multiplex, path: Path) -> None:
    """Write one layer at a time, so that they are never in memory together."""
    stage("Writing layers")
    # A new name each time keeps an earlier index and its layers whole until the last rename.
    name = f"layers-{uuid.uuid4().hex[:12]}.bin"
    layers = counted(map(net.stack.fetch, range(len(net.layers))), len(net.layers))
    sources = {name: (*_stamp(file), _checksum(file)) for name, file in _sources(path).items()}
    with store_folder(path).writing(last=INDEX) as new:
        with (new / name).open("wb") as stream:
            stored = tuple(_write_layer(layer, stream) for layer in layers)
        tables = net.node_attributes, net.layer_attributes
        index = StoredNetwork(name, stored, *tables, net.notes, net.weighting, sources)
        write_record(index, new / INDEX)


def _write_layer(layer: Layer, stream: BinaryIO) -> StoredLayer:
    arrays = {}
    for name in _ARRAYS:
        if (array := getattr(layer, name)) is not None:
            span = write_aligned(stream, data := np.ascontiguousarray(array).data)
            arrays[name] = StoredArray(array.dtype.str, array.shape, span.start, zlib.crc32(data))
    return StoredLayer(layer.symmetric, arrays)


def open_store(path: Path, place: Place | None = None) -> Multiplex:
    """The network, at once: no layer is read yet. Workers of a `place` read the file themselves."""
    index = read_record(path / INDEX, StoredNetwork)
    if index.sources:
        _check_sources(path, index.sources)
    file, nodes = (path / Path(index.file).name).absolute(), index.node_attributes.index
    place = place or Disk()
    stack: Stack[Layer] = Stack(
        tuple(place.load(_Mapper(file, each, len(nodes))) for each in index.layers), place
    )
    return replace(
        Multiplex.of(nodes, index.layer_attributes.index, stack, index.notes),
        node_attributes=index.node_attributes,
        layer_attributes=index.layer_attributes,
        weighting=index.weighting,
    )


def _sources(path: Path) -> dict[str, Path]:
    return {
        file.relative_to(path).as_posix(): file
        for file in (data_files(path) if path.is_dir() else ())
    }


def _stamp(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


def _checksum(file: Path) -> int:
    with file.open("rb") as stream:
        return reduce(
            lambda sum, data: zlib.crc32(data, sum), iter(partial(stream.read, 1 << 22), b""), 0
        )


def _check_sources(path: Path, sources: dict[str, tuple[int, int, int]]) -> None:
    """A network that was converted into the folder of its files must not hide a change to them."""
    files = _sources(path)
    changed = [name for name in sources if name not in files] if files else []
    for name, file in files.items():
        known = sources.get(name)
        if not known or (_stamp(file) != known[:2] and _checksum(file) != known[2]):
            changed.append(name)
    if changed:
        raise LaminetError(
            f"{path} holds a converted network, but {listed(changed)} there came, went or changed "
            f"since. Convert the files again with a pattern such as {str(path / '*')!r}."
        )


@dataclass
class _Mapper:
    """Maps one layer when called. The first call checks it, since the product kernel does not."""

    file: Path
    stored: StoredLayer
    n_nodes: int
    checked: bool = False

    def __call__(self) -> Layer:
        try:
            memory = mapped(self.file)
            arrays = {name: _view(memory, array) for name, array in self.stored.arrays.items()}
            layer = Layer(
                weights=arrays.pop("weights", None), symmetric=self.stored.symmetric, **arrays
            )
            if not self.checked:
                _check(layer, self.n_nodes)
                for name, array in self.stored.arrays.items():
                    if array.checksum not in (None, zlib.crc32(getattr(layer, name).data)):
                        raise ValueError("a checksum differs")
                self.checked = True
        except (FileNotFoundError, TypeError, ValueError) as error:
            raise LaminetError(
                f"{self.file} is missing or damaged ({error}). Convert the network again."
            ) from None
        return layer


def _view(memory: memoryview, array: StoredArray) -> np.ndarray:
    if np.dtype(array.dtype).kind not in "iuf":
        raise TypeError(f"it names the type {array.dtype}")
    return np.frombuffer(memory, array.dtype, prod(array.shape), array.offset).reshape(array.shape)


def _check(layer: Layer, n_nodes: int) -> None:
    pointers, weights = layer.indptr, layer.weights
    if (
        layer.n_nodes != n_nodes
        or (pointers[0], pointers[-1]) != (0, layer.n_entries)
        or (np.diff(pointers) < 0).any()
        or (weights is not None and np.count_nonzero(weights) != layer.n_entries)
    ):
        raise ValueError("its row pointers do not fit its edges")
    for nodes in (layer.indices, layer.missing_nodes, layer.missing_pairs):
        if nodes.min(initial=0) < 0 or nodes.max(initial=0) >= n_nodes:
            raise ValueError("it names a node that the network lacks")

"""Layers that live in files, and are mapped into memory only while a function visits them."""

import io
import mmap
import pickle
import tempfile
import uuid
import weakref
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, BinaryIO

from laminet.network.place import Call, Place, Shared

Handle = Callable[[], Any]

_ALIGNMENT = 64


class Disk(Place):
    """A handle is a function that maps its item.

    What is derived here goes to a private folder under TMPDIR, and lasts as long as its handle.
    """

    def __init__(self) -> None:
        super().__init__()
        self._scratch = tempfile.TemporaryDirectory(prefix="laminet-", ignore_cleanup_errors=True)
        self._held: list[Handle] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Disk, ()

    def mapped_copy(self, item: Any) -> Any:
        """The item with its arrays mapped from a file, which lasts as long as this place."""
        self._held.append(handle := self.put(item))
        return handle()

    def new_file(self) -> Path:
        return Path(self._scratch.name, uuid.uuid4().hex)

    def put(self, item: Any) -> Handle:
        return self.put_derived(item, object(), None)

    def put_derived(self, item: Any, parent: Any, handle: Any) -> Handle:
        return _Spilled(self, item, parent, handle)

    def load(self, source: Handle) -> Handle:
        return source

    def get(self, handle: Handle) -> Any:
        return handle()

    def gather(self, function: Callable, calls: Sequence[Call], shared: Shared) -> Iterable[Any]:
        # A result that is part of its item would hold a file open, and a process may open few.
        return map(deepcopy, super().gather(function, calls, shared))


def write_aligned(stream: BinaryIO, data: memoryview) -> slice:
    """Append bytes at the start of a cache line, and return where they are."""
    stream.write(bytes(-stream.tell() % _ALIGNMENT))
    start = stream.tell()
    return slice(start, start + stream.write(data))


def mapped(path: Path) -> memoryview:
    """The file's bytes, which stay mapped for as long as an array uses them."""
    with path.open("rb") as stream:
        return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))


class _Spilled:
    """An item's arrays go to a file, and the pickle of the rest stays in memory.

    A parent that the item holds is not written again: its handle stands for it.
    """

    def __init__(self, place: Disk, item: Any, parent: Any, handle: Handle) -> None:
        packer = _Packer(parent)
        packer.dump(item)
        self._place, self._path = place, place.new_file()
        self._skeleton = packer.skeleton.getvalue()
        self._parent = handle if packer.met_parent else None
        weakref.finalize(self, self._path.unlink, missing_ok=True)
        with self._path.open("wb") as stream:
            stream.write(b"\0")  # an empty file cannot be mapped
            self._spans = [write_aligned(stream, array.raw()) for array in packer.arrays]

    def __call__(self) -> Any:
        memory = mapped(self._path)
        unpacker = _Unpacker(io.BytesIO(self._skeleton), buffers=[memory[at] for at in self._spans])
        unpacker.parent = self._parent and self._parent()
        return unpacker.load()

    def __reduce__(self) -> tuple[Any, ...]:
        # The file goes with this handle, so a copy or a pickle needs one of its own.
        return self._place.put, (self(),)


class _Packer(pickle.Pickler):
    def __init__(self, parent: Any) -> None:
        self.skeleton, self.parent, self.met_parent = io.BytesIO(), parent, False
        self.arrays: list[pickle.PickleBuffer] = []
        super().__init__(self.skeleton, 5, buffer_callback=self.arrays.append)

    def persistent_id(self, part: Any) -> str | None:
        self.met_parent |= part is self.parent
        return "parent" if part is self.parent else None


class _Unpacker(pickle.Unpickler):
    parent: Any

    def persistent_load(self, _: str) -> Any:
        return self.parent

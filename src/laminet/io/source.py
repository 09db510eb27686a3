"""A file's bytes: plain, compressed or inside a zip archive, and within the limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from laminet.errors import LaminetError
from laminet.network.limits import FREE_BYTES, MAX_DOCUMENT_BYTES, MAX_EXPANSION, check_expansion

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)
_EXTENSION = re.compile(r"(?<=.)\.([a-z][a-z0-9]*)$", re.IGNORECASE)
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """A file, or a `member` of a zip file. `content` stands in for what cannot be opened twice.

    A folder that is one table has `parts`, each with the `partition` that its subfolders name.
    """

    path: Path
    member: str | None = None
    content: bytes | None = None
    parts: tuple["Source", ...] = ()
    partition: tuple[tuple[str, str], ...] = ()

    @classmethod
    def given(cls, path: Any) -> "Source":
        if not isinstance(path, str | os.PathLike):
            raise LaminetError(f"Expected a file or a data frame, not {type(path).__name__}.")
        return cls(Path(os.path.expanduser(path)))  # noqa: PTH111

    def __str__(self) -> str:
        text = str(self.location)
        return text if text.isprintable() else repr(text)

    @property
    def location(self) -> PurePath:
        return self.path / (self.member or "").lstrip("/")

    @property
    def stem(self) -> str:
        """The file's name without the extensions of its format and compression."""
        name = _EXTENSION.sub("", _COMPRESSED.sub("", self.location.name))
        return re.sub(r"(?<=.)\.(edges|edgelist|csv|tsv)$", "", name)  # as in a.edges.txt

    @property
    def format(self) -> str:
        """The extension that is not one of compression, in lower case."""
        found = _EXTENSION.search(_COMPRESSED.sub("", self.location.name))
        return found[1].lower() if found else ""

    @property
    def is_plain(self) -> bool:
        return self.content is None and not _COMPRESSED.search(self.path.name)

    def chunks(self, size: int) -> Iterator[bytes]:
        """The decompressed bytes, a bounded amount at a time."""
        with self._opened() as (stream, raw):
            n_bytes = 0
            while chunk := stream.read(size):
                n_bytes += len(chunk)
                if n_bytes > FREE_BYTES and stream is not raw:
                    check_expansion(n_bytes, raw.tell())
                yield chunk

    def check_expansion(self) -> None:
        """Refuse a decompression bomb before any of it is parsed or kept."""
        with self._opened() as (stream, raw):
            n_bytes = 0
            while stream is not raw and (chunk := stream.read(1 << 18)):
                n_bytes += len(chunk)
                check_expansion(n_bytes, raw.tell())
                # A file that starts like real data is watched only as it is read.
                if n_bytes >= 1 << 20 and n_bytes < 5 * raw.tell():
                    return
                if n_bytes >= 1 << 24 and n_bytes < MAX_EXPANSION * raw.tell():
                    return

    def whole(self) -> bytes:
        """All the bytes, for a format that is parsed in one piece."""
        self.check_document()
        return b"".join(self.chunks(1 << 22))

    def check_document(self) -> None:
        """Refuse a file that is too large to parse in one piece, before any of it is kept."""
        is_large = self.is_plain and self.path.stat().st_size > MAX_DOCUMENT_BYTES
        sizes = accumulate(map(len, () if self.is_plain else self.chunks(1 << 22)))
        if is_large or any(size > MAX_DOCUMENT_BYTES for size in sizes):
            raise LaminetError(
                f"It is past the limit of {MAX_DOCUMENT_BYTES >> 20:,} MB for its format; "
                "save it as a table of edges."
            )

    def seekable(self) -> Path | IO[bytes]:
        """The path of a plain file, or else its bytes, for a library that jumps about in them."""
        return self.path if self.is_plain else io.BytesIO(self.whole())

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The decompressed stream, and the stored one beneath it."""
        with ExitStack() as stack:
            raw = self.path.open("rb") if self.content is None else io.BytesIO(self.content)
            stream: IO[bytes] = stack.enter_context(raw)
            try:
                if self.member is not None:
                    stream = stack.enter_context(_member(raw, self.member))
                magic = stream.read(8)
                stream.seek(0)
                for pattern, decompressor in _DECOMPRESSORS.items():
                    if re.match(pattern, magic):
                        stream = stack.enter_context(decompressor(stream))
                yield stream, raw
            except (*_DAMAGE, OSError) as error:
                raise LaminetError(f"It is damaged or cut short ({error}).") from None


class Entry(NamedTuple):
    """A file of edges or matrices, the files that name its nodes and layers, and a given name."""

    source: Source
    nodes: Source | None = None
    layers: Source | None = None
    name: str | None = None


def _member(archive: IO[bytes], name: str) -> IO[bytes]:
    try:
        return zipfile.ZipFile(archive).open(name)
    except (RuntimeError, ValueError) as error:  # encrypted, or packed by a rare method
        raise LaminetError(f"It cannot be unpacked ({error}); unzip it first.") from None


def zip_members(file: Path | IO[bytes], free: int = FREE_BYTES) -> list[zipfile.ZipInfo]:
    """The files in a zip archive, which together are within the limit on expansion."""
    with parsing("a zip archive"), zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    size = file.stat().st_size if isinstance(file, Path) else file.seek(0, io.SEEK_END)
    check_expansion(sum(member.file_size for member in members), size, free)
    return members


def extra(module: str, name: str, purpose: str) -> Any:
    """A library that only one of laminet's extras installs."""
    try:
        return import_module(module)
    except ImportError:
        raise LaminetError(f"{purpose} need the extra {name!r}: pip install {module}.") from None


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a malformed file into one line."""
    try:
        yield
    except LaminetError:
        raise
    except MemoryError:
        raise LaminetError(f"There is too little memory to read it as {kind}.") from None
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise LaminetError(f"It cannot be read as {kind}: {reason}") from None


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Put the name of the file or sheet before any message about it."""
    try:
        yield
    except LaminetError as error:
        raise LaminetError(f"{name}: {error}") from None
    except OSError as error:
        raise LaminetError(f"{name}: {error.strerror or error}.") from None

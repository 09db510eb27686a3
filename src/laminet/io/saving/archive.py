"""One record in one file: a ZIP of a JSON document and `.npy` arrays, which `numpy.load` opens."""

import io
import json
import os
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from laminet.errors import LaminetError
from laminet.io.saving.entries import Reader, Writer
from laminet.io.saving.folder import STAGING, check_writable, creating, synced
from laminet.io.saving.version1 import migrated
from laminet.results.schema import UnknownFieldError, from_fields, saved_fields
from laminet.version import __version__

FORMAT_VERSION = 2
DOCUMENT = "laminet.json"

Record = TypeVar("Record")


def write_record(record: Any, path: Path) -> None:
    """Write a dataclass that has a `KIND`, with every saved field exact, to a new file."""
    with zipfile.ZipFile(path, "x") as archive:

        def store(array: np.ndarray, name: str) -> str:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            return f"{name}.npy"

        writer, saved = Writer(store), saved_fields(record)
        try:
            fields = {name: writer.entry(own, name) for name, own in saved.items()}
        except TypeError as error:
            raise LaminetError(
                f"The result cannot be saved: {error}. Make such names or attributes text."
            ) from error
        header = {"format": "laminet", "version": FORMAT_VERSION, "written_by": __version__}
        document = {**header, "kind": record.KIND, "fields": fields, "labels": writer.labels}
        # A bare ZipInfo has a fixed date, so that the same result gives the same bytes.
        archive.writestr(zipfile.ZipInfo(DOCUMENT), json.dumps(document, allow_nan=False))


def read_record(path: Path, *kinds: type[Record]) -> Record:
    """The record in a file of any format so far, as the one of `kinds` that has its `KIND`."""
    by_name = {kind.KIND: kind for kind in kinds}  # type: ignore[attr-defined]
    with path.open("rb") as stream:
        try:
            name, fields = _contents(zipfile.ZipFile(stream), path)
            if name not in by_name:
                raise TypeError(f"it holds a {name}")
            return from_fields(by_name[name], fields)
        except UnknownFieldError as error:
            raise LaminetError(
                f"{path} has the field {str(error)[:80]!r}, which laminet {__version__} does not "
                "know. Upgrade laminet."
            ) from None
        except (LaminetError, MemoryError):
            raise
        except Exception as error:  # a damaged file can fail in any of the libraries that read it
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:120]
            raise LaminetError(
                f"{path} is damaged, or is not a laminet {_called(kinds)} ({cause}). "
                "Restore it from a copy, or make it again."
            ) from error


def _called(kinds: tuple[Any, ...]) -> str:
    return kinds[0].KIND if len(kinds) == 1 else "fit"


def _contents(archive: zipfile.ZipFile, path: Path) -> tuple[str, dict[str, Any]]:
    def read(name: str) -> bytes:
        if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
            raise ValueError(f"{name} is compressed")  # so a small file cannot fill the memory
        return archive.read(name)

    @cache
    def fetch(name: str) -> np.ndarray:
        return np.lib.format.read_array(io.BytesIO(read(name)), allow_pickle=False)

    document = json.loads(read(DOCUMENT))
    if document["version"] > FORMAT_VERSION:
        raise LaminetError(
            f"{path} has format version {document['version']}, but laminet {__version__} reads "
            f"only up to version {FORMAT_VERSION}. Upgrade laminet."
        )
    if document["version"] == 1:
        return migrated(document, fetch)
    return document["kind"], Reader(fetch, document["labels"]).value({"group": document["fields"]})


def check_replaceable(path: Path, kind: Any) -> None:
    """Refuse now what `save_record` would: to replace anything but an intact saved `kind`."""
    check_writable(path.parent)
    if os.path.lexists(path) and not _holds(path, kind):
        raise LaminetError(
            f"{path} exists and is not a laminet {kind.KIND}, so it will not be replaced. "
            "Move it, or choose another name."
        )


def _holds(path: Path, kind: type) -> bool:
    try:
        return path.is_file() and not path.is_symlink() and bool(read_record(path, kind))
    except LaminetError:
        return False


def save_record(record: Any, path: Path) -> None:
    """Write a file that stands alone. It appears whole or not at all."""
    check_replaceable(path, type(record))
    folder = path.parent
    with creating(folder), tempfile.TemporaryDirectory(prefix=f"{STAGING}-", dir=folder) as staging:
        write_record(record, Path(staging, path.name))
        synced(Path(staging, path.name)).replace(path)

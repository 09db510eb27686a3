"""Results back from their folders."""

import os
from pathlib import Path
from typing import Any

from laminet.api.fits import clusters, transfer  # noqa: F401  (they define every kind of Fit)
from laminet.api.fits.base import Fit
from laminet.errors import LaminetError
from laminet.io.saving.archive import read_record
from laminet.report.files import ARCHIVE


def load(folder: str | os.PathLike[str]) -> Any:
    """The result that `fit.save` or `--out` wrote to a folder, with every field as it was.

    Only `fit.npz` is read, and its own path will do as well.
    """
    path = Path(folder).expanduser()
    archive = path / ARCHIVE if path.is_dir() else path
    if not archive.is_file() or archive.suffix in (".csv", ".html", ".gexf"):
        raise LaminetError(
            f"There is no saved result at {path}. Give a folder that fit.save or --out wrote, "
            f"with its {ARCHIVE}."
        )
    return read_record(archive, Fit)  # type: ignore[type-abstract]

"""Results back from their folders."""

import os
from pathlib import Path
from typing import Any

from laminet.api.arguments import check_network
from laminet.api.fits.base import Fit
from laminet.api.fits.clusters import LayerClustering
from laminet.api.fits.memberships import MembershipFit
from laminet.api.fits.transfer import TransferFit
from laminet.errors import LaminetError
from laminet.io.saving.archive import read_record
from laminet.linalg.threads import serial_blas
from laminet.network.multiplex import Multiplex
from laminet.report.files import ARCHIVE

_KINDS: tuple[type[Fit], ...] = (MembershipFit, TransferFit, LayerClustering)


@serial_blas()
def load(folder: str | os.PathLike[str], *, net: Multiplex | None = None) -> Any:
    """The result that `fit.save` or `--out` wrote to a folder, with every field as it was.

    Only `fit.npz` is read, and its own path will do as well. It holds no source's edges, so a
    transfer predicts only with `net`, the network that was fitted. Its nodes and layers may be in
    any order, and it may have more layers; any other network is refused.
    """
    fit = read_record(archive_in(folder), *_KINDS)
    if net is None:
        return fit
    check_network(net)
    return fit._with_network(net)


def archive_in(folder: str | os.PathLike[str]) -> Path:
    path = Path(folder).expanduser()
    archive = path / ARCHIVE if path.is_dir() else path
    if not archive.is_file() or archive.suffix in (".csv", ".html", ".gexf"):
        raise LaminetError(
            f"There is no saved result at {path}. Give a folder that fit.save or --out wrote, "
            f"with its {ARCHIVE}."
        )
    return archive

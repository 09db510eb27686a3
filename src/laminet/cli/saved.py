"""What the commands that work on saved results share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import laminet as ln
from laminet.errors import LaminetError

if TYPE_CHECKING:
    import pandas as pd

    from laminet.api.fits.clusters import LayerClustering
    from laminet.api.fits.memberships import MembershipFit

Clustering = Annotated[Path, typer.Argument(metavar="FIT", help="The --out folder of cluster.")]


def load_clustering(folder: Path) -> "LayerClustering":
    fit = ln.load(folder)
    if not isinstance(fit, ln.LayerClustering):
        raise LaminetError(f"{folder} holds no groups of layers; give the --out of cluster.")
    return fit


def load_memberships(folder: Path) -> "MembershipFit":
    fit = ln.load(folder)
    if not isinstance(fit, ln.MembershipFit):
        raise LaminetError(
            f"{folder} holds no memberships; give the --out of memberships or transfer."
        )
    return fit


def write_tables(
    out: Path | None, kind: str, tables: Mapping[str, "pd.DataFrame"], *fits: Path
) -> None:
    """Write tables by file name, all or none, and say so. Beside one of `fits`, they go with it."""
    from laminet.api.loading import archive_in
    from laminet.io.saving.folder import OutputFolder
    from laminet.io.saving.spreadsheet import write_csv

    if out is None:
        return
    with OutputFolder(out, kind, tuple(map(archive_in, fits))).writing() as new:
        for name, table in tables.items():
            write_csv(table, new / name)
    print(f"\nWrote to {out}: {', '.join(tables)}")

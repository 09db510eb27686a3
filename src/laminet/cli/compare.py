from pathlib import Path
from typing import Annotated

import typer

from laminet.cli.options import Out
from laminet.cli.saved import load_memberships, write_tables


def compare(
    before: Annotated[Path, typer.Argument(help="The --out folder of memberships or transfer.")],
    after: Annotated[Path, typer.Argument(help="Another, such as that of a later year.")],
    out: Out = None,
) -> None:
    """Match the communities of two fits, and list the nodes that moved most."""
    comparison = load_memberships(before).compare(load_memberships(after))
    print(comparison, flush=True)
    tables = {f"{stem}.csv": getattr(comparison, stem) for stem in ("matches", "moves", "flows")}
    write_tables(out, "comparison", tables, before, after)

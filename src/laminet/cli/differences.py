from typing import Annotated

import typer

from laminet.cli.options import Out
from laminet.cli.saved import Clustering, load_clustering, write_tables


def differences(
    fit: Clustering,
    first: Annotated[int, typer.Argument(help="The number of a group.")],
    second: Annotated[int, typer.Argument(help="The number of another.")],
    out: Out = None,
) -> None:
    """List the nodes and blocks that set two groups of a saved clustering apart."""
    found = load_clustering(fit).differences(first, second)
    print(found, flush=True)
    tables = {"node_differences.csv": found.nodes, "block_differences.csv": found.blocks}
    write_tables(out, "differences", tables, fit)

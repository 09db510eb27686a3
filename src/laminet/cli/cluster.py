from typing import Annotated

import typer

import laminet as ln
from laminet.cli.options import Communities, parse_communities
from laminet.cli.reading import Reading
from laminet.cli.running import Running

_TABLES = ("groups", "communities", "community_confidence", "blocks", "present")


def cluster(
    groups: Annotated[
        int | None, typer.Option(help="The number of groups. Chosen from the data if not given.")
    ] = None,
    communities: Communities = None,
    method: Annotated[str, typer.Option(help="auto, or the paper's ssc or spectral.")] = "auto",
    *,
    running: Running,
    reading: Reading,
) -> None:
    """Find which layers share a community structure, and each structure."""
    sizes = parse_communities(communities)
    running.fit(
        reading, lambda net: ln.cluster_layers(net, groups, sizes, method, running.seed), _TABLES
    )

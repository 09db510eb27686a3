"""Reducing a layer to what other people's transfers need of it."""

from collections.abc import Hashable

from laminet.api.arguments import (
    Communities,
    check_network,
    check_seed,
    communities_by_layer,
    one_layer,
)
from laminet.api.fits.summary import SourceSummary
from laminet.api.naming import by_node
from laminet.core.completion import layer_eigenpairs
from laminet.core.n_communities import choose_for_layer
from laminet.linalg.threads import serial_blas
from laminet.network.multiplex import Multiplex


@serial_blas()
def summarize(
    net: Multiplex,
    layer: Hashable | None = None,
    n_communities: Communities = None,
    seed: int = 0,
    *,
    name: str | None = None,
) -> SourceSummary:
    """The leading eigenpairs of one prepared layer, which can stand in for it as a source.

    The summary has the layer's name unless given another, and leaves out nodes with no edge.
    """
    check_network(net)
    seed = check_seed(seed)
    prepared = one_layer(net, layer, "summary")
    edges = prepared.stack.fetch(0)
    ranks = communities_by_layer(n_communities, net, prepared.layers)
    rank = ranks[0] if ranks else choose_for_layer(edges, seed).n_communities
    pairs = layer_eigenpairs(edges, rank, seed)
    vectors = by_node(pairs.vectors, prepared).loc[edges.degrees()[prepared.node_rows] > 0]
    return SourceSummary(name or str(prepared.layers[0]), pairs.values, vectors)

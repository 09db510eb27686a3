"""Ways out of a multiplex: a data frame, NetworkX and igraph."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.network.layer import Layer
from laminet.network.stack import Stack


class NamedLayers(Protocol):
    @property
    def nodes(self) -> pd.Index: ...
    @property
    def layers(self) -> pd.Index: ...
    @property
    def stack(self) -> Stack[Layer]: ...
    @property
    def node_attributes(self) -> pd.DataFrame: ...


def to_frame(net: NamedLayers) -> pd.DataFrame:
    cells = net.stack.map(_cells)
    rows, columns, weights = (np.concatenate(part) for part in zip(*cells, strict=True))
    layers = net.layers.repeat([len(own) for own, _, _ in cells])
    return pd.DataFrame(
        {"layer": layers, "from": net.nodes[rows], "to": net.nodes[columns], "weight": weights}
    )


def _cells(layer: Layer) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        np.concatenate([layer.rows(), layer.missing_pairs[:, 0]]),
        np.concatenate([layer.indices, layer.missing_pairs[:, 1]]),
        np.concatenate([layer.values(), np.full(len(layer.missing_pairs), np.nan)]),
    )


def to_networkx(net: NamedLayers) -> dict[Hashable, Any]:
    import networkx as nx

    attributes = net.node_attributes.to_dict("index")
    graphs = {}
    for name, (directed, ends, weights) in zip(net.layers, net.stack.map(_edges), strict=True):
        graph = graphs[name] = nx.DiGraph() if directed else nx.Graph()
        graph.add_nodes_from((node, attributes.get(node, {})) for node in net.nodes)
        first, second = (net.nodes[end].tolist() for end in ends.T)
        graph.add_weighted_edges_from(zip(first, second, weights.tolist(), strict=True))
    return graphs


def to_igraph(net: NamedLayers) -> dict[Hashable, Any]:
    try:
        import igraph
    except ImportError:
        raise LaminetError("to_igraph needs igraph: pip install igraph.") from None

    attributes = {str(column): values.tolist() for column, values in net.node_attributes.items()}
    return {
        name: igraph.Graph(
            n=len(net.nodes),
            edges=ends.tolist(),
            directed=directed,
            vertex_attrs={**attributes, "name": net.nodes.tolist()},
            edge_attrs={"weight": weights.tolist()},
        )
        for name, (directed, ends, weights) in zip(net.layers, net.stack.map(_edges), strict=True)
    }


def _edges(layer: Layer) -> tuple[bool, np.ndarray, np.ndarray]:
    """Whether the layer is directed, and its edges with their weights, each listed once."""
    ends = np.column_stack([layer.rows(), layer.indices])
    once = (ends[:, 0] < ends[:, 1]) | (not layer.symmetric)
    return not layer.symmetric, ends[once], layer.values()[once]

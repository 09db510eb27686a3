"""The edges that pictures and graph files show: prepared, and averaged over layers."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from laminet.errors import LaminetError
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import find_all, plural, positions_of
from laminet.network.unobserved import renumbered
from laminet.network.weights import prepared_layer

# More than a picture or a graph file can use. It bounds the layers that are read, never to none.
MOST_ENTRIES = 4_000_000


class Edges(NamedTuple):
    """The upper triangle of the mean of `n_read` layers, evenly spaced among `n_layers`."""

    upper: csr_array
    weighted: bool
    n_read: int = 1
    n_layers: int = 1

    @classmethod
    def of(cls, layer: Layer) -> "Edges":
        """From a prepared layer."""
        half = layer.keeping(layer.rows() < layer.indices)
        arrays = half.values(np.float32), half.indices, half.indptr
        return cls(csr_array(arrays, shape=layer.shape), layer.weights is not None)

    @property
    def origin(self) -> str:
        """Such as `the mean of 3 of 12 layers`."""
        some = f"{self.n_read:,} of " if self.n_read < self.n_layers else ""
        return f"the mean of {some}{plural(self.n_layers, 'layer')}"


def pooled_edges(
    net: Multiplex,
    layers: list[Hashable],
    nodes: pd.Index,
    most: int = MOST_ENTRIES,
    *,
    weighting: str = "rank",
) -> Edges:
    """The mean of layers as the methods see them, among `nodes`, by a fit's `weighting`."""
    if not isinstance(net, Multiplex):
        raise LaminetError(f"net is a {type(net).__name__}, but must be the fit's Multiplex.")
    places = positions_of(nodes, net.nodes)
    if (places < 0).all():
        raise LaminetError("The network has none of the fit's nodes; give the one that was fitted.")
    positions = find_all(net.layers, layers, "layer")
    typical = float(np.mean(net.stack.select(positions).map(_n_entries)))
    n_read = int(np.clip(most // max(typical, 1), 1, len(positions)))
    read = positions[((np.arange(n_read) + 0.5) * len(positions) / n_read).astype(int)]
    shared = {"weighting": weighting, "places": places, "n_nodes": len(nodes)}
    parts = net.stack.select(read).map(_edges, net.layers[read].tolist(), **shared)
    weighted = any(part.weighted for part in parts)
    return Edges(_total([part.upper for part in parts]) / n_read, weighted, n_read, len(positions))


def _n_entries(layer: Layer) -> int:
    return layer.n_entries


def _edges(layer: Layer, name: Hashable, weighting: str, places: np.ndarray, n_nodes: int) -> Edges:
    return Edges.of(renumbered(prepared_layer(layer, name, weighting), places, n_nodes))


def _total(matrices: list[csr_array]) -> csr_array:
    """Added by halves, since adding in turn would copy the growing sum for every layer."""
    half = len(matrices) // 2
    return _total(matrices[:half]) + _total(matrices[half:]) if half else matrices[0]

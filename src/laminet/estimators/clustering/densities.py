"""The mean weight of each block of each layer, under the communities of every group."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from laminet.network.layer import Layer
from laminet.network.stack import Stack


def block_densities(layers: Stack[Layer], partitions: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each partition, an L-by-K-by-K array of means over observed pairs, or NaN for none.

    Layers are undirected, and may be prepared or as read. A node with label -1 is in no block.
    """
    by_layer = layers.map(_densities, members=[_members(labels) for labels in partitions])
    return [np.array(blocks) for blocks in zip(*by_layer, strict=True)]


def _members(labels: np.ndarray) -> csr_array:
    nodes = np.flatnonzero(labels >= 0)
    shape = len(labels), labels.max() + 1
    return csr_array((np.ones(len(nodes)), (nodes, labels[nodes])), shape=shape)


def _densities(layer: Layer, members: list[csr_array]) -> list[np.ndarray]:
    """ZᵀAZ over ZᵀMZ, for the members Z and the mask M of observed pairs."""
    matrix = csr_array((layer.values(), layer.indices, layer.indptr), shape=layer.shape)
    observed = np.ones(layer.n_nodes)
    observed[layer.missing_nodes] = 0
    blocks = []
    for each in members:
        sizes = observed @ each
        n_pairs = np.outer(sizes, sizes) - np.diag(sizes)
        if len(layer.missing_pairs):
            hidden = (each[layer.missing_pairs[:, 0]].T @ each[layer.missing_pairs[:, 1]]).toarray()
            n_pairs -= hidden + hidden.T
        means = (each.T @ matrix @ each).toarray() / np.where(n_pairs > 0, n_pairs, np.nan)
        blocks.append(means / 2 + means.T / 2)
    return blocks

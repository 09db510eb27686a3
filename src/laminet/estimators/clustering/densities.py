"""The mean weight of each block of each layer, under the communities of every group."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from laminet.linalg.arithmetic import one_hot
from laminet.network.layer import Layer
from laminet.network.stack import Stack


def block_densities(layers: Stack[Layer], partitions: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each partition, an L-by-K-by-K array of means over observed pairs, or NaN for none.

    Layers are undirected, and may be prepared or as read. A node with label -1 is in no block.
    """
    columns = [one_hot(labels) for labels in partitions]
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *(x.shape[1] for x in columns)]))]
    members = np.hstack(columns)
    sizes = members.sum(axis=0, dtype=np.float64)
    by_layer = layers.map(_densities, members=members, sizes=sizes, spans=spans)
    return [np.array(blocks) for blocks in zip(*by_layer, strict=True)]


def _densities(
    layer: Layer, members: np.ndarray, sizes: np.ndarray, spans: list[slice]
) -> list[np.ndarray]:
    """ZᵀAZ over ZᵀMZ, for the members Z and the mask M of observed pairs."""
    unit = 1.0
    if layer.weights is not None and layer.weights.dtype != np.float32 and layer.n_entries:
        # Weights as read may lie outside the range of single precision.
        unit = float(np.abs(layer.weights).max())
        layer = replace(layer, weights=(layer.weights / unit).astype(np.float32))
    sizes = sizes - members[layer.missing_nodes].sum(axis=0)
    hidden = members[layer.missing_pairs[:, 0]].T @ members[layer.missing_pairs[:, 1]]
    n_pairs = np.outer(sizes, sizes) - np.diag(sizes) - hidden - hidden.T
    totals = members.T @ (layer @ members)
    means = (totals + totals.T) / np.where(n_pairs > 0, 2 * n_pairs, np.nan) * unit
    return [means[span, span] for span in spans]

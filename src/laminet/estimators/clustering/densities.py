"""The mean weight of each block of each layer, under the communities of every group."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from laminet.estimators.clustering.blocks import one_hot
from laminet.network.layer import Layer
from laminet.network.stack import Stack


def block_densities(layers: Stack[Layer], partitions: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each partition, an L-by-K-by-K array of means over observed pairs, or NaN for none."""
    counts = [labels.max() + 1 for labels in partitions]
    members = np.hstack([one_hot(labels) for labels in partitions])
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *counts]))]
    sizes = members.sum(axis=0, dtype=np.float64)
    by_layer = layers.map(_densities, members=members, sizes=sizes, spans=spans)
    return [np.array(blocks) for blocks in zip(*by_layer, strict=True)]


def _densities(
    layer: Layer, members: np.ndarray, sizes: np.ndarray, spans: list[slice]
) -> list[np.ndarray]:
    sizes = sizes - members[layer.missing_nodes].sum(axis=0)
    hidden = members[layer.missing_pairs[:, 0]].T @ members[layer.missing_pairs[:, 1]]
    n_pairs = np.outer(sizes, sizes) - np.diag(sizes) - hidden - hidden.T
    totals = members.T @ (layer @ members)
    means = (totals + totals.T) / np.where(n_pairs > 0, 2 * n_pairs, np.nan)
    return [means[span, span] for span in spans]

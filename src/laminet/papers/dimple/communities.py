"""The communities of a group of layers (Algorithm 2)."""

from functools import partial

import numpy as np

from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.kmeans import kmeans
from laminet.linalg.operators import Implicit, Operator
from laminet.network.layer import Layer
from laminet.network.stack import Stack


def pooled_squares(layers: Stack[Layer], diagonal: np.ndarray) -> Operator:
    """Σ A_l² less `diagonal`. Squares add up whatever the signs of each layer's eigenvalues."""
    return Implicit(len(diagonal), partial(_apply_squares, layers, diagonal.astype(np.float32)))


def _apply_squares(layers: Stack[Layer], diagonal: np.ndarray, block: np.ndarray) -> np.ndarray:
    return layers.sum(_square_times, block=block) - diagonal[:, None] * block


def _square_times(layer: Layer, block: np.ndarray) -> np.ndarray:
    return layer @ (layer @ block)


def group_communities(
    layers: Stack[Layer], n_communities: int, seed: int, start: np.ndarray | None = None
) -> np.ndarray:
    """Each node's community, or -1 if it has no edge in these layers."""
    diagonal = layers.sum(Layer.degrees, power=2)
    # By value: removing the diagonal leaves large negative eigenvalues that carry no signal.
    pairs = top_eigenpairs(
        pooled_squares(layers, diagonal), n_communities, "value", seed, start=start
    )
    return linked_labels(pairs.vectors, diagonal > 0, seed)


def linked_labels(vectors: np.ndarray, linked: np.ndarray, seed: int) -> np.ndarray:
    labels = np.full(len(vectors), -1)
    labels[linked] = kmeans(vectors[linked], vectors.shape[1], seed)[0]
    return labels

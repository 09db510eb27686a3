"""The one degree normalisation: L = S A S, with S = diag(d + τ mean(d))^(-1/2).

Entries of L are about equally noisy. Without τ, chance edges between nodes of low degree would
outweigh communities (Qin and Rohe 2013).
"""

import numpy as np

from laminet.network.layer import Layer

REGULARISER = 0.25


def regularised(degrees: np.ndarray) -> np.ndarray:
    """d + τ mean(d), where the mean is over the nodes that have a degree."""
    return degrees + REGULARISER * degrees.sum() / max(np.count_nonzero(degrees), 1)


def degree_scales(degrees: np.ndarray) -> np.ndarray:
    """The diagonal of S."""
    return regularised(degrees) ** -0.5


def row_squares(layer: Layer, scales: np.ndarray) -> np.ndarray:
    """The sum of squares of each row of S A S."""
    if layer.weights is not None:
        layer = Layer(layer.indptr, layer.indices, layer.weights**2, symmetric=True)
    return scales**2 * (layer @ (scales**2)[:, None])[:, 0]

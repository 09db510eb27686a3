"""Direction and weights: the rule by which every method sees a layer, and its options."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from laminet.errors import LaminetError
from laminet.network.building import stronger_direction
from laminet.network.layer import Layer

SYMMETRIZE = {"max": "the larger", "sum": "the sum", "min": "the smaller"}
NEGATIVE = {"positive": "Dropped negative weights.", "absolute": "Took absolute values of weights."}
WEIGHTING = {
    "rank": "Replaced weights by their ranks within each layer, scaled to (0, 1].",
    "log": "Replaced weights by log(1 + weight), scaled to (0, 1] within each layer.",
    "capped": "Capped weights where about five ties a node are heavier, and scaled to (0, 1].",
    "linear": "Divided weights by the largest in each layer.",
}

# Under a cap that leaves fewer ties for each node above it, single ties would pass for communities.
_HEAVY_TIES = 5
# Weights that agree in this many leading bits are tied, so that rounding cannot order them.
_SIGNIFICANT_BITS = 30


def symmetrized(layer: Layer, rule: str = "max") -> Layer:
    """One weight for each pair. A layer that is symmetric already stays as it is."""
    if layer.symmetric:
        return layer
    matrix = layer.matrix()
    if rule == "max":
        both = stronger_direction(matrix)
    else:
        both = matrix + matrix.T if rule == "sum" else matrix.minimum(matrix.T)
    return layer.with_matrix(csr_array(both), symmetric=True)


def without_negatives(layer: Layer, rule: str) -> Layer:
    if layer.weights is None:
        return layer
    matrix = layer.matrix()
    matrix.data = np.abs(matrix.data) if rule == "absolute" else np.maximum(matrix.data, 0)
    return layer.with_matrix(matrix)


def prepared_layer(layer: Layer, name: Hashable, weighting: str) -> Layer:
    """Symmetric, with weights in (0, 1], or with none if they are all equal."""
    if layer.weights is not None and (lowest := layer.weights.min(initial=0)) < 0:
        raise LaminetError(
            f"Layer {name!r} has negative weights, such as {lowest:g}. Keep the positive part "
            "(net.nonnegative('positive'), --negative positive), take absolute values "
            "('absolute'), or set a threshold (net.binarize(threshold=...), --threshold)."
        )
    layer = symmetrized(layer)
    if layer.weights is None:
        return layer
    weights = _SCALES[weighting](layer)
    weights = (weights / weights.max(initial=0)).astype(np.float32)
    return replace(layer, weights=None if (weights == 1).all() else weights)


def rounded(weights: np.ndarray) -> np.ndarray:
    """Weights without their last bits, for comparing."""
    dropped = np.uint64(52 - _SIGNIFICANT_BITS)
    bits = weights.astype(np.float64, copy=False).view(np.uint64) + (np.uint64(1) << dropped - 1)
    return (bits >> dropped << dropped).view(np.float64)


def _ranks(layer: Layer) -> np.ndarray:
    """The average rank of each entry's edge. Every edge has two entries."""
    _, level, counts = np.unique(rounded(layer.values()), return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2 + 1) / 2)[level]


def _capped(layer: Layer) -> np.ndarray:
    weights, n_linked = layer.values(), int(np.count_nonzero(np.diff(layer.indptr)))
    place = max(len(weights) - _HEAVY_TIES * n_linked, len(weights) // 2)
    return np.minimum(weights, np.partition(weights, place)[place]) if len(weights) else weights


_SCALES: dict[str, Callable[[Layer], np.ndarray]] = {
    "rank": _ranks,
    "log": lambda layer: np.log1p(layer.values()),
    "capped": _capped,
    "linear": Layer.values,
}

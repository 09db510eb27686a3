"""Which nodes a layer says something about, and the layer among those alone."""

import numpy as np

from laminet.linalg.operators import Implicit, Operator
from laminet.network.components import components, in_large_components
from laminet.network.layer import Layer
from laminet.network.unobserved import renumbered


def main_nodes(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """Which nodes to fit, and each node's component.

    Isolated nodes are left out, and so are components with fewer nodes than the square root of the
    largest's: each would take an eigenvector, and so a community, for itself.
    """
    labels = components(layer)
    return in_large_components(labels), labels


def restricted_layer(layer: Layer, kept: np.ndarray) -> Layer:
    return renumbered(layer, np.where(kept, np.cumsum(kept) - 1, -1), int(kept.sum()))


def restricted(operator: Operator, kept: np.ndarray) -> Operator:
    """The rows and columns marked in `kept`."""
    if kept.all():
        return operator

    def apply(block: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(kept), block.shape[1]), block.dtype)
        whole[kept] = block
        return (operator @ whole)[kept]

    return Implicit(int(kept.sum()), apply)

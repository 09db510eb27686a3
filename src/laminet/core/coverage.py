"""Which nodes a layer says something about, and the layer with its unobserved pairs filled in."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from laminet.linalg.operators import Implicit, Operator
from laminet.network.components import components, in_large_components
from laminet.network.layer import Layer
from laminet.network.unobserved import renumbered

# The expected weights at given rows and columns.
Fill = Callable[[np.ndarray, np.ndarray], np.ndarray]

_SCALING_STEPS = 12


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


def filled(layer: Layer, fill: Fill | None = None) -> Operator:
    """The layer with its diagonal and unobserved pairs set by `fill`, or else by degrees alone.

    Zeros there would read as evidence that the nodes avoid each other. Every node needs an edge.
    """
    fill = fill or _degree_model(layer)
    nodes = np.arange(layer.n_nodes)
    diagonal = np.clip(fill(nodes, nodes), 0, 1).astype(np.float32)[:, None]
    guesses = _at_missing_pairs(layer, np.clip(fill(*layer.missing_pairs.T), 0, 1))

    def apply(block: np.ndarray) -> np.ndarray:
        product = layer @ block
        product += diagonal * block
        return product + guesses @ block if guesses.n_entries else product

    return Implicit(layer.n_nodes, apply)


def _degree_model(layer: Layer) -> Fill:
    """θθᵀ, with the θ that gives each node its degree over the observed pairs."""
    degrees = layer.degrees()
    missing = _at_missing_pairs(layer, np.ones(len(layer.missing_pairs)))
    theta = degrees / np.sqrt(degrees.sum())
    for _ in range(_SCALING_STEPS):
        partners = theta.sum() - theta - (missing @ theta if missing.n_entries else 0)
        theta = np.sqrt(theta * degrees / np.maximum(partners, theta.min()))
    return lambda rows, columns: theta[rows] * theta[columns]


def _at_missing_pairs(layer: Layer, values: np.ndarray) -> Layer:
    upper = csr_array((values, tuple(layer.missing_pairs.T)), shape=layer.shape)
    return Layer.of(upper + upper.T, symmetric=True)

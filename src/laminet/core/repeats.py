"""How far layers repeat each other's noise, as they do where single edges persist.

Each layer's residual R is reduced to a sketch, some rows of RZ for fixed random signs Z. Inner
products of sketches estimate those of the residuals, at the cost of one product for each layer.
"""

import numpy as np

from laminet.linalg.kmeans import unit_rows
from laminet.linalg.operators import Operator
from laminet.linalg.product import LANES
from laminet.network.stack import Stack

_SKETCH_SIZE = 2**14


def sketches(residuals: Stack[Operator], weights: np.ndarray, structure: np.ndarray) -> np.ndarray:
    """A unit row for each layer, from W R W less its part along the orthonormal `structure`."""
    nodes = np.flatnonzero(weights)
    if len(nodes) ** 2 <= _SKETCH_SIZE:
        probes = np.zeros((len(weights), len(nodes)), np.float32)
        probes[nodes, np.arange(len(nodes))] = 1
    else:
        probes = np.random.default_rng(0).choice(
            np.array([-1, 1], np.float32), (len(weights), LANES)
        )
    rows = nodes[:: -(-len(nodes) * probes.shape[1] // _SKETCH_SIZE)]
    shared = {"weights": weights[:, None], "structure": structure, "rows": rows}
    return unit_rows(np.array(residuals.map(_sketch, probes=probes * weights[:, None], **shared)))


def multiplicities(own: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """For each sketch, the sum of its correlations with all: the design effect of Kish (1965).

    What it has in common with `others` too is not counted, nor is two standard errors of chance.
    """
    counts = own @ own.sum(axis=0)
    if others is not None:
        counts -= (len(own) - 1) * np.maximum(own @ others.mean(axis=0), 0)
    return np.maximum(counts - 2 * np.sqrt((len(own) - 1) / own.shape[1]), 1).astype(np.float64)


def _sketch(
    residual: Operator,
    probes: np.ndarray,
    weights: np.ndarray,
    structure: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    image = weights * (residual @ probes)
    return (image[rows] - structure[rows] @ (structure.T @ image)).astype(np.float32).ravel()

"""How far layers repeat each other's noise, as they do where single edges persist.

Each layer's residual R is reduced to a sketch, some rows of RZ for fixed random signs Z. Inner
products of sketches estimate those of the residuals.
"""

from typing import Protocol

import numpy as np

from laminet.linalg.arithmetic import one_hot
from laminet.linalg.kmeans import unit_rows
from laminet.linalg.product import LANES
from laminet.network.stack import Stack

_SKETCH_SIZE = 2**14


class Residual(Protocol):
    def rows_times(self, rows: np.ndarray, block: np.ndarray) -> np.ndarray:
        """Some rows of its product with a block."""
        ...


def sketches(residuals: Stack[Residual], weights: np.ndarray, structure: np.ndarray) -> np.ndarray:
    """A unit row for each layer, from W R W less its part along the orthonormal `structure`."""
    nodes = np.flatnonzero(weights)
    if len(nodes) ** 2 <= _SKETCH_SIZE:
        probes = one_hot(np.where(weights > 0, np.cumsum(weights > 0) - 1, -1))
    else:
        probes = np.random.default_rng(0).integers(
            2, size=(len(weights), LANES), dtype=np.int8
        ) - np.float32(0.5)
        probes *= (weights > 0)[:, None]
    probes -= structure @ (structure.T @ probes)
    rows = nodes[:: -(-len(nodes) * probes.shape[1] // _SKETCH_SIZE)]
    images = np.array(
        residuals.map(_sketch, rows=rows, probes=probes * weights[:, None]), np.float32
    )
    return unit_rows((images * weights[rows, None]).reshape(len(images), -1))


def multiplicities(own: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """For each sketch, the sum of its correlations with all: the design effect of Kish (1965).

    What it has in common with `others` too is not counted, nor is two standard errors of chance.
    """
    counts = own @ own.sum(axis=0)
    if others is not None:
        counts -= (len(own) - 1) * np.maximum(own @ others.mean(axis=0), 0)
    return np.maximum(counts - 2 * np.sqrt((len(own) - 1) / own.shape[1]), 1).astype(np.float64)


def _sketch(residual: Residual, rows: np.ndarray, probes: np.ndarray) -> np.ndarray:
    return residual.rows_times(rows, probes)

"""From predictions in prepared units to the weights as they were read.

A prediction p is the mean of a pair's prepared weight r, zeros included. The mean of its weight w
is then p h(p), for h(p) = E[w | p] / E[r | p]. A pair with no edge adds to neither mean, so h is
fitted on edges alone: it is the isotonic regression of w / r on p with weights r, interpolated
between the centres of its steps (Oron and Flournoy 2017).
"""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from laminet.network.layer import Layer

MOST_EDGES = 20_000


def sampled_edges(layer: Layer, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At most `count` edges: rows, columns, and the number of edges that each stands for.

    The heaviest, which hold most of a heavy tail's total, are all kept. The rest are evenly spaced.
    """
    rows = layer.rows()
    edges = np.flatnonzero(rows < layer.indices)
    factors = np.ones(len(edges))
    if len(edges) > count:
        is_heavy = np.zeros(len(edges), bool)
        is_heavy[np.argpartition(-layer.values()[edges], count // 2)[: count // 2]] = True
        heavy, rest = edges[is_heavy], edges[~is_heavy]
        spaced = rest[np.linspace(0, len(rest) - 1, count - len(heavy)).astype(np.intp)]
        edges = np.append(heavy, spaced)
        factors = np.repeat([1, len(rest) / len(spaced)], [len(heavy), len(spaced)])
    return rows[edges], layer.indices[edges], factors


def calibration(predictions: np.ndarray, prepared: np.ndarray, read: np.ndarray) -> pd.Series:
    """h by prediction, from edges. Both of an edge's weights count all that it stands for."""
    levels, at = np.unique(predictions, return_inverse=True)
    totals = np.bincount(at, prepared)
    found = isotonic_regression(np.bincount(at, read) / totals, weights=totals)
    starts = found.blocks[:-1]
    centres = pd.Index(np.add.reduceat(levels * totals, starts) / found.weights, name="prediction")
    return pd.Series(found.x[starts], centres, name="weight_per_unit")


def as_weights(predictions: np.ndarray, table: pd.Series) -> np.ndarray:
    return predictions * np.interp(predictions, table.index, table)

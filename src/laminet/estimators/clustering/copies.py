"""Copies of a layer are fitted once. They predict each other's noise, so pass for a group."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np
import pandas as pd

from laminet.estimators.clustering.estimator import Clustering, cluster
from laminet.network.layer import Layer
from laminet.network.stack import Stack

# With fewer distinct layers than this, or than two for each group, copies are the only evidence.
_FEWEST_DISTINCT = 8


def cluster_distinct(
    stack: Stack[Layer], n_groups: int | None, ranks: Sequence[int] | None
) -> Clustering:
    """The default fit of the distinct layers, in which each copy takes its original's place."""
    originals = _originals(stack)
    distinct, rows = np.unique(originals, return_inverse=True)
    if len(distinct) < max(_FEWEST_DISTINCT, 2 * (n_groups or 0)):
        return cluster(stack, n_groups, ranks)
    fit = cluster(stack.select(distinct), n_groups, ranks and [ranks[at] for at in distinct])
    return replace(
        fit,
        groups=fit.groups[rows],
        subgroups=None if fit.subgroups is None else fit.subgroups[rows],
        scores=fit.scores[rows],
        affinity=fit.affinity[np.ix_(rows, rows)],
        stability=fit.stability and fit.stability._replace(kept=fit.stability.kept[rows]),
    )


def _originals(stack: Stack[Layer]) -> np.ndarray:
    """The first layer that equals each. Only those that tie in size are read in full."""
    keys = pd.Series(stack.map(_size), dtype=object)
    tied = np.flatnonzero(keys.duplicated(keep=False))
    keys.iloc[tied] = stack.select(tied).map(_digest)
    _, first, codes = np.unique(pd.factorize(keys)[0], return_index=True, return_inverse=True)
    return first[codes]


def _size(layer: Layer) -> int:
    return layer.n_entries


def _digest(layer: Layer) -> str:
    parts = (layer.indptr, layer.indices, layer.weights, layer.missing_nodes, layer.missing_pairs)
    return blake2b(b"|".join(part.tobytes() for part in parts if part is not None)).hexdigest()

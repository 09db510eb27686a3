"""Eigenpairs of prepared layers, with their unobserved pairs filled in."""

import numpy as np
from scipy.sparse import csr_array

from laminet.core.factors import Factors
from laminet.core.observed import Observed
from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer

_FILLING_ROUNDS = 4
_NULL = 1e-5


def completion(observed: Observed, rank: int, seed: int = 0) -> Factors:
    """A model of this rank for the visible pairs, by filling the others from it in turn.

    Degrees fill them first, or the gaps themselves would be fitted as communities.
    """
    model, start = None, observed.counts[:, None]
    for _ in range(_FILLING_ROUNDS):
        pairs = top_eigenpairs(observed.completed(model), rank, seed=seed, start=start)
        model, start = Factors.symmetric(pairs.vectors, pairs.values), pairs.vectors
    return Factors.symmetric(pairs.vectors, pairs.values)


def completed(layer: Layer, rank: int, seed: int = 0) -> Layer:
    """The layer with each unobserved pair set to its `completion`, and none listed as missing."""
    if len(layer.missing_pairs) == 0:
        return layer
    observed, pairs = Observed.of(layer), tuple(layer.missing_pairs.T)
    values = observed.family.clip(completion(observed, rank, seed).entries(*pairs))
    guesses = csr_array((values, pairs), layer.shape, np.float32)
    whole = Layer.of(layer.matrix(np.float32) + guesses + guesses.T, symmetric=True)
    return Layer(whole.indptr, whole.indices, whole.weights, True, layer.missing_nodes)


def layer_eigenpairs(layer: Layer | Eigenpairs, rank: int, seed: int = 0) -> Eigenpairs:
    """The `rank` eigenpairs of largest magnitude, or as many of them as are not null."""
    if isinstance(layer, Eigenpairs):
        return layer.top(rank)
    whole = completed(layer, rank, seed)
    return without_null(top_eigenpairs(whole, rank, seed=seed, start=whole.degrees()[:, None]))


def without_null(pairs: Eigenpairs) -> Eigenpairs:
    """Drop eigenvalues of zero, whose vectors are arbitrary."""
    sizes = np.abs(pairs.values)
    return pairs.top(int((sizes > _NULL * sizes.max(initial=0)).sum()))

"""Eigenpairs of prepared layers, with their unobserved pairs filled in."""

import numpy as np
from scipy.sparse import csr_array

from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer

FILLING_ROUNDS = 4
_NULL = 1e-5


def completed(layer: Layer, rank: int, seed: int = 0) -> Layer:
    """The layer with each unobserved pair set to its value in a fit of this rank.

    Left at zero, such pairs would count as absent edges. The result lists none as missing.
    """
    if len(layer.missing_pairs) == 0:
        return layer
    rows, columns = layer.missing_pairs.T
    known = layer.matrix(np.float32)

    def filled(values: np.ndarray) -> Layer:
        guesses = csr_array((np.clip(values, 0, 1), (rows, columns)), layer.shape, np.float32)
        whole = Layer.of(known + guesses + guesses.T, symmetric=True)
        return Layer(whole.indptr, whole.indices, whole.weights, True, layer.missing_nodes)

    # Degrees come first, or the gaps themselves would be fitted as communities.
    n_partners = layer.n_nodes - len(layer.missing_nodes) - 1
    n_seen = n_partners - np.bincount(layer.missing_pairs.ravel(), minlength=layer.n_nodes)
    degrees = layer.degrees() * n_partners / np.maximum(n_seen, 1)
    guess = filled(degrees[rows] * degrees[columns] / (degrees.sum() or 1))
    for _ in range(FILLING_ROUNDS):
        guess = filled(top_eigenpairs(guess, rank, seed=seed).entries(rows, columns))
    return guess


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

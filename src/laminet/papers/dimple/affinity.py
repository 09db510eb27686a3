"""How alike layers are, from their eigenpairs alone. No vector of length n² ever exists."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import block_diag, csr_array

from laminet.core.completion import without_null
from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import Eigenpairs, centred
from laminet.linalg.threads import parallel_map
from laminet.network.layer import Layer

_CHUNK_COLUMNS = 96


def centred_eigenpairs(layer: Layer, n_communities: int, seed: int) -> Eigenpairs:
    """The best approximation of rank K - 1 to the centred layer, scaled to Frobenius norm 1."""
    pairs = without_null(top_eigenpairs(centred(layer), n_communities - 1, seed=seed))
    return Eigenpairs(pairs.values / (np.linalg.norm(pairs.values) or 1), pairs.vectors)


def projector(pairs: Eigenpairs) -> Eigenpairs:
    return Eigenpairs(np.ones(len(pairs.values)), pairs.vectors)


def inner_products(matrices: Sequence[Eigenpairs]) -> np.ndarray:
    """The Frobenius inner product of each two low-rank matrices: Σ_ab λ_ka λ_lb (u_ka · u_lb)²."""
    vectors = np.hstack([each.vectors for each in matrices], dtype=np.float32)
    values = csr_array(block_diag([each.values[:, None] for each in matrices]))

    def part(start: int) -> np.ndarray:
        chunk = slice(start, start + _CHUNK_COLUMNS)
        return (vectors[:, chunk].T @ vectors).astype(np.float64) ** 2 @ values

    starts = range(0, max(vectors.shape[1], 1), _CHUNK_COLUMNS)
    products = values.T @ np.vstack(list(parallel_map(part, starts)))
    return (products + products.T) / 2

"""Saving a blend from format 1 without its sources' edges, and putting them back from the network.

The sparse part is L = Σₛ cₛAₛ + Σₛ wₛGₛ ∘ V diag(d) Vᵀ, for sources Aₛ with unobserved pairs Gₛ,
known edge weights w and the blend's vectors V. That is linear in c and d, so a few more sums uᵀLu
than there are unknowns, for fixed random u, give both again. The spare sums check the sources.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, triu

from laminet.api.fitted import not_fitted
from laminet.network.layer import Layer
from laminet.results.blend import Blend

_SPARE_SUMS = 8


def with_sums(blend: Blend, n_sources: int) -> Blend:
    """The blend with what `restored` needs, for `n_sources` that lent edges."""
    is_described = blend.sums is not None or blend.edge_weights is not None
    if blend.lasting is None or blend.lasting.n_entries == 0 or is_described:
        return blend
    probes = _probes(len(blend.vectors), n_sources + len(blend.values) + _SPARE_SUMS)
    return replace(blend, sums=_sums(blend.lasting.matrix(), probes))


def restored(blend: Blend, sources: list[Layer], edge_weights: np.ndarray) -> Blend:
    """The blend with its sparse part. `sources` are those that lent edges, on the same rows."""
    if blend.sums is None:
        return blend
    shape = (len(blend.vectors),) * 2
    unobserved = csr_array(shape)
    for source, weight in zip(sources, edge_weights, strict=True):
        pairs = source.missing_pairs
        unobserved += csr_array((np.full(len(pairs), weight), tuple(pairs.T)), shape=shape)
    terms = [triu(source.matrix(), format="csr") for source in sources]
    terms += [csr_array(unobserved * v[:, None] * v) for v in blend.vectors.T]
    probes = _probes(shape[0], len(blend.sums))
    design = np.column_stack([_sums(term, probes) for term in terms])
    weights = np.linalg.lstsq(design, blend.sums)[0]
    # L was kept in single precision.
    if np.linalg.norm(design @ weights - blend.sums) > 1e-6 * np.linalg.norm(blend.sums):
        raise not_fitted("its sources do not give the fit's predictions")
    if blend.lasting is not None:
        return blend
    total = sum((weight * term for weight, term in zip(weights, terms, strict=True)), 0 * terms[0])
    return replace(blend, lasting=Layer.of(csr_array(total), symmetric=False))


def _probes(n_nodes: int, count: int) -> np.ndarray:
    """From the one generator whose stream NumPy promises never to change."""
    return np.random.RandomState(0).standard_normal((n_nodes, count))


def _sums(matrix: csr_array, probes: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", probes, matrix @ probes)

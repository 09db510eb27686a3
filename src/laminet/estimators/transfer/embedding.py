"""Each source's positions of the nodes. Nothing here sees the target, so all folds share it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from laminet.core.factors import Factors
from laminet.core.guided import guided_eigenpairs
from laminet.core.normalise import degree_scales, regularised, row_squares
from laminet.core.observed import Observed
from laminet.estimators.transfer.sources import Sources
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import ROUGH, THOROUGH, top_eigenpairs
from laminet.linalg.operators import scaled
from laminet.network.layer import Layer
from laminet.papers.tdcmm.method import Source

# With less weight, what many faint sources share would be lost under the noise in their degrees.
_LEAST_SIGNAL = 0.3


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Each source's node positions, divided by `scale` and nearly orthonormal."""

    scale: np.ndarray
    blocks: list[np.ndarray]


def embed(sources: Sources, ranks: Sequence[int], width: int, seed: int) -> Embeddings:
    """`width` directions of the sources' sum guide each one, which may be too sparse alone."""
    ones = np.ones(len(sources))
    scales = degree_scales(sources.degrees.sum(axis=0, dtype=np.float64))
    tolerance = THOROUGH if sources.is_sparse else ROUGH
    total = top_eigenpairs(scaled(sources.sum(ones), scales), width, seed=seed, tolerance=tolerance)
    guide = (total.vectors / scales[:, None]).astype(np.float32)
    scale = 1 / degree_scales(sources.mean_degrees(ones))
    blocks = sources.stack.map(_embedding, ranks, guide=guide, scale=scale, seed=seed)
    return Embeddings(scale, blocks)


def _embedding(
    source: Source, rank: int, guide: np.ndarray, scale: np.ndarray, seed: int
) -> np.ndarray:
    if isinstance(source, Layer):
        positions, reliability = _measured(source, rank, guide, seed)
    else:
        positions = source.vectors[:, :rank]
        reliability = np.ones(positions.shape[1])
    positions = positions / scale[:, None]
    positions = ratio(positions, np.linalg.norm(positions, axis=0))
    spreads, axes = np.linalg.eigh(positions.T @ positions)
    whitening = axes / np.sqrt(np.maximum(spreads, 1e-9)) @ axes.T
    return (positions @ (whitening * reliability)).astype(np.float32)


def _measured(
    layer: Layer, rank: int, guide: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's edges along the layer's best directions, and how much of that is signal."""
    if layer.n_entries == 0:
        return np.zeros((layer.n_nodes, rank)), np.zeros(rank)
    seen = Observed.of(layer)
    sizes = regularised(seen.degrees)
    scales = (seen.exposure > 0) / np.sqrt(sizes)
    operator = scaled(layer, scales)
    basis = orthonormal(guide * scales[:, None])
    fit, noise = guided_eigenpairs(operator, basis, row_squares(layer, scales), rank, seed)
    left = fit.vectors * fit.values
    responses = (
        operator @ fit.vectors
        + left
        - seen.mask.visible_product(Factors.symmetric(fit.vectors, fit.values), fit.vectors)
    )
    signal = 1 - ratio(np.array(noise), np.einsum("ik,ik->k", responses, responses))
    return responses * (scales * sizes)[:, None], np.sqrt(np.maximum(signal, _LEAST_SIGNAL))

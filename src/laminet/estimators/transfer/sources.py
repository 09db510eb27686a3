"""What the sources say about each node. Nothing here sees the target, so all folds share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laminet.core.factors import Factors
from laminet.core.guided import guided_eigenpairs
from laminet.core.normalise import row_squares
from laminet.core.observed import Observed
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import ROUGH, THOROUGH, top_eigenpairs
from laminet.linalg.operators import Implicit, scaled
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source

# Degrees are normalised after adding this share of their mean, so that leaves do not lead.
_REGULARISER = 0.25
# In a sum of sources with this mean degree, a direction near the noise holds 1% of the signal.
_AMPLE_DEGREE = 200
# With less weight, what many faint sources share would be lost under the noise in their degrees.
_LEAST_SIGNAL = 0.3


@dataclass(frozen=True, eq=False)
class Census:
    """Each source's degrees, and the nodes that it covers; both are sources by nodes."""

    degrees: np.ndarray
    covered: np.ndarray

    @cached_property
    def totals(self) -> np.ndarray:
        return self.degrees.sum(axis=1, dtype=np.float64)

    @cached_property
    def has_edge(self) -> np.ndarray:
        """Marks the nodes with an edge in any source."""
        return np.asarray(self.degrees.any(axis=0))

    @property
    def is_sparse(self) -> bool:
        """Whether a direction near the noise of the sources' sum is worth a thorough search."""
        return bool(self.totals.sum() < _AMPLE_DEGREE * self.degrees.shape[1])

    @property
    def equal_weights(self) -> np.ndarray:
        """Those of the mean of the sources that have an edge."""
        return (self.totals > 0) / np.count_nonzero(self.totals)

    def pooled(self, weights: np.ndarray) -> np.ndarray:
        """The weighted mean degree over the sources that cover each node."""
        single = weights.astype(np.float32)
        return ratio(single @ self.degrees, single @ self.covered).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Each source's node positions, divided by `scale` and nearly orthonormal."""

    census: Census
    scale: np.ndarray
    blocks: list[np.ndarray]


def take_census(sources: Stack[Source], n_nodes: int) -> Census:
    degrees = np.zeros((len(sources), n_nodes), np.float32)
    covered = np.zeros(degrees.shape, bool)
    for source, found in enumerate(sources.map(_degrees)):
        degrees[source], covered[source] = found
    return Census(degrees, covered)


def weighted_sum(sources: Stack[Source], weights: np.ndarray) -> Implicit:
    """The operator of the weighted sum. Sources with no weight are not visited."""
    used = np.flatnonzero(weights) if weights.any() else [0]
    chosen, factors = sources.select(used), weights[used].tolist()
    return Implicit(sources.n_nodes, lambda block: chosen.sum(_product, factors, block=block))


def pooled_directions(sources: Stack[Source], census: Census, rank: int, seed: int) -> np.ndarray:
    """Node positions in the sum of the sources, which shows what no sparse source shows alone."""
    degrees = census.degrees.sum(axis=0, dtype=np.float64)
    roots = np.sqrt(degrees + _REGULARISER * degrees.mean())
    total = scaled(weighted_sum(sources, np.ones(len(sources))), 1 / roots)
    tolerance = THOROUGH if census.is_sparse else ROUGH
    return top_eigenpairs(total, rank, seed=seed, tolerance=tolerance).vectors * roots[:, None]


def embed(
    sources: Stack[Source], census: Census, guide: np.ndarray, ranks: Sequence[int], seed: int
) -> Embeddings:
    degrees = census.pooled(np.ones(len(sources)))
    scale = np.sqrt(degrees + 0.1 * degrees.mean())
    blocks = sources.map(_embedding, ranks, guide=guide.astype(np.float32), scale=scale, seed=seed)
    return Embeddings(census, scale, blocks)


def _product(source: Source, weight: float, block: np.ndarray) -> np.ndarray:
    return weight * (source @ block)


def _degrees(source: Source) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(source, Layer):
        seen = Observed.of(source)
        return seen.full_degrees.astype(np.float32), seen.exposure > 0
    sums = source @ np.ones((source.shape[0], 1), np.float32)
    return np.maximum(sums[:, 0], 0), np.abs(source.vectors).sum(axis=1) > 0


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
    sizes = seen.degrees + _REGULARISER * seen.degrees.mean()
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

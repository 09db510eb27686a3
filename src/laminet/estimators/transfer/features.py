"""Weigh the sources by what their communities explain in the target, and pool them."""

from dataclasses import dataclass

import numpy as np

from laminet.core.observed import Observed
from laminet.estimators.transfer.embedding import Embeddings
from laminet.estimators.transfer.sources import Sources
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import top_eigenpairs

# A source with less than this share of the best one's weight adds more noise than signal.
_NEGLIGIBLE = 0.1
_COVERAGE_ROUNDS = 6
# The share of a source's positions taken as noise, which steadies nodes that few sources cover.
_BLOCK_NOISE = 0.3
_CHUNK = 50_000


@dataclass(frozen=True, eq=False)
class Features:
    """Node positions on which the weighted sources agree, strongest direction first."""

    sources: Sources
    scores: np.ndarray  # each source's communities in the target, as a multiple of chance
    weights: np.ndarray
    positions: np.ndarray
    noise: np.ndarray  # as a share of the variance of the target's own measurement
    known: np.ndarray  # the nodes about which the weighted sources say anything


def pool(target: Observed, sources: Sources, embeddings: Embeddings, width: int) -> Features:
    scores, weights = _relevance(target, sources, embeddings)
    used = np.flatnonzero(weights)
    blocks = [embeddings.blocks[source] for source in used]
    covered, shares = sources.covered[used], weights[used].astype(np.float32)
    positions = _consensus(blocks, shares, width)
    if not covered.all():
        positions = _filled(blocks, shares, covered, positions)
    sparseness = ratio(np.array(target.degrees.sum()), sources.totals[used]).astype(np.float32)
    noise = ratio((shares**2 * sparseness) @ covered, (shares @ covered) ** 2)
    known = sources.mean_degrees(weights) > 0
    return Features(sources, scores, weights, positions * embeddings.scale[:, None], noise, known)


def _relevance(
    target: Observed, sources: Sources, embeddings: Embeddings
) -> tuple[np.ndarray, np.ndarray]:
    """Scores and weights. Differences that chance could make are shrunk away."""
    counts = target.counts.astype(np.float32)
    sizes = counts / counts.mean() + embeddings.scale**2 / np.mean(embeddings.scale**2)
    rescale = (embeddings.scale / sizes).astype(np.float32)
    energy, chance = np.array(
        [
            _community_energy(target, block * rescale[:, None], counts * covered)
            for block, covered in zip(embeddings.blocks, sources.covered, strict=True)
        ]
    ).T
    chance = chance * np.average(target.dispersion, weights=counts)
    reach = np.array([counts @ covered for covered in sources.covered]) / counts.sum()
    usable = sources.totals > 0
    excess = ratio(energy - chance, reach**2)[usable]
    error = 4 * chance.mean() + 8 * np.maximum(excess, 0).mean()
    trust = max(1 - error / (excess.var() + 1e-12), 0)
    weights = np.zeros(len(energy))
    weights[usable] = np.maximum(excess.mean() + trust * (excess - excess.mean()), 0) + 1e-6
    weights[weights < _NEGLIGIBLE * weights.max()] = 0
    weights *= np.sqrt(ratio(sources.totals, sources.covered.sum(axis=1)))
    return ratio(energy, chance), weights / weights.sum()


def _community_energy(
    target: Observed, block: np.ndarray, counts: np.ndarray
) -> tuple[float, float]:
    """The target's squared size along a source's contrasts, and what sparse noise would give."""
    total = counts.sum()
    if total == 0:
        return 0.0, 0.0
    contrasts = block - counts @ block / total
    contrasts[counts == 0] = 0
    spreads, axes = np.linalg.eigh(contrasts.T * counts @ contrasts)
    # The flattest direction is the source's degrees, which say nothing of communities.
    kept = spreads > max(spreads[0], 1e-6 * spreads[-1], 1e-30)
    whitening = axes[:, kept] / np.sqrt(spreads[kept])
    core = whitening.T @ (contrasts.T @ (target.layer @ contrasts)) @ whitening
    return float(np.sum(core**2) * target.counts.sum()), float(len(core) * (len(core) + 1))


def _consensus(blocks: list[np.ndarray], weights: np.ndarray, width: int) -> np.ndarray:
    """The top eigenvectors of the weighted mean of the blocks' projectors."""
    roots = np.repeat(np.sqrt(weights), [block.shape[1] for block in blocks])
    n_nodes, width = len(blocks[0]), min(width, len(roots))

    def rows(start: int) -> np.ndarray:
        return np.hstack([block[start : start + _CHUNK] for block in blocks]) * roots

    if n_nodes < min(len(roots), _CHUNK):
        return top_eigenpairs(rows(0) @ rows(0).T, width).vectors
    starts = range(0, n_nodes, _CHUNK)
    gram = np.array([(chunk := rows(start)).T @ chunk for start in starts], np.float64).sum(axis=0)
    axes = top_eigenpairs(gram, width).vectors.astype(np.float32)
    return np.vstack([rows(start) @ axes for start in starts]).astype(np.float64)


def _filled(
    blocks: list[np.ndarray], weights: np.ndarray, covered: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """Alternating least squares, so that a node's position rests on the sources that cover it."""
    for _ in range(_COVERAGE_ROUNDS):
        basis = orthonormal(positions)
        width = basis.shape[1]
        evidence, squares = np.zeros_like(basis), []
        for block, weight, rows in zip(blocks, weights, covered, strict=True):
            gram = basis[rows].T @ basis[rows] + 0.01 * rows.mean() * np.eye(width)
            loadings = np.linalg.solve(gram, basis.T @ block) * np.sqrt(rows.mean())
            evidence += weight * np.sqrt(rows.mean()) * block @ loadings.T
            squares.append(weight * loadings @ loadings.T)
        ridge = _BLOCK_NOISE * (weights @ weights) * np.eye(width)
        precision = np.tensordot(covered.T, np.array(squares), 1) + ridge
        positions = np.linalg.solve(precision, evidence[:, :, None])[:, :, 0]
    fitted = positions @ np.linalg.cholesky(np.sum(squares, axis=0) + ridge)
    return fitted @ top_eigenpairs(fitted.T @ fitted, width).vectors

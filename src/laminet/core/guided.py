"""A layer's eigenpairs within directions that it did not choose, such as those of related layers.

Noise of variance σ² reaches 2σ√n in the whole space, but only 2σ√p within p fixed directions, so
a guide shows structure that the layer alone would hide. Throughout, `operator` is a normalised
layer, `squares` has the sum of squares of each of its rows, and `guide` is orthonormal.
"""

import numpy as np

from laminet.core.noise import noise_edge, without_noise
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import ROUGH, eigenpairs_within, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Operator

# No fit is believed to leave less than this share of a row's sum of squares.
_LEAST_NOISE = 0.05
# A vector is localised if its inverse participation ratio is this many times an even vector's.
_LOCALISED = 15
# A guide holds all of a layer if K squared eigenvalues in it exceed the first multiple of a row's
# noise, and what escapes stays under the second. The layer then needs no eigenproblem of its own.
_STRONG, _CONTAINED = 2.0, 1.2


def unexplained(pairs: Eigenpairs, squares: np.ndarray) -> np.ndarray:
    """The noise variance vᵢ of each row: what the eigenpairs leave of its sum of squares."""
    return np.maximum(squares - pairs.vectors**2 @ pairs.values**2, _LEAST_NOISE * squares)


def row_noise(variances: np.ndarray) -> float:
    """The mean variance of the rows that have any, which is nσ²."""
    return float(variances.sum() / max(np.count_nonzero(variances), 1)) + 1e-12


def shrunk_values(pairs: Eigenpairs, variances: np.ndarray) -> np.ndarray:
    """A layer's own top eigenvalues under the shrinkage that is best for squared error: the signal
    times the squared cosine of its vector (Gavish and Donoho 2017). It is 0 within the noise."""
    values, shares = pairs.values, pairs.vectors**2
    # In a very sparse layer, noise puts a vector on a few rows, and then seems to explain them.
    participation = np.sum(shares**2, axis=0)
    local = variances @ shares + values**2 * participation
    noise = np.maximum(local * (participation * len(shares) > _LOCALISED), row_noise(variances))
    signal = without_noise(values, 2 * np.sqrt(noise))
    return np.where(values**2 > 4 * noise, signal - noise / signal, 0)


def noise_within(pairs: Eigenpairs, variances: np.ndarray) -> np.ndarray:
    """The edge of the noise for each of a layer's eigenpairs within a guide.

    Entry (i, j) has variance vᵢvⱼ / Σv. If the k-th eigenvalue is noise, it is the largest in the
    dimensions that the first k - 1 leave.
    """
    entries = (variances @ pairs.vectors**2) ** 2 / (variances.sum() + 1e-300)
    return noise_edge(entries, np.arange(len(entries), 0, -1))


def shown_within(operator: Operator, guide: np.ndarray, squares: np.ndarray) -> Eigenpairs:
    """The first eigenpair within the guide, and the others that stand above the noise there."""
    pairs = eigenpairs_within(operator, guide)
    shown = np.abs(pairs.values) > noise_within(pairs, unexplained(pairs, squares))
    shown[0] = True
    return Eigenpairs(pairs.values[shown], pairs.vectors[:, shown])


def guided_eigenpairs(
    operator: Operator, guide: np.ndarray, squares: np.ndarray, rank: int, seed: int
) -> tuple[Eigenpairs, float]:
    """The layer as measured within the guide and, outside it, only what stands above the noise;
    and its `row_noise`."""
    image = operator @ guide
    within = guide.T @ image
    inner = top_eigenpairs((within + within.T) / 2, min(rank, len(within)))
    pairs = Eigenpairs(inner.values, guide @ inner.vectors)
    noise = row_noise(unexplained(pairs, squares))
    escaped = np.diag(inner.vectors.T @ (image.T @ image) @ inner.vectors) - inner.values**2
    if np.sum(inner.values**2 > _STRONG * noise) == rank and escaped.max() < _CONTAINED * noise:
        return pairs, noise
    # What is faint in a layer, and is not in the guide, would be of little use to another.
    own = top_eigenpairs(operator, rank, seed=seed, tolerance=ROUGH, start=image @ inner.vectors)
    variances, inside = unexplained(own, squares), guide.T @ own.vectors
    outside = orthonormal(own.vectors - guide @ inside, floor=1e-8)
    coordinates = np.vstack([inside, outside.T @ own.vectors])
    core = coordinates * (shrunk_values(own, variances) + 1e-3 * own.values) @ coordinates.T
    core[: len(within), : len(within)] = within
    inner = top_eigenpairs((core + core.T) / 2, rank)
    directions = guide @ inner.vectors[: len(within)] + outside @ inner.vectors[len(within) :]
    return Eigenpairs(inner.values, directions), row_noise(variances)

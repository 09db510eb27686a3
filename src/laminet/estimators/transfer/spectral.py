"""A layer's leading directions, steadied by a guide that related layers provide."""

from typing import NamedTuple

import numpy as np

from laminet.linalg.eigen import ROUGH, THOROUGH, eigenpairs_within, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Operator

# The square of the edge of the semicircle law, over the noise variance.
_EDGE = 4.0
# A vector is on a few rows if they amount to less than one in this many.
_FEW = 15
# Standard errors by which a direction must clear the largest that noise would give.
_MARGIN = 1.0
# A guide holds all of a layer if K squared eigenvalues in it exceed the first multiple of the
# noise, and what escapes stays under the second. The layer then needs no eigenproblem of its own.
_STRONG, _CONTAINED = 2.0, 1.2


class Spectrum(NamedTuple):
    """The top eigenpairs of a normalised layer, and the noise variance of each of its rows."""

    pairs: Eigenpairs
    variances: np.ndarray

    @property
    def noise(self) -> float:
        return float(self.variances.sum() / max(np.count_nonzero(self.variances), 1)) + 1e-12

    @property
    def shrunk(self) -> np.ndarray:
        """The eigenvalues under the shrinkage that is optimal for a spiked matrix: 0 in noise."""
        values, shares = self.pairs.values, self.pairs.vectors**2
        # In a very sparse layer, noise puts a vector on a few rows, and then seems to explain them.
        crowding = np.sum(shares**2, axis=0)
        local = (self.variances @ shares + values**2 * crowding) * (crowding * len(shares) > _FEW)
        noise = np.maximum(local, self.noise)
        return np.sign(values) * np.sqrt(np.maximum(values**2 - _EDGE * noise, 0))


def spectrum(
    operator: Operator, squares: np.ndarray, rank: int, seed: int, tolerance: float = THOROUGH
) -> Spectrum:
    """`squares` holds the sum of squares of each row of `operator`."""
    pairs = top_eigenpairs(operator, rank, seed=seed, tolerance=tolerance)
    return Spectrum(pairs, unexplained(pairs, squares))


def unexplained(pairs: Eigenpairs, squares: np.ndarray) -> np.ndarray:
    """What the eigenpairs leave of each row's sum of squares."""
    return np.maximum(squares - pairs.vectors**2 @ pairs.values**2, 0.05 * squares)


def shown_within(operator: Operator, guide: np.ndarray, squares: np.ndarray) -> Eigenpairs:
    """The first eigenpair within the orthonormal `guide`, and any others that stand out there.

    A layer did not choose the guide, so noise is far smaller in it than in the whole space.
    """
    pairs = eigenpairs_within(operator, guide)
    variances = unexplained(pairs, squares)
    errors = np.sqrt(2 / variances.sum()) * (variances @ pairs.vectors**2)
    shown = np.abs(pairs.values) > (np.sqrt(2 * len(errors)) + _MARGIN) * errors
    shown[0] = True
    return Eigenpairs(pairs.values[shown], pairs.vectors[:, shown])


def guided(
    operator: Operator, squares: np.ndarray, guide: np.ndarray, rank: int, seed: int
) -> Spectrum:
    """The layer as measured within the orthonormal `guide`, and outside it only what stands out."""
    image = operator @ guide
    within = guide.T @ image
    inner = top_eigenpairs((within + within.T) / 2, min(rank, len(within)))
    pairs = Eigenpairs(inner.values, guide @ inner.vectors)
    found = Spectrum(pairs, unexplained(pairs, squares))
    escaped = np.diag(inner.vectors.T @ (image.T @ image) @ inner.vectors) - inner.values**2
    is_strong = np.sum(inner.values**2 > _STRONG * found.noise) == rank
    if is_strong and escaped.max() < _CONTAINED * found.noise:
        return found
    # What is faint in a source, and is not in the guide, would be of little use to a target.
    own = spectrum(operator, squares, rank, seed, ROUGH)
    inside = guide.T @ own.pairs.vectors
    outside = orthonormal(own.pairs.vectors - guide @ inside, floor=1e-8)
    coordinates = np.vstack([inside, outside.T @ own.pairs.vectors])
    core = coordinates * (own.shrunk + 1e-3 * own.pairs.values) @ coordinates.T
    core[: len(within), : len(within)] = within
    inner = top_eigenpairs((core + core.T) / 2, rank)
    directions = guide @ inner.vectors[: len(within)] + outside @ inner.vectors[len(within) :]
    return Spectrum(Eigenpairs(inner.values, directions), own.variances)


def orthonormal(columns: np.ndarray, floor: float | None = None) -> np.ndarray:
    """A basis of the columns' span, without directions whose squared length is under `floor`."""
    spreads, axes = np.linalg.eigh(columns.T @ columns)
    kept = spreads > (floor or 1e-9 * spreads.max(initial=0))
    return columns @ (axes[:, kept] / np.sqrt(spreads[kept]))


def in_sequence(gram: np.ndarray) -> np.ndarray:
    """The triangle that makes columns with this Gram matrix orthonormal, earliest first.

    A column that earlier ones already span comes out with almost no length.
    """
    lengths = np.sqrt(np.diag(gram)) + 1e-150
    cosines = gram / lengths / lengths[:, None] + 1e-8 * np.eye(len(gram))
    return np.linalg.inv(np.linalg.cholesky(cosines)).T / lengths[:, None]

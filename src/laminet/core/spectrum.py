"""The leading eigenpairs of a degree-normalised network, and the noise that they leave."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laminet.linalg.eigen import THOROUGH, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Operator, scaled

# The share of the mean degree added to each degree, so that no eigenvector sits on a few leaves.
_REGULARISER = 0.25
_PROBES, _EXACT_NODES = 8, 500
_LARGE, _FIRST_TOLERANCE = 4_000, 0.05


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenpairs, by magnitude, of L = S A S for the diagonal matrix S of `scales`."""

    values: np.ndarray
    vectors: np.ndarray
    degrees: np.ndarray
    scales: np.ndarray
    remainder: float  # the sum of the squares of all other eigenvalues
    poisson: np.ndarray  # the variance in each row of L, if an entry of A had its mean as variance

    def fit(self, rank: int) -> Eigenpairs:
        """The model of this rank for A itself, whose vectors are therefore not orthonormal."""
        return Eigenpairs(self.values[:rank], self.vectors[:, :rank] / self.scales[:, None])

    def residual(self, rank: int) -> float:
        """What a model of this rank leaves of the sum of the squared entries."""
        return self.remainder + float(np.sum(self.values[rank:] ** 2))

    def dispersion(self, rank: int) -> float:
        """An entry's variance over its mean: near 1 if sparse and binary, and 0 without noise."""
        size = len(self.degrees)
        return self.residual(rank) * size / max(size - rank, 1) / self.poisson.sum()

    def noise_edge(self, rank: int) -> float:
        """The largest eigenvalue that noise alone would give, if the model had this rank.

        It is the edge of the semicircle law, less the part that a tree-like graph does not reach.
        """
        typical = np.mean(self.poisson**2) / np.mean(self.poisson)
        variance = self.dispersion(rank) * max(typical, self._noisiest(rank))
        sparsity = min(variance / self.values[0] ** 2, 0.5)
        return 2 * float(np.sqrt(variance * (1 - sparsity)))

    def _noisiest(self, rank: int) -> float:
        """The top eigenvalue of the fitted variances, which a small, separate community raises."""
        core = self.values[:rank, None] * self._overlaps[:rank, :rank]
        return float(np.linalg.eigvals(core).real.max())

    @cached_property
    def _overlaps(self) -> np.ndarray:
        rows = self.scales[:, None] * self.vectors
        return rows.T @ rows

    def margin(self, rank: int) -> float:
        """The share by which noise can pass its edge, which falls as n^(-2/3) (Tracy and Widom).

        Communities that barely touch each have noise of their own, and n is then the size of one.
        """
        n_blocks = np.sum((self.values[:rank] / self.values[0]) ** 2)
        return 0.01 + 1.9 * float(len(self.degrees) / n_blocks) ** (-2 / 3)

    def n_signals(self, rank: int) -> int:
        """How many of the eigenvalues stand out from the noise that a model of this rank leaves."""
        return int(np.sum(np.abs(self.values) > (1 + self.margin(rank)) * self.noise_edge(rank)))


def regularised_spectrum(operator: Operator, count: int, seed: int, n_wanted: int = 0) -> Spectrum:
    """At most `count` eigenpairs. Every row of the operator must hold something.

    A large operator is searched thoroughly only if fewer than `n_wanted`, by default all, stand
    above the noise at first.
    """
    size, count = operator.shape[0], min(count, operator.shape[0])
    degrees = row_sums(operator)
    # A row of a low-rank estimate can sum to less than nothing.
    degrees = np.maximum(degrees, 1e-9 * np.abs(degrees).mean())
    scales = (degrees + _REGULARISER * degrees.mean()) ** -0.5
    normalised, probes = scaled(operator, scales), _probes(size, seed)
    images = normalised @ probes
    poisson = np.abs(scales * (normalised @ scales[:, None])[:, 0])

    def solved(tolerance: float, start: np.ndarray | None = None) -> Spectrum:
        pairs = top_eigenpairs(normalised, count, seed=seed, tolerance=tolerance, start=start)
        remainder = np.sum((images - pairs @ probes) ** 2, dtype=np.float64)
        return Spectrum(pairs.values, pairs.vectors, degrees, scales, float(remainder), poisson)

    if size < _LARGE:
        return solved(THOROUGH)
    first, rank = solved(_FIRST_TOLERANCE), min(n_wanted or count, count)
    return first if first.n_signals(rank) >= rank else solved(THOROUGH, first.vectors)


def row_sums(operator: Operator) -> np.ndarray:
    return np.asarray(operator @ np.ones((operator.shape[0], 1)), np.float64)[:, 0]


def _probes(size: int, seed: int) -> np.ndarray:
    """Columns Z with ZZᵀ = I, exactly or on average, so that ‖MZ‖ measures ‖M‖."""
    if size <= _EXACT_NODES:
        return np.eye(size)
    signs = np.random.default_rng(seed).integers(2, size=(size, _PROBES), dtype=np.int8) * 2 - 1
    return signs * np.float32(_PROBES**-0.5)

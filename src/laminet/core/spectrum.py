"""The leading eigenpairs of a degree-normalised network, and the noise that they leave."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laminet.core.noise import noise_edge
from laminet.core.normalise import degree_scales
from laminet.linalg.eigen import THOROUGH, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Operator, scaled

# In a large sparse layer the noise passes its edge by up to this share, which does not fade with n.
EDGE_ERROR = 0.01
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
        """Where the bulk of the noise ends, if the model had this rank.

        It is the edge of the semicircle law, less the part that a tree-like graph does not reach.
        """
        typical = np.mean(self.poisson**2) / np.mean(self.poisson)
        variance = self.dispersion(rank) * max(typical, self._noisiest[rank - 1])
        sparsity = min(variance / self.values[0] ** 2, 0.5)
        return 2 * float(np.sqrt(variance * (1 - sparsity)))

    @cached_property
    def _noisiest(self) -> np.ndarray:
        """By rank, the top eigenvalue of the fitted variances, which a small community raises."""
        rows, count = self.scales[:, None] * self.vectors, len(self.values)
        core = self.values[:, None] * (rows.T @ rows)
        ranks = np.unique(np.geomspace(1, count, 16).round()).astype(int)
        tops = [np.linalg.eigvals(core[:rank, :rank]).real.max() for rank in ranks]
        return np.interp(np.arange(1, count + 1), ranks, tops)

    def margin(self, rank: int) -> float:
        """The share by which noise can pass that edge.

        Communities that barely touch each have noise of their own, on the nodes of just one.
        """
        size = len(self.degrees) / np.sum((self.values[:rank] / self.values[0]) ** 2)
        return float(noise_edge(1 / size, size) / 2 - 1 + EDGE_ERROR)

    def n_signals(self, rank: int) -> int:
        """How many of the eigenvalues stand out from the noise that a model of this rank leaves."""
        return int(np.sum(np.abs(self.values) > (1 + self.margin(rank)) * self.noise_edge(rank)))


def regularised_spectrum(
    operator: Operator, count: int, seed: int, n_wanted: int = 0, start: np.ndarray | None = None
) -> Spectrum:
    """At most `count` eigenpairs. Every row of the operator must hold something.

    A large operator is searched thoroughly only if fewer than `n_wanted`, by default all, stand
    above the noise at first.
    """
    size, count = operator.shape[0], min(count, operator.shape[0])
    degrees = row_sums(operator)
    # A row of a low-rank estimate can sum to less than nothing.
    degrees = np.maximum(degrees, 1e-9 * np.abs(degrees).mean())
    scales = degree_scales(degrees)
    normalised, probes = scaled(operator, scales), _probes(size, seed)
    images = normalised @ probes
    poisson = np.abs(scales * (normalised @ scales[:, None])[:, 0])

    def solved(tolerance: float, start: np.ndarray | None) -> Spectrum:
        pairs = top_eigenpairs(normalised, count, seed=seed, tolerance=tolerance, start=start)
        remainder = np.sum((images - pairs @ probes) ** 2, dtype=np.float64)
        return Spectrum(pairs.values, pairs.vectors, degrees, scales, float(remainder), poisson)

    if size < _LARGE:
        return solved(THOROUGH, start)
    first, rank = solved(_FIRST_TOLERANCE, start), min(n_wanted or count, count)
    return first if first.n_signals(rank) >= rank else solved(THOROUGH, first.vectors)


def row_sums(operator: Operator) -> np.ndarray:
    return np.asarray(operator @ np.ones((operator.shape[0], 1)), np.float64)[:, 0]


def _probes(size: int, seed: int) -> np.ndarray:
    """Columns Z with ZZᵀ = I, exactly or on average, so that ‖MZ‖ measures ‖M‖."""
    if size <= _EXACT_NODES:
        return np.eye(size)
    signs = np.random.default_rng(seed).integers(2, size=(size, _PROBES), dtype=np.int8) * 2 - 1
    return signs * np.float32(_PROBES**-0.5)

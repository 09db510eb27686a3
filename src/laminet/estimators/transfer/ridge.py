"""Least squares with one weight for each source, held near equal unless the data object."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

_STRENGTHS = 10.0 ** np.arange(4, -4, -1)
# Deviance that unequal weights, and then any weight at all, must save beyond their own cost.
_UNEQUAL, _ANY = 2.0, 10.0
_BOUNDS_WORTH = 10


class Normal(NamedTuple):
    """XᵀX, Xᵀy and yᵀy, and how many independent observations they are worth."""

    gram: np.ndarray
    cross: np.ndarray
    total: float
    size: float

    def deviance(self, penalised: np.ndarray, weights: np.ndarray) -> float:
        left = self.total - 2 * self.cross @ weights + weights @ penalised @ weights
        return float(self.size * np.log(max(left, 1e-9 * self.total, 1e-300)))


def source_weights(normal: Normal, n_free: int, *, convex: bool) -> np.ndarray:
    """After `n_free` columns come the sources, which get 0 unless they earn their place.

    The ridge is chosen by marginal likelihood. Convex weights are non-negative, with a sum of at
    most 1.
    """
    size, solve = len(normal.cross), _convex_solve if convex else np.linalg.solve
    gram = normal.gram + (1e-9 * np.trace(normal.gram) / size + 1e-100) * np.eye(size)
    without = np.zeros(size)
    without[:n_free] = solve(gram[:n_free, :n_free], normal.cross[:n_free])
    if size == n_free:
        return without
    # Unpenalised weights use up observations, or more sources than those would fit them all.
    normal = normal._replace(size=max(normal.size - n_free - 1, 0))
    ridge, cost = _best_ridge(normal, gram, size - n_free)
    saved = normal.deviance(gram, without) - normal.deviance(
        gram + ridge, solve(gram + ridge, normal.cross)
    )
    if saved <= cost + _ANY:
        return without
    # Bounds regularise too, and the marginal likelihood does not know of them.
    return solve(gram + ridge / (_BOUNDS_WORTH if convex else 1), normal.cross)


def _best_ridge(normal: Normal, gram: np.ndarray, n_sources: int) -> tuple[np.ndarray, float]:
    """The penalty to add to the Gram matrix, and the deviance that its freedom costs."""
    spread = np.zeros_like(gram)
    spread[-n_sources:, -n_sources:] = np.eye(n_sources) - 1 / n_sources
    unit = np.sum(spread * gram) / max(n_sources - 1, 1)
    options = [gram + strength * unit * spread for strength in _STRENGTHS]
    volumes = np.linalg.slogdet(options).logabsdet - (n_sources - 1) * np.log(_STRENGTHS)
    costs = volumes - volumes[0] + _UNEQUAL * (_STRENGTHS[0] > _STRENGTHS)
    misfits = [normal.deviance(each, np.linalg.solve(each, normal.cross)) for each in options]
    best = np.argmin(costs + misfits)
    return options[best] - gram, float(costs[best])


def _convex_solve(gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """A slack weight and one heavy equation turn the bound on the sum into plain NNLS."""
    scale = np.trace(gram) / len(gram)
    lower = np.linalg.cholesky(gram / scale)
    design = np.vstack([np.pad(lower.T, ((0, 0), (0, 1))), np.full(len(gram) + 1, 100.0)])
    wanted = np.append(solve_triangular(lower, cross / scale, lower=True), 100.0)
    weights = nnls(design, wanted, maxiter=30 * len(design))[0][:-1]
    return weights / max(weights.sum(), 1)

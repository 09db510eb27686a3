"""Least squares with one weight for each source, held near a prior unless the data object."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

_STRENGTHS = 10.0 ** np.arange(4, -4, -1)
# Deviance that leaving the prior, or having any weight at all, must save beyond its own cost.
_CLEAR = 10.0


class Normal(NamedTuple):
    """XᵀX, Xᵀy and yᵀy, and how many independent observations they are worth."""

    gram: np.ndarray
    cross: np.ndarray
    total: float
    size: float

    def deviance(self, penalised: np.ndarray, weights: np.ndarray) -> float:
        left = self.total - 2 * self.cross @ weights + weights @ penalised @ weights
        return float(self.size * np.log(max(left, 1e-9 * self.total, 1e-300)))


def source_weights(normal: Normal, prior: np.ndarray, *, convex: bool) -> np.ndarray:
    """The last columns are the sources, which get 0 unless they earn their place.

    A ridge, chosen by marginal likelihood, holds them near the proportions of `prior`. Convex
    weights are non-negative, with a sum of at most 1.
    """
    size, solve = len(normal.cross), _convex_solve if convex else np.linalg.solve
    n_free = size - len(prior)
    gram = normal.gram + (1e-9 * np.trace(normal.gram) / size + 1e-100) * np.eye(size)
    without = np.zeros(size)
    without[:n_free] = solve(gram[:n_free, :n_free], normal.cross[:n_free])
    if size == n_free:
        return without
    # Unpenalised weights use up observations, or more sources than those would fit them all.
    normal = normal._replace(size=max(normal.size - n_free - 1, 0))
    ridge, cost = _best_ridge(normal, gram, prior / prior.sum())
    weights = solve(gram + ridge, normal.cross)
    saved = normal.deviance(gram, without) - normal.deviance(gram + ridge, weights)
    return weights if saved > cost + _CLEAR else without


def _best_ridge(normal: Normal, gram: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, float]:
    """The penalty to add to the Gram matrix, and the deviance that its freedom costs."""
    n_sources, spread = len(prior), np.zeros_like(gram)
    # Σ (wₛ - πₛ Σw)² / πₛ, whose inverse is the multinomial covariance.
    spread[-n_sources:, -n_sources:] = (np.diag(1 / prior) - 1) / n_sources
    covariance = n_sources * (np.diag(prior) - np.outer(prior, prior))
    unit = np.sum(covariance * gram[-n_sources:, -n_sources:]) / max(n_sources - 1, 1)
    options = [gram + strength * unit * spread for strength in _STRENGTHS]
    volumes = np.linalg.slogdet(options).logabsdet - (n_sources - 1) * np.log(_STRENGTHS)
    costs = volumes - volumes[0] + _CLEAR * (_STRENGTHS[0] > _STRENGTHS)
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

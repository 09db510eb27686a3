"""Π, θ and P from the share of each node's edges that it owes to each community."""

import numpy as np

from laminet.core.dcmm import Dcmm

# Directions in which the shares hardly vary say nothing of P, and must not be magnified.
_LEAST_SPREAD = 0.01
# A bipartite block has nothing on P's diagonal to scale by.
_LEAST_DIAGONAL = 0.15


def vertices_of(
    shares: np.ndarray, variances: np.ndarray, points: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """Where a pure node of each community would lie, from the posterior of each node's shares.

    A regression on the true shares needs their second moment, which exceeds that of their
    posterior means by the posterior covariance.
    """
    weights = degrees / degrees.sum()
    moments = (shares.T * weights) @ shares + _covariance(weights @ variances)
    centre = weights @ points
    return centre + _inverse(moments) @ (shares.T * weights) @ (points - centre)


def affinities(
    shares: np.ndarray, variances: np.ndarray, around: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """B in Hᵢⱼ = dᵢdⱼ wᵢᵀBwⱼ / Σd, from posterior means w and their means `around` each node.

    E[aroundᵢ] = wᵢᵀBC, where C is the second moment of the posterior means.
    """
    weights = degrees / degrees.sum()
    vertices = vertices_of(shares, variances, around - weights @ around, degrees)
    contrast = vertices @ _inverse((shares.T * weights) @ shares)
    return np.maximum(1 + (contrast + contrast.T) / 2, 0)


def _covariance(variances: np.ndarray) -> np.ndarray:
    """A covariance of shares, whose rows sum to 0, with about this diagonal."""
    inflated = variances * len(variances) / (len(variances) - 1) + 1e-30
    return np.diag(inflated) - np.outer(inflated, inflated) / inflated.sum()


def _inverse(moments: np.ndarray) -> np.ndarray:
    roots = np.sqrt(moments.sum(axis=1) + 1e-12)
    spreads, axes = np.linalg.eigh(moments / roots / roots[:, None])
    axes = axes / roots[:, None]
    return (axes / np.maximum(spreads, _LEAST_SPREAD)) @ axes.T


def dcmm_of(shares: np.ndarray, blocks: np.ndarray, degrees: np.ndarray, dispersion: float) -> Dcmm:
    """Rescale so that P has a unit diagonal, which is what makes Π unique."""
    lengths = np.sqrt(np.maximum(np.diag(blocks), _LEAST_DIAGONAL * blocks.max(axis=1) + 1e-12))
    totals = shares @ lengths
    reach = shares @ (blocks @ (degrees @ shares)) / degrees.sum()
    per_degree = totals / np.sqrt(degrees.sum() * np.maximum(reach, 0.1))
    theta = _shrunk(degrees * per_degree, dispersion * per_degree)
    return Dcmm(shares * lengths / totals[:, None], theta, blocks / lengths / lengths[:, None])


def _shrunk(theta: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    """James-Stein on the square roots, where the noise of a count is even."""
    roots, noise = np.sqrt(theta), dispersions / 4
    signal = max(roots.var() - noise.mean(), 0) + 1e-30
    roots = roots.mean() + signal / (signal + noise) * (roots - roots.mean())
    return roots**2 * theta.sum() / np.sum(roots**2)

"""How far memberships may be from the truth, and how sure that leaves each node's label."""

import numpy as np
from scipy.special import ndtr, softmax

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.core.observed import Observed
from laminet.core.posterior.passing import Belief, measure
from laminet.linalg.arithmetic import ratio, row_totals
from laminet.linalg.operators import Eigenpairs


def confidence(memberships: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The probability that each node's largest membership is truly its largest. NaN stays NaN.

    Its lead over each other community is taken as Gaussian, and the odds against it are added up.
    Memberships sum to 1, so an error in the largest falls on the others as their variances do.
    """
    nodes, labels = np.arange(len(memberships)), np.nan_to_num(memberships).argmax(axis=1)
    own = variances[nodes, labels, None]
    covariances = -own * ratio(variances, row_totals(variances) - own)
    leads = memberships[nodes, labels, None] - memberships
    scores = leads / np.sqrt(own + variances - 2 * covariances + 1e-12)
    # No lead is negative, and the odds of the largest against itself are 1.
    tails = ndtr(-scores)
    return 1 / row_totals(tails / (1 - tails))[:, 0]


def membership_variances(
    model: Dcmm, spreads: np.ndarray | Factors, axes: np.ndarray
) -> np.ndarray:
    """The delta method for π = l / Σl, where row i of the loadings ΘΠ has the covariance
    `axes`ᵀ diag(`spreads`[i]) `axes`."""
    total, shares = axes.sum(axis=1, keepdims=True), model.memberships
    squares, products = spreads @ axes**2, spreads @ (axes * total)
    variances = squares - 2 * shares * products + shares**2 * (spreads @ total**2)
    return ratio(np.maximum(variances, 0), model.degrees[:, None] ** 2)


def sampling_confidence(observed: Observed, model: Dcmm) -> np.ndarray:
    """For an estimate with no posterior: each membership is as far from the truth as a weighted
    least-squares fit to the node's own edges would be, or as from that fit if that is more."""
    weights, exposure, zeros = ratio(1.0, model.degrees), observed.exposure, 0 * model.loadings
    if not weights @ observed.counts:
        return confidence(model.memberships, zeros + 1)
    belief = Belief(
        model.factors, weights, model.degrees, 0 * weights, zeros, zeros, zeros.shape[1]
    )
    found, sent = measure(observed, belief), belief.messages * exposure[:, None]
    to_loadings = np.linalg.pinv(model.connectivity @ model.loadings.T @ sent, 1e-9)
    axes = belief.messages @ to_loadings * np.sqrt(exposure)[:, None]
    variances = found.dispersion * membership_variances(model, model.factors, axes)
    misses = membership_steps(model, (found.sums - model.factors @ sent) @ to_loadings)
    variances = np.maximum(ratio(variances, exposure[:, None]), misses**2)
    return confidence(model.memberships, np.where(exposure[:, None] > 0, variances, 1))


def membership_steps(model: Dcmm, steps: np.ndarray) -> np.ndarray:
    """How far small `steps` in the loadings ΘΠ move the memberships."""
    return ratio(steps - model.memberships * steps.sum(axis=1)[:, None], model.degrees[:, None])


def edge_support(
    shares: np.ndarray, blocks: np.ndarray, counts: np.ndarray, dispersion: float
) -> np.ndarray:
    """The posterior of each community, if nodes were pure and their `counts` of edges into the
    communities multinomial (Amini and others 2013). A Gaussian makes too much of a few edges."""
    edges = row_totals(counts)[:, 0]
    masses = edges @ shares + 1e-12
    expected = np.outer(masses, masses) / masses.sum()
    profiles = (blocks * expected + 1) / (expected + 1) @ (shares.T * edges @ shares) + 1e-12
    profiles /= profiles.sum(axis=1, keepdims=True)
    logs = np.maximum(counts, 0) @ np.log(profiles).T / dispersion
    return softmax(logs + np.log(shares.sum(axis=0) + 1), axis=1)


def subspace_stability(
    pairs: Eigenpairs, scales: np.ndarray, dispersion: float, rank: int
) -> np.ndarray:
    """The share of each node's position that another draw would leave in the top eigenvectors.

    A real network has more structure than K communities. Where the K-th eigenvalue and the next
    are within their noise of each other, it is chance which of their divisions a fit describes.
    `pairs` are those of the network with its rows and columns multiplied by `scales`.
    """
    if len(pairs.values) <= rank:
        return np.ones(len(scales))
    sizes, squares = np.abs(pairs.values), pairs.vectors**2
    # To first order Var(λ) = 2 Σ Var(Lᵢⱼ) uᵢ² uⱼ².
    scaled = squares * scales[:, None]
    variances = 2 * dispersion * np.abs(pairs.values @ (pairs.vectors.T @ scaled) ** 2) + 1e-24
    rivals = np.where(np.arange(len(sizes)) < rank, rank, rank - 1)
    swaps = ndtr(-np.abs(sizes - sizes[rivals]) / np.sqrt(variances + variances[rivals]))
    return 1 - ratio(squares @ swaps, row_totals(squares)[:, 0])

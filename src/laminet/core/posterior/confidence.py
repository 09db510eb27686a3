"""How far memberships may be from the truth, and how sure that leaves each node's label."""

import numpy as np
from scipy.special import ndtr, softmax

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.core.observed import Observed
from laminet.core.posterior.passing import Belief, measure
from laminet.linalg.arithmetic import ratio, row_totals
from laminet.linalg.operators import Eigenpairs


def confidence(
    memberships: np.ndarray, variances: np.ndarray, labels: np.ndarray | None = None
) -> np.ndarray:
    """The probability that each node's label, by default its largest membership, is truly its
    largest. NaN stays NaN.

    Its lead over each other community is taken as Gaussian, and the odds against it are added up.
    Memberships sum to 1, so an error in one falls on the others as their variances do.
    """
    nodes = np.arange(len(memberships))
    labels = memberships.argmax(axis=1) if labels is None else labels
    own = variances[nodes, labels, None]
    covariances = -own * ratio(variances, row_totals(variances) - own)
    leads = memberships[nodes, labels, None] - memberships
    tails = ndtr(-leads / np.sqrt(own + variances - 2 * covariances + 1e-12))
    # The odds of the label against itself are 1.
    return 1 / row_totals(tails / np.maximum(1 - tails, 1e-12))[:, 0]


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
    """For an estimate with no posterior. Each node's memberships are fitted to its own edges by
    weighted least squares, and a label is as sure as the less sure of the two fits leaves it."""
    weights, exposure, shares = ratio(1.0, model.degrees), observed.exposure, model.memberships
    if not weights @ observed.counts:
        return confidence(shares, np.ones_like(shares))
    factors, zeros = model.factors, np.zeros_like(shares)
    belief = Belief(factors, weights, model.degrees, 0 * weights, zeros, zeros[:, :0], factors.rank)
    found, sent = measure(observed, belief), belief.messages * exposure[:, None]
    to_loadings = np.linalg.pinv(factors.core @ factors.left.T @ sent, 1e-9)
    axes = belief.messages @ to_loadings * np.sqrt(exposure)[:, None]
    variances = ratio(found.dispersion, exposure[:, None]) * membership_variances(
        model, factors, axes
    )
    variances[exposure == 0] = 1
    refitted = shares + membership_steps(model, (found.sums - factors @ sent) @ to_loadings)
    return np.minimum(
        confidence(shares, variances), confidence(refitted, variances, shares.argmax(axis=1))
    )


def membership_steps(model: Dcmm, steps: np.ndarray) -> np.ndarray:
    """How far small `steps` in the loadings ΘΠ move the memberships."""
    return ratio(steps - model.memberships * row_totals(steps), model.degrees[:, None])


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

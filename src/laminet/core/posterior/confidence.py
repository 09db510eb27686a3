"""How far memberships may be from the truth, and how sure that leaves each node's label."""

import numpy as np
from scipy.special import log_ndtr

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.linalg.arithmetic import ratio


def confidence(memberships: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The probability that each node's largest membership is truly its largest. NaN stays NaN.

    Its lead over each other community is taken as Gaussian, and the odds against it are added up.
    Memberships sum to 1, so an error in the largest falls on the others as their variances do.
    """
    nodes, labels = np.arange(len(memberships)), np.nan_to_num(memberships).argmax(axis=1)
    own = variances[nodes, labels, None]
    covariances = -own * ratio(variances, variances.sum(axis=1, keepdims=True) - own)
    leads = memberships[nodes, labels, None] - memberships
    scores = leads / np.sqrt(own + variances - 2 * covariances + 1e-12)
    scores[nodes, labels] += np.inf
    with np.errstate(invalid="ignore"):
        return 1 / (1 + np.exp(log_ndtr(-scores) - log_ndtr(scores)).sum(axis=1))


def membership_variances(
    model: Dcmm, spreads: np.ndarray | Factors, axes: np.ndarray
) -> np.ndarray:
    """The delta method for π = l / Σl, where row i of the loadings ΘΠ has the covariance
    `axes`ᵀ diag(`spreads`[i]) `axes`."""
    total, shares = axes.sum(axis=1, keepdims=True), model.memberships
    squares, products = spreads @ axes**2, spreads @ (axes * total)
    variances = squares - 2 * shares * products + shares**2 * (spreads @ total**2)
    return ratio(np.maximum(variances, 0), model.degrees[:, None] ** 2)

"""Sparse subspace clustering's affinity: each layer as a sparse combination of the others."""

import numpy as np
from scipy.optimize import nnls

from laminet.linalg.eigen import square_root

# The paper's penalty is not in its text. This is a share of each layer's largest correlation.
_PENALTY = 0.1
_CANDIDATES = 64
# Duplicate layers make the Gram matrix singular; this lets them share their weight.
_RIDGE = 1e-8


def self_representation(gram: np.ndarray) -> np.ndarray:
    """|W| + |W|ᵀ, where column l of W is the lasso regression of layer l on the other layers."""
    root = square_root(gram)
    gram = root.T @ root  # without the slightly negative eigenvalues that rounding leaves
    weights = np.abs([_lasso(gram, layer) for layer in range(len(gram))])
    return weights + weights.T


def _lasso(gram: np.ndarray, layer: int) -> np.ndarray:
    """Solve on the likeliest layers, and add any that would improve the fit, until none would."""
    correlations = np.where(np.arange(len(gram)) == layer, 0, gram[layer])
    penalty = _PENALTY * np.abs(correlations).max()
    weights = np.zeros(len(gram))
    tried = np.arange(len(gram)) == layer
    chosen = np.zeros(0, int)
    while True:
        slopes = np.where(tried, 0, np.abs(correlations - weights[chosen] @ gram[chosen]))
        steepest = np.argsort(-slopes, kind="stable")[:_CANDIDATES]
        entering = steepest[slopes[steepest] > max(penalty, 1e-9)]
        if len(entering) == 0:
            return weights
        tried[entering] = True
        chosen = np.union1d(chosen, entering)
        weights[chosen] = _solve(gram[np.ix_(chosen, chosen)], correlations[chosen], penalty)


def _solve(gram: np.ndarray, correlations: np.ndarray, penalty: float) -> np.ndarray:
    """The exact lasso, as one non-negative least squares in its positive and negative parts.

    The lasso's dual is a least-distance problem, which Lawson and Hanson reduce to that form.
    """
    size = len(gram)
    root = np.linalg.cholesky(gram + _RIDGE * np.eye(size)).T
    bounds = np.append(correlations, -correlations) - penalty
    system = np.vstack([np.hstack([root, -root]), bounds])
    parts = nnls(system, np.append(np.zeros(size), 1), maxiter=50 * size)[0]
    return (parts[:size] - parts[size:]) / (1 - bounds @ parts)

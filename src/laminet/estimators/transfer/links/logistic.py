"""Ridge logistic regression on covariates, their hinges and their bounded products."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import expit

from laminet.results.blend import Logistic

# The prior precision of each standardised coefficient.
_RIDGE = 3.0
# Covariates are logarithms or shares, and one that hardly varies must not be magnified.
_LEAST_SPREAD = 0.3
_MOST_NEWTON_STEPS = 30


def predictions(model: Logistic, covariates: np.ndarray) -> np.ndarray:
    return expit(_design(covariates, model.centres, model.spreads) @ model.coefficients)


def fit_logistic(
    covariates: np.ndarray, values: np.ndarray, weights: np.ndarray
) -> tuple[Logistic, np.ndarray]:
    """The model for values in [0, 1], and each prediction as it would be without its own pair.

    Leaving a pair out takes one Newton step from the whole fit (Rad and Maleki 2020).
    """
    # Edges and other pairs count alike in the standardisation, however few the edges.
    mean = np.average(values, weights=weights)
    centres = np.average(covariates, axis=0, weights=weights * (values + mean))
    squares = np.average((covariates - centres) ** 2, axis=0, weights=weights * (values + mean))
    spreads = np.maximum(np.sqrt(squares), _LEAST_SPREAD)
    design = _design(covariates, centres, spreads)
    ridge = np.append(1e-2, np.full(design.shape[1] - 1, _RIDGE))

    def loss(beta: np.ndarray) -> float:
        scores = design @ beta
        return float(weights @ (np.logaddexp(0, scores) - values * scores) + ridge @ beta**2 / 2)

    beta = np.zeros(design.shape[1])
    beta[0] = np.log((mean + 1e-9) / (1 - mean + 1e-9))
    for _ in range(_MOST_NEWTON_STEPS):
        fitted = expit(design @ beta)
        curvatures, misses = weights * fitted * (1 - fitted), weights * (values - fitted)
        rooted = design * np.sqrt(curvatures)[:, None]
        factor = cho_factor(rooted.T @ rooted + np.diag(ridge), lower=True)
        gradient = design.T @ misses - ridge * beta
        step = cho_solve(factor, gradient)
        if step @ gradient < 1e-2:
            break
        before = loss(beta)
        while loss(beta + step) > before:
            step /= 2
        beta += step
    whitening = solve_triangular(factor[0], np.eye(len(beta)), lower=True)
    leverages = np.square(design @ whitening.T).sum(axis=1)
    left_out = design @ beta - leverages * misses / np.maximum(1 - leverages * curvatures, 1e-6)
    return Logistic(centres, spreads, beta), expit(left_out)


def _design(covariates: np.ndarray, centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """1, each z, its hinges at ±1/2, and tanh(z/2) tanh(z′/2) for each two."""
    scores = np.ascontiguousarray(((covariates - centres) / spreads).T)
    bounded, hinges = np.tanh(scores / 2), [np.maximum(scores + knot, 0) for knot in (0.5, -0.5)]
    products = [each * bounded[at:] for at, each in enumerate(bounded)]
    return np.vstack([np.ones(len(covariates)), scores, *hinges, *products]).T

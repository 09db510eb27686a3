"""What a larger model earns and what it costs, in nats."""

import numpy as np
from scipy.special import xlogy

from laminet.linalg.arithmetic import ratio


def log_bayes_factor(gain: float, n_numbers: float) -> float:
    """For added numbers that gain this log-likelihood, under the normal prior that suits them."""
    excess = max(2 * gain / n_numbers, 1)
    return float(n_numbers * (excess - 1 - np.log(excess)) / 2)


def naming_cost(counts: np.ndarray) -> float:
    """The nats that it takes to say which label each item has, given the count of each label."""
    return float(-xlogy(counts, ratio(counts, counts.sum())).sum())

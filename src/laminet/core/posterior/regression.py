"""Empirical Bayes for node positions: regress on the features, and keep what is not noise.

Along a direction that the features explain, nothing is left after the regression and a node takes
its position from them. Along any other it keeps most of its own measurement. Nobody has to say
which directions are which.
"""

from dataclasses import dataclass

import numpy as np

from laminet.linalg.arithmetic import ratio, row_dots
from laminet.linalg.bases import in_sequence

# James-Stein constants: a feature within the rank is presumed useful, and a later one is not.
_LEADING, _LATER = 1.5, 3.0


@dataclass(frozen=True, eq=False)
class Regression:
    """A Gaussian prior for each node, on `axes` along which it and the noise are uncorrelated.

    `gains` is the share of each of the `misses` that is not noise, and `variances` is the
    posterior's if the slopes are right. Their own error adds `fit_variances`.
    """

    axes: np.ndarray
    expected: np.ndarray
    misses: np.ndarray
    gains: np.ndarray
    variances: np.ndarray
    fit_variances: np.ndarray
    energy: np.ndarray  # of each feature, in units of the unexplained variance
    explained: float  # the share of the signal beyond degrees that the features account for

    @property
    def means(self) -> np.ndarray:
        """The posterior means, on the measurement's own axes."""
        return (self.expected + self.gains * self.misses) @ self.axes.T

    def log_likelihoods(self, precision: np.ndarray) -> np.ndarray:
        left = 1 - self.gains
        return np.sum(np.log(left + 1e-300) - precision[:, None] * left * self.misses**2, 1) / 2


def regress(
    measured: np.ndarray,
    precision: np.ndarray,
    features: np.ndarray,
    noise: np.ndarray,
    fitted: np.ndarray | float,
) -> Regression:
    """`measured` has white noise of this `precision`. A node counts by its weight in `fitted`.

    The first feature is each node's size, by which its unexplained part scales. `noise` is the
    features' own error, as a share of the measurement's.
    """
    fitted = np.where(precision > 0, fitted, 0)
    weights, rank, count = precision * fitted, measured.shape[1], max(fitted.sum(), 1)
    features = features[:, : max(int(count) // 3, 1)]
    weighted = features.T * weights
    triangle = in_sequence(weighted @ features)
    slopes = triangle.T @ (weighted @ measured)
    scatter = measured.T * weights @ measured - slopes.T @ slopes
    spreads, axes = np.linalg.eigh(scatter / max(count - len(slopes), 1))
    slopes = slopes @ axes
    energy = slopes**2 @ (1 / np.maximum(spreads, 1))
    bar = np.where(np.arange(len(slopes)) < rank, _LEADING, _LATER) * rank
    bar[0] = 0
    slopes *= np.maximum(1 - bar / (energy + 1e-300), 0)[:, None]
    design = features @ triangle
    expected = design @ slopes
    # The eigenvalues of a sample covariance of white noise reach 1 + edge (Marchenko and Pastur).
    edge = 2 * np.sqrt(rank / count)
    excess = np.maximum(spreads - 1, 0)
    excess *= np.maximum(1 - (edge / (excess + 1e-100)) ** 2, 0)
    typical = noise @ fitted / count + 1e-9
    shared = np.minimum(typical, np.maximum(spreads - 1 + edge / 2, 0))
    sizes = features[:, 0] ** 2
    sizes = ratio(sizes * count, sizes @ weights)
    ratios = np.outer(sizes * precision, np.maximum(excess - shared, 0))
    ratios += np.outer(noise / typical * (precision > 0), shared) + 1e-3 * (precision > 0)[:, None]
    borrowed = np.sum(slopes[1:] ** 2)
    explained = borrowed / (borrowed + count * excess.sum() + 1e-300)
    gains = ratios / (1 + ratios)
    # A node that was not measured keeps the prior's variance.
    variances = ratio(gains, precision[:, None]) + np.outer(
        sizes * (precision == 0), excess + typical
    )
    misses = measured @ axes - expected
    fit_variances = np.outer(row_dots(design, design), np.maximum(spreads, 1)) * (1 - gains) ** 2
    return Regression(
        axes, expected, misses, gains, variances, fit_variances, energy, float(explained)
    )

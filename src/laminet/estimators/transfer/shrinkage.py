"""Empirical Bayes for node positions: regress on the features, and keep what is not noise.

Along a direction that the sources share, nothing is left after the regression and a node takes its
position from them. Along a private one it keeps most of its own measurement. Nobody has to say
which directions are which.
"""

from dataclasses import dataclass

import numpy as np

from laminet.linalg.bases import in_sequence

# James-Stein constants: a feature within the rank is presumed useful, and a later one is not.
_LEADING, _LATER = 1.5, 3.0


@dataclass(frozen=True, eq=False)
class Shrunk:
    """All on `axes`, along which the prior and the noise are both uncorrelated."""

    axes: np.ndarray
    expected: np.ndarray
    misses: np.ndarray
    gains: np.ndarray
    energy: np.ndarray  # of each feature, in units of the unexplained variance
    explained: float  # the share of the signal beyond degrees that the features account for

    @property
    def positions(self) -> np.ndarray:
        return self.expected + self.gains * self.misses


def shrink(
    measured: np.ndarray,
    precision: np.ndarray,
    features: np.ndarray,
    noise: np.ndarray,
    fitted: np.ndarray,
) -> Shrunk:
    """`measured` has white noise of this `precision` by node; the prior is learned on `fitted`.

    The first feature is each node's size, by which its private part scales. `noise` is the
    features' own error, as a share of the measurement's.
    """
    weights, rank = precision * fitted, measured.shape[1]
    count = np.count_nonzero(weights)
    features = features[:, : max(count // 3, 1)]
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
    expected = features @ (triangle @ slopes)
    edge = 2 * np.sqrt(rank / count)
    excess = np.maximum(spreads - 1, 0)
    excess *= np.maximum(1 - (edge / (excess + 1e-100)) ** 2, 0)
    typical = noise @ (weights > 0) / count + 1e-9
    shared = np.minimum(typical, np.maximum(spreads - 1 + edge / 2, 0))
    sizes = features[:, 0] ** 2 * precision
    ratios = np.outer(sizes * count / (sizes @ fitted), np.maximum(excess - shared, 0))
    ratios += np.outer(noise / typical * (precision > 0), shared) + 1e-3 * (precision > 0)[:, None]
    borrowed = np.sum(slopes[1:] ** 2)
    explained = borrowed / (borrowed + count * excess.sum() + 1e-300)
    gains = ratios / (1 + ratios)
    return Shrunk(axes, expected, measured @ axes - expected, gains, energy, float(explained))

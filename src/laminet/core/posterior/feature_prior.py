"""The prior of related layers: a node's position follows their features, unless it departs.

With probability 1 - ε a position is a linear function of the node's features plus Gaussian noise.
With probability ε, and always if the node has no features, it is drawn like any node's.
"""

from dataclasses import dataclass

import numpy as np

from laminet.core.factors import Factors
from laminet.core.observed import Observed
from laminet.core.posterior.passing import Belief, Measurement
from laminet.core.posterior.regression import Regression, regress
from laminet.core.posterior.sharpening import sharpened
from laminet.linalg.arithmetic import ratio, row_dots

_CROWDED = 2.0  # times the mean noise of a row
_NODES_PER_VERTEX = 8


@dataclass(frozen=True, eq=False)
class Errors:
    """Position i has the posterior covariance `axes`ᵀ diag(`spreads`[i]) `axes` + jᵢjᵢᵀ, where the
    jump j is there because the node may either follow its features or depart."""

    spreads: np.ndarray
    axes: np.ndarray
    jumps: np.ndarray

    def mapped(self, linear: np.ndarray) -> "Errors":
        return Errors(self.spreads, self.axes @ linear, self.jumps @ linear)

    def total(self, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of the covariances."""
        smooth = self.axes.T * (weights @ self.spreads) @ self.axes
        return smooth + self.jumps.T * weights @ self.jumps

    def traces(self) -> np.ndarray:
        return self.spreads @ row_dots(self.axes, self.axes) + row_dots(self.jumps, self.jumps)


@dataclass(frozen=True, eq=False)
class Positions(Belief):
    """A belief whose positions X have Xᵀ diag(exposure × weights) X = I.

    `departures` is each node's probability of not following its features. `energy` and `explained`
    are those of the regression on the features.
    """

    departures: np.ndarray
    errors: Errors
    energy: np.ndarray
    explained: float


@dataclass(frozen=True, eq=False)
class FeaturePrior:
    """The first of the `features` is each node's expected degree. Only the `known` nodes have the
    others, whose error is `noise` times that of a measurement. With a `seed`, positions are also
    taken to lie in a simplex."""

    observed: Observed
    features: np.ndarray
    noise: np.ndarray
    known: np.ndarray
    seed: int | None = None

    def __call__(self, measurement: Measurement[Positions]) -> Positions:
        belief, precision = measurement.belief, measurement.precision
        exposure, colour = self.observed.exposure, _colour(belief, self.observed.exposure)
        white = measurement.sums @ np.linalg.inv(colour)
        means, errors, departures, fit = self._posterior(white, precision, belief.departures)

        rows, weights = means @ colour, exposure * belief.weights
        spreads, axes = np.linalg.eigh(rows.T * weights @ rows)
        to_basis = axes / np.sqrt(np.maximum(spreads, 1e-12 * spreads[-1] + 1e-300))
        positions = rows @ to_basis
        weighted = positions.T * weights
        core = (weighted @ rows) @ (weighted @ belief.model.left).T
        core = self._without_localised(positions, (core + core.T) / 2, measurement)

        # Tweedie's formula: the slope of a posterior mean is its covariance times the precision.
        variances = ratio(weights, precision)
        slope = errors.total(weights) / variances.sum()
        left, steepness, right = np.linalg.svd(np.linalg.solve(colour, slope @ colour) @ to_basis)
        # A direction with no signal is rescaled noise, whose slope cannot exceed one over its size.
        response = left * np.minimum(steepness, variances.mean() ** -0.5) @ right
        return Positions(
            Factors.symmetric(positions, core),
            belief.weights,
            belief.degrees,
            slopes=ratio(belief.weights * precision * errors.traces(), exposure * np.trace(slope)),
            responses=belief.messages @ response,
            offsets=positions[:, :0],
            freedom=float(np.trace(slope)),
            departures=departures,
            errors=errors.mapped(colour @ to_basis),
            energy=fit.energy,
            explained=fit.explained,
        )

    def _posterior(
        self, white: np.ndarray, precision: np.ndarray, departures: np.ndarray
    ) -> tuple[np.ndarray, Errors, np.ndarray, Regression]:
        """One step of EM for the mixture, from the last round's `departures`."""
        follows = alone = regress(white, precision, self.features[:, :1], 0 * precision, 1.0)
        if self.features.shape[1] > 1 or self.noise.any():
            follows = regress(white, precision, self.features, self.noise, 1 - departures)
            evidence = alone.log_likelihoods(precision) - follows.log_likelihoods(precision)
            departures = np.where(self.known, _departures(evidence, self.known * precision > 0), 1)
        means = self._sharpened(follows, precision)
        jumps, chances = alone.means - means, departures[:, None]
        errors = Errors(
            np.hstack([(1 - chances) * follows.variances, chances * alone.variances]),
            np.vstack([follows.axes.T, alone.axes.T]),
            jumps * np.sqrt(chances * (1 - chances)),
        )
        return means + chances * jumps, errors, departures, follows

    def _sharpened(self, fit: Regression, precision: np.ndarray) -> np.ndarray:
        nodes, means = (precision > 0) & self.known, fit.means
        if self.seed is None or not 1 < len(fit.axes) <= nodes.sum() / _NODES_PER_VERTEX:
            return means
        gains, noise = fit.gains[nodes].mean(axis=0), self.noise[nodes].mean()
        roots = np.sqrt(precision[nodes])[:, None]
        even = (fit.expected[nodes] + gains * fit.misses[nodes]) * roots
        variances = np.maximum(gains, noise / (1 + noise))
        sizes = self.features[nodes, 0] * roots[:, 0]
        means[nodes] = sharpened(even, variances, sizes, self.seed) / roots @ fit.axes.T
        return means

    def _without_localised(
        self, positions: np.ndarray, core: np.ndarray, measurement: Measurement
    ) -> np.ndarray:
        """Drop directions that sit on rows with many chance edges, and are weaker than their noise.

        With an edge or two for each node, rounds would otherwise feed on a few small trees.
        """
        values, axes = np.linalg.eigh(core)
        squares, weights = measurement.squares, measurement.belief.weights
        local = (squares * weights) @ (positions @ axes) ** 2
        least = _CROWDED * squares.sum() / self.observed.exposure.sum()
        return axes * np.where(local > np.maximum(values**2, least), 0, values) @ axes.T


def _colour(belief: Belief, exposure: np.ndarray) -> np.ndarray:
    """The upper Cholesky factor of the second moment of a neighbour's message."""
    variances, sent = belief.degrees * exposure, belief.messages
    moment = sent.T * variances @ sent / variances.sum()
    return np.linalg.cholesky(moment + 1e-9 * np.trace(moment) * np.eye(len(moment))).T


def _departures(evidence: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Each node's probability of departing, from the log of its likelihood ratio for that.

    ε is its posterior mean over the `counted` nodes, with a log-uniform prior from 1/n² to 1/2.
    """
    ratios = np.exp(np.minimum(evidence, 50))
    shares = np.geomspace(max(counted.sum(), 2) ** -2.0, 0.5, 16)
    logs = np.log1p(np.outer(shares, ratios[counted] - 1)).sum(axis=1)
    share = np.average(shares, weights=np.exp(logs - logs.max()))
    return share * ratios / (share * ratios + 1 - share)

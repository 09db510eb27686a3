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
_CERTAIN = 50  # a log likelihood ratio that no prior outweighs


@dataclass(frozen=True, eq=False)
class Errors:
    """The error of position i has the second moment `axes`ᵀ diag(`spreads`[i]) `axes` + jᵢjᵢᵀ.
    The jump j is there because the node may either follow its features or depart."""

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
class _Mixture:
    """The posterior if a node `follows` its features, which has the means `following`, and if it
    is `alone`, which adds `jumps` to them. `departures` is the probability of the second.

    Errors that are right on average are too small for the few nodes that depart. So those that are
    reported take the `wary` probability, which has √ε for the prior ε.
    """

    follows: Regression
    alone: Regression
    following: np.ndarray
    jumps: np.ndarray
    departures: np.ndarray
    wary: np.ndarray

    @property
    def means(self) -> np.ndarray:
        return self.following + self.departures[:, None] * self.jumps

    def errors(self, *, reported: bool) -> Errors:
        """Those of `means`: the posterior's, or the larger ones that are `reported`."""
        p, q = self.departures[:, None], (self.wary if reported else self.departures)[:, None]
        following = self.follows.variances + reported * self.follows.fit_variances
        return Errors(
            np.hstack([(1 - q) * following, q * self.alone.variances]),
            np.vstack([self.follows.axes.T, self.alone.axes.T]),
            self.jumps * np.sqrt((1 - q) * p**2 + q * (1 - p) ** 2),
        )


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
        mixture = self._posterior(white, precision, belief.departures)
        errors = mixture.errors(reported=False)

        rows, weights = mixture.means @ colour, exposure * belief.weights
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
        row_noise = variances.mean() * np.average(belief.weights, weights=belief.degrees)
        response = left * np.minimum(steepness, row_noise**-0.5) @ right
        return Positions(
            Factors.symmetric(positions, core),
            belief.weights,
            belief.degrees,
            slopes=ratio(belief.weights * precision * errors.traces(), exposure * np.trace(slope)),
            responses=belief.messages @ response,
            offsets=positions[:, :0],
            freedom=float(np.trace(slope)),
            departures=mixture.departures,
            errors=mixture.errors(reported=True).mapped(colour @ to_basis),
            energy=mixture.follows.energy,
            explained=mixture.follows.explained,
        )

    def _posterior(
        self, white: np.ndarray, precision: np.ndarray, departures: np.ndarray
    ) -> _Mixture:
        """One step of EM for the mixture, from the last round's `departures`."""
        follows = alone = regress(white, precision, self.features[:, :1], 0 * precision, 1.0)
        odds = wary = 0 * precision
        if self.features.shape[1] > 1 or self.noise.any():
            follows = regress(white, precision, self.features, self.noise, 1 - departures)
            evidence = alone.log_likelihoods(precision) - follows.log_likelihoods(precision)
            ratios = np.exp(np.where(self.known, np.minimum(evidence, _CERTAIN), _CERTAIN))
            share = _departing_share(ratios[self.known & (precision > 0)])
            odds, wary = (ratios * each / (1 - each) for each in (share, np.sqrt(share)))
        departures = odds / (1 + odds)
        following = self._sharpened(follows, precision * self.known, self.noise)
        departing = (
            self._sharpened(alone, precision, 0 * odds) if departures.sum() > 1 else alone.means
        )
        return _Mixture(
            follows, alone, following, departing - following, departures, wary / (1 + wary)
        )

    def _sharpened(self, fit: Regression, precision: np.ndarray, noise: np.ndarray) -> np.ndarray:
        nodes, means = precision > 0, fit.means
        if self.seed is None or not 1 < len(fit.axes) <= nodes.sum() / _NODES_PER_VERTEX:
            return means
        gains, typical = fit.gains[nodes].mean(axis=0), noise[nodes].mean()
        roots = np.sqrt(precision[nodes])[:, None]
        even = (fit.expected[nodes] + gains * fit.misses[nodes]) * roots
        variances = np.maximum(gains, typical / (1 + typical))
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


def _departing_share(ratios: np.ndarray) -> float:
    """The posterior mean of ε from each node's likelihood ratio for departing, with a log-uniform
    prior from 1/n² to 1/2."""
    shares = np.geomspace(max(len(ratios), 2) ** -2.0, 0.5, 16)
    logs = np.log1p(np.outer(shares, ratios - 1)).sum(axis=1)
    return float(np.average(shares, weights=np.exp(logs - logs.max())))

"""The prior of mixed membership: a node's shares lie in a simplex, and many are at its vertices.

A node's shares are the parts of its edges that it owes to each community. They are its message, so
its measurement is the mean of its neighbours' shares.
"""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.factors import Factors
from laminet.core.posterior.cone import Section
from laminet.core.posterior.noisy_simplex import (
    Cloud,
    Posterior,
    Simplex,
    clipped,
    improve,
    posterior,
)
from laminet.core.posterior.parameters import affinities, vertices_of
from laminet.core.posterior.passing import Belief, Measurement
from laminet.linalg.arithmetic import row_totals

_STEPS, _FREE_STEPS = 4, 2
_NOISE_FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class Shares(Belief):
    """A belief whose messages are the means of this `posterior`, under this fitted prior."""

    posterior: Posterior
    simplex: Simplex


@dataclass(frozen=True, eq=False)
class SimplexPrior:
    """With `free`, which suits a last round only, the prior's shape is learnt in more detail.
    With `inflate`, the scale of the noise is learnt too."""

    exposure: np.ndarray
    free: bool = False
    inflate: bool = False

    def __call__(self, measurement: Measurement[Shares]) -> Shares:
        belief, (degrees, around) = measurement.belief, neighbour_means(measurement)
        shares, variances = belief.posterior.means, belief.posterior.variances
        edges, features = degrees * self.exposure, shares[:, 1:]
        whitening = _whitening(features, around * edges[:, None])
        cloud = Cloud(around[:, 1:] @ whitening, measurement.dispersion / edges)
        start = replace(
            belief.simplex, vertices=vertices_of(shares, variances, cloud.points, edges)
        )
        simplex, found = self._fitted(start, cloud)
        blocks = affinities(shares, variances, around, edges)
        return self._belief(simplex, found, cloud.points, features @ whitening, blocks, degrees)

    def first(self, cone: Section, noise: np.ndarray) -> Shares:
        """The belief that the eigenvectors give, if each node's point has the variance `noise`."""
        shares = clipped(Simplex.at(cone.guesses[0]).barycentric(cone.points))
        whitening = _whitening(cone.features, cone.fit @ shares)
        cloud = Cloud(cone.points @ whitening, (noise + 1e-12) * cone.faintness**2)
        inflation = _first_inflation(cloud) if self.inflate else 1.0
        centres, tips = (
            improve(
                replace(Simplex.at(guess @ whitening), inflation=inflation),
                cloud,
                n_steps,
                inflate=self.inflate,
            )
            for guess, n_steps in zip(cone.guesses, (_STEPS, _FREE_STEPS), strict=True)
        )
        # Tips rest on few points, so they pay Schwarz's price for their coordinates.
        price = tips.vertices.size * np.log(len(noise)) / 2
        best = tips if tips.log_likelihood - price > centres.log_likelihood else centres
        simplex, found = self._fitted(best, cloud)
        around = cone.fit @ found.means / cone.degrees[:, None]
        blocks = affinities(found.means, found.variances, around, cone.degrees)
        degrees = cone.degrees * np.average(self.exposure, weights=cone.degrees)
        return self._belief(
            simplex, found, cloud.points, cone.features @ whitening, blocks, degrees
        )

    def _fitted(self, start: Simplex, cloud: Cloud) -> tuple[Simplex, Posterior]:
        simplex = improve(start, cloud, _STEPS, inflate=self.inflate)
        if self.free:
            simplex = improve(simplex, cloud, _FREE_STEPS, free=True, inflate=self.inflate)
        return simplex, posterior(simplex, cloud)

    def _belief(
        self,
        simplex: Simplex,
        found: Posterior,
        points: np.ndarray,
        features: np.ndarray,
        blocks: np.ndarray,
        degrees: np.ndarray,
    ) -> Shares:
        edges = degrees * self.exposure
        model = Factors.symmetric(degrees[:, None] * found.means, blocks / edges.sum())
        # An edge draws a node's point towards what its other end sent, by one part in its degree.
        slopes, responses = found.slopes / edges, simplex.barycentric(features)
        offsets = slopes[:, None] * simplex.barycentric(points)
        freedom = 1 + found.slopes.mean() * (len(blocks) - 1)
        return Shares(
            model, 1 / degrees, degrees, slopes, responses, offsets, freedom, found, simplex
        )


def neighbour_means(measurement: Measurement[Shares]) -> tuple[np.ndarray, np.ndarray]:
    """Each node's degree, and the mean of its neighbours' shares."""
    degrees = np.maximum(row_totals(measurement.sums)[:, 0], measurement.belief.degrees / 2)
    around = measurement.sums / degrees[:, None]
    return degrees, around + (1 - row_totals(around)) / around.shape[1]


def _first_inflation(cloud: Cloud) -> float:
    """Noise of unknown size starts low, since EM raises it much faster than it lowers it."""
    return float(_NOISE_FLOOR * np.median(cloud.points**2) / np.median(cloud.variances)) + 1e-12


def _whitening(features: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The map that gives unit covariance to the features of a community's neighbours.

    `links` holds the weight of each node's edges into each community.
    """
    weights = np.maximum(links, 0).astype(np.float64) + 1e-30
    weights /= weights.sum(axis=0)
    means = weights.T @ features
    centred = features - means.mean(axis=0)
    total = (centred.T * weights.mean(axis=1)) @ centred
    # Without the floor, the direction that parts two components would have no noise at all.
    within = total - (1 - _NOISE_FLOOR) * np.atleast_2d(np.cov(means.T, bias=True))
    spreads, axes = np.linalg.eigh(within)
    return axes / np.sqrt(np.maximum(spreads, 1e-9 * spreads[-1] + 1e-12))

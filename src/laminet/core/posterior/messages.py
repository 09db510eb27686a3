"""Each node's posterior, first from the eigenvectors and then from its neighbours' posteriors.

A node's shares are the parts of its edges that it owes to each community.
"""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.posterior.cone import Section
from laminet.core.posterior.noisy_simplex import Cloud, Simplex, clipped, improve, posterior
from laminet.core.posterior.parameters import vertices_of
from laminet.linalg.operators import Operator

_TRIAL_STEPS, _STEPS, _FREE_STEPS = 4, 4, 2
_NOISE_FLOOR, _FIRST_NOISE = 0.02, 0.02
_SHARPNESS = 1.5


@dataclass(frozen=True, eq=False)
class Belief:
    """The posterior of each node's shares, and what is needed to undo its echo."""

    shares: np.ndarray
    variances: np.ndarray
    slopes: np.ndarray
    purities: np.ndarray
    heard: np.ndarray  # each node's point, and
    sent: np.ndarray  # what it added to its neighbours' points, both as barycentric weights
    simplex: Simplex

    def estimates(self) -> np.ndarray:
        """Part of the way from the mean, which has the least squared error but calls no node pure,
        to the median, which has the least absolute error: the odds of being pure are sharpened."""
        pure, mixed = self.purities, np.maximum(1 - self.purities, 0)
        # What is left of each node's distance from its vertex.
        left = (mixed ** (_SHARPNESS - 1) / (pure**_SHARPNESS + mixed**_SHARPNESS))[:, None]
        vertices = np.eye(self.shares.shape[1])[self.shares.argmax(axis=1)]
        return clipped(vertices + left * (self.shares - vertices))


@dataclass(frozen=True, eq=False)
class Messenger:
    """`noise` is the variance of each node's point; with `inflate`, up to an unknown factor."""

    operator: Operator
    degrees: np.ndarray
    dispersion: float
    noise: np.ndarray
    inflate: bool

    def first_belief(self, cone: Section, last: bool) -> Belief:
        """Place each node by the eigenvectors."""
        guesses = cone.guesses
        shares = clipped(Simplex.at(guesses[0]).barycentric(cone.points))
        whitening = _whitening(cone.features, self.operator @ shares)
        cloud = Cloud(cone.points @ whitening, self.noise * cone.faintness**2)
        inflation = _first_inflation(cloud) if self.inflate else 1.0
        starts = (replace(Simplex.at(guess @ whitening), inflation=inflation) for guess in guesses)
        clusters, tips = (self._improve(start, cloud, _TRIAL_STEPS) for start in starts)
        # Tips are few points and can be flukes, so they pay Schwarz's price for their coordinates.
        price = tips.vertices.size * np.log(len(self.degrees)) / 2
        best = tips if tips.log_likelihood - price > clusters.log_likelihood else clusters
        return self._belief(best, cloud, cone.features @ whitening, last)

    def next_belief(self, belief: Belief, last: bool) -> Belief:
        """Place each node by its neighbours' posterior means, which beat eigenvectors."""
        around, links = self.around(belief)
        features = belief.shares[:, 1:]
        whitening = _whitening(features, links)
        cloud = Cloud(around[:, 1:] @ whitening, self.noise)
        vertices = vertices_of(belief.shares, belief.variances, cloud.points, self.degrees)
        start = replace(belief.simplex, vertices=vertices)
        return self._belief(start, cloud, features @ whitening, last)

    def around(self, belief: Belief) -> tuple[np.ndarray, np.ndarray]:
        """The mean shares of each node's neighbours, less the echo of the node itself in them
        (the Onsager term of approximate message passing); and their plain sum."""
        echoes = (self.dispersion * belief.slopes / self.degrees)[:, None]
        block = np.hstack([belief.shares, echoes * belief.heard, echoes], dtype=np.float32)
        links, heard, echoed = np.split(self.operator @ block, [len(belief.shares.T), -1], axis=1)
        return (links + heard - echoed * belief.sent) / self.degrees[:, None], links

    def _belief(self, start: Simplex, cloud: Cloud, features: np.ndarray, last: bool) -> Belief:
        simplex = self._improve(start, cloud, _STEPS)
        if last:
            simplex = self._improve(simplex, cloud, _FREE_STEPS, free=True)
        found = posterior(simplex, cloud)
        heard, sent = simplex.barycentric(cloud.points), simplex.barycentric(features)
        return Belief(
            found.means, found.variances, found.slopes, found.purities, heard, sent, simplex
        )

    def _improve(self, simplex: Simplex, cloud: Cloud, n_steps: int, free: bool = False) -> Simplex:
        return improve(simplex, cloud, n_steps, free=free, inflate=self.inflate)


def _first_inflation(cloud: Cloud) -> float:
    """Noise of unknown size starts low, since EM raises it much faster than it lowers it."""
    return float(_FIRST_NOISE * np.median(cloud.points**2) / np.median(cloud.variances)) + 1e-12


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

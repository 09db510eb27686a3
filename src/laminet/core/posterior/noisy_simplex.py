"""Empirical Bayes for points that lie in a simplex but are seen through Gaussian noise.

Point i is wᵢᵀV plus noise of variance κᵢ in every direction. EM learns the vertices V and a prior
for the weights w, and each point gets its posterior mean. Noise spreads a cloud beyond its simplex
and mixing pulls its clusters inward; unlike a geometric search, the likelihood allows for both.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from laminet.core.posterior.frame import Frame
from laminet.core.posterior.grid import Grid, grid
from laminet.core.vertices import some_rows
from laminet.linalg.arithmetic import row_totals
from laminet.linalg.threads import parallel_map

_CHUNK = 4_096
_ANCHOR = 5  # points' worth of weight that holds a vertex near its start, where nodes are few
_SHARPNESS = 1.5


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray
    variances: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Cloud":
        return Cloud(self.points[rows], self.variances[rows])


@dataclass(frozen=True, eq=False)
class Posterior:
    """For each point, its weights' mean and variance, the mean's slope in the point, and the
    chance that it is a pure node of its likeliest community."""

    means: np.ndarray
    variances: np.ndarray
    slopes: np.ndarray
    purities: np.ndarray

    def estimates(self) -> np.ndarray:
        """Part of the way from the mean, which has the least squared error but calls no node pure,
        to the median, which has the least absolute error: the odds of being pure are sharpened."""
        pure, mixed = self.purities, np.maximum(1 - self.purities, 0)
        # What is left of each node's distance from its vertex.
        left = (mixed ** (_SHARPNESS - 1) / (pure**_SHARPNESS + mixed**_SHARPNESS))[:, None]
        vertices = np.eye(self.means.shape[1])[self.means.argmax(axis=1)]
        return clipped(vertices + left * (self.means - vertices))


@dataclass(frozen=True, eq=False)
class Simplex:
    """Vertices and a prior on the grid. `inflation` multiplies the variances of a cloud."""

    vertices: np.ndarray
    prior: np.ndarray
    inflation: float = 1.0
    log_likelihood: float = -np.inf

    @classmethod
    def at(cls, vertices: np.ndarray) -> "Simplex":
        """Half of the points are taken to be pure."""
        n_pure, n_points = len(vertices), len(grid(len(vertices)).points)
        sizes = [n_pure, n_points - n_pure]
        return cls(vertices, np.repeat(0.5 / np.array(sizes), sizes))

    @property
    def grid(self) -> Grid:
        return grid(len(self.vertices))

    @cached_property
    def to_weights(self) -> np.ndarray:
        """The linear map from a step in space to a change of barycentric weights."""
        return np.linalg.pinv(self.vertices - self.vertices.mean(axis=0), 1e-6)

    def barycentric(self, points: np.ndarray) -> np.ndarray:
        return (points - self.vertices.mean(axis=0)) @ self.to_weights + 1 / len(self.vertices)


def improve(
    simplex: Simplex, cloud: Cloud, n_steps: int, *, free: bool = False, inflate: bool = False
) -> Simplex:
    """Steps of EM on a sample of the cloud.

    With `free`, each grid point has a weight of its own, which suits the last steps only, since it
    leaves the vertices undetermined. With `inflate`, the scale of the noise is learnt too.
    """
    cloud = cloud[some_rows(len(cloud.points), 0)]
    frame, layout = Frame(simplex.vertices, simplex.grid.blur), simplex.grid
    points, start = frame.place(cloud.points), frame.place(simplex.vertices)
    vertices, prior, inflation = start, simplex.prior, simplex.inflation
    for step in range(n_steps):
        if inflate or step == 0:
            features = frame.features(points, inflation * cloud.variances)
            anchor = _ANCHOR * np.median(features[1][points.shape[1] : -2], axis=1)
        centres = layout.points @ vertices
        weights, totals, log_likelihood = frame.responsibilities(features, centres, prior)
        sums = np.vstack(
            [weights[g] @ (f / totals).T for g, f in zip(frame.groups, features, strict=True)]
        )
        vertices = vertices + _step(layout, sums, vertices, start, anchor)
        counts = sums[:, -1]
        prior = layout.family_prior(counts)
        if free:
            prior = (counts + len(prior) * prior) / (counts.sum() + len(prior))
        if inflate:
            inflation *= _excess_noise(
                frame, weights / totals, centres, Cloud(points, inflation * cloud.variances)
            )
    return Simplex(vertices @ frame.axes.T + frame.origin, prior, inflation, log_likelihood)


def _step(
    layout: Grid, sums: np.ndarray, vertices: np.ndarray, start: np.ndarray, anchor: np.ndarray
) -> np.ndarray:
    """Newton's step for weighted least squares on each axis, in O(K³) for all of them.

    An axis's Hessian is taken as a multiple of the pure points' plus a multiple of the mixed ones'.
    """
    pulls, precisions = np.split(sums[:, :-2].astype(np.float64), 2, axis=1)
    atoms, count, scales = layout.points, len(vertices), anchor / anchor.mean()
    slope = atoms.T @ (pulls - precisions * (atoms @ vertices)) + anchor * (start - vertices)
    pure, mixed = precisions[:count], np.mean(precisions[count:] / scales, axis=1)
    gram = atoms[count:].T * mixed @ atoms[count:] + anchor.mean() * np.eye(count)
    values, axes = eigh(np.diag(pure.mean(axis=1)), gram, check_finite=False)
    return axes @ (axes.T @ slope / (np.outer(values, pure.mean(axis=0) / pure.mean()) + scales))


def _excess_noise(frame: Frame, weights: np.ndarray, centres: np.ndarray, cloud: Cloud) -> float:
    """The squared residuals over what the present variances expect, where noise is their cause."""
    found = expected = 0.0
    for group, blur in zip(frame.groups, frame.blurs, strict=True):
        precisions = 1 / (cloud.variances[:, None] + blur)
        mass, columns = weights[group].sum(axis=0)[:, None], weights[group].T
        squares = mass * cloud.points**2 - 2 * cloud.points * (columns @ centres[group])
        squares += columns @ centres[group] ** 2
        found += np.sum(cloud.variances[:, None] * precisions**2 * squares)
        expected += np.sum(cloud.variances[:, None] * precisions * mass)
    return float(np.clip(found / expected, 0.1, 10))


def clipped(weights: np.ndarray) -> np.ndarray:
    """Rows brought into the simplex. One with nothing above 0 goes to its centre."""
    positive = np.fmax(weights, 0)
    positive[row_totals(positive)[:, 0] == 0] = 1
    return positive / row_totals(positive)


def posterior(simplex: Simplex, cloud: Cloud) -> Posterior:
    frame = Frame(simplex.vertices, simplex.grid.blur)
    cloud = replace(cloud, variances=simplex.inflation * cloud.variances)
    chunks = [cloud[first : first + _CHUNK] for first in range(0, len(cloud.points), _CHUNK)]
    parts = parallel_map(lambda chunk: _moments(simplex, frame, chunk), chunks)
    means, variances, purities = map(np.concatenate, zip(*parts, strict=True))
    # Tweedie's formula: the slope of a posterior mean is its variance over that of the noise.
    slopes = row_totals(variances)[:, 0] / (cloud.variances * np.sum(simplex.to_weights**2) + 1e-30)
    return Posterior(means, variances, slopes, purities)


def _moments(simplex: Simplex, frame: Frame, cloud: Cloud) -> tuple[np.ndarray, ...]:
    """Within the Gaussian around a grid point, the mean moves part of the way to the data."""
    points, vertices = frame.place(cloud.points), frame.place(simplex.vertices)
    atoms, to_weights = simplex.grid.points, frame.axes.T @ simplex.to_weights
    features = frame.features(points, cloud.variances)
    weights, totals, _ = frame.responsibilities(features, atoms @ vertices, simplex.prior)
    table = np.vstack([atoms.T, atoms.T**2, np.ones(len(atoms))]).astype(np.float32)
    # Points are columns here, since NumPy is slow along short rows.
    means, spreads = np.zeros((2, len(vertices), len(points)))
    reach = np.sum(to_weights**2, axis=1)
    for group, blur in zip(frame.groups, frame.blurs, strict=True):
        sums = (table[:, group] @ weights[group]).astype(np.float64)
        first, second = np.split(sums[:-1] / sums[-1], 2)
        mass, trust = sums[-1] / totals, blur[:, None] / (cloud.variances + blur[:, None])
        mean = first + to_weights.T @ (trust * (points.T - vertices.T @ first))
        between = (second - first**2) * (1 - reach @ trust / (reach.sum() + 1e-30)) ** 2
        within = to_weights.T**2 @ trust * cloud.variances
        means += mass * mean
        spreads += mass * (mean**2 + between + within)
    purities = weights[means.argmax(axis=0), np.arange(len(points))] / totals
    return clipped(means.T), np.maximum(spreads - means**2, 0).T, purities

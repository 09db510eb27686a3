"""Bring linear estimates of positions into the simplex, where many nodes are pure.

A Gaussian prior cannot use that. So its shrinkage is undone, which leaves one measurement of each
node with all that the target and the sources say, and the simplex's own prior is applied to it.
"""

import numpy as np

from laminet.core.posterior.noisy_simplex import Cloud, Simplex, improve, posterior
from laminet.core.vertices import cluster_cores, medians, some_rows

_STEPS = 8
_LEAST_SIZE = 0.3  # of a node's expected size, however few its edges


def sharpened(
    estimates: np.ndarray, variances: np.ndarray, sizes: np.ndarray, seed: int
) -> np.ndarray:
    """`estimates` have these error `variances` by column, and lengths in proportion to `sizes`."""
    moments = estimates.T @ estimates / len(estimates) + 1e-3 * np.eye(len(variances))
    unshrink = np.eye(len(variances)) + np.linalg.solve(moments, np.diag(variances))
    colour = np.linalg.cholesky(variances[:, None] * unshrink).T
    to_white = unshrink @ np.linalg.inv(colour)
    # The simplex lies across the direction in which positions grow with size.
    to_size = np.linalg.solve(moments, sizes @ estimates / len(sizes))
    plane = np.linalg.svd(np.linalg.solve(to_white, to_size)[None])[2][1:].T
    sizes = np.maximum(estimates @ to_size, _LEAST_SIZE * sizes)
    cloud = Cloud(estimates @ (to_white @ plane) / sizes[:, None], sizes**-2.0)
    sample = some_rows(len(sizes), seed)
    rows = estimates[sample] @ np.linalg.inv(np.linalg.cholesky(moments + np.diag(variances))).T
    corners = medians(cloud.points[sample], cluster_cores(rows, len(moments), seed, restart=False))
    simplex = improve(Simplex.at(corners), cloud, _STEPS, inflate=True)
    across = posterior(simplex, cloud).means @ simplex.vertices * sizes[:, None]
    linear = estimates @ np.linalg.solve(colour, plane)
    return estimates + (across - linear) @ (plane.T @ colour)

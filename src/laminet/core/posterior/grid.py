"""The memberships on which a prior is kept: pure ones first, then families of mixed ones."""

from dataclasses import dataclass
from functools import cache

import numpy as np

_POINTS_PER_COMMUNITY, _MOST_POINTS = 10, 120  # in each family
_SPOKE = (0.25, 0.5)  # steps from a vertex towards the centre


@dataclass(frozen=True, eq=False)
class Grid:
    """Each mixed point stands for a small Gaussian around it, so that the prior has no holes."""

    points: np.ndarray
    families: np.ndarray
    blur: float  # the variance of those Gaussians, as a share of that of the vertices

    def family_prior(self, counts: np.ndarray) -> np.ndarray:
        """A weight for each point, from the nodes counted at each, equal within a family."""
        totals = np.bincount(self.families, counts) + 1
        return (totals / totals.sum() / np.bincount(self.families))[self.families]


@cache
def grid(n_communities: int) -> Grid:
    """Each vertex is a family; so are Dirichlet draws from sparse to central, edges and spokes."""
    corners = np.eye(n_communities)
    size = min(_POINTS_PER_COMMUNITY * n_communities, _MOST_POINTS)
    # The squared spacing of that many points, in a simplex filled evenly.
    blur = 1.2 * size ** (-2 / (n_communities - 1)) / (n_communities + 1)
    mixed = [_dirichlet(n_communities, alpha, size, blur) for alpha in (1 / n_communities, 1, 4)]
    mixed.append(np.vstack([corners + step * (1 / n_communities - corners) for step in _SPOKE]))
    if n_communities * (n_communities - 1) // 2 <= 2 * size:
        mixed.append(_edges(corners, size))
    sizes = [1] * n_communities + [len(family) for family in mixed]
    return Grid(np.vstack([corners, *mixed]), np.repeat(np.arange(len(sizes)), sizes), blur)


def _dirichlet(n_communities: int, alpha: float, size: int, blur: float) -> np.ndarray:
    """Fixed draws with all their cyclic shifts, which favour no community. They are drawn in by as
    much as the blur spreads them."""
    rng = np.random.default_rng(0)
    draws = rng.dirichlet(np.full(n_communities, alpha), -(-size // n_communities))
    kept = np.sqrt(max(1 - blur * (alpha * n_communities + 1), 0))
    draws = kept * draws + (1 - kept) / n_communities
    return np.vstack([np.roll(draws, shift, axis=1) for shift in range(n_communities)])


def _edges(corners: np.ndarray, size: int) -> np.ndarray:
    first, second = np.triu_indices(len(corners), 1)
    shares = np.linspace(0, 1, max(size // len(first), 1) + 2)[1:-1, None, None]
    return (shares * corners[first] + (1 - shares) * corners[second]).reshape(-1, len(corners))

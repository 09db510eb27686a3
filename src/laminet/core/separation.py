"""Sets of points that a clear gap parts, tested against a single Gaussian cloud of the same shape.

A set's separation is its least distance to another point, over the root mean square distance within
it. A partition's is the least of its sets', as in Dunn's index (1974). Points that only drift have
a neighbour just across every cut, so they are not parted. The null is a rotation test (Langsrud
2005): it keeps the variance along each principal axis, and draws the points afresh.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist, squareform

from laminet.core.presence import SURE
from laminet.linalg.eigen import top_eigenpairs

_N_ROTATIONS = 199


def separated_sets(points: np.ndarray, n_tests: int = 1) -> np.ndarray:
    """Labels for the clearest sets, or zeros. Chance passes once in 200 times, over `n_tests`."""
    labels = np.zeros(len(points), np.intp)
    if len(points) < 4:  # two sets of two
        return labels
    centred = (points - points.mean(axis=0)).astype(np.float64)
    gram = centred @ centred.T if len(points) <= points.shape[1] else centred.T @ centred
    axes = top_eigenpairs(gram, min(len(gram), len(points) - 1), "value")
    spreads = np.sqrt(np.maximum(axes.values, 0))
    scores = axes.vectors * spreads if len(points) <= points.shape[1] else centred @ axes.vectors
    separation, found = _clearest(scores)
    if separation == 0:
        return labels
    rng = np.random.default_rng(0)
    for _ in range(_N_ROTATIONS * n_tests):
        draws = rng.standard_normal(scores.shape)
        rotated = np.linalg.qr(draws - draws.mean(axis=0)).Q * spreads
        if _clearest(rotated, any_gap=True)[0] >= separation:
            return labels
    return found


def _clearest(points: np.ndarray, any_gap: bool = False) -> tuple[float, np.ndarray]:
    """The cut of Ward's tree with the greatest separation. A few outliers may stand alone."""
    n_points, condensed = len(points), pdist(points)
    tree, distances = ward(condensed), squareform(condensed)
    np.fill_diagonal(distances, np.inf)
    # Steps of a drift vary, so gaps must also be wider than the step to a typical neighbour.
    steps = distances.min(axis=1)
    least = 0 if any_gap else np.median(steps)
    # Between sets of two, most must be wider by twice the steps' spread; between larger, by less.
    margin = 0 if any_gap else 3 * np.median(np.abs(steps - least))
    nearest, members = list(distances), [[point] for point in range(n_points)]
    scatter, separations = np.zeros(2 * n_points - 1), np.full(2 * n_points - 1, np.inf)
    separations[:n_points] = np.where(steps > least + margin, np.inf, 0)
    gaps = np.full(len(scatter), np.nan)
    best, best_count, n_alone = 0.0, 1, n_points
    rounding = 1e-6 * condensed.max() + 1e-300
    for step, (a, b) in enumerate(tree[:-1, :2].astype(int).tolist()):
        members.append(members[a] + members[b])
        nearest.append(row := np.minimum(nearest[a], nearest[b]))
        row[members[-1]] = np.inf
        node, gap = n_points + step, row.min()
        scatter[node] = scatter[a] + scatter[b] + tree[step, 2] ** 2
        within = np.sqrt(scatter[node] / (len(members[-1]) - 1))
        separations[[a, b, node]] = np.inf, np.inf, (gap > least) * gap / (within + rounding)
        gaps[[a, b, node]] = np.nan, np.nan, gap
        n_alone -= (a < n_points) + (b < n_points)
        count = n_points - step - 1
        # Or dissolving the loosest set would always seem to help.
        separation = separations.min() * (1 - n_alone / n_points)
        if (
            n_alone <= (1 - SURE) * n_points
            and count - n_alone > 1
            and separation > best
            and np.nanmedian(gaps) > least + margin * 2 * count / n_points
        ):
            best, best_count = separation, count
    tree[:, 2] = np.arange(len(tree))  # ties in height would give too few sets
    return best, fcluster(tree, best_count, "maxclust").astype(np.intp) - 1

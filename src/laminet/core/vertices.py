"""The corners of a noisy cloud of points that fills a simplex, or of its cone."""

from collections.abc import Iterable

import numpy as np

from laminet.linalg.arithmetic import row_dots
from laminet.linalg.kmeans import kmeans, pivoted_kmeans, unit_rows

# A tip is this share of a community, and this many directions are tried for each.
_TIP, _DIRECTIONS = 0.04, 32
# Random starts are this many over K: as K grows they cost more, and seldom find every cluster.
_STARTS = 60
_SAMPLE = 8_000


def successive_projection(rows: np.ndarray, count: int, size: int = 1) -> np.ndarray:
    """Pick the `size` rows that reach furthest in some direction, project the rest away from them,
    and repeat. An outlier is far on its own, but a vertex has a whole group far in its direction.

    The result has the positions of each of the `count` groups. With a size of 1 it is pivoted QR.
    """
    rest, groups = rows.copy(), list[np.ndarray]()
    for _ in range(count):
        far = np.argsort(-row_dots(rest, rest), kind="stable")[: size * count]
        reaches = unit_rows(rest[far[:: -(-len(far) // _DIRECTIONS)]]) @ rest.T
        reaches[:, np.ravel(groups).astype(int)] = -np.inf
        best = reaches[np.partition(reaches, -size)[:, -size].argmax()]
        groups.append(group := np.argpartition(best, -size)[-size:])
        axis = unit_rows(np.median(rest[group], axis=0, keepdims=True))[0]
        rest -= np.outer(rest @ axis, axis)
    return np.array(groups)


def tips(rows: np.ndarray, count: int) -> np.ndarray:
    """The positions of `count` groups of outermost rows, which suit a cloud with few pure nodes."""
    n_each = len(rows) // count
    return successive_projection(rows, count, max(int(_TIP * n_each), min(n_each, 3)))


def cluster_cores(
    rows: np.ndarray, count: int, seed: int, *, restart: bool = True
) -> list[np.ndarray]:
    """The positions of the purer half of each cluster of the rows' directions.

    k-means starts from pivoted QR, which misses no small cluster, and with `restart` at random too.
    If there are too few clusters, some are repeated.
    """
    directions = unit_rows(rows)
    labels = pivoted_kmeans(directions, count, row_dots(rows, rows))
    centres = np.array([directions[labels == label].mean(axis=0) for label in np.unique(labels)])
    if n_starts := min(2 * count, _STARTS // count) * restart:
        start = np.resize(centres, (count, rows.shape[1]))
        labels, centres = kmeans(directions, count, seed, n_starts, start)
    mixes = np.maximum(directions @ np.linalg.pinv(centres), 0)
    purities = mixes.max(axis=1) / (mixes.sum(axis=1) + 1e-12)
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    cores = [each[purities[each] >= np.median(purities[each])] for each in clusters]
    return [cores[at % len(cores)] for at in range(count)]


def medians(points: np.ndarray, groups: Iterable[np.ndarray]) -> np.ndarray:
    """A vertex for each group of points. A mean would be drawn inwards by the mixed nodes."""
    return np.array([np.median(points[group], axis=0) for group in groups])


def some_rows(count: int, seed: int) -> np.ndarray:
    """As many of `count` rows as it takes to find vertices."""
    if count <= _SAMPLE:
        return np.arange(count)
    return np.random.default_rng(seed).choice(count, _SAMPLE, replace=False)

"""Seeded k-means that does not depend on the order of the points or on the number of threads."""

from functools import cache

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csc_array
from threadpoolctl import ThreadpoolController

from laminet.linalg.arithmetic import row_dots

# Restarts are compared on this many points at most, and only the best one sees them all.
_SAMPLE, _PER_CLUSTER = 5_000, 100


def kmeans(
    points: np.ndarray,
    n_clusters: int,
    seed: int = 0,
    n_starts: int = 10,
    start: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's label, and the centres. With too few distinct points there are fewer centres.

    Centres to `start` from compete with the random starts, of which there may then be none.
    """
    from sklearn.cluster import KMeans

    ordered = points[np.argsort(np.einsum("ij,ij->i", points, points) + points.sum(axis=1) / np.e)]
    sample = ordered[:: -(-len(points) // _SAMPLE)]
    if _count_distinct(sample) < 2 * n_clusters:
        sample = ordered
        n_clusters = min(n_clusters, _count_distinct(ordered))
    with _openmp().limit(limits=1):
        models = [] if start is None else [KMeans(n_clusters, init=start[:n_clusters], n_init=1)]
        if n_starts or not models:
            models.append(KMeans(n_clusters, n_init=max(n_starts, 1), random_state=seed % 2**32))
        model = min((each.fit(sample) for each in models), key=lambda each: each.inertia_)
        if len(sample) < len(points):
            model = KMeans(n_clusters, init=model.cluster_centers_, n_init=1).fit(ordered)
        return model.predict(points).astype(np.intp), model.cluster_centers_


def pivoted_kmeans(points: np.ndarray, n_clusters: int, weights: np.ndarray) -> np.ndarray:
    """Labels for points that lie near rays, with no random choice, however many rays there are.

    Pivoted QR finds a point on each ray (Damle, Minden and Ying 2019). Clusters beyond the number
    of columns come from halving the widest ones. With too few distinct points there are fewer.
    """
    rows = np.argsort(weights, kind="stable")[
        :: -(-len(points) // max(_SAMPLE, _PER_CLUSTER * n_clusters))
    ]
    sample = points[rows]
    # The busiest of like points is the least noisy, so it leads.
    pivots = qr(sample.T * weights[rows] ** 0.25, mode="r", pivoting=True)[1]
    centres = _lloyd(sample, sample[pivots[: min(n_clusters, points.shape[1])]])
    while len(centres) < n_clusters:
        labels = _nearest(sample, centres)
        misses = sample - centres[labels]
        spreads = np.bincount(labels, row_dots(misses, misses))
        if spreads.max() < 1e-9:
            break
        own = misses[labels == (widest := spreads.argmax())]
        variances, axes = np.linalg.eigh(own.T @ own / len(own))
        step = axes[:, -1] * np.sqrt(variances[-1])
        halves = centres[widest] + [step, -step]
        centres = _lloyd(sample, np.vstack([np.delete(centres, widest, axis=0), halves]))
        n_clusters -= len(centres) <= len(spreads)  # a half came out empty
    if len(sample) < len(points):
        centres = _lloyd(points, centres, n_steps=2)
    return np.unique(_nearest(points, centres), return_inverse=True)[1]


def _lloyd(points: np.ndarray, centres: np.ndarray, n_steps: int = 12) -> np.ndarray:
    """Centres that lose all their points are dropped."""
    for _ in range(n_steps):
        labels = _nearest(points, centres)
        members = csc_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
        sizes = np.bincount(labels)
        before, centres = centres, (members @ points)[sizes > 0] / sizes[sizes > 0, None]
        if len(before) == len(centres) and np.abs(before - centres).max() < 0.01:
            break
    return centres


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (points @ centres.T - row_dots(centres, centres) / 2).argmax(axis=1)


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    return points / np.where(lengths > 0, lengths, 1)[:, None]


def _count_distinct(ordered: np.ndarray) -> int:
    """Points that differ only by rounding count as one, since k-means cannot part them."""
    steps = np.abs(np.diff(ordered, axis=0)).max(axis=1, initial=0)
    return 1 + int((steps > 1e-6 * np.abs(ordered).max(initial=0)).sum())


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")

"""Vertex hunting: the corners of a noisy cloud of points that fills a simplex."""

import numpy as np

from laminet.errors import LaminetError
from laminet.linalg.kmeans import kmeans

_SPARE_CENTRES = 2


def hunt_vertices(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """`count` vertices, at a cost polynomial in `count`.

    k-means averages the noise away, and successive projection picks the outermost clusters. Each
    vertex is its cluster's median: a mean would be drawn inwards by the mixed nodes.
    """
    labels, centres = kmeans(points, min(count + _SPARE_CENTRES, len(points)), seed)
    clusters = np.unique(labels)
    if len(clusters) < count:
        raise LaminetError(
            f"{count} communities were asked for, but the network tells only {len(clusters)} apart."
        )
    lifted = np.column_stack([np.ones(len(clusters)), centres[clusters]])
    outermost = clusters[successive_projection(lifted, count)]
    return np.array([np.median(points[labels == cluster], axis=0) for cluster in outermost])


def successive_projection(points: np.ndarray, count: int) -> list[int]:
    """Pick the longest row, project the rest away from it, and repeat."""
    rest = points.copy()
    chosen: list[int] = []
    for _ in range(count):
        lengths = np.einsum("ij,ij->i", rest, rest)
        lengths[chosen] = -1
        chosen.append(best := int(lengths.argmax()))
        rest -= np.outer(rest @ rest[best], rest[best]) / (lengths[best] or 1)
    return chosen

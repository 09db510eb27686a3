"""Vertex hunting: the corners of a noisy cloud of points that fills a simplex."""

import numpy as np

from laminet.core.vertices import medians, successive_projection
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
    outermost = clusters[successive_projection(lifted, count)[:, 0]]
    return medians(points, (labels == cluster for cluster in outermost))

"""The Bethe Hessian's test for communities (Saade, Krzakala and Zdeborová), for sparse layers.

With a few edges per node, communities can be found whose eigenvalues lie at the edge of the noise.
Each still gives (r² - 1) I ± r A + D a negative eigenvalue, where r² is the mean excess degree.
"""

import numpy as np

from laminet.core.spectrum import EDGE_ERROR, Spectrum
from laminet.linalg.eigen import eigenpairs_within
from laminet.linalg.operators import scaled
from laminet.network.layer import Layer

# In denser layers the edge of the noise is as sharp a test.
_SPARSE_DEGREE = 15


def suits_bethe(layer: Layer) -> bool:
    return layer.weights is None and layer.n_entries < _SPARSE_DEGREE * layer.n_nodes


def bethe_strengths(layer: Layer, spectrum: Spectrum) -> np.ndarray:
    """For each eigenpair in turn, a number that is over 1 if there are that many communities.

    The eigenvectors are close to the spectrum's own, so they are sought within one step of those.
    """
    degrees = layer.degrees()
    excess = max(degrees @ degrees / degrees.sum() - 1, 1)
    roots = np.sqrt(degrees + excess - 1)
    operator = scaled(layer, 1 / roots)
    start = (roots * spectrum.scales)[:, None] * spectrum.vectors
    basis = np.linalg.qr(np.hstack([start, operator @ start])).Q
    values = eigenpairs_within(operator, basis).values
    strengths = np.zeros(len(spectrum.values))
    # A bipartite layer's first value comes with both signs, so each sign is matched to its own.
    for sign in (1, -1):
        rows = np.flatnonzero(sign * spectrum.values > 0)
        strengths[rows] = np.sort(sign * values)[::-1][: len(rows)]
    return strengths * np.sqrt(excess) / (1 + EDGE_ERROR)

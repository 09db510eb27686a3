"""From eigenvectors to a cloud of points in a simplex, and first guesses at its vertices.

Rows of the eigenvectors lie in a cone. SCORE cuts it by the leading vector, which is zero on all
but one component and tiny far from the hubs; the cut here is by the degrees, which never are.
"""

from dataclasses import dataclass

import numpy as np

from laminet.core.factors import Factors
from laminet.core.noise import without_noise
from laminet.core.spectrum import Spectrum
from laminet.core.vertices import cluster_cores, medians, some_rows, tips
from laminet.linalg.kmeans import unit_rows

EXTRA_VECTORS = 2
_CLOSE = 0.85
_FAINT = 0.05


@dataclass(frozen=True, eq=False)
class Section:
    """The nodes as `points` in K - 1 dimensions, each about the mean of its neighbours' `features`.

    `faintness` is above 1 where the eigenvectors barely reach a node. Each guess is K vertices.
    `fit` is the low-rank estimate of the network, less what noise adds to its eigenvalues.
    """

    points: np.ndarray
    features: np.ndarray
    faintness: np.ndarray
    guesses: tuple[np.ndarray, ...]
    degrees: np.ndarray
    fit: Factors


def useful_rank(spectrum: Spectrum, n_communities: int) -> int:
    """K, and further vectors that are signal and so close to the K-th that they mix with it."""
    sizes = np.abs(spectrum.values)
    n_close = int(np.sum(sizes > _CLOSE * sizes[n_communities - 1]))
    most = min(n_close, spectrum.n_signals(n_communities), n_communities + EXTRA_VECTORS)
    return max(most, n_communities)


def section(spectrum: Spectrum, n_communities: int, seed: int) -> Section:
    rank, size = useful_rank(spectrum, n_communities), len(spectrum.degrees)
    values, vectors = spectrum.values[:rank], spectrum.vectors[:, :rank]
    sizes = np.maximum(np.abs(values), 1e-6 * abs(values[0]))
    sample = some_rows(size, seed)
    rows = vectors[sample] * sizes
    cores = cluster_cores(rows, n_communities, seed)
    # Of more than K vectors, the K directions that part the clusters are kept.
    basis = np.linalg.svd(medians(unit_rows(rows), cores))[2][:n_communities].T
    usual = spectrum.degrees * spectrum.scales
    frame = basis @ _frame_along(basis.T @ (vectors.T @ usual / sizes))
    points, heights = _cut(vectors @ (sizes[:, None] * frame))

    gains = np.copysign(sizes / without_noise(sizes, spectrum.noise_edge(n_communities)), values)
    sent = spectrum.scales[:, None] * (vectors @ (gains[:, None] * frame))
    sent /= np.average(sent[:, 0], weights=spectrum.degrees)
    lifted = np.column_stack([np.ones(len(sample)), points[sample]])
    return Section(
        points=points,
        features=sent[:, 1:] + (1 - sent[:, :1]) * points,
        faintness=np.maximum(_FAINT * (usual / usual.sum()) / (heights / heights.sum()), 1),
        guesses=(
            medians(points[sample], cores),
            medians(points[sample], tips(lifted, n_communities)),
        ),
        degrees=spectrum.degrees,
        fit=Factors.symmetric(vectors / spectrum.scales[:, None], values / np.abs(gains)),
    )


def _frame_along(axis: np.ndarray) -> np.ndarray:
    """Orthonormal columns, of which the first points along `axis`."""
    frame = np.linalg.svd(axis[None])[2].T
    return frame * np.copysign(1, frame[:, 0] @ axis)


def _cut(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows over their first coordinate, which is raised where noise has brought it near zero."""
    lengths = np.linalg.norm(rows, axis=1)
    slant = 0.25 * np.abs(rows[:, 0]).sum() / lengths.sum()
    heights = np.maximum(rows[:, 0], slant * lengths + 1e-9 * lengths.mean())
    return rows[:, 1:] / heights[:, None], heights

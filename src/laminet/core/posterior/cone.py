"""From eigenvectors to a cloud of points in a simplex, and first guesses at its vertices.

Rows of the eigenvectors lie in a cone. SCORE cuts it by the leading vector, which is zero on all
but one component and tiny far from the hubs; the cut here is by the degrees, which never are.
"""

from dataclasses import dataclass

import numpy as np

from laminet.core.spectrum import Spectrum
from laminet.linalg.kmeans import kmeans, unit_rows

EXTRA_VECTORS = 2
_CLOSE = 0.85
_SAMPLE, _MOST_STARTS = 5_000, 20
_FAINT = 0.05
_TIP, _DIRECTIONS = 0.04, 32


@dataclass(frozen=True, eq=False)
class Section:
    """The nodes as `points` in K - 1 dimensions, each about the mean of its neighbours' `features`.

    `faintness` is above 1 where the eigenvectors barely reach a node. Each guess is K vertices.
    """

    points: np.ndarray
    features: np.ndarray
    faintness: np.ndarray
    guesses: tuple[np.ndarray, ...]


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
    sample = np.random.default_rng(seed).choice(size, min(size, _SAMPLE), replace=False)
    n_starts = min(2 * n_communities, _MOST_STARTS)
    labels, centres = kmeans(unit_rows(vectors[sample] * sizes), n_communities, seed, n_starts)
    # Of more than K vectors, the K directions that part the clusters are kept.
    basis = np.linalg.svd(centres)[2][:n_communities].T
    usual = spectrum.degrees * spectrum.scales
    frame = basis @ _frame_along(basis.T @ (vectors.T @ usual / sizes))
    points, heights = _cut(vectors @ (sizes[:, None] * frame))

    gains = np.copysign(sizes / _without_noise(sizes, spectrum.noise_edge(n_communities)), values)
    sent = spectrum.scales[:, None] * (vectors @ (gains[:, None] * frame))
    sent /= np.average(sent[:, 0], weights=spectrum.degrees)
    return Section(
        points=points,
        features=sent[:, 1:] + (1 - sent[:, :1]) * points,
        faintness=np.maximum(_FAINT * (usual / usual.sum()) / (heights / heights.sum()), 1),
        guesses=(_medians(points[sample], labels, n_communities), _tips(points[sample])),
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


def _without_noise(sizes: np.ndarray, edge: float) -> np.ndarray:
    """Noise raises an eigenvalue s to s + edge²/4s."""
    return (np.maximum(sizes, edge) + np.sqrt(np.maximum(sizes**2 - edge**2, 0))) / 2


def _medians(points: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """A vertex in each cluster, which suits a noisy cloud. Too few clusters are repeated."""
    medians = [np.median(points[labels == label], axis=0) for label in np.unique(labels)]
    return np.resize(medians, (count, points.shape[1]))


def _tips(points: np.ndarray) -> np.ndarray:
    """Successive projection on groups of outermost points, which suits few pure nodes."""
    rest = np.column_stack([np.ones(len(points)), points])
    n_each = len(rest) // rest.shape[1]
    size = max(int(_TIP * n_each), min(n_each, 3))
    tips = []
    for _ in range(rest.shape[1]):
        far = np.argsort(-np.sum(rest**2, axis=1))[: size * rest.shape[1]]
        reaches = unit_rows(rest[far[:: -(-len(far) // _DIRECTIONS)]]) @ rest.T
        # An outlier is far on its own; a tip has a whole group far in its direction.
        tip = np.argsort(reaches[np.partition(reaches, -size)[:, -size].argmax()])[-size:]
        tips.append(np.median(points[tip], axis=0))
        axis = unit_rows(np.median(rest[tip], axis=0, keepdims=True))
        rest = rest - rest @ axis.T @ axis
    return np.array(tips)

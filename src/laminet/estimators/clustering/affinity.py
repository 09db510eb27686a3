"""Grouping layers by their cores in the pooled basis, which takes no pass over the data."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist

from laminet.estimators.clustering.contrast import NodeScale
from laminet.estimators.clustering.pooling import leading_axes
from laminet.estimators.clustering.subspace import noise_energy, score
from laminet.linalg.eigen import left_singular_vectors
from laminet.linalg.kmeans import unit_rows

# Directions that look like noise keep this much weight, since weak signal hides among them.
_LEAST_SIGNAL = 0.05


def signatures(cores: np.ndarray, scale: NodeScale) -> np.ndarray:
    """A unit vector for each layer. Their inner products are the layers' affinities.

    Squaring a core removes the signs of its eigenvalues. Whitening by the sum of the squares makes
    the subspaces of different groups orthogonal, even where they overlap or differ in strength.
    """
    n_layers, rank, _ = cores.shape
    squares = cores @ cores.transpose(0, 2, 1)
    energies, axes = np.linalg.eigh(squares.sum(axis=0))
    edge = scale.size * noise_energy(n_layers, rank, scale)
    energies = np.maximum(energies, edge)
    whitening = axes * np.sqrt(np.maximum(1 - edge / energies, _LEAST_SIGNAL) / energies)
    whitened = whitening.T @ (squares - (rank + 2) * np.eye(rank)) @ whitening
    return unit_rows(whitened.reshape(n_layers, -1))


def embedding(cores: np.ndarray, scale: NodeScale, count: int) -> np.ndarray:
    """The leading principal components of the signatures."""
    centred = signatures(cores, scale)
    centred -= centred.mean(axis=0)
    directions = left_singular_vectors(centred, min(count, *centred.shape))
    return directions * np.linalg.norm(directions.T @ centred, axis=1)


def split(points: np.ndarray, n_groups: int) -> np.ndarray:
    """Ward's groups on the first components. Nothing is random, so seeds cannot disagree."""
    if n_groups == 1:
        return np.zeros(len(points), np.intp)
    tree = ward(pdist(unit_rows(points[:, :n_groups])))
    tree[:, 2] = np.arange(len(tree))  # ties in height would give too few groups
    return fcluster(tree, n_groups, "maxclust").astype(np.intp) - 1


def pooled_scores(cores: np.ndarray, groups: np.ndarray, ranks: list[int]) -> np.ndarray:
    """Layers by groups: the score in the directions of each group's layers. -1 is no group."""
    columns = []
    for group, rank in enumerate(ranks):
        axes = leading_axes(cores[groups == group], rank)
        left = axes.T @ cores
        columns.append(score(np.concatenate([left[..., :-1] @ axes, left[..., -1:]], axis=-1)))
    return np.column_stack(columns)

"""From an affinity between layers to groups of layers."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.kmeans import kmeans, unit_rows


def group_by_eigenvectors(affinity: np.ndarray, n_groups: int, seed: int) -> np.ndarray:
    """Algorithm 1: k-means on the leading eigenvectors of the affinity."""
    return kmeans(top_eigenpairs(affinity, n_groups, "value", seed).vectors, n_groups, seed)[0]


def spectral_clustering(affinity: np.ndarray, n_groups: int, seed: int) -> np.ndarray:
    """k-means on the unit-length rows of the degree-normalised affinity's leading eigenvectors."""
    degrees = affinity.sum(axis=1)
    scales = np.where(degrees > 0, degrees, 1) ** -0.5
    vectors = top_eigenpairs(scales[:, None] * affinity * scales, n_groups, "value", seed).vectors
    return kmeans(unit_rows(vectors), n_groups, seed)[0]


def group_self_represented(
    affinity: np.ndarray, gram: np.ndarray, n_groups: int, seed: int
) -> np.ndarray:
    """Algorithm 3's last step, or Algorithm 4 if the affinity falls into too many components."""
    n_components, labels = connected_components(affinity > 0, directed=False)
    if n_components > n_groups:
        return merge_components(labels, gram, n_groups)
    return spectral_clustering(affinity, n_groups, seed)


def merge_components(labels: np.ndarray, gram: np.ndarray, n_groups: int) -> np.ndarray:
    """Algorithm 4: join components by the mean absolute inner product between their layers."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    members = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
    similarity = members.T @ np.abs(gram) @ members
    distances = similarity.max() - similarity[np.triu_indices(len(similarity), 1)]
    return cut_tree(linkage(distances, "average"), n_groups)[labels, 0]

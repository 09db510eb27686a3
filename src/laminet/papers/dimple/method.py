"""DIMPLE from end to end, as its paper gives it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from laminet.core.completion import completed, layer_eigenpairs
from laminet.linalg.eigen import left_singular_vectors
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.dimple.affinity import centred_eigenpairs, inner_products, projector
from laminet.papers.dimple.communities import group_communities
from laminet.papers.dimple.grouping import group_by_eigenvectors, group_self_represented
from laminet.papers.dimple.self_representation import self_representation
from laminet.progress import stage

_START_LAYERS = 16


@dataclass(frozen=True, eq=False)
class Dimple:
    """Each layer's group, each group's node labels (-1 for none), and the layers' affinity."""

    groups: np.ndarray
    communities: list[np.ndarray]
    affinity: np.ndarray


def dimple(
    layers: Stack[Layer], ranks: Sequence[int], n_groups: int, method: str, seed: int
) -> Dimple:
    """Group layers that have edges by "ssc" or "spectral". `ranks` has each layer's K."""
    stage("Decomposing layers")
    layers = layers.derive(completed, ranks, seed=seed)
    if method == "ssc":
        summaries = layers.map(centred_eigenpairs, ranks, seed=seed)
        groups, affinity = sparse_subspace_groups(summaries, n_groups, seed)
    else:
        summaries = layers.map(layer_eigenpairs, ranks, seed=seed)
        groups, affinity = spectral_groups(summaries, n_groups, seed)
    stage("Finding each group's communities")
    groups = np.unique(groups, return_inverse=True)[1]
    communities = []
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        rank = int(np.bincount(np.take(ranks, members)).argmax())
        start = _guess([summaries[member] for member in members[:_START_LAYERS]], rank)
        communities.append(group_communities(layers.select(members), rank, seed, start))
    return Dimple(groups, communities, affinity)


def spectral_groups(
    summaries: Sequence[Eigenpairs], n_groups: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Algorithm 1, from each layer's leading eigenpairs: the groups and the affinity."""
    affinity = inner_products([projector(pairs) for pairs in summaries])
    return group_by_eigenvectors(affinity, n_groups, seed), affinity


def sparse_subspace_groups(
    summaries: Sequence[Eigenpairs], n_groups: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Algorithms 3 and 4, from each layer's centred eigenpairs: the groups and the affinity."""
    gram = inner_products(summaries)
    affinity = self_representation(gram)
    return group_self_represented(affinity, gram, n_groups, seed), affinity


def _guess(summaries: Sequence[Eigenpairs], rank: int) -> np.ndarray:
    """What the layers' own eigenvectors have in common, which saves passes over the layers."""
    size = summaries[0].shape[0]
    constant = np.full((size, 1), (len(summaries) / size) ** 0.5)
    return left_singular_vectors(np.hstack([constant, *(each.vectors for each in summaries)]), rank)

"""Mixed memberships for a group of layers, from the subspace that its layers share."""

import numpy as np

from laminet.core.match import match_communities
from laminet.estimators.clustering.contrast import NodeScale
from laminet.estimators.memberships.operators import fit_embedding
from laminet.linalg.arithmetic import one_hot, ratio
from laminet.linalg.eigen import left_singular_vectors

# Layers share no block matrix, so the subspace is handed on as a mildly assortative network.
_ASSORTATIVITY = 0.2


def community_contrasts(labels: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """A column for each community: its nodes' degrees, less its share of all degrees."""
    members = one_hot(labels)
    return degrees[:, None] * (members - ratio(degrees @ members, degrees.sum()))


def positions_in(
    basis: np.ndarray, scale: NodeScale, labels: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """Nodes along the K - 1 directions of a group's basis in which its communities differ."""
    count = min(labels.max(), basis.shape[1])
    axes = left_singular_vectors(basis.T @ community_contrasts(labels, degrees), count)
    positions = ratio(basis @ axes, scale.weights[:, None] ** 2) * (labels >= 0)[:, None]
    return positions - np.outer(degrees, ratio(positions.sum(axis=0), degrees.sum()))


def mixed_memberships(
    positions: np.ndarray, labels: np.ndarray, degrees: np.ndarray, seed: int
) -> np.ndarray:
    """Π, with a column for each of the group's communities, and NaN for a node with no label."""
    members = one_hot(labels)
    values = np.append(1 / degrees.sum(), np.full(positions.shape[1], _ASSORTATIVITY))
    vectors, counts = np.column_stack([degrees, positions]), degrees * (labels >= 0)
    found = fit_embedding(vectors, values, members.shape[1], counts=counts, seed=seed).memberships
    return found[:, match_communities(members, found)[1]]

"""A partition from directions: a start with no random choice, then mean-field refinement."""

import numpy as np
from scipy.special import softmax

from laminet.core.blocks.merging import MergePath, merge_path
from laminet.core.blocks.model import BlockModel, Partition
from laminet.linalg.kmeans import pivoted_kmeans, unit_rows

MOST_STEPS = 10
# Refinement stops when the mean change in a node's shares is below this.
_SETTLED = 2e-3


def spectral_partition(positions: np.ndarray, degrees: np.ndarray, count: int) -> Partition:
    """A node lies on its community's ray, at a distance that its degree sets."""
    labels, linked = np.full(len(degrees), -1), degrees > 0
    labels[linked] = pivoted_kmeans(unit_rows(positions[linked]), count, degrees[linked])
    return Partition.of(labels, degrees)


def posterior(model: BlockModel, partition: Partition) -> Partition:
    """Each node's probability of each community, given the shares of all other nodes."""
    logs = model.log_likelihoods(partition) + np.log(partition.shares.sum(axis=0) + 1)
    degrees = model.all_degrees
    return Partition(softmax(logs, axis=1) * (degrees > 0)[:, None], degrees)


def refined(
    model: BlockModel, partition: Partition, n_steps: int = MOST_STEPS, *, spare: bool = False
) -> Partition:
    """A community that loses all its nodes goes if there are some to `spare`, and otherwise the
    step is not taken."""
    for _ in range(n_steps if partition.count > 1 else 0):
        following = posterior(model, partition)
        is_held = following.hardened().shares.any(axis=0)
        if not is_held.all():
            if not spare:
                break
            partition = Partition(following.shares[:, is_held], following.degrees)
            continue
        change = np.abs(following.shares - partition.shares).sum() / 2
        partition = following
        if change < _SETTLED * np.count_nonzero(partition.degrees):
            break
    return partition


def path_from(model: BlockModel, partition: Partition) -> MergePath:
    hard = partition.hardened()
    return merge_path(
        model.totals(hard), hard.shares.sum(axis=0, dtype=np.float64), hard.degrees @ hard.shares
    )

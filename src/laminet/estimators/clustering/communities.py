"""The K communities of one group, and how sure each node's label is."""

from dataclasses import dataclass

import numpy as np

from laminet.core.blocks.fitting import path_from, posterior, refined
from laminet.core.blocks.merging import MergePath
from laminet.core.blocks.model import BlockModel, Partition
from laminet.core.match import match_communities
from laminet.core.resample import halves
from laminet.estimators.clustering.contrast import ROUNDING, NodeScale
from laminet.estimators.clustering.group import Group
from laminet.estimators.clustering.mixed import positions_in
from laminet.estimators.clustering.pooling import SPARE, plain_directions, searched
from laminet.estimators.clustering.subspace import FIRST_STEPS, Subspace, fit_subspace
from laminet.linalg.arithmetic import one_hot, ratio


@dataclass(frozen=True, eq=False)
class Communities:
    """For each node in one group: its community, the probability of that, and its relative degree.

    The label is -1 where the group has no evidence. `positions` is for mixed memberships.
    """

    labels: np.ndarray
    confidence: np.ndarray
    degrees: np.ndarray
    positions: np.ndarray

    @classmethod
    def of(
        cls, labels: np.ndarray, beliefs: Partition, subspace: Subspace, scale: NodeScale
    ) -> "Communities":
        chances = beliefs.shares[np.arange(len(labels)), labels].astype(np.float64)
        degrees = beliefs.degrees.astype(np.float64)
        positions = positions_in(subspace.basis, scale, labels, degrees)
        return cls(labels, np.where(labels < 0, np.nan, chances), degrees, positions)

    @property
    def beat_chance(self) -> bool:
        return bool((self.confidence > 1 / (self.labels.max() + 1) + ROUNDING).any())


def find_communities(
    group: Group, count: int, cost: float, clear: Partition | None = None
) -> Communities:
    """Layers picked for being alike share some pattern by chance, so communities get confidence
    only if their evidence covers the `cost` of that choice. A `clear` partition needs no search."""
    layers, scale = group.layers.contrasts, group.layers.scale
    if group.subspace.rank < min(count, scale.size) - 1:
        group = group.within(searched(layers, scale, count - 1, group.subspace))
    if clear is not None:
        partition = refined(group.model, clear)
        return Communities.of(partition.labels, partition, group.subspace, scale)
    partition, path = _reduced(group, group.partition(count + SPARE, count - 1), count)
    is_misfit = path.upheld(cost) > count > 1
    if is_misfit:
        # There are many local optima now, so the start must not depend on how the sizes came about.
        group = group.within(searched(layers, scale, count - 1))
        partition, _ = _reduced(group, group.partition(count + SPARE, count - 1), count)
    elif path.upheld(cost) < count and group.subspace.is_faint(count - 1):
        starts = [
            group.partition_along(each, count)
            for each in plain_directions(layers, scale, count - 1)
        ]
        others = [refined(group.model, start) for start in starts]
        partition = _likeliest(group.model, [partition, *others])
    beliefs = partition
    if path.upheld(cost) < count:
        beliefs = _without_chance_splits(group.model, partition, cost)
    elif is_misfit:
        partition, beliefs = _resampled(group, partition)
    return Communities.of(partition.labels, beliefs, group.subspace, scale)


def beliefs_in(model: BlockModel, partition: Partition) -> Partition:
    """How far the block model bears out labels that were found some other way."""
    return _without_chance_splits(model, posterior(model, partition))


def _reduced(group: Group, start: Partition, count: int) -> tuple[Partition, MergePath]:
    """k-means splits large communities before it finds small ones, so it is asked for more."""
    path = path_from(group.model, partition := refined(group.model, start, n_steps=1))
    return refined(group.model, partition.merged(path.parents[:count][-1])), path


def _without_chance_splits(model: BlockModel, partition: Partition, cost: float = 0) -> Partition:
    """A node is equally likely to be on either side of a split that the evidence does not hold."""
    path = path_from(model, partition)
    merge = one_hot(path.parents[path.upheld(cost) - 1])
    return Partition(partition.shares @ (merge / merge.sum(axis=0)) @ merge.T, partition.degrees)


def _resampled(group: Group, partition: Partition) -> tuple[Partition, Partition]:
    """The likeliest of the partitions that random halves of the layers lead to, and beliefs in it.

    The posterior of a model that does not fit is too sure. So it is multiplied by the share of the
    halves whose own likeliest partition gives the same label.
    """
    count, layers, trials = partition.count, group.layers, []
    for chosen in map(layers.select, halves(len(layers))):
        half = Group(
            chosen, fit_subspace(chosen.contrasts, group.subspace.basis, layers.scale, FIRST_STEPS)
        )
        trials.append(
            (half.model, _reduced(half, half.partition(count + SPARE, count - 1), count)[0])
        )
    best = _likeliest(group.model, [partition, *(own for _, own in trials)])
    partition = _likeliest(group.model, [partition, refined(group.model, best)])
    hard, votes = partition.hardened().shares, np.zeros(partition.shares.shape)
    for model, own in trials:
        found = one_hot(_likeliest(model, [own, refined(model, partition)]).labels, count)
        votes += found[:, match_communities(hard, found)[1]]
    n_seen = votes.sum(axis=1, keepdims=True)
    recurring = np.where(n_seen > 0, ratio(votes, n_seen), 1)
    return partition, Partition(partition.shares * recurring, partition.degrees)


def _likeliest(model: BlockModel, partitions: list[Partition]) -> Partition:
    """Of those with the most communities and nodes."""

    def merit(partition: Partition) -> tuple[int, int, float]:
        hard = partition.hardened()
        return hard.count, int(hard.shares.sum()), model.totals(hard).log_likelihoods.sum()

    return max(partitions, key=merit)

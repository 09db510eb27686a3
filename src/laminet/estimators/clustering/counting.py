"""The number of communities in a group, by the rule in `core.gaps`."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from laminet.core.blocks.fitting import path_from, refined
from laminet.core.blocks.merging import MergePath
from laminet.core.blocks.model import Partition
from laminet.core.gaps import (
    clear_count,
    clear_scales,
    effective_count,
    is_exhausted,
    most_communities,
    n_signals,
    search_widths,
)
from laminet.estimators.clustering.group import Group
from laminet.estimators.clustering.pooling import SPARE, searched, sharpened

FEW_STEPS = 2
# Splits are of one scale if the strongest gains at most this many times what the weakest does.
_ONE_SCALE = 20


@dataclass(frozen=True, eq=False)
class Count:
    """A group with as many directions as it needed, its communities, and the evidence in nats for
    each number of them from 1 on. `scales` are the numbers that have a clear gap, and `finest`
    has every block that the evidence upholds."""

    group: Group
    partition: Partition
    finest: Partition
    evidence: np.ndarray
    scales: list[int]

    @property
    def is_clear(self) -> bool:
        """Whether the communities stand well above the noise, each in a direction of its own."""
        return self.partition.count in self.scales


def count_communities(group: Group) -> Count:
    """Where its splits are of one scale the block model decides, since it sees communities that
    are too faint to have a direction each. Where they get ever weaker, as in most real networks,
    the directions decide."""
    group = _with_all_directions(group)
    finest, path = _splits(group)
    evidence, n_shown, count = path.evidence, n_signals(group.spectrum), path.full_rank()
    gains = path.gains[1:count]
    # Blocks of mixed nodes would split without end too, but they leave no direction unexplained.
    is_complete = count < len(evidence) and (count == path.upheld() or n_shown <= count)
    if n_shown > 1 and count > 1 and not (is_complete and gains.max() <= _ONE_SCALE * gains.min()):
        count = min(
            clear_count(group.spectrum, lambda: path) or effective_count(group.spectrum),
            path.upheld(),
        )
    finest = partition = (
        _cut(group, finest, path, path.upheld()) if count == path.upheld() else finest
    )
    if count < path.upheld():
        partition = _cut(group, finest, path, count)
    elif count < len(evidence):
        # Merged communities are refined, and may then show that fewer still will do.
        path = path_from(group.model, partition)
        evidence = np.append(
            path.evidence, evidence[count:] - evidence[count - 1] + path.evidence[-1]
        )
        finest = partition = partition.merged(path.parents[path.upheld() - 1])
    return Count(group, partition, finest, evidence, clear_scales(group.spectrum))


def _with_all_directions(group: Group) -> Group:
    layers, scale, subspace = group.layers.contrasts, group.layers.scale, group.subspace
    if subspace.is_faint(max(n_signals(group.spectrum) - 1, 1)):
        group = group.within(sharpened(layers, subspace, scale, subspace.rank))
    for width in search_widths(int(np.count_nonzero(group.layers.degrees))):
        if width > group.subspace.rank + 1:
            is_full = n_signals(group.spectrum) >= group.subspace.rank
            if not is_full or is_exhausted(
                group.spectrum, partial(effective_count, group.spectrum)
            ):
                break
            group = group.within(searched(layers, scale, width, group.subspace))
    return group


def _splits(group: Group) -> tuple[Partition, MergePath]:
    """From communities to spare: a few after a clear gap, and otherwise as many again."""
    n_shown = n_signals(group.spectrum)
    most = most_communities(int(np.count_nonzero(group.layers.degrees)))
    is_clear = n_shown in clear_scales(group.spectrum)
    count = min(
        n_shown + SPARE + (0 if is_clear else n_shown),
        group.subspace.rank + 1 + SPARE,
        most + SPARE,
    )
    rank = n_shown - 1 if is_clear else count - 1
    partition = refined(group.model, group.partition(count, rank), FEW_STEPS, spare=True)
    return partition, path_from(group.model, partition)


def _cut(group: Group, partition: Partition, path: MergePath, count: int) -> Partition:
    return refined(group.model, partition.merged(path.parents[count - 1]), FEW_STEPS)

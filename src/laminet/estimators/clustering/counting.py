"""The number of communities in a group, by the rule in `core.gaps`."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from laminet.core.blocks.fitting import path_from, refined
from laminet.core.blocks.merging import MergePath
from laminet.core.blocks.model import Partition
from laminet.core.gaps import (
    CLEAR_GAP,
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
from laminet.estimators.clustering.subspace import FIRST_STEPS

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
    spectrum, n_tried = group.spectrum, _count_to_try(group)
    n_shown, scales = n_signals(spectrum), clear_scales(spectrum)
    start = group.partition(n_tried, n_shown - 1 if n_shown in scales else n_tried - 1)
    path = path_from(group.model, finest := refined(group.model, start, FIRST_STEPS, spare=True))
    evidence, n_upheld, count = path.evidence, path.upheld(), path.full_rank()
    n_large = _count_large(path.gains[1:n_upheld])
    # A changing roster adds directions of its own, so those cannot vouch for slight splits.
    most = n_large if group.layers.roster_changes else n_upheld
    scales = [scale for scale in scales if scale <= most]
    # Blocks of mixed nodes would split without end too, but they leave no direction unexplained.
    is_complete = count < n_tried and (count == n_upheld or n_shown <= count)
    is_complete &= n_shown < group.subspace.rank or count == n_upheld < len(evidence) - SPARE
    if min(n_shown, count) > 1 and not (is_complete and _is_of_one_scale(path.gains[1:count])):
        count = min(clear_count(spectrum, lambda: path) or effective_count(spectrum), most)
    partition = _cut(group, finest, path, count)
    if count < n_upheld:
        finest = finest if n_large == n_upheld else finest.merged(path.parents[n_large - 1])
        return Count(group, partition, finest, evidence, scales)
    # Merged communities are refined, and may then show that fewer still will do.
    path = path_from(group.model, partition)
    evidence = np.append(path.evidence, evidence[count:] - evidence[count - 1] + path.evidence[-1])
    partition = partition.merged(path.parents[path.upheld() - 1])
    return Count(group, partition, partition, evidence, scales)


def _count_large(gains: np.ndarray) -> int:
    """The number of communities after which every split is of another scale than all before."""
    later = np.maximum.accumulate(gains[::-1])[::-1]
    cliffs = np.flatnonzero(np.minimum.accumulate(gains)[:-1] > _ONE_SCALE * later[1:])
    return int(cliffs[0]) + 2 if len(cliffs) else len(gains) + 1


def _is_of_one_scale(gains: np.ndarray) -> bool:
    return bool(gains.max() <= _ONE_SCALE * gains.min())


def _with_all_directions(group: Group) -> Group:
    layers, scale, subspace = group.layers.contrasts, group.layers.scale, group.subspace
    if subspace.is_faint(max(n_signals(group.spectrum) - 1, 1)):
        group = group.within(sharpened(layers, subspace, scale, subspace.rank))
    for width in search_widths(int(np.count_nonzero(group.layers.degrees))):
        spectrum, rank = group.spectrum, group.subspace.rank
        if width > rank + 1:
            if n_signals(spectrum) < rank or is_exhausted(
                spectrum, partial(effective_count, spectrum)
            ):
                break
            group = group.within(searched(layers, scale, width, group.subspace))
    return group


def _count_to_try(group: Group) -> int:
    """With a few to spare after a clear gap far above the noise, and otherwise as many again."""
    n_shown = n_signals(group.spectrum)
    last = group.spectrum.loc[n_shown]
    is_plain = last["gap"] >= CLEAR_GAP and last["eigenvalue"] ** 2 > CLEAR_GAP * last["noise"] ** 2
    wanted = n_shown if is_plain else 2 * n_shown
    most = most_communities(int(np.count_nonzero(group.layers.degrees)))
    return min(wanted, group.subspace.rank + 1, most) + SPARE


def _cut(group: Group, partition: Partition, path: MergePath, count: int) -> Partition:
    return refined(group.model, partition.merged(path.parents[count - 1]), FIRST_STEPS)

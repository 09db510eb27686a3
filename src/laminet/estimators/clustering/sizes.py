"""The number of groups, and of communities in each, chosen from the data."""

import numpy as np

from laminet.estimators.clustering.affinity import split
from laminet.estimators.clustering.communities import count_communities
from laminet.estimators.clustering.contrast import Contrast
from laminet.estimators.clustering.faint import best_by_blocks, is_faint
from laminet.estimators.clustering.grouping import (
    Grouping,
    Sizes,
    fit_groups,
    members_of,
    refined,
    widened,
)
from laminet.estimators.clustering.pooling import Pooled
from laminet.estimators.clustering.pruning import pruning_rounds, worth
from laminet.estimators.clustering.search import start_from
from laminet.estimators.clustering.stability import regrouped, samples, stability_of, whole
from laminet.linalg.arithmetic import ratio
from laminet.network.stack import Stack

_FIRST_COUNT = 8
# A layer is scored by the other layers of its group, so smaller groups cannot prove themselves.
_LAYERS_PER_GROUP = 2
# Groups overlap when the next best explains this share of what a layer's own does.
_OVERLAP = 0.5
# Of groupings that are this nearly as stable as the most stable, the finest is taken.
_NEARLY_AS_STABLE = 0.03


# Measures by name, each by number of groups.
GroupEvidence = dict[str, dict[int, float]]


def choose_groups(
    layers: Stack[Contrast], pooled: Pooled, sizes: Sizes
) -> tuple[Grouping, GroupEvidence]:
    """Keep the groups that pay their way on held-out layers.

    Where structure is faint the block model has the last word, and where groups shade into each
    other, stability has.
    """
    most = max(len(layers) // _LAYERS_PER_GROUP, 1)
    rounds = _pruned(layers, pooled, sizes, most)
    fit, held_out = rounds[-1], {}
    for each in rounds:
        held_out.update(worth(each, pooled.scale.size))
    if most > 1 and is_faint(fit):
        fit, blocks = best_by_blocks(layers, pooled, rounds[1:] or rounds, sizes, most)
        return fit, {"block_model": blocks}
    if fit.n_groups > 2 and _overlap(fit) > _OVERLAP:
        fit, stability = _most_stable(layers, pooled, fit, sizes)
        return fit, {"held_out": held_out, "stability": stability}
    return fit, {"held_out": held_out}


def choose_communities(
    layers: Stack[Contrast], pooled: Pooled, fit: Grouping
) -> list[tuple[int, np.ndarray]]:
    """Each group's K, with the evidence for each count from 1 on."""
    choices = []
    for members, subspace in zip(members_of(fit.groups), fit.subspaces, strict=True):
        chosen = layers.select(members)
        count, evidence = count_communities(chosen, subspace, pooled.scale)
        if count > subspace.rank + 2:
            wider = widened(layers, pooled, members, subspace, 2 * subspace.rank + 2)
            count, evidence = count_communities(chosen, wider, pooled.scale)
        choices.append((count, evidence))
    return choices


def _pruned(layers: Stack[Contrast], pooled: Pooled, sizes: Sizes, most: int) -> list[Grouping]:
    """Each round of pruning. If nearly all groups survive and are distinct, start from more."""
    count = min(_FIRST_COUNT, most)
    while True:
        start = split(whole(pooled.cores, pooled.scale, count).points, count)
        rounds = list(pruning_rounds(layers, pooled, start, sizes, None))
        if count == most or rounds[-1].n_groups < count - 2 or _overlap(rounds[-1]) > _OVERLAP:
            return rounds
        count = min(2 * count, most)


def _overlap(fit: Grouping) -> float:
    ranked = np.sort(np.column_stack([fit.scores, np.zeros(len(fit.scores))]), axis=1)
    return float(np.median(ratio(ranked[:, -2], ranked[:, -1])))


def _most_stable(
    layers: Stack[Contrast], pooled: Pooled, fit: Grouping, sizes: Sizes
) -> tuple[Grouping, dict[int, float]]:
    cores, rank = pooled.cores, fit.typical_rank
    everything = whole(cores, pooled.scale, fit.n_groups)
    parts = samples(cores, pooled.scale, fit.n_groups)
    starts, stability = {}, {}
    for count in range(2, fit.n_groups + 1):
        starts[count] = start_from(regrouped(cores, everything, count, rank), everything.points)
        trials = [regrouped(cores, part, count, rank) for part in parts]
        stability[count] = stability_of(starts[count], trials).agreement
    enough = max(stability.values()) - _NEARLY_AS_STABLE
    count = max(count for count, value in stability.items() if value >= enough)
    if count < fit.n_groups:
        fit = refined(layers, pooled, fit_groups(layers, pooled, starts[count], sizes), sizes)
    return fit, stability

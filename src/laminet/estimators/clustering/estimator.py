"""The default layer clustering from end to end, on layers that have edges.

Layers are pooled, grouped by their cores, and refined in turn with their groups' subspaces. Only
then are nodes given communities, so a poor block model cannot spoil a good grouping.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from laminet.core.blocks.evidence import naming_cost
from laminet.estimators.clustering.affinity import signatures
from laminet.estimators.clustering.assignment import Assigner
from laminet.estimators.clustering.communities import Communities, find_communities
from laminet.estimators.clustering.contrast import NodeScale
from laminet.estimators.clustering.group import Group, Layers
from laminet.estimators.clustering.grouping import (
    FIRST_RANK,
    Grouping,
    Sizes,
    fit_groups,
    members_of,
    refined,
)
from laminet.estimators.clustering.pooling import SPARE, Pooled, Width, pool
from laminet.estimators.clustering.search import search_groups
from laminet.estimators.clustering.sizes import Counter, GroupEvidence, choose_groups
from laminet.estimators.clustering.stability import (
    Stability,
    regrouped,
    samples,
    stability_of,
    whole,
)
from laminet.estimators.clustering.subgroups import find_subgroups
from laminet.metrics import adjusted_rand
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.progress import stage

# The pooled basis has at most this many directions, unless the sizes given call for more.
_WIDEST = 96


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was measured to choose sizes: by number of groups, and for each group by K from 1 on."""

    groups: GroupEvidence = field(default_factory=dict)
    communities: list[np.ndarray] = field(default_factory=list)
    scales: list[list[int]] = field(default_factory=list)

    def for_groups(self, groups: Sequence[int]) -> "Evidence":
        curves, scales = (
            [each[g] for g in groups] if each else [] for each in (self.communities, self.scales)
        )
        return Evidence(self.groups, curves, scales)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Sized:
    """A grouping, with each group's K."""

    pooled: Pooled
    grouping: Grouping
    counts: list[int]
    evidence: Evidence
    counter: Counter


@dataclass(frozen=True, eq=False)
class Clustering:
    """`groups` has -1 for a layer that fits none. `neighbours` has, for a step of -1 or 1 in K, the
    adjusted Rand index with the groups that are then found."""

    groups: np.ndarray
    scores: np.ndarray
    assigner: Assigner
    communities: list[Communities]
    affinity: np.ndarray
    stability: Stability | None = None
    neighbours: dict[int, float] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence)
    subgroups: np.ndarray | None = None  # numbered within each group
    causes: list[tuple[str, ...]] = field(default_factory=list)


def cluster(stack: Stack[Layer], n_groups: int | None, ranks: Sequence[int] | None) -> Clustering:
    """`ranks` has each layer's K. None, for it or for `n_groups`, means to choose."""
    layers = Layers.of(stack)
    sized = choose_sizes(layers, n_groups, ranks)
    fit, counts = _settled(layers, sized, ranks)
    stability, neighbours = _robustness(sized.pooled, fit, counts)
    assigner = Assigner.of(fit, layers.scale, stability.lead_spread if stability else 0.0)
    groups = np.where(assigner.outlying(layers.contrasts, fit.scores), -1, fit.groups)
    stage("Finding each group's communities")
    communities, subgroups, causes = [], np.zeros(len(groups), np.intp), []
    for members, subspace, count in zip(members_of(groups), fit.subspaces, counts, strict=True):
        cost = naming_cost(np.array([len(members), len(groups) - len(members)]))
        chosen = layers.select(members)
        communities.append(
            find_communities(
                Group(chosen, subspace), count, cost, sized.counter.clear_partition(members, count)
            )
        )
        subgroups[members], cause = find_subgroups(chosen, communities[-1].labels, len(counts))
        causes.append(cause)
    points = signatures(sized.pooled.cores, layers.scale)
    found = (groups, fit.scores, assigner.knowing(fit, communities), communities, points @ points.T)
    return Clustering(*found, stability, neighbours, sized.evidence, subgroups, causes)


def choose_sizes(layers: Layers, n_groups: int | None, ranks: Sequence[int] | None) -> Sized:
    """Group the layers, choosing whichever size is not given."""
    stage("Pooling layers")
    width = _width(n_groups, max(ranks) if ranks else None, layers.scale)
    counter = Counter(layers, pooled := pool(layers.contrasts, layers.scale, width))
    stage("Grouping layers")
    sizes: Sizes = partial(_commonest, ranks)
    measures: GroupEvidence = {}
    if n_groups is None:
        fit, measures = choose_groups(counter, sizes)
    else:
        rank = max(int(np.median(ranks)) - 1, 1) if ranks else FIRST_RANK - SPARE
        fit = search_groups(layers.contrasts, pooled, n_groups, sizes, rank)
    if ranks:
        return Sized(pooled, fit, _counts(fit, sizes), Evidence(measures), counter)
    stage("Choosing the number of communities")
    found = counter.each(fit)
    evidence = Evidence(
        measures, [each.evidence for each in found], [each.scales for each in found]
    )
    return Sized(pooled, fit, [each.partition.count for each in found], evidence, counter)


def _width(n_groups: int | None, most_communities: int | None, scale: NodeScale) -> Width:
    n_linked = int(np.count_nonzero(scale.degrees))
    least = min((n_groups or 1) * ((most_communities or 1) - 1), n_linked - 1)
    if n_groups and most_communities:
        return Width(least, min(n_groups * most_communities, n_linked - 1), is_known=True)
    wanted = max(FIRST_RANK * max(n_groups or 0, 4), 4 * least)
    return Width(least, max(min(wanted, _WIDEST, n_linked // 2), least), is_known=False)


def _settled(
    layers: Layers, sized: Sized, ranks: Sequence[int] | None
) -> tuple[Grouping, list[int]]:
    """Refine once more. Knowing K adds directions that were too faint, and drops those of noise."""
    fit, sizes = sized.grouping, partial(_commonest, ranks)
    pairs = zip(fit.subspaces, sized.counts, strict=True)
    if any(own.rank not in (count - 1, count) and own.is_faint(own.rank) for own, count in pairs):
        sizes = partial(_commonest, ranks or np.take(sized.counts, fit.groups).tolist())
        fit = fit_groups(layers.contrasts, sized.pooled, fit.groups, sizes)
    fit = refined(layers.contrasts, sized.pooled, fit, sizes)
    return fit, _counts(fit, sizes) if ranks else sized.counts


def _robustness(
    pooled: Pooled, fit: Grouping, counts: list[int]
) -> tuple[Stability | None, dict[int, float]]:
    if not 1 < fit.n_groups < len(fit.groups):
        return None, {}
    cores, scale, n_groups, rank = pooled.cores, pooled.scale, fit.n_groups, fit.typical_rank
    trials = [regrouped(cores, part, n_groups, rank) for part in samples(cores, scale, n_groups)]
    neighbours = {}
    for step in (step for step in (-1, 1) if min(max(counts) - 1, rank) + step > 0):
        width = n_groups * (rank + step + 1)
        narrow = np.concatenate([cores[:, :width, :-1][..., :width], cores[:, :width, -1:]], axis=2)
        scores = regrouped(narrow, whole(narrow, scale, n_groups), n_groups, rank + step)
        neighbours[step] = adjusted_rand(scores.argmax(axis=1), fit.groups)
    return stability_of(fit.groups, trials), neighbours


def _commonest(ranks: Sequence[int] | None, members: np.ndarray) -> int | None:
    return int(np.bincount(np.take(ranks, members)).argmax()) if ranks else None


def _counts(fit: Grouping, sizes: Sizes) -> list[int]:
    return [sizes(members) or 1 for members in members_of(fit.groups)]

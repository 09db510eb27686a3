"""The number of groups, chosen from the data.

Subspaces propose groups, since they are quick and see faint structure. But they also follow
degrees, rosters and repeated edges, so two groups stay apart only if their communities differ.
"""

from dataclasses import dataclass, field

import numpy as np

from laminet.core.blocks.evidence import naming_cost
from laminet.core.blocks.model import Partition
from laminet.estimators.clustering.affinity import split
from laminet.estimators.clustering.counting import Count, count_communities
from laminet.estimators.clustering.group import Group, Layers
from laminet.estimators.clustering.grouping import (
    Grouping,
    Sizes,
    fit_groups,
    members_of,
    refined,
    wide_subspace,
)
from laminet.estimators.clustering.joining import evidence_apart
from laminet.estimators.clustering.pooling import Pooled
from laminet.estimators.clustering.pruning import pruning_rounds, worth
from laminet.estimators.clustering.search import search_groups, start_from
from laminet.estimators.clustering.stability import RELATED, regrouped, samples, stability_of, whole
from laminet.estimators.clustering.subspace import Subspace, degrees_of_freedom
from laminet.linalg.arithmetic import ratio

_FIRST_COUNT = 8
# The share of a layer's score that another group explains: under the first two groups are plainly
# unlike, and over the second they shade into each other.
_UNLIKE, _OVERLAP = 0.1, 0.5
# Of groupings that are this nearly as stable as the most stable, the finest is taken.
_NEARLY_AS_STABLE = 0.03
# A grouping is faint if a quarter of the layers gain fewer nats than this for each free number.
_NATS_PER_NUMBER = 3

# Measures by name, each by number of groups.
GroupEvidence = dict[str, dict[int, float]]


@dataclass(eq=False)
class Counter:
    """Counts the communities of any set of layers, once."""

    layers: Layers
    pooled: Pooled
    known: dict[bytes, Count] = field(default_factory=dict)

    def of(self, members: np.ndarray, subspace: Subspace | None = None) -> Count:
        if (key := members.tobytes()) not in self.known:
            subspace = subspace or wide_subspace(self.layers.contrasts, self.pooled, members)
            self.known[key] = count_communities(Group(self.layers.select(members), subspace))
        return self.known[key]

    def clear_partition(self, members: np.ndarray, count: int) -> Partition | None:
        """The one already found, if it has this many communities and the evidence peaks there."""
        found = self.known.get(members.tobytes())
        if (
            found
            and found.is_clear
            and found.partition.count == found.evidence.argmax() + 1 == count
        ):
            return found.partition
        return None

    def each(self, fit: Grouping) -> list[Count]:
        return [self.of(*each) for each in zip(members_of(fit.groups), fit.wide, strict=True)]


def choose_groups(counter: Counter, sizes: Sizes) -> tuple[Grouping, GroupEvidence]:
    # A layer is scored by the other layers of its group, so a group of one cannot prove itself.
    most = max(len(counter.layers) // 2, 1)
    rounds = _pruned(counter, sizes, most)
    proposed = rounds[-1]
    evidence: GroupEvidence = {"held_out": {}}
    for each in rounds:
        evidence["held_out"].update(worth(each, counter.pooled.scale.size))
    if proposed.n_groups > 1 and _overlap(proposed) > _OVERLAP:
        fit, evidence["stability"] = _most_stable(counter, proposed, sizes)
        return fit, evidence
    fit, blocks = _joined(counter, proposed, sizes)
    # A subspace with spare directions can hold two faint groups at once.
    is_faint = _is_faint(fit)
    while is_faint and fit.n_groups < most:
        guess = max(2, *(each.partition.count for each in counter.each(fit)))
        known = _or_else(sizes, guess)
        more = search_groups(
            counter.layers.contrasts, counter.pooled, fit.n_groups + 1, known, guess - 1
        )
        gain = _evidence(counter, more) - _evidence(counter, fit)
        if gain > 0:
            is_single = np.bincount(more.groups).min() < 2
            gain = 0 if is_single else min(gain, _weakest_pair(counter, more)[0])
        blocks[more.n_groups] = blocks[fit.n_groups] + gain
        if gain <= 0:
            break
        fit = more
    return fit, evidence if fit is proposed else {"block_model": blocks}


def _pruned(counter: Counter, sizes: Sizes, most: int) -> list[Grouping]:
    """Each round of pruning. If nearly all groups survive and are distinct, start from more."""
    count, pooled = min(_FIRST_COUNT, most), counter.pooled
    while True:
        start = split(whole(pooled.cores, pooled.scale, count).points, count)
        rounds = list(pruning_rounds(counter.layers.contrasts, pooled, start, sizes, None))
        if count == most or rounds[-1].n_groups < count - 2 or _overlap(rounds[-1]) > _OVERLAP:
            return rounds
        count = min(2 * count, most)


def _joined(counter: Counter, fit: Grouping, sizes: Sizes) -> tuple[Grouping, dict[int, float]]:
    """Join groups until each two have different communities. Also the evidence for each number."""
    layers, pooled, blocks = (
        counter.layers.contrasts,
        counter.pooled,
        {fit.n_groups: _evidence(counter, fit)},
    )
    while fit.n_groups > 1:
        apart, gone, heir = _weakest_pair(counter, fit)
        if np.isfinite(apart):
            blocks[fit.n_groups - 1] = blocks[fit.n_groups] - apart
        if apart > 0:
            break
        groups = np.unique(np.where(fit.groups == gone, heir, fit.groups), return_inverse=True)[1]
        fit = refined(layers, pooled, fit_groups(layers, pooled, groups, sizes), sizes)
    return fit, blocks


def _weakest_pair(counter: Counter, fit: Grouping) -> tuple[float, int, int]:
    """The least evidence that a group differs from the one most like it, or the first to fail."""
    members, counts = members_of(fit.groups), counter.each(fit)
    totals = np.array([fit.scores[each].sum(axis=0) for each in members])
    shares = ratio(totals, totals.diagonal()[:, None]) + (totals.diagonal() <= 0)[:, None]
    np.fill_diagonal(shares, -np.inf)
    weakest, tried = (np.inf, 0, 0), set()
    for first in np.argsort(-shares.max(axis=1), kind="stable"):
        second = shares[first].argmax()
        is_plain = shares[first, second] < _UNLIKE and counts[first].is_clear
        if is_plain or (pair := frozenset([first, second])) in tried:
            continue
        tried.add(pair)
        union = counter.of(np.union1d(members[first], members[second]))
        weakest = min(
            weakest, (evidence_apart(counts[first], counts[second], union), first, second)
        )
        if weakest[0] <= 0:
            break
    return weakest


def _evidence(counter: Counter, fit: Grouping) -> float:
    """In nats over one group with degrees alone."""
    return sum(each.evidence.max() for each in counter.each(fit)) - naming_cost(
        np.bincount(fit.groups)
    )


def _is_faint(fit: Grouping) -> bool:
    """Whether groups are too weak, or too small, for held-out layers to have told them apart."""
    freedom = degrees_of_freedom(np.array([subspace.rank for subspace in fit.subspaces]))
    is_weak = np.quantile(fit.own_scores / freedom[fit.groups], 0.25) < _NATS_PER_NUMBER
    is_small = len(fit.groups) < 2 * _FIRST_COUNT
    return bool(is_weak) or is_small or any(each.is_faint(1) for each in fit.subspaces)


def _or_else(sizes: Sizes, guess: int) -> Sizes:
    return lambda members: sizes(members) or guess


def _overlap(fit: Grouping) -> float:
    ranked = np.sort(np.column_stack([fit.scores, np.zeros(len(fit.scores))]), axis=1)
    return float(np.median(ratio(ranked[:, -2], ranked[:, -1])))


def _most_stable(
    counter: Counter, fit: Grouping, sizes: Sizes
) -> tuple[Grouping, dict[int, float]]:
    """For groups that shade into each other: the most stable split whose communities differ."""
    layers, pooled, rank = counter.layers.contrasts, counter.pooled, fit.typical_rank
    cores = pooled.cores
    everything = whole(cores, pooled.scale, fit.n_groups)
    parts = samples(cores, pooled.scale, fit.n_groups)
    starts, stability = {}, {}
    for count in range(2, fit.n_groups + 1):
        starts[count] = start_from(regrouped(cores, everything, count, rank), everything.points)
        trials = [regrouped(cores, part, count, rank) for part in parts]
        stability[count] = stability_of(starts[count], trials).agreement
    candidates = {count: value for count, value in stability.items() if value >= RELATED}
    while candidates:
        enough = max(candidates.values()) - _NEARLY_AS_STABLE
        count = max(count for count, value in candidates.items() if value >= enough)
        if count < fit.n_groups:
            fit = refined(layers, pooled, fit_groups(layers, pooled, starts[count], sizes), sizes)
        if _weakest_pair(counter, fit)[0] > 0:
            return fit, stability
        candidates = {fewer: value for fewer, value in candidates.items() if fewer < count}
    return fit_groups(layers, pooled, np.zeros(len(cores), np.intp), sizes), stability

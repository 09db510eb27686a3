"""The number of groups where structure is faint, settled by the block model.

A subspace with spare directions can hold two groups at once, and fits some noise as well. A
partition of the nodes can do neither without paying for it in description length.
"""

from dataclasses import dataclass

import numpy as np

from laminet.estimators.clustering.communities import count_communities
from laminet.estimators.clustering.contrast import Contrast, NodeScale, profile_of
from laminet.estimators.clustering.evidence import log_bayes_factor, naming_cost
from laminet.estimators.clustering.grouping import (
    Grouping,
    Sizes,
    fit_groups,
    members_of,
    refined,
)
from laminet.estimators.clustering.merging import SHARE_PER_COMMUNITY
from laminet.estimators.clustering.pooling import Pooled
from laminet.estimators.clustering.search import search_groups
from laminet.estimators.clustering.subspace import degrees_of_freedom
from laminet.linalg.arithmetic import ratio
from laminet.network.stack import Stack

# A grouping is faint if a quarter of the layers gain fewer nats than this for each free number.
_NATS_PER_NUMBER = 3
# Under this many layers, a group has too few to fit the subspace that would predict the rest.
_FEW_LAYERS = 16
# A flawed model rewards any split, and an even one most. So a grouping owes this share of the
# evidence for each nat of its entropy: 4% for two halves, and less for parting a few layers.
_SHARE_PER_NAT = 0.06
# A group without communities owes this too, since setting the weakest layers aside adds some.
_SHARE_IF_PLAIN = 0.08
# A group is weak below this multiple of the noise, and like another that explains this share of it.
_WEAK, _ALIKE = 15, 0.1
# Groups that explain more than this of each other already have the same directions.
_OVERLAPPING = 0.7


@dataclass(frozen=True, eq=False)
class _Candidate:
    grouping: Grouping
    evidence: float
    counts: list[int]

    @property
    def share_owed(self) -> float:
        """The share of the evidence that these sizes must earn.

        Communities pay as when K is chosen, or one group could pass for two by crossing their
        communities. Nothing is enough for a group whose held-out layers another predicts better.
        """
        sizes = np.bincount(self.grouping.groups)
        n_outdone = np.sum(_totals(self.grouping).argmax(axis=1) != np.arange(len(sizes)))
        by_layer = _SHARE_PER_NAT * naming_cost(sizes) + SHARE_PER_COMMUNITY * sizes @ self.counts
        return float(by_layer / sizes.sum() + _SHARE_IF_PLAIN * self.counts.count(1) + n_outdone)


def is_faint(fit: Grouping) -> bool:
    if len(fit.groups) < _FEW_LAYERS:
        return True
    freedom = degrees_of_freedom(np.array([subspace.rank for subspace in fit.subspaces]))
    is_weak = np.quantile(fit.own_scores / freedom[fit.groups], 0.25) < _NATS_PER_NUMBER
    return bool(is_weak) or any(each.is_faint(1) for each in fit.subspaces) or bool(_twins(fit))


def best_by_blocks(
    layers: Stack[Contrast], pooled: Pooled, rounds: list[Grouping], sizes: Sizes, most: int
) -> tuple[Grouping, dict[int, float]]:
    """The best of the rounds of pruning, and of fewer or more groups while that helps.

    Also the evidence for each number of groups, in nats over a model with degrees alone.
    """
    fits = {fit.n_groups: fit for fit in rounds}
    found = [_weighed(layers, pooled, fit) for fit in fits.values()]
    if 1 not in fits and found[-1].grouping.are_noise([k > 1 for k in found[-1].counts]).any():
        one = fit_groups(layers, pooled, np.zeros(len(layers), np.intp), sizes)
        found.append(_weighed(layers, pooled, one))
    last = _best(found)
    while last.grouping.n_groups > 1:
        found.append(
            fewer := _weighed(layers, pooled, _joined(layers, pooled, last.grouping, sizes))
        )
        if _best(found) is not fewer and fewer.evidence <= last.evidence:
            break
        last = fewer
    while (count := (best := _best(found)).grouping.n_groups + 1) <= most:
        guess = max(*best.counts, 2)
        fit = search_groups(layers, pooled, count, _or_else(sizes, guess), guess - 1)
        found.append(_weighed(layers, pooled, fit))
        if _best(found) is not found[-1]:
            break
    ascending = sorted(found, key=lambda each: each.evidence)
    return _best(found).grouping, {each.grouping.n_groups: each.evidence for each in ascending}


def _joined(layers: Stack[Contrast], pooled: Pooled, fit: Grouping, sizes: Sizes) -> Grouping:
    """The grouping with one group fewer."""
    gone, heir = _twins(fit) or _most_alike(fit)
    groups = np.unique(np.where(fit.groups == gone, heir, fit.groups), return_inverse=True)[1]
    return refined(layers, pooled, fit_groups(layers, pooled, groups, sizes), sizes)


def _twins(fit: Grouping) -> tuple[int, int] | None:
    """A weak group and another that explains some of it. They may be halves of one group, each too
    small to show all of its directions."""
    is_weak = [each.energies[0] < _WEAK * each.noise for each in fit.subspaces]
    shares = _explained(fit) * np.array(is_weak)[:, None]
    shares[shares > _OVERLAPPING] = 0
    return divmod(int(shares.argmax()), fit.n_groups) if shares.max() > _ALIKE else None


def _most_alike(fit: Grouping) -> tuple[int, int]:
    shares = _explained(fit)
    np.fill_diagonal(shares, -np.inf)
    return divmod(int(shares.argmax()), fit.n_groups)


def _explained(fit: Grouping) -> np.ndarray:
    totals = _totals(fit)
    return ratio(totals, totals.diagonal()[:, None])


def _totals(fit: Grouping) -> np.ndarray:
    """Groups by groups: the held-out score of the first's layers in the second."""
    return np.array([fit.scores[members].sum(axis=0) for members in members_of(fit.groups)])


def _best(found: list[_Candidate]) -> _Candidate:
    most = max(0, *(each.evidence for each in found))
    return max(found, key=lambda each: each.evidence - most * each.share_owed)


def _weighed(layers: Stack[Contrast], pooled: Pooled, fit: Grouping) -> _Candidate:
    evidence, counts = -naming_cost(np.bincount(fit.groups)), []
    for members, subspace in zip(members_of(fit.groups), fit.subspaces, strict=True):
        chosen = layers.select(members)
        count, curve = count_communities(chosen, subspace, pooled.scale)
        evidence += curve[count - 1] + _own_degrees(chosen, pooled.scale)
        counts.append(count)
    return _Candidate(fit, float(evidence), counts)


def _own_degrees(layers: Stack[Contrast], scale: NodeScale) -> float:
    """The evidence that these layers share degrees other than the pooled ones. Their block model
    takes those as given, so without this a group would gain by holding two kinds of layer."""
    shared = layers.sum(profile_of) * scale.weights
    return log_bayes_factor(float(shared @ shared) / len(layers) / 2, scale.size)


def _or_else(sizes: Sizes, guess: int) -> Sizes:
    return lambda members: sizes(members) or guess

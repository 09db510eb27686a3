"""Start from too many groups, and drop those that held-out layers can do without."""

from collections.abc import Iterator

import numpy as np

from laminet.core.blocks.evidence import naming_cost
from laminet.core.blocks.fitting import MOST_STEPS
from laminet.estimators.clustering.contrast import Contrast
from laminet.estimators.clustering.grouping import Grouping, Sizes, fit_groups
from laminet.estimators.clustering.pooling import Pooled
from laminet.network.stack import Stack

# The search stops once fewer than this share of the layers move.
_SETTLED = 0.03


def pruning_rounds(
    layers: Stack[Contrast], pooled: Pooled, groups: np.ndarray, sizes: Sizes, n_groups: int | None
) -> Iterator[Grouping]:
    """Drop groups until all pay their way, or until `n_groups` are left if that is given."""
    for _ in range(MOST_STEPS):
        yield (fit := fit_groups(layers, pooled, groups, sizes))
        kept = _survivors(fit, pooled.scale.size, n_groups)
        moved = fit.scores[:, kept].argmax(axis=1)
        if len(kept) == fit.n_groups and np.mean(moved != groups) < _SETTLED:
            return
        groups = np.unique(moved, return_inverse=True)[1]


def worth(fit: Grouping, size: float) -> dict[int, float]:
    """The held-out nats less the cost of the groups: for all groups, and as the weakest go."""
    kept, values = list(range(fit.n_groups)), {}
    while kept:
        costs = sum(_cost(fit, group, size) for group in kept)
        values[len(kept)] = _total(fit.scores[:, kept]) - costs
        kept.pop(int(net_gains(fit, kept, size).argmin()))
    return values


def net_gains(fit: Grouping, kept: list[int], size: float) -> np.ndarray:
    """For each kept group, the nats lost without it, less what it costs to describe."""
    whole = _total(fit.scores[:, kept])
    losses = [whole - _total(fit.scores[:, [g for g in kept if g != group]]) for group in kept]
    gains = np.array(losses) - [_cost(fit, group, size) for group in kept]
    # Leaving a layer out does not quite remove it from a direction that was fitted to noise.
    return np.where([fit.subspaces[g].count_clear() for g in kept], gains, np.minimum(gains, -1))


def _survivors(fit: Grouping, size: float, n_groups: int | None) -> list[int]:
    """A group that inherits layers stays for this round, since it has yet to learn from them."""
    kept, heirs = list(range(fit.n_groups)), set[int]()
    while len(kept) > (n_groups or 1):
        gains = dict(zip(kept, net_gains(fit, kept, size), strict=True))
        spare = [g for g in kept if g not in heirs and (n_groups or gains[g] < 0)]
        if not spare or (heirs and gains[min(spare, key=gains.__getitem__)] >= 0):
            break
        dropped = min(spare, key=gains.__getitem__)
        kept.remove(dropped)
        heirs.add(kept[fit.scores[fit.groups == dropped][:, kept].sum(axis=0).argmax()])
    return kept


def _total(scores: np.ndarray) -> float:
    if scores.size == 0:
        return 0.0
    return float(scores.max(axis=1).sum() - naming_cost(np.bincount(scores.argmax(axis=1))))


def _cost(fit: Grouping, group: int, size: float) -> float:
    """Each direction takes a number per node, to a precision that grows with its energy."""
    directions = np.log1p(fit.subspaces[group].energies).sum() / 2
    return size * (1 + directions) / 4

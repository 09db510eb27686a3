"""The search for a given number of groups: one start where that is clear, and more where not."""

import numpy as np
from scipy.special import softmax

from laminet.estimators.clustering.affinity import split
from laminet.estimators.clustering.contrast import Contrast
from laminet.estimators.clustering.grouping import Grouping, Sizes, fit_groups, refined
from laminet.estimators.clustering.pooling import Pooled
from laminet.estimators.clustering.pruning import net_gains, pruning_rounds
from laminet.estimators.clustering.stability import regrouped, whole
from laminet.network.stack import Stack

# A fit is clear when no more than this share of layers is expected in the wrong group.
_CLEAR = 0.005


def search_groups(
    layers: Stack[Contrast], pooled: Pooled, n_groups: int, sizes: Sizes, rank: int
) -> Grouping:
    # Further starts split the layers into too many groups, and drop the spare ones.
    counts = [min(factor * n_groups, len(layers) // 2) for factor in (2, 3)]
    sample = whole(pooled.cores, pooled.scale, max(n_groups, *counts))
    start = start_from(regrouped(pooled.cores, sample, n_groups, rank), sample.points)
    best = refined(layers, pooled, fit_groups(layers, pooled, start, sizes), sizes)
    for count in dict.fromkeys(count for count in counts if count > n_groups):
        if _is_clear(best, pooled.scale.size):
            break
        *_, fit = pruning_rounds(layers, pooled, split(sample.points, count), sizes, n_groups)
        if fit.n_groups == n_groups:
            best = max(best, refined(layers, pooled, fit, sizes), key=lambda each: each.total)
    return best


def start_from(scores: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each layer's best group, unless that would leave a group empty."""
    groups = scores.argmax(axis=1)
    return groups if len(set(groups)) == scores.shape[1] else split(points, scores.shape[1])


def _is_clear(fit: Grouping, size: float) -> bool:
    doubt = 1 - softmax(fit.scores, axis=1)[np.arange(len(fit.groups)), fit.groups]
    all_pay = net_gains(fit, list(range(fit.n_groups)), size).min() > 0
    return fit.n_groups == 1 or (doubt.mean() < _CLEAR and all_pay)

"""Merge communities two at a time, on block totals alone, and weigh the evidence for each split."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from laminet.estimators.clustering.blocks import Totals
from laminet.estimators.clustering.evidence import log_bayes_factor, naming_cost
from laminet.linalg.arithmetic import ratio

# A community must also add this share of all that communities explain. Real networks reward
# ever finer splits, and this is where reporting them stops.
SHARE_PER_COMMUNITY = 0.04


class MergePath(NamedTuple):
    """Item k - 1 is for k communities: the map onto them, and their evidence over one, in nats."""

    maps: list[np.ndarray]
    evidence: np.ndarray

    @property
    def best(self) -> int:
        price = SHARE_PER_COMMUNITY * self.evidence.max()
        return int(np.argmax(self.evidence - price * np.arange(len(self.evidence)))) + 1

    def upheld(self, cost: float) -> int:
        """The count with the most evidence, or 1 if that does not cover this cost."""
        return int(self.evidence.argmax()) + 1 if self.evidence.max() > cost else 1


def merge_path(totals: Totals, sizes: np.ndarray) -> MergePath:
    """Always merge the two communities that lose the least likelihood."""
    weights = totals.weights / totals.dispersion[:, None, None]
    discounts = (1 - totals.dispersion / totals.degree_dispersion)[:, None]
    exposures, maps, steps = totals.exposures, [np.eye(len(sizes))], []
    while len(sizes) > 1:
        a, b = np.array(list(combinations(range(len(sizes)), 2))).T
        losses = _merge_losses(weights, exposures, a, b)
        # Where degrees scatter from layer to layer, differences in degree prove that much less.
        proven = losses - _degree_losses(discounts * weights.sum(2), exposures.sum(2), a, b)
        least = proven.argmin()
        pair, n_rates = [a[least], b[least]], len(weights) * len(sizes)
        # Small counts inflate a likelihood ratio, up to twofold, and over many layers that adds up.
        bias = np.clip(losses[least] - _pearson_loss(weights, exposures, *pair), 0, n_rates / 2)
        steps.append(log_bayes_factor(proven[least] - bias, n_rates) - naming_cost(sizes[pair]))
        merge = np.eye(len(sizes))
        merge[pair[1]] = merge[pair[0]]
        merge = np.delete(merge, pair[1], axis=1)
        weights, exposures = merge.T @ weights @ merge, merge.T @ exposures @ merge
        sizes = sizes @ merge
        maps.append(maps[-1] @ merge)
    return MergePath(maps[::-1], np.cumsum([0, *steps[::-1]]))


def _degree_losses(w: np.ndarray, e: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    apart = _gain(w, e)
    return apart[a] + apart[b] - _gain(w[:, a] + w[:, b], e[:, a] + e[:, b])


def _merge_losses(w: np.ndarray, e: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The log-likelihood lost by merging each a and b: in their rows, and in their corner."""
    apart, pairs = _gain(w, e), np.arange(len(a))
    rows = apart[a] + apart[b] - _gain(w[:, a] + w[:, b], e[:, a] + e[:, b])
    rows[pairs, a] = rows[pairs, b] = 0
    corner_w, corner_e = (x[:, a, a] + 2 * x[:, a, b] + x[:, b, b] for x in (w, e))
    corner = apart[a, a] + 2 * apart[a, b] + apart[b, b] - _gain(corner_w, corner_e)
    return rows.sum(axis=1) + corner / 2


def _pearson_loss(w: np.ndarray, e: np.ndarray, a: int, b: int) -> float:
    """Half of Pearson's chi-squared for one merge, which noise does not inflate."""
    others = np.setdiff1d(np.arange(w.shape[1]), [a, b])
    rows = (x[:, others][..., [a, b]] for x in (w, e))
    corner = (x[:, [a, a, b], [a, b, b]] * [0.5, 1, 0.5] for x in (w, e))
    return (_chi_squared(*rows) + _chi_squared(*corner)) / 2


def _chi_squared(weights: np.ndarray, exposures: np.ndarray) -> float:
    """Against one rate along the last axis."""
    expected = exposures * ratio(weights.sum(-1), exposures.sum(-1))[..., None]
    return float(ratio((weights - expected) ** 2, expected).sum())


def _gain(weights: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    return xlogy(weights, weights / np.maximum(exposures, 1e-9)).sum(axis=0)

"""Merge communities two at a time, on block totals alone, and weigh the evidence for each split."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from laminet.core.blocks.evidence import log_bayes_factor, naming_cost
from laminet.core.blocks.model import Totals
from laminet.linalg.arithmetic import ratio


class MergePath(NamedTuple):
    """Item k - 1 is for k communities: the one that holds each of the finest, and their modularity.

    `gains` has the log Bayes factor of the split that made them, and `costs` the nats that it takes
    to name the two sides. Both are 0 for a single community.
    """

    parents: list[np.ndarray]
    modularity: np.ndarray
    gains: np.ndarray
    costs: np.ndarray

    @property
    def evidence(self) -> np.ndarray:
        """For each count, in nats over a single community."""
        return np.cumsum(self.gains - self.costs)

    def without_evidence(self) -> "MergePath":
        return self._replace(gains=0 * self.gains)

    def upheld(self, cost: float = 0) -> int:
        """The count with the most evidence, or 1 if that does not cover this cost."""
        return int(self.evidence.argmax()) + 1 if self.evidence.max() > cost else 1


def merge_path(totals: Totals, sizes: np.ndarray) -> MergePath:
    """Always merge the two communities that lose the least likelihood, in O(LK³) in all."""
    blocks, n_layers = _Blocks(totals), len(totals.weights)
    parents, modularity, gains, costs = [np.arange(len(sizes))], [blocks.modularity()], [], []
    while len(sizes) > 1:
        rows, corners = blocks.losses()
        # Where degrees scatter from layer to layer, differences in degree prove that much less.
        proven = rows + corners - blocks.degree_losses()
        proven[np.tril_indices(len(sizes))] = np.inf
        a, b = divmod(int(proven.argmin()), len(sizes))
        share = ratio(proven[a, b], rows[a, b] + corners[a, b])
        losses, n_rates = (
            np.array([rows[a, b], corners[a, b]]),
            n_layers * np.array([len(sizes) - 2, 2]),
        )
        # Small counts inflate a likelihood ratio, up to twofold, and over many layers that adds up.
        losses = share * losses - np.clip(losses - blocks.pearson_losses(a, b), 0, n_rates / 2)
        # Among many communities, two may differ in nothing but their own corner of the matrix.
        gains.append(
            max(
                log_bayes_factor(losses.sum(), n_rates.sum()),
                log_bayes_factor(losses[1], n_rates[1]),
            )
        )
        costs.append(naming_cost(sizes[[a, b]]))
        blocks.merge(a, b)
        sizes = _added(sizes, a, b, axis=0)
        last = np.where(parents[-1] == b, a, parents[-1])
        parents.append(last - (last > b))
        modularity.append(blocks.modularity())
    steps = (np.array([0, *each[::-1]]) for each in (gains, costs))
    return MergePath(parents[::-1], np.array(modularity[::-1]), *steps)


class _Blocks:
    """Weights w in units of their noise and exposures e, with `pooled[a, b]`: the sum over columns
    c of the log-likelihood w log(w / e) when rows a and b share a rate."""

    def __init__(self, totals: Totals) -> None:
        self.w, self.e = totals.weights / totals.dispersion[:, None, None], totals.exposures.copy()
        self.discounts = (1 - totals.dispersion / totals.degree_dispersion)[:, None]
        self.pooled = sum(self._in_column(c) for c in range(self.w.shape[1]))

    def losses(self) -> tuple[np.ndarray, np.ndarray]:
        """The log-likelihood that each merge would lose, in its two rows and in its corner."""
        w, e = self.w, self.e
        apart, own_w, own_e = _gain(w, e), w.diagonal(0, 1, 2), e.diagonal(0, 1, 2)
        # The columns of a and b themselves are in the corner.
        in_own = (
            apart.diagonal()[:, None] + apart - _gain(own_w[:, :, None] + w, own_e[:, :, None] + e)
        )
        rows = _pairwise(apart.sum(axis=1)) - self.pooled - in_own - in_own.T
        merged = _gain(_pairwise(own_w) + 2 * w, _pairwise(own_e) + 2 * e)
        return rows, (_pairwise(apart.diagonal()) + 2 * apart - merged) / 2

    def degree_losses(self) -> np.ndarray:
        w, e = self.discounts * self.w.sum(axis=2), self.e.sum(axis=2)
        return _pairwise(_gain(w, e)) - _gain(_pairwise(w), _pairwise(e))

    def pearson_losses(self, a: int, b: int) -> np.ndarray:
        """Half of Pearson's chi-squared for one merge, which noise does not inflate."""
        others = np.delete(np.arange(self.w.shape[1]), [a, b])
        rows = (x[:, :, [a, b]][:, others] for x in (self.w, self.e))
        corner = (x[:, [a, a, b], [a, b, b]] * [0.5, 1, 0.5] for x in (self.w, self.e))
        return np.array([_chi_squared(*rows), _chi_squared(*corner)]) / 2

    def modularity(self) -> float:
        """Newman's, over all layers, with the expectation of each taken on its observed pairs."""
        activity = ratio(self.w.sum(axis=2), self.e.sum(axis=2))
        expected = activity[:, :, None] * self.e * activity[:, None]
        expected *= ratio(self.w.sum(axis=(1, 2)), expected.sum(axis=(1, 2)))[:, None, None]
        return float(ratio(np.einsum("lkk->", self.w - expected), self.w.sum()))

    def merge(self, a: int, b: int) -> None:
        self.pooled -= self._in_column(a) + self._in_column(b)
        self.w, self.e = (_added(_added(x, a, b, 1), a, b, 2) for x in (self.w, self.e))
        self.pooled = np.delete(np.delete(self.pooled, b, 0), b, 1) + self._in_column(a)
        row = _gain(self.w[:, a, None] + self.w, self.e[:, a, None] + self.e).sum(axis=1)
        self.pooled[a] = self.pooled[:, a] = row

    def _in_column(self, c: int) -> np.ndarray:
        return _gain(_pairwise(self.w[:, c]), _pairwise(self.e[:, c]))


def _added(values: np.ndarray, a: int, b: int, axis: int) -> np.ndarray:
    """With item b added to the earlier item a."""
    fewer = np.delete(values, b, axis)
    np.moveaxis(fewer, axis, 0)[a] += np.moveaxis(values, axis, 0)[b]
    return fewer


def _pairwise(values: np.ndarray) -> np.ndarray:
    return values[..., :, None] + values[..., None, :]


def _chi_squared(weights: np.ndarray, exposures: np.ndarray) -> float:
    """Against one rate along the last axis."""
    expected = exposures * ratio(weights.sum(-1), exposures.sum(-1))[..., None]
    return float(ratio((weights - expected) ** 2, expected).sum())


def _gain(weights: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    return xlogy(weights, weights / np.maximum(exposures, 1e-9)).sum(axis=0)

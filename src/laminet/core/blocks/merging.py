"""Merge communities two at a time, on block totals alone, and weigh the evidence for each split."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from laminet.core.blocks.evidence import naming_cost
from laminet.core.blocks.model import Totals
from laminet.core.blocks.splits import Split
from laminet.linalg.arithmetic import ratio

# A split is a mixture if its direction holds less than this share of what the split gains.
_MIXTURE = 0.3


class MergePath(NamedTuple):
    """Item k - 1 is for k communities: the one that holds each of the finest, and their modularity.

    `gains` has the log Bayes factor of the split that made them, and `costs` the nats that it takes
    to name the two sides. Both are 0 for a single community. `totals` are those of the finest.
    """

    parents: list[np.ndarray]
    modularity: np.ndarray
    gains: np.ndarray
    costs: np.ndarray
    totals: Totals

    @property
    def evidence(self) -> np.ndarray:
        """For each count, in nats over a single community."""
        return np.cumsum(self.gains - self.costs)

    def without_evidence(self) -> "MergePath":
        return self._replace(gains=0 * self.gains)

    def upheld(self, cost: float = 0) -> int:
        """The count with the most evidence, or 1 if that does not cover this cost."""
        return int(self.evidence.argmax()) + 1 if self.evidence.max() > cost else 1

    def full_rank(self) -> int:
        """The upheld count, less any blocks of nodes that only mix other communities.

        Such a block gains much likelihood, but adds no direction to the block matrices.
        """
        count = self.upheld()
        strengths = _directions(self.totals.merged(self.parents[count - 1]))
        is_own = strengths >= _MIXTURE * np.sort(self.gains[1:count])[::-1]
        return min(max(int(np.cumprod(is_own).sum()), 1) + 1, count)


def merge_path(totals: Totals, sizes: np.ndarray, volumes: np.ndarray) -> MergePath:
    """Always merge the two communities that lose the least likelihood, in O(LK³) in all.

    `volumes` has the sum of θ in each.
    """
    blocks, density = _Blocks(totals), float(ratio(totals.weights.sum(), totals.exposures.sum()))
    parents, modularity, gains, costs = [np.arange(len(sizes))], [blocks.modularity()], [], []
    while len(sizes) > 1:
        rows, corners = blocks.losses()
        # Where degrees scatter from layer to layer, differences in degree prove that much less.
        proven = rows + corners - blocks.degree_losses()
        # Communities that are seldom present together lose little, for want of data.
        n_shared = blocks.n_shared_layers()
        order = np.where(
            np.tri(len(sizes), dtype=bool), np.inf, (np.maximum(proven, 0) + 1) / (n_shared + 1e-9)
        )
        a, b = divmod(int(order.argmin()), len(sizes))
        split = Split(blocks.w, blocks.e, a, b, ratio(volumes, sizes), n_shared[a, b], density)
        gains.append(split.gain(np.array([rows[a, b], corners[a, b]]), proven[a, b]))
        costs.append(naming_cost(sizes[[a, b]]))
        blocks.merge(a, b)
        sizes, volumes = (_added(each, a, b, axis=0) for each in (sizes, volumes))
        last = np.where(parents[-1] == b, a, parents[-1])
        parents.append(last - (last > b))
        modularity.append(blocks.modularity())
    by_count = [np.array([0, *each[::-1]]) for each in (gains, costs)]
    return MergePath(parents[::-1], np.array(modularity[::-1]), by_count[0], by_count[1], totals)


class _Blocks:
    """Weights w in units of their noise and exposures e, with `pooled[a, b]`: the sum over columns
    c of the log-likelihood w log(w / e) when rows a and b share a rate."""

    def __init__(self, totals: Totals) -> None:
        self.w, self.e = totals.weights / totals.dispersion[:, None, None], totals.exposures.copy()
        self.discounts = (1 - totals.dispersion / totals.degree_dispersion)[:, None]
        self.multiplicity = totals.multiplicity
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

    def n_shared_layers(self) -> np.ndarray:
        is_present = 1.0 * self.e.any(axis=2)
        return is_present.T / self.multiplicity @ is_present

    def degree_losses(self) -> np.ndarray:
        w, e = self.discounts * self.w.sum(axis=2), self.e.sum(axis=2)
        return _pairwise(_gain(w, e)) - _gain(_pairwise(w), _pairwise(e))

    def modularity(self) -> float:
        """Newman's, over all layers, with the expectation of each taken on its observed pairs."""
        expected = _by_degrees(self.w, self.e)
        return float(ratio(np.einsum("lkk->", self.w - expected), self.w.sum()))

    def merge(self, a: int, b: int) -> None:
        self.pooled -= self._in_column(a) + self._in_column(b)
        self.w, self.e = (_added(_added(x, a, b, 1), a, b, 2) for x in (self.w, self.e))
        self.pooled = np.delete(np.delete(self.pooled, b, 0), b, 1) + self._in_column(a)
        row = _gain(self.w[:, a, None] + self.w, self.e[:, a, None] + self.e).sum(axis=1)
        self.pooled[a] = self.pooled[:, a] = row

    def _in_column(self, c: int) -> np.ndarray:
        return _gain(_pairwise(self.w[:, c]), _pairwise(self.e[:, c]))


def _directions(totals: Totals) -> np.ndarray:
    """In nats: largest first, the eigenvalues of Σ ZZᵀ / 2, less chance. A layer's Z has the
    Pearson residuals of its blocks under degrees alone, and then those of its degrees."""
    w, expected = totals.weights, _by_degrees(totals.weights, totals.exposures)
    degrees, usual = w.sum(axis=2), totals.exposures.sum(axis=2)
    usual *= ratio(degrees.sum(axis=1), usual.sum(axis=1))[:, None]
    blocks = ratio(w - expected, np.sqrt(expected * totals.dispersion[:, None, None]))
    profiles = ratio(degrees - usual, np.sqrt(usual * totals.degree_dispersion[:, None]))
    gram = np.tensordot(blocks, blocks, ([0, 2], [0, 2])) + profiles.T @ profiles
    # The least is that of the degrees, which were taken out.
    return (np.linalg.eigvalsh(gram)[:0:-1] - len(gram) * np.sum(1 / totals.multiplicity)) / 2


def _by_degrees(weights: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    """The weights that each layer's blocks would have from their degrees alone."""
    activity = ratio(weights.sum(axis=2), exposures.sum(axis=2))
    expected = activity[:, :, None] * exposures * activity[:, None]
    return expected * ratio(weights.sum(axis=(1, 2)), expected.sum(axis=(1, 2)))[:, None, None]


def _added(values: np.ndarray, a: int, b: int, axis: int) -> np.ndarray:
    """With item b added to the earlier item a."""
    fewer = np.delete(values, b, axis)
    np.moveaxis(fewer, axis, 0)[a] += np.moveaxis(values, axis, 0)[b]
    return fewer


def _pairwise(values: np.ndarray) -> np.ndarray:
    return values[..., :, None] + values[..., None, :]


def _gain(weights: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    return xlogy(weights, weights / np.maximum(exposures, 1e-9)).sum(axis=0)

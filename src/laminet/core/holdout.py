"""Held-out pairs of nodes, at a cost in proportion to the edges.

A pair's fold is a hash of its two ends, so no list of all pairs is ever made.
"""

from dataclasses import dataclass

import numpy as np

from laminet.core.observed import Observed
from laminet.network.layer import Layer, distinct_pairs, pair_keys

# A fold of up to this many pairs is scored whole; of a larger one, a sample of this size.
_MOST_PAIRS = 200_000


@dataclass(frozen=True, eq=False)
class Folds:
    """Nodes have colours, and a pair's fold is the sum of its two colours.

    Every node then loses the same share of its pairs to each fold, and a fold is a few blocks of
    the matrix, so a low-rank fit can stand in for it without a list of its pairs.
    """

    colours: np.ndarray
    count: int

    @classmethod
    def dealt(cls, n_nodes: int, count: int, rng: np.random.Generator) -> "Folds":
        return cls((rng.permutation(n_nodes) % count).astype(np.int8), count)

    def of(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (self.colours[rows] + self.colours[columns]) % self.count

    def training(self, observed: Observed, fold: int) -> Observed:
        """What is left to see without one fold."""
        colours = np.arange(self.count)
        return observed.barring(self.colours, (colours[:, None] + colours) % self.count == fold)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Pairs with their observed values. Each stands for `counts` of the fold's pairs."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    counts: np.ndarray

    def squared_error(self, predictions: np.ndarray) -> float:
        """An unbiased estimate of the mean squared error over the whole fold."""
        return float(self.counts @ (predictions - self.values) ** 2 / (self.counts.sum() or 1))


@dataclass(frozen=True)
class Fold:
    """One of `n_folds` random parts of all pairs."""

    index: int
    n_folds: int
    seed: int = 0

    @property
    def training_share(self) -> float:
        """Divide an estimate from `training(layer)` by this to estimate the layer."""
        return 1 - 1 / self.n_folds

    def contains(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return fold_numbers(rows, columns, self.n_folds, self.seed) == self.index

    def training(self, layer: Layer) -> Layer:
        """The layer without this fold's edges."""
        return layer.keeping(~self.contains(layer.rows(), layer.indices))

    def held_out(self, layer: Layer) -> HeldOut:
        """This fold's observed pairs: all of them, or samples of its edges and of its non-edges."""
        n_pairs = layer.n_nodes * (layer.n_nodes - 1) // 2
        if n_pairs <= _MOST_PAIRS * self.n_folds:
            rows, columns = np.triu_indices(layer.n_nodes, 1)
            return self._scored(layer, rows, columns, np.ones(len(rows)))
        rng = np.random.default_rng([self.seed, self.index])
        n_draws = min(_MOST_PAIRS * self.n_folds // 2, max(layer.n_entries, _MOST_PAIRS))
        edges, others = _some_edges(layer, n_draws, rng), _some_pairs(layer.n_nodes, n_draws, rng)
        edge_count, other_count = layer.n_entries / 2 / max(len(edges), 1), n_pairs / len(others)
        others = others[self.contains(*others.T)]
        others = others[layer.entries(*others.T) == 0]
        counts = np.repeat([edge_count, other_count], [len(edges), len(others)])
        rows, columns = np.vstack([edges, others]).T
        return self._scored(layer, rows, columns, counts)

    def _scored(
        self, layer: Layer, rows: np.ndarray, columns: np.ndarray, counts: np.ndarray
    ) -> HeldOut:
        kept = self.contains(rows, columns) & layer.is_observed(rows, columns)
        rows, columns = rows[kept], columns[kept]
        return HeldOut(rows, columns, layer.entries(rows, columns), counts[kept])


def fold_numbers(rows: np.ndarray, columns: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each unordered pair's fold, by the finishing steps of the SplitMix64 generator."""
    bits = pair_keys(rows, columns).view(np.uint64)
    bits += np.uint64((int(seed) + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits >>= np.uint64(32)
    bits *= np.uint64(n_folds)
    return (bits >> np.uint64(32)).astype(np.int16)


def _some_edges(layer: Layer, most: int, rng: np.random.Generator) -> np.ndarray:
    entries = np.arange(layer.n_entries)
    if layer.n_entries > 2 * most:
        entries = np.sort(rng.choice(layer.n_entries, 2 * most, replace=False, shuffle=False))
    rows, columns = np.searchsorted(layer.indptr, entries, "right") - 1, layer.indices[entries]
    return np.column_stack([rows, columns])[rows < columns]


def _some_pairs(n_nodes: int, most: int, rng: np.random.Generator) -> np.ndarray:
    first, second = rng.integers(n_nodes, size=(2, most))
    return distinct_pairs(first, second)

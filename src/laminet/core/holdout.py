"""Folds of the pairs of nodes, and the held-out pairs on which fits are compared.

A small network gives all of its pairs. A large one gives a sample that is rich in the pairs that
matter (edges, related layers' edges, pairs of hubs), weighted by the inverse chance of each.
"""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.observed import Observed
from laminet.network.layer import Layer, distinct_pairs

N_FOLDS = 5
# Folds are scored until they have held out this many edges in all.
_ENOUGH_EDGES = 5_000
# The pairs of each kind that a sample holds.
N_DRAWS = 40_000


@dataclass(frozen=True, eq=False)
class Folds:
    """Nodes have colours, and a pair's fold is the sum of its two colours.

    Every node then loses the same share of its pairs to each fold, and a fold is a few blocks of
    the matrix, so a mask can hold it without a list of its pairs.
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

    def n_scored(self, layer: Layer) -> int:
        """How many folds it takes to hold out enough of this layer's edges."""
        return min(self.count, -(-2 * _ENOUGH_EDGES * self.count // layer.n_entries))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Observed pairs with their folds and values. Each stands for `weights` pairs."""

    rows: np.ndarray
    columns: np.ndarray
    folds: np.ndarray
    weights: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, kept: np.ndarray) -> "HeldOut":
        return HeldOut(*(each[kept] for each in vars(self).values()))

    def squared_error(self, predictions: np.ndarray) -> float:
        """An estimate of the mean squared error over all pairs of these folds."""
        return float(self.weights @ (predictions - self.values) ** 2 / (self.weights.sum() or 1))


def folds_for(layer: Layer, seed: int) -> Folds:
    return Folds.dealt(layer.n_nodes, N_FOLDS, np.random.default_rng(seed))


def is_sampled(layer: Layer, folds: Folds, n_draws: int) -> bool:
    """Whether the scored folds have more pairs than a sample of three kinds would."""
    n_pairs = layer.n_nodes * (layer.n_nodes - 1) // 2
    return n_pairs * folds.n_scored(layer) > 3 * n_draws * folds.count


def held_out_pairs(
    layer: Layer, folds: Folds, seed: int, n_draws: int = N_DRAWS, others: np.ndarray | None = None
) -> HeldOut:
    """The observed pairs of the scored folds, or a sample of about `n_draws` of each kind.

    The caller may add `others` of its own drawing to a sample, and then calls `also_drawn`.
    """
    n_nodes, n_scored = layer.n_nodes, folds.n_scored(layer)
    sampled, count = is_sampled(layer, folds, n_draws), n_draws * folds.count // n_scored
    if sampled:
        sizes = layer.degrees()
        sizes = (sizes + sizes.mean()) / (2 * sizes.sum())
        edges, edge_rate = some_edges(layer, count, np.random.default_rng([seed, 1]))
        anywhere = np.random.default_rng([seed, 2]).choice(n_nodes, (count, 2), p=sizes)
        pairs = np.vstack([edges, anywhere, *([] if others is None else [others])])
    else:
        pairs = np.column_stack(np.triu_indices(n_nodes, 1))
    pairs = pairs[folds.of(*pairs.T) < n_scored]
    pairs = distinct_pairs(*pairs.T) if sampled else pairs
    rows, columns = pairs[layer.is_observed(*pairs.T)].T
    values, chances = layer.entries(rows, columns), np.ones(len(rows))
    if sampled:
        chances = -np.expm1(-2 * count * sizes[rows] * sizes[columns] - edge_rate * (values != 0))
    return HeldOut(rows, columns, folds.of(rows, columns), 1 / chances, values)


def also_drawn(pairs: HeldOut, rates: np.ndarray) -> HeldOut:
    """The weights when each pair was also expected `rates` times among the `others`."""
    return replace(pairs, weights=1 / (1 - (1 - 1 / pairs.weights) * np.exp(-rates)))


def some_edges(layer: Layer, count: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Edges drawn with replacement, and the expected number of times that each is drawn."""
    entries = np.sort(rng.integers(layer.n_entries, size=count))
    rows = np.searchsorted(layer.indptr, entries.astype(layer.indptr.dtype), side="right") - 1
    return np.column_stack([rows, layer.indices[entries]]), 2 * count / layer.n_entries

"""The held-out pairs on which fits are blended and judged, with each source's value at each.

A small network gives all of its pairs. A large one gives a sample that is rich in the pairs that
matter (the target's edges, the sources' edges, pairs of hubs), weighted back to the whole.
"""

from dataclasses import dataclass

import numpy as np

from laminet.core.holdout import Folds
from laminet.core.observed import Observed
from laminet.estimators.transfer.sources import Census
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer, distinct_pairs
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source

N_FOLDS = 5
# Draws of each of the three kinds, and the most values (pairs times sources) to hold.
_DRAWS, _VALUES = 40_000, 6_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Observed pairs of the target. `sources` is pairs by sources, with NaN where unobserved."""

    rows: np.ndarray
    columns: np.ndarray
    folds: np.ndarray
    weights: np.ndarray
    values: np.ndarray
    sources: np.ndarray


def sample_pairs(
    target: Layer, sources: Stack[Source], census: Census, folds: Folds, n_held: int, seed: int
) -> Sample:
    """Pairs from the first `n_held` folds."""
    n_nodes, rng = target.n_nodes, np.random.default_rng([seed, 1])
    n_kept = max(min(_DRAWS, _VALUES // (3 * len(sources) + 1)), 2_000)
    n_draws = n_kept * folds.count // n_held
    sizes = census.degrees.sum(axis=0, dtype=np.float64) + target.degrees()
    sizes = (sizes + sizes.mean()) / (2 * sizes.sum())
    complete = n_nodes * (n_nodes - 1) <= 6 * n_draws
    if complete:
        pairs = np.column_stack(np.triu_indices(n_nodes, 1))
    else:
        share = n_draws // max(len(sources), 1)
        own, own_rate = _some_edges(target, 0, n_draws, seed)
        drawn = sources.map(_some_edges, range(1, len(sources) + 1), count=share, seed=seed)
        anywhere = rng.choice(n_nodes, (n_draws, 2), p=sizes)
        pairs = np.vstack([own, anywhere, *(edges for edges, _ in drawn)])
    pairs = distinct_pairs(*pairs[folds.of(*pairs.T) < n_held].T)
    rows, columns = pairs[target.is_observed(*pairs.T)].T
    values = target.entries(rows, columns)
    table = np.array(sources.map(_values, rows=rows, columns=columns), np.float32)
    table = table.reshape(len(sources), len(rows)).T
    chances = np.ones(len(rows))
    if not complete:
        rates = 2 * n_draws * sizes[rows] * sizes[columns] + own_rate * (values > 0)
        chances = -np.expm1(-rates - (table > 0) @ np.array([rate for _, rate in drawn]))
    return Sample(rows, columns, folds.of(rows, columns), 1 / chances, values, table)


def density_ratios(target: Observed, census: Census) -> np.ndarray:
    """What each source is multiplied by, to be as dense as the target on the nodes of both."""
    seen, full = target.exposure > 0, target.full_degrees
    # Edges among a set of nodes go as the square of the set's share of all degrees.
    own = np.array([full @ nodes for nodes in census.covered]) ** 2 / full.sum()
    theirs = np.array([degrees.sum(where=seen, dtype=np.float64) for degrees in census.degrees])
    return ratio(own * census.totals, theirs**2)


def _some_edges(source: Source, number: int, count: int, seed: int) -> tuple[np.ndarray, float]:
    """Edges drawn with replacement, and the expected number of times that each is drawn."""
    if not isinstance(source, Layer) or source.n_entries == 0:
        return np.zeros((0, 2), np.int32), 0.0
    entries = np.sort(
        np.random.default_rng([seed, 2, number]).integers(source.n_entries, size=count)
    )
    rows = np.searchsorted(source.indptr, entries.astype(source.indptr.dtype), side="right") - 1
    return np.column_stack([rows, source.indices[entries]]), 2 * count / source.n_entries


def _values(source: Source, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if isinstance(source, Layer):
        observed = source.is_observed(rows, columns)
    else:
        covered = np.abs(source.vectors).sum(axis=1) > 0
        observed = covered[rows] & covered[columns]
    return np.where(observed, source.entries(rows, columns), np.nan).astype(np.float32)

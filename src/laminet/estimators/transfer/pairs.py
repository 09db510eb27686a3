"""The target's held-out pairs, with each source's value at each."""

import numpy as np

from laminet.core.holdout import (
    N_DRAWS,
    Folds,
    HeldOut,
    also_drawn,
    held_out_pairs,
    is_sampled,
    some_edges,
)
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source

# The most values, pairs times sources, that a sample holds.
_MOST_VALUES = 10_000_000


def held_out_with_sources(
    target: Layer, sources: Stack[Source], folds: Folds, seed: int
) -> tuple[HeldOut, np.ndarray]:
    """The pairs, and a table of pairs by sources, with NaN where a source was unobserved.

    A sample is rich in the sources' edges too, or it would say little of whether they persist.
    """
    n_draws = max(min(N_DRAWS, _MOST_VALUES // (3 * len(sources))), N_DRAWS // 20)
    count = n_draws * folds.count // (folds.n_scored(target) * len(sources))
    count *= is_sampled(target, folds, n_draws)
    drawn = sources.map(_some_edges, range(len(sources)), count=count, seed=seed)
    pairs = held_out_pairs(target, folds, seed, n_draws, np.vstack([edges for edges, _ in drawn]))
    table = np.array(sources.map(_values, rows=pairs.rows, columns=pairs.columns), np.float32).T
    return also_drawn(pairs, (table > 0) @ np.array([rate for _, rate in drawn])), table


def _some_edges(source: Source, number: int, count: int, seed: int) -> tuple[np.ndarray, float]:
    if not isinstance(source, Layer) or source.n_entries == 0:
        return np.zeros((0, 2), np.int32), 0.0
    return some_edges(source, count, np.random.default_rng([seed, 3, number]))


def _values(source: Source, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if isinstance(source, Layer):
        observed = source.is_observed(rows, columns)
    else:
        covered = np.asarray(source.vectors.any(axis=1))
        observed = covered[rows] & covered[columns]
    return np.where(observed, source.entries(rows, columns), np.nan).astype(np.float32)

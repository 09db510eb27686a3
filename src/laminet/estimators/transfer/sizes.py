"""The target's number of communities, and TDCMM's shared dimension, from the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.core.holdout import Fold
from laminet.core.n_communities import choose_communities, choose_for_layer
from laminet.core.observed import Observed
from laminet.estimators.transfer.sources import Census, weighted_sum
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import eigenpairs_within
from laminet.linalg.operators import Eigenpairs, scaled
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source
from laminet.papers.tdcmm.non_oracle import Pool
from laminet.papers.tdcmm.rehearsal import Rehearsal
from laminet.progress import counted, stage

_N_FOLDS, _MOST_SCORED = 5, 3
_ENOUGH_EDGES = 2_000
# Standard errors by which a direction must clear the largest that noise would give.
_MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class Choice:
    """A size, and the tables that led to it, by name."""

    size: int
    evidence: dict[str, pd.DataFrame]


def choose_rank(target: Layer, sources: Stack[Source], census: Census, seed: int) -> Choice:
    """The communities that the target shows alone, and those that need the sources' directions."""
    alone = choose_for_layer(target, seed)
    own = Choice(alone.n_communities, {"n_communities": alone.evidence})
    if not census.totals.any():
        return own
    pooled = choose_communities(weighted_sum(sources, census.equal_weights), seed, census.is_sparse)
    table, probes = _along(Observed.of(target), pooled.fit.vectors)
    shown = int((table["eigenvalue"].abs() > table["noise"]).cummin().sum())
    n_new = _count_unexplained(table["eigenvalue"].to_numpy()[:shown], probes[:, :shown], alone.fit)
    size = max(shown, own.size + n_new)
    if size == own.size:
        return own
    if size > shown:
        # The target has private communities too, and the faintest of those shown come after them.
        table = pd.concat([alone.evidence[table.columns][: own.size], table[shown - n_new :]])
    table.index = pd.RangeIndex(1, len(table) + 1, name="n_communities")
    return Choice(size, {"n_communities": table})


def _along(target: Observed, directions: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """The target's eigenvalues within directions that it did not choose, where noise is small.

    Each is xᵀHx for a column x of the probes that come with them.
    """
    sizes = target.degrees + target.degrees.mean()
    roots = np.sqrt(target.exposure / sizes)
    scales = ratio(roots, target.exposure)
    pairs = eigenpairs_within(
        scaled(target.layer, scales), orthonormal(directions * roots[:, None])
    )
    squares = (pairs.vectors * scales[:, None]) ** 2
    dispersion = np.average(target.dispersion, weights=target.counts)
    errors = np.sqrt(2 * dispersion * np.einsum("ik,ik->k", squares, target.layer @ squares))
    # If the K-th is noise, it is the largest of the dimensions that the first K - 1 leave.
    n_left = np.arange(len(errors), 0, -1)
    noise = (np.sqrt(2 * n_left) + _MARGIN) * np.maximum(errors, np.median(errors))
    table = pd.DataFrame({"eigenvalue": pairs.values, "noise": noise})
    return table, pairs.vectors * roots[:, None]


def _count_unexplained(values: np.ndarray, probes: np.ndarray, fit: Eigenpairs) -> int:
    """The directions beyond the first of whose value the target's own fit gives under half."""
    left = np.diag(values) - probes.T @ (fit @ probes)
    shares = left / np.sqrt(np.abs(np.outer(values, values)))
    return int(np.sum(np.abs(np.linalg.eigvalsh(shares[1:, 1:])) > 0.5))


def choose_shared(
    target: Layer, bases: Sequence[np.ndarray], ranks: Sequence[int], *, select: bool, seed: int
) -> Choice:
    """The shared dimension with the least held-out error. `bases` has the target's first.

    Where sources are to be selected, a dimension is judged by the better of all sources and the
    nearest few.
    """
    stage("Choosing the shared dimension")
    n_scored = min(_MOST_SCORED, -(-2 * _ENOUGH_EDGES * _N_FOLDS // target.n_entries))
    folds = counted((Fold(index, _N_FOLDS, seed) for index in range(n_scored)), n_scored)
    errors = np.mean([_fold_errors(target, fold, bases, ranks, select) for fold in folds], axis=0)
    dimensions = pd.RangeIndex(min(ranks) + 1, name="n_shared")
    table = pd.DataFrame({"held_out_error": errors.min(axis=1)}, dimensions)
    return Choice(int(table["held_out_error"].argmin()), {"n_shared": table})


def _fold_errors(
    target: Layer, fold: Fold, bases: Sequence[np.ndarray], ranks: Sequence[int], select: bool
) -> list[list[float]]:
    """By dimension and set of sources."""
    rehearsal = Rehearsal(target, fold, ranks[0])
    pool = Pool([rehearsal.basis, *bases[1:]], min(ranks))
    selections = [np.ones(pool.n_sources, bool), *(pool.starts()[-1:] if select else [])]
    subspaces = [pool.shared(used) for used in selections]
    unshared = [rehearsal.error(rehearsal.basis[:, :0])] * len(subspaces)
    sizes = range(1, min(ranks) + 1)
    return [unshared, *([rehearsal.error(each[:, :size]) for each in subspaces] for size in sizes)]

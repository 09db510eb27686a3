"""The target's number of communities, and TDCMM's shared dimension, from the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.core.coverage import restricted
from laminet.core.guided import noise_within, unexplained
from laminet.core.n_communities import CommunityChoice, choose_communities, choose_for_layer
from laminet.core.normalise import degree_scales, row_squares
from laminet.core.observed import Observed
from laminet.estimators.transfer.communities import community_weights
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.task import Task
from laminet.estimators.transfer.transferred import Transferred
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import eigenpairs_within
from laminet.linalg.operators import Eigenpairs, scaled
from laminet.network.layer import Layer
from laminet.papers.tdcmm.non_oracle import Pool
from laminet.papers.tdcmm.validation import FoldFit, fold_fits
from laminet.progress import stage

# With this much of the blend in the sources' edges, they show the communities better than a fit.
_MOSTLY_EDGES = 0.25


@dataclass(frozen=True, eq=False)
class Choice:
    """A size, and the tables that led to it, by name."""

    size: int
    evidence: dict[str, pd.DataFrame]


def ranks_for(
    task: Task, target: Target, sources: Sources
) -> tuple[Sequence[int], dict[str, pd.DataFrame]]:
    """K for the target and each source, and the evidence for it if it was chosen."""
    if task.ranks is not None:
        return task.ranks, {}
    choice = choose_rank(target, sources, task.seed)
    return [max(choice.size, task.n_shared or 0)] * (len(sources) + 1), choice.evidence


def choose_in_blend(task: Task, fit: Transferred) -> CommunityChoice | None:
    """K among the present nodes of the blend, if it is to be chosen and many edges persist."""
    is_given = task.ranks is not None or task.n_shared is not None
    if is_given or fit.validation.weights.edges.sum() <= _MOSTLY_EDGES:
        return None
    operator = restricted(fit.operator(community_weights(fit)), fit.target.present)
    return choose_communities(operator, task.seed, fit.sources.is_sparse)


def choose_rank(target: Target, sources: Sources, seed: int) -> Choice:
    """The communities that the target shows alone, and those that need the sources' directions."""
    alone = choose_for_layer(target.observed.layer, seed)
    own = Choice(alone.n_communities, {"n_communities": alone.evidence})
    if not sources.totals.any():
        return own
    pooled = choose_communities(sources.sum(sources.equal_weights), seed, sources.is_sparse)
    table, probes = _along(target.observed, pooled.fit.vectors)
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
    roots = np.sqrt(target.exposure) * degree_scales(target.degrees)
    scales = ratio(roots, target.exposure)
    pairs = eigenpairs_within(
        scaled(target.layer, scales), orthonormal(directions * roots[:, None])
    )
    noise = noise_within(pairs, unexplained(pairs, row_squares(target.layer, scales)))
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
    folds = fold_fits(target, ranks[0], seed)
    errors = np.mean([_fold_errors(fold, bases, ranks, select) for fold in folds], axis=0)
    dimensions = pd.RangeIndex(min(ranks) + 1, name="n_shared")
    table = pd.DataFrame({"held_out_error": errors.min(axis=1)}, dimensions)
    return Choice(int(table["held_out_error"].argmin()), {"n_shared": table})


def _fold_errors(
    fold: FoldFit, bases: Sequence[np.ndarray], ranks: Sequence[int], select: bool
) -> list[list[float]]:
    """By dimension and set of sources."""
    pool = Pool([fold.basis, *bases[1:]], min(ranks))
    selections = [np.ones(pool.n_sources, bool), *(pool.starts()[-1:] if select else [])]
    subspaces = [pool.shared(used) for used in selections]
    unshared = [fold.error(fold.basis[:, :0])] * len(subspaces)
    sizes = range(1, min(ranks) + 1)
    return [unshared, *([fold.error(each[:, :size]) for each in subspaces] for size in sizes)]

"""The target's number of communities, and TDCMM's shared dimension, from the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.core.gaps import clear_scales
from laminet.core.guided import noise_within, unexplained
from laminet.core.n_communities import CommunityChoice, choose_communities, choose_for_layer
from laminet.core.normalise import degree_scales, row_squares
from laminet.core.observed import Observed
from laminet.core.restriction import restricted
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.task import Task
from laminet.estimators.transfer.thin import linked_members
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import eigenpairs_within
from laminet.linalg.operators import Eigenpairs, Implicit, scaled
from laminet.network.layer import Layer
from laminet.papers.tdcmm.non_oracle import Pool
from laminet.papers.tdcmm.validation import FoldFit, fold_fits
from laminet.progress import stage

# The cosine above which a direction of the sources is one that the target found alone.
_SAME_DIRECTION = 0.5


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


def choose_for_sources(target: Target, sources: Sources, seed: int) -> CommunityChoice:
    """K for the mean of the sources, among the target's nodes."""
    members = linked_members(target, sources, 1)
    mean = restricted(sources.sum(sources.equal_weights), members)
    return choose_communities(mean, seed, sources.is_sparse).among(members)


def choose_rank(target: Target, sources: Sources, seed: int) -> Choice:
    """The communities that the target shows alone, and those that need the sources' directions.

    Those directions stand above all that the sources' mean leaves unexplained. That includes edges
    which the sources repeat, so an edge that the target has too is not counted a second time.
    """
    alone = choose_for_layer(target.whole.layer, seed)
    own = Choice(alone.n_communities, {"n_communities": alone.evidence})
    if not sources.totals.any():
        return own
    seen, pooled = target.observed, choose_for_sources(target, sources, seed)
    roots = (np.sqrt(seen.exposure) * degree_scales(seen.degrees))[:, None]
    table, shown = _shown(seen, orthonormal(pooled.fit.vectors * roots), roots[:, 0])
    n_shown = shown.shape[1]
    # Where the sources are right about all that the target can test, the rest is taken on trust.
    if 1 < pooled.n_communities - target.n_silent(pooled.fit.vectors) <= n_shown:
        n_shown = pooled.n_communities
    size = n_shown
    # A direction that no source has counts beside them only if the target is clear about it.
    if own.size in clear_scales(alone.evidence):
        cosines = np.linalg.svd(shown.T @ orthonormal(alone.fit.vectors * roots), compute_uv=False)
        size += own.size - int(np.sum(cosines > _SAME_DIRECTION))
    if size <= own.size:
        return own
    if size > n_shown:
        # The faintest of those shown come after the target's own.
        table = pd.concat(
            [alone.evidence[table.columns][: own.size], table[own.size + n_shown - size :]]
        )
    table.index = pd.RangeIndex(1, len(table) + 1, name="n_communities")
    return Choice(size, {"n_communities": table})


def _shown(
    target: Observed, guide: np.ndarray, roots: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The evidence within the guide, and the leading directions that stand above the noise there.

    The layer is scaled to have the mean diag(`roots`) H diag(`roots`), whatever is unobserved.
    """
    scales = ratio(roots, target.exposure)
    operator = scaled(target.flattened(), scales)
    first = eigenpairs_within(operator, guide)
    # Within a guide, even the lack of a diagonal would stand above the noise.
    diagonal = (first.vectors**2 @ first.values)[:, None]
    pairs = eigenpairs_within(Implicit(len(roots), lambda x: operator @ x + diagonal * x), guide)
    noise = noise_within(pairs, unexplained(pairs, row_squares(target.layer, scales)))
    count = int(np.cumprod(np.abs(pairs.values) > noise).sum())
    if target.layer.weights is not None and _ends_in_bend(pairs.top(count), roots):
        count -= 1
    return pd.DataFrame({"eigenvalue": pairs.values, "noise": noise}), pairs.vectors[:, :count]


def _ends_in_bend(pairs: Eigenpairs, roots: np.ndarray) -> bool:
    """Whether the last direction only lowers the largest entries of the others, as ranks do.

    A concave function of H falls short of it most where Hᵢᵢ is large, which gives a negative
    eigenvalue along that diagonal.
    """
    if len(pairs.values) < 2 or pairs.values[-1] > 0:
        return False
    others = pairs.vectors[:, :-1]
    diagonal = ratio(others**2 @ pairs.values[:-1], roots)
    diagonal -= others @ (others.T @ diagonal)
    return bool((diagonal @ pairs.vectors[:, -1]) ** 2 > _SAME_DIRECTION * diagonal @ diagonal)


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

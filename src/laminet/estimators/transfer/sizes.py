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
from laminet.linalg.operators import Implicit, scaled
from laminet.network.layer import Layer
from laminet.papers.tdcmm.non_oracle import Pool
from laminet.papers.tdcmm.validation import FoldFit, fold_fits
from laminet.progress import stage

# With this much of the blend in the sources' edges, they show the communities better than a fit.
_MOSTLY_EDGES = 0.25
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
    choice = choose_rank(target.observed, sources, task.seed)
    return [max(choice.size, task.n_shared or 0)] * (len(sources) + 1), choice.evidence


def choose_in_blend(task: Task, fit: Transferred) -> CommunityChoice | None:
    """K among the present nodes of the blend, if it is to be chosen and many edges persist."""
    is_given = task.ranks is not None or task.n_shared is not None
    if is_given or fit.validation.weights.edges.sum() <= _MOSTLY_EDGES:
        return None
    operator = restricted(fit.operator(community_weights(fit)), fit.target.present)
    return choose_communities(operator, task.seed, fit.sources.is_sparse)


def choose_rank(target: Observed, sources: Sources, seed: int) -> Choice:
    """The communities that the target shows alone, and those that need the sources' directions.

    Those directions stand above all that the sources' mean leaves unexplained. That includes edges
    which the sources repeat, so an edge that the target has too is not counted a second time.
    """
    alone = choose_for_layer(target.layer, seed)
    own = Choice(alone.n_communities, {"n_communities": alone.evidence})
    if not sources.totals.any():
        return own
    pooled = choose_communities(sources.sum(sources.equal_weights), seed, sources.is_sparse)
    roots = (np.sqrt(target.exposure) * degree_scales(target.degrees))[:, None]
    table, shown = _shown(target, orthonormal(pooled.fit.vectors * roots), roots[:, 0])
    cosines = np.linalg.svd(shown.T @ orthonormal(alone.fit.vectors * roots), compute_uv=False)
    n_shown, n_new = shown.shape[1], shown.shape[1] - int(np.sum(cosines > _SAME_DIRECTION))
    if n_new == 0:
        return own
    if own.size + n_new > n_shown:
        # The target has private communities too, and the faintest of those shown come after them.
        table = pd.concat([alone.evidence[table.columns][: own.size], table[n_shown - n_new :]])
    table.index = pd.RangeIndex(1, len(table) + 1, name="n_communities")
    return Choice(own.size + n_new, {"n_communities": table})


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
    return pd.DataFrame({"eigenvalue": pairs.values, "noise": noise}), pairs.vectors[:, :count]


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

"""Non-oracle TDCMM (Algorithm 3): keep the sources whose subspaces lie near the shared one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from laminet.linalg.eigen import left_singular_vectors, square_root
from laminet.network.layer import Layer
from laminet.papers.tdcmm.shared import shared_subspace
from laminet.papers.tdcmm.validation import FoldFit, fold_fits

_MAX_ROUNDS = 20
_START_SIZES = (1, 2, 3)
_GAP_CUTS, _QUANTILE_CUTS = 4, (0.25, 0.5, 0.75)


class Pool:
    """The bases of the target (first) and its sources, in coordinates of their joint span.

    Trying a set of sources then costs nothing that grows with the number of nodes.
    """

    def __init__(self, bases: Sequence[np.ndarray], n_shared: int) -> None:
        self.bases, self.n_sources, self.n_shared = bases, len(bases) - 1, n_shared
        stacked = np.hstack(bases)
        is_tall = len(stacked) > stacked.shape[1]
        self.coordinates = square_root(stacked.T @ stacked) if is_tall else stacked
        self.owners = np.repeat(np.arange(len(bases)), [basis.shape[1] for basis in bases])
        self._overlaps: dict[bytes, np.ndarray] = {}

    def shared(self, used: np.ndarray) -> np.ndarray:
        """The shared subspace of the target and the sources marked in `used`."""
        return shared_subspace(list(compress(self.bases, [True, *used])), self.n_shared, "exact")

    def overlaps(self, used: np.ndarray) -> np.ndarray:
        """The overlap of each network, the target first, with that subspace."""
        if (key := used.tobytes()) not in self._overlaps:
            pooled = self.coordinates[:, np.append(True, used)[self.owners]]
            self._overlaps[key] = self._overlaps_with(left_singular_vectors(pooled, self.n_shared))
        return self._overlaps[key]

    def starts(self) -> list[np.ndarray]:
        """The one, two and three sources nearest to the target's own subspace.

        The paper starts from all sources, which locks on to a harmful majority.
        """
        nearness = self._overlaps_with(self.coordinates[:, self.owners == 0])[1:]
        ranks = np.argsort(np.argsort(-nearness, kind="stable"))
        return [ranks < size for size in _START_SIZES]

    def _overlaps_with(self, subspace: np.ndarray) -> np.ndarray:
        squares = np.square(self.coordinates.T @ subspace).sum(axis=1)
        return np.bincount(self.owners, squares, len(self.bases))


def select_sources(pool: Pool, tau: float) -> np.ndarray:
    """Mark the sources that maximise the paper's objective (7), the best of several starts."""
    floor = pool.n_shared - tau

    def objective(used: np.ndarray) -> float:
        overlaps = pool.overlaps(used)
        return overlaps[0] + np.maximum(overlaps[1:], floor).sum()

    return max((_truncate(pool, start, floor) for start in pool.starts()), key=objective)


def _truncate(pool: Pool, used: np.ndarray, floor: float) -> np.ndarray:
    """Alternate between the subspace and the sources. A dropped source may come back."""
    for _ in range(_MAX_ROUNDS):
        previous, used = used, pool.overlaps(used)[1:] >= floor
        if np.array_equal(previous, used):
            break
    return used


@dataclass(frozen=True, eq=False)
class TauTrials:
    """Each value of τ that was tried, largest first, with its held-out squared error."""

    taus: np.ndarray
    errors: np.ndarray

    @property
    def best(self) -> float:
        return float(self.taus[self.errors.argmin()])


def try_taus(
    target: Layer, bases: Sequence[np.ndarray], n_communities: int, n_shared: int, seed: int
) -> TauTrials:
    """Cross-validate τ on pairs of the target. `bases` has the target's first."""
    taus = _candidate_taus(Pool(bases, n_shared))
    folds = fold_fits(target, n_communities, seed)
    errors = [_fold_errors(fold, bases[1:], taus, n_shared) for fold in folds]
    return TauTrials(taus, np.mean(errors, axis=0))


def _candidate_taus(pool: Pool) -> np.ndarray:
    """Cuts between the observed overlaps, which noise puts far below the shared dimension."""
    overlaps = np.sort(pool.overlaps(pool.starts()[-1])[1:])
    cuts = (overlaps[1:] + overlaps[:-1]) / 2
    widest = np.argsort(-np.diff(overlaps))[:_GAP_CUTS]
    spread = [int(share * len(cuts)) for share in _QUANTILE_CUTS if len(cuts)]
    floors = np.unique([0, *cuts[widest], *cuts[spread], pool.n_shared])
    return pool.n_shared - floors


def _fold_errors(
    fold: FoldFit, source_bases: Sequence[np.ndarray], taus: np.ndarray, n_shared: int
) -> list[float]:
    pool = Pool([fold.basis, *source_bases], n_shared)
    selections = [tuple(select_sources(pool, tau)) for tau in taus]
    errors = {used: fold.error(pool.shared(np.array(used, bool))) for used in set(selections)}
    return [errors[used] for used in selections]

"""The paper's method fitted without each fold of the target's pairs, and scored on that fold."""

from collections.abc import Iterator

import numpy as np

from laminet.core.completion import completion, without_null
from laminet.core.family import BINARY
from laminet.core.holdout import HeldOut, folds_for, held_out_pairs
from laminet.core.observed import Observed
from laminet.network.layer import Layer
from laminet.papers.tdcmm.oracle import fine_tune
from laminet.progress import counted


class FoldFit:
    """`basis` is the target's own, found afresh, so the held-out pairs reach no part of a fit.

    They count as unobserved, and are filled in from the degrees and then from the rank-K fit.
    """

    def __init__(self, training: Observed, held_out: HeldOut, rank: int, seed: int) -> None:
        self._held_out, self._rank, self._seed = held_out, rank, seed
        model = completion(training, rank, seed)
        self._filled, self.basis = (
            training.completed(model),
            without_null(model.eigenpairs()).vectors,
        )

    def error(self, shared: np.ndarray) -> float:
        """The held-out squared error with this shared subspace."""
        held_out = self._held_out
        pairs = fine_tune(self._filled, shared, self._rank, self._seed, start=self.basis).pairs
        return held_out.squared_error(BINARY.clip(pairs.entries(held_out.rows, held_out.columns)))


def fold_fits(target: Layer, rank: int, seed: int) -> Iterator[FoldFit]:
    folds, observed = folds_for(target, seed), Observed.of(target)
    pairs, n_scored = held_out_pairs(target, folds, seed), folds.n_scored(target)
    for fold in counted(range(n_scored), n_scored):
        yield FoldFit(folds.training(observed, fold), pairs[pairs.folds == fold], rank, seed)

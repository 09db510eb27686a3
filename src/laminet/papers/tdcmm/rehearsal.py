"""The paper's method fitted without one fold of the target's pairs, and scored on that fold."""

import numpy as np

from laminet.core.completion import completed, layer_eigenpairs
from laminet.core.holdout import Fold
from laminet.network.layer import Layer
from laminet.papers.tdcmm.oracle import fine_tune


class Rehearsal:
    """`basis` is the target's own, found afresh, so the hidden pairs reach no part of a fit."""

    def __init__(self, target: Layer, fold: Fold, n_communities: int) -> None:
        self._fold, self._held_out, self._rank = fold, fold.held_out(target), n_communities
        self._training = completed(fold.training(target), n_communities, fold.seed)
        self.basis = layer_eigenpairs(self._training, n_communities, fold.seed).vectors

    def error(self, shared: np.ndarray) -> float:
        """The held-out squared error with this shared subspace."""
        held_out, fold = self._held_out, self._fold
        pairs = fine_tune(self._training, shared, self._rank, fold.seed, start=self.basis).pairs
        predictions = pairs.entries(held_out.rows, held_out.columns) / fold.training_share
        return held_out.squared_error(np.clip(predictions, 0, 1))

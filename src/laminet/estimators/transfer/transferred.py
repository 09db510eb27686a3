"""The target fitted on all of its observed pairs, and blended as cross-validation advises."""

from dataclasses import dataclass

import numpy as np

from laminet.estimators.transfer.blend import Weights, low_rank_part
from laminet.estimators.transfer.estimator import LowRankEstimator, LowRankFits
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.validation import Validation
from laminet.linalg.operators import Implicit, Operator
from laminet.progress import stage


@dataclass(frozen=True, eq=False)
class Transferred:
    """`ratios` make each source as dense as the target."""

    target: Target
    sources: Sources
    low_rank: LowRankFits
    validation: Validation
    ratios: np.ndarray

    @classmethod
    def of(
        cls, target: Target, estimator: LowRankEstimator, validation: Validation
    ) -> "Transferred":
        stage("Fitting the target")
        low_rank = estimator.fit(target.observed, validation.weights.fits)
        ratios = estimator.sources.density_ratios(target.observed)
        return cls(target, estimator.sources, low_rank, validation, ratios)

    @property
    def rank(self) -> int:
        return self.low_rank.rank

    @property
    def degrees(self) -> np.ndarray:
        """What each node would have if it were present."""
        return self.low_rank.prior.degrees * self.target.evident

    @property
    def edges_persist(self) -> bool:
        return bool(self.validation.weights.edges.any())

    def operator(self, weights: Weights) -> Operator:
        """The blend with these weights."""
        smooth = low_rank_part(self.low_rank.fits, weights, self.sources.covered)
        if not weights.edges.any():
            return smooth
        edges = self.sources.sum(weights.edges * self.ratios)
        return Implicit(smooth.shape[0], lambda block: smooth @ block + edges @ block)

"""The target fitted on all of its observed pairs, and blended as cross-validation advises."""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.factors import Factors
from laminet.estimators.transfer.blend import Weights, low_rank_part
from laminet.estimators.transfer.degrees import degrees_agree
from laminet.estimators.transfer.estimator import LowRankEstimator, LowRankFits
from laminet.estimators.transfer.pooled import fully_pooled
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.validation import Validation
from laminet.linalg.operators import Implicit, Operator
from laminet.progress import stage


@dataclass(frozen=True, eq=False)
class Transferred:
    """A fit of the target, with what cross-validation learnt."""

    target: Target
    sources: Sources
    low_rank: LowRankFits
    validation: Validation

    @classmethod
    def of(
        cls, target: Target, estimator: LowRankEstimator, validation: Validation
    ) -> "Transferred":
        stage("Fitting the target")
        low_rank = estimator.fit(target.observed, validation.weights.fits)
        return cls(target, estimator.sources, low_rank, validation)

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
        """The blend with these weights. Where edges persist, an absent node has only those, since
        a fit to the others can give it ties that no layer shows."""
        smooth = low_rank_part(self.low_rank.fits, weights, self.sources.covered)
        if not weights.edges.any():
            return self._with_silent(smooth)
        smooth = smooth.scaled(1.0 * ~self.target.absent)
        edges = self.sources.sum(weights.edges * self.validation.ratios)
        return Implicit(smooth.shape[0], lambda block: smooth @ block + edges @ block)

    def _with_silent(self, smooth: Factors) -> Factors:
        """A fit to the target lacks a community that is silent in it. So where the sources have
        one, the nodes with no edge take their ties from full pooling."""
        features, seen = self.low_rank.features, self.target.observed
        if features is None or not self.low_rank.borrows_communities:
            return smooth
        if not self.target.n_silent(features.positions[:, : self.rank]):
            return smooth
        pooled = fully_pooled(seen, features, self.low_rank.prior.degrees, self.rank)
        heard = 1.0 * (seen.counts > 0)
        return Factors.sum(
            [(1.0, smooth.scaled(heard)), (1.0, pooled), (-1.0, pooled.scaled(heard))]
        )


def credited(fit: Transferred) -> Transferred:
    """If the sources lend no communities, edges or degrees, the fit is one more of the target
    alone. Any lead that it has over the other is then no credit to them."""
    verdict, validation = fit.validation.verdict, fit.validation
    lends = fit.low_rank.borrows_communities or fit.edges_persist or validation.regression
    if not (verdict and verdict.helped) or lends or degrees_agree(fit.target.observed, fit.sources):
        return fit
    reach = (verdict.interval[1] - verdict.interval[0]) / 2
    tied = replace(verdict, error_alone=verdict.error_with_sources, interval=(-reach, reach))
    return replace(fit, validation=replace(validation, verdict=tied))

"""Cross-validation: refit without each fold, and learn from the predictions for its pairs."""

from dataclasses import dataclass

import numpy as np

from laminet.core.holdout import folds_for
from laminet.core.observed import Observed
from laminet.estimators.transfer.blend import Fits, Weights, blend
from laminet.estimators.transfer.estimator import LowRankEstimator
from laminet.estimators.transfer.pairs import held_out_with_sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.verdict import judge
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer
from laminet.progress import counted, stage
from laminet.results.verdict import Verdict

_FEWEST_PAIRS = 10


@dataclass(frozen=True, eq=False)
class Validation:
    """What held-out pairs said. `unexplained` is the share of their variance that was missed."""

    weights: Weights
    verdict: Verdict | None = None
    unexplained: float = 1.0


def cross_validate(layer: Layer, present: np.ndarray, estimator: LowRankEstimator) -> Validation:
    """Each fold's fits find who is present, the sources' weights and all else afresh."""
    sources, seed = estimator.sources, estimator.seed
    untried = Validation(Weights(Fits(1.0, 0.0, 0.0), np.zeros(len(sources))))
    if not sources.totals.any():
        return untried
    stage("Testing on held-out pairs")
    folds, whole = folds_for(layer, seed), Observed.of(layer)
    pairs, table = held_out_with_sources(layer, sources.stack, folds, seed)
    judged = present[pairs.rows] & present[pairs.columns]
    if judged.sum() < _FEWEST_PAIRS:
        return untried
    fits, scales = np.zeros((len(pairs), 3)), np.zeros(len(pairs))
    for fold in counted(range(folds.n_scored(layer)), folds.n_scored(layer)):
        training, held = Target.of(folds.training(whole, fold), sources), pairs.folds == fold
        if training.observed.counts.any():
            rows, columns = pairs.rows[held], pairs.columns[held]
            found = estimator.fit(training.observed)
            fits[held] = np.transpose([fit.entries(rows, columns) for fit in found.fits])
            by_node = training.scales(found.prior.degrees)
            scales[held] = by_node[rows] * by_node[columns]
            ratios = sources.density_ratios(training.observed)
            table[held] *= np.where(ratios > 0, ratios, np.nan)
    weights, predictions = blend(pairs, scales == 1, fits, table, seed)
    alone, blended = (scales * each for each in (Fits(*fits.T).alone, predictions))
    pairs = pairs[judged]
    verdict = judge(pairs, alone[judged], blended[judged])
    variance = np.cov(pairs.values, aweights=pairs.weights, bias=True)
    return Validation(weights, verdict, min(float(ratio(verdict.error_with_sources, variance)), 1))

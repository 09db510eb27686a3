"""Cross-validation: refit without each fold, and learn from the predictions for its pairs."""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.family import BINARY
from laminet.core.holdout import Folds, HeldOut, folds_for
from laminet.core.observed import Observed
from laminet.estimators.transfer.blend import Fits, Weights, blend, floor_for, unseen_floor
from laminet.estimators.transfer.estimator import LowRankEstimator
from laminet.estimators.transfer.links.regression import is_worth_trying, regress
from laminet.estimators.transfer.order import nearness
from laminet.estimators.transfer.pairs import held_out_with_sources
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.verdict import judge, plain_error
from laminet.linalg.arithmetic import ratio
from laminet.progress import counted, stage
from laminet.results.blend import LinkRegression
from laminet.results.verdict import Verdict

_FEWEST_PAIRS = 10


@dataclass(frozen=True, eq=False)
class Validation:
    """What held-out pairs said. `ratios` make each source as dense as the target on them, and
    `unexplained` is the share of their variance that was missed."""

    weights: Weights
    ratios: np.ndarray
    verdict: Verdict | None = None
    unexplained: float = 1.0
    regression: LinkRegression | None = None


def cross_validate(
    whole: Observed, present: np.ndarray, lags: np.ndarray, estimator: LowRankEstimator
) -> Validation:
    """The weights of the blend, any regression on it, and a verdict on the `present` nodes."""
    sources, seed = estimator.sources, estimator.seed
    untried = Validation(
        Weights(Fits(1.0, 0.0, 0.0), np.zeros(len(sources))), np.ones(len(sources))
    )
    if not sources.totals.any():
        return untried
    stage("Testing on held-out pairs")
    folds = folds_for(whole.layer, seed)
    pairs, table = held_out_with_sources(whole.layer, sources.stack, folds, seed)
    judged = present[pairs.rows] & present[pairs.columns]
    if judged.sum() < _FEWEST_PAIRS:
        return untried
    mean = ratio(np.nansum(table, axis=1), np.sum(~np.isnan(table), axis=1)).clip(0, 1)
    plain = plain_error(pairs, judged, table, mean)
    fits, scales, floors = _fold_fits(whole, folds, pairs, estimator)
    ratios, by_fold = _density_ratios(pairs, judged, table)
    table *= np.where(sources.totals > 0, by_fold, np.nan)[pairs.folds]
    prior = nearness(lags, table, pairs.weights)
    weights, blended = blend(pairs, scales == 1, fits, table, prior, seed)
    alone, blended = (
        BINARY.clip(np.maximum(scales * each, floors)) for each in (Fits(*fits.T).alone, blended)
    )
    verdict, model = judge(pairs[judged], alone[judged], blended[judged], plain), None
    variance = np.cov(pairs.values[judged], aweights=pairs.weights[judged], bias=True)
    unexplained = min(float(ratio(verdict.error_with_sources, variance)), 1)
    if weights.edges.any() or is_worth_trying(whole, folds, pairs, blended, mean):
        stage("Counting paths")
        found = regress(whole, sources, prior, folds, pairs, alone, blended, seed)
        model, sample, judged = found.model, pairs[found.kept], judged[found.kept]
        sample = replace(sample, weights=sample.weights / found.chances)
        if judged.sum() >= _FEWEST_PAIRS:
            verdict = judge(sample[judged], found.alone[judged], found.with_sources[judged], plain)
    return Validation(weights, ratios * (sources.totals > 0), verdict, unexplained, model)


def _fold_fits(
    whole: Observed, folds: Folds, pairs: HeldOut, estimator: LowRankEstimator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By pair, the three fits, the scale for absence and the floor.

    Each fold finds who is present, the sources' weights and all else afresh.
    """
    sources, n_scored = estimator.sources, folds.n_scored(whole.layer)
    fits, (scales, floors) = np.zeros((len(pairs), 3)), np.zeros((2, len(pairs)))
    for fold in counted(range(n_scored), n_scored):
        training, held = Target.of(folds.training(whole, fold), sources), pairs.folds == fold
        if training.observed.counts.any():
            rows, columns = pairs.rows[held], pairs.columns[held]
            found = estimator.fit(training.observed)
            fits[held] = np.transpose([fit.entries(rows, columns) for fit in found.fits])
            by_node = training.scales(found.prior.degrees)
            floor = unseen_floor(floor_for(found.prior.degrees * by_node))
            scales[held], floors[held] = (each[rows] * each[columns] for each in (by_node, floor))
    return fits, scales, floors


def _density_ratios(
    pairs: HeldOut, used: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The target's sum over each source's, on all `used` pairs, and without each fold of several.

    Both sums are over the same pairs, so the luck of which pairs were observed cancels.
    """
    by_fold = np.eye(pairs.folds.max() + 1)[pairs.folds].T * (pairs.weights * used)
    own = (by_fold * pairs.values).astype(np.float32) @ ~np.isnan(table)
    sums = np.array([own, by_fold.astype(np.float32) @ np.nan_to_num(table)]).clip(0)
    # One edge more on each side keeps the ratio of a nearly empty source finite.
    totals = sums.sum(axis=1, dtype=np.float64) + 1
    others = totals[:, None] - sums * (len(by_fold) > 1)
    return totals[0] / totals[1], others[0] / others[1]

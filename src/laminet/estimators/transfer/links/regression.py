"""The last stage of prediction: a regression of the held-out pairs on the blend and on paths.

A low-rank model cannot see that two nodes share neighbours, or that a source links their
neighbours. Where held-out pairs show no sign of either, the stage is skipped.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from laminet.core.holdout import N_DRAWS, Folds, HeldOut
from laminet.core.observed import Observed
from laminet.estimators.transfer.links.covariates import N_OWN, Covariates, log_odds
from laminet.estimators.transfer.links.logistic import fit_logistic
from laminet.estimators.transfer.links.paths import Steps, paths
from laminet.estimators.transfer.sources import Sources, summed_layer
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer
from laminet.papers.tdcmm.method import Source
from laminet.results.blend import LinkRegression, Logistic, View

_MOST_PAIRS = N_DRAWS // 2
# The log likelihood that a small regression must gain on left-out pairs.
_CLEAR = 10.0
# The most entries that a mean of sources holds, unless one source has more.
_MOST_ENTRIES = 10_000_000
_SHARES = np.linspace(0, 1, 5)


@dataclass(frozen=True, eq=False)
class Regressed:
    """The model, or None if it adds nothing, and left-out predictions for the `kept` pairs, each
    of which had this chance of being kept."""

    model: LinkRegression | None
    kept: np.ndarray
    chances: np.ndarray
    alone: np.ndarray
    with_sources: np.ndarray


def is_worth_trying(
    whole: Observed, folds: Folds, pairs: HeldOut, blended: np.ndarray, lent: np.ndarray
) -> bool:
    """Whether a small regression clearly beats the blend, with only what the sources have `lent`
    on average and the paths of length 2, among the edges that the blend saw."""
    kept, chances = _sample(pairs, blended, _MOST_PAIRS // 4, 0)
    pairs, blended, counts = pairs[kept], blended[kept], np.zeros(len(kept))
    for fold in np.unique(pairs.folds):
        steps, at = Steps.of(folds.training(whole, fold).layer), pairs.folds == fold
        counts[at] = paths(steps, None, steps, pairs.rows[at], pairs.columns[at])
    weights = _weights(pairs, chances)
    small = (np.average(pairs.values, weights=weights) + 1e-9) / 10
    table = np.column_stack([log_odds(blended), np.log(counts + small), np.log(lent[kept] + small)])
    after = fit_logistic(table, pairs.values, weights)[1]
    return bool(np.diff(_log_likelihoods(np.array([blended, after]), pairs, weights)) > _CLEAR)


def regress(
    whole: Observed,
    sources: Sources,
    prior: np.ndarray,
    folds: Folds,
    pairs: HeldOut,
    alone: np.ndarray,
    blended: np.ndarray,
    seed: int,
) -> Regressed:
    """A pair's blend, and the sources most alike, are found without its fold. So that the verdict
    credits the sources with nothing that the target's own paths give, it is regressed alone too."""
    kept, chances = _sample(pairs, blended, _MOST_PAIRS, seed)
    pairs, alone, blended = pairs[kept], alone[kept], blended[kept]
    overlaps = np.array(sources.stack.map(_overlaps, target=whole.layer, folds=folds))
    equal = _within_budget(np.ones(len(sources)), overlaps[:, 1:-2].sum(axis=1), overlaps[:, -1])
    mean, parts = summed_layer(sources.stack, equal), []
    covariates = Covariates.of(whole.layer, mean)
    for fold in np.unique(pairs.folds):
        at = np.flatnonzero(pairs.folds == fold)
        view, alike = _view(whole, sources, prior, np.delete(overlaps, fold, axis=1))
        parts.append(covariates.of_alike(view, alike, pairs.rows[at], pairs.columns[at]))
    of_alike = np.hstack(parts)[:, np.argsort(np.argsort(pairs.folds, kind="stable"))]
    of_paths = covariates.of_paths(pairs.rows, pairs.columns)
    table = np.vstack([log_odds(blended), of_paths, of_alike]).T
    own = np.vstack([log_odds(alone), of_paths[:N_OWN]]).T
    weights = _weights(pairs, chances)
    _, _, alone = _mixed(own, alone, pairs, weights)
    logistic, share, blended = _mixed(table, blended, pairs, weights)
    view, alike = _view(whole, sources, prior, overlaps)
    model = LinkRegression(logistic, share, view, equal, mean, alike) if share else None
    return Regressed(model, kept, chances, alone, blended)


def _mixed(
    covariates: np.ndarray, before: np.ndarray, pairs: HeldOut, weights: np.ndarray
) -> tuple[Logistic, float, np.ndarray]:
    """The regression, the posterior mean of its share in a mixture, and that mixture."""
    model, after = fit_logistic(covariates, pairs.values, weights)
    likelihoods = _log_likelihoods(before + np.outer(_SHARES, after - before), pairs, weights)
    share = float(softmax(likelihoods) @ _SHARES) * bool(likelihoods.argmax())
    # With about as few pairs as coefficients, even left-out pairs flatter the regression.
    share *= len(pairs) / (len(pairs) + len(model.coefficients))
    return model, share, before + share * (after - before)


def _log_likelihoods(predictions: np.ndarray, pairs: HeldOut, weights: np.ndarray) -> np.ndarray:
    chances = np.clip(predictions, 1e-9, 1 - 1e-3)
    return (pairs.values * np.log(chances) + (1 - pairs.values) * np.log1p(-chances)) @ weights


def _weights(pairs: HeldOut, chances: np.ndarray) -> np.ndarray:
    """Inverse chances, scaled so that a sampled edge counts once, and then by the quasi-binomial
    dispersion: weights vary less than edges of the same mean do, and so say more."""
    weights, values = pairs.weights / chances, pairs.values
    mean = np.average(values, weights=weights)
    dispersion = (np.average((values - mean) ** 2, weights=weights) + 1e-9) / (
        mean - mean**2 + 1e-9
    )
    return weights * (values.sum() + 1) / (weights @ values + 1) / dispersion


def _sample(
    pairs: HeldOut, blended: np.ndarray, most: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """About `most` of the pairs, rich in edges and in likely ones, and the chance that each had."""
    chances = np.ones(len(pairs))
    if len(pairs) > most:
        chances = pairs.weights * (pairs.values + blended + np.average(blended, 0, pairs.weights))
        for _ in range(3):
            chances = np.minimum(chances * most / (chances.sum() + 1e-300), 1)
    kept = np.flatnonzero(np.random.default_rng([seed, 4]).random(len(pairs)) < chances)
    return kept, chances[kept]


def _view(
    target: Observed, sources: Sources, prior: np.ndarray, overlaps: np.ndarray
) -> tuple[View, Layer]:
    """A source's weight in `alike` falls by e for each standard error, 1 / 2√m for m edges, by
    which its cosine with the target is below the best."""
    layer, exposure = target.layer, target.exposure
    visible = float(np.mean(exposure[exposure > 0])) ** 2 if exposure.any() else 1.0
    lengths = np.sqrt(overlaps[:, -2] * layer.degrees(2).sum() * visible)
    cosines = ratio(overlaps[:, :-2].sum(axis=1), lengths)
    weights = prior * np.exp(np.sqrt(2 * layer.n_entries) * (cosines - cosines.max()))
    weights = _within_budget(weights * (weights > weights.max() / 100), weights, overlaps[:, -1])
    alike = summed_layer(sources.stack, weights)
    expected = alike.keeping(target.mask.contains(alike.rows(), alike.indices)).degrees()
    factor = float(ratio(target.counts.sum(), expected.sum()))
    return View(weights, factor, factor * expected), alike


def _within_budget(weights: np.ndarray, merits: np.ndarray, n_entries: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, on as many of the best sources with edges as memory allows."""
    order, weights = np.argsort(-merits, kind="stable"), weights * (n_entries > 0)
    sizes = (n_entries * (weights > 0))[order]
    weights[order[np.cumsum(sizes) - sizes >= _MOST_ENTRIES]] = 0
    return ratio(weights, weights.sum())


def _overlaps(source: Source, target: Layer, folds: Folds) -> Sequence[float]:
    """Its inner product with each fold of the target, its sum of squares, and its entries."""
    if not isinstance(source, Layer):
        return [0.0] * (folds.count + 2)
    # SciPy cannot index by a read-only array, which a worker may be sent.
    ends = target.rows(), target.indices.copy()
    by_fold = np.bincount(folds.of(*ends), source.entries(*ends) * target.values(), folds.count)
    return [*by_fold, source.degrees(2).sum(), source.n_entries]

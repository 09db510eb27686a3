"""The default transfer from end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import chdtrc

from laminet.core.holdout import Folds
from laminet.core.observed import Observed
from laminet.estimators.transfer.blend import Fits, Weights, blend
from laminet.estimators.transfer.degrees import Prior, degree_agreement, prior_alone, prior_from
from laminet.estimators.transfer.expectation import Expectation, assemble
from laminet.estimators.transfer.features import Features, pool
from laminet.estimators.transfer.pairs import N_FOLDS, density_ratios, sample_pairs
from laminet.estimators.transfer.pooled import fully_pooled
from laminet.estimators.transfer.positions import Structure, fit_structure
from laminet.estimators.transfer.sources import Census, Embeddings, embed, pooled_directions
from laminet.estimators.transfer.verdict import Verdict, judge
from laminet.linalg.arithmetic import ratio
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source
from laminet.progress import counted, stage

# Folds are scored until they have held out this many edges in all.
_ENOUGH_EDGES = 5_000
_FEWEST_PAIRS = 10
_FINAL_ROUNDS = 2
# Strict, since the sources were weighted by their fit to this same target.
_CHANCE = 1e-5
_CLEAR = 2.5  # standard errors


@dataclass(frozen=True, eq=False)
class Borrowed:
    """The smooth fits of one view of the target, and how the borrowed one came about."""

    fits: Fits[Eigenpairs]
    structure: Structure
    prior: Prior
    features: Features | None

    @property
    def lends_communities(self) -> bool:
        """Whether the leading features explain more than chance does, degrees aside."""
        rank = len(self.structure.fit.values)
        energy = self.structure.energy[1:rank]
        return len(energy) > 0 and chdtrc(len(energy) * rank, energy.sum()) < _CHANCE


@dataclass(frozen=True, eq=False)
class Lenders:
    """The sources, with what they said of each node. `width` pooled directions are on offer."""

    sources: Stack[Source]
    census: Census
    embeddings: Embeddings | None
    rank: int
    width: int
    seed: int

    @classmethod
    def of(
        cls,
        sources: Stack[Source],
        census: Census,
        ranks: Sequence[int],
        n_shared: int | None,
        seed: int,
    ) -> "Lenders":
        """`ranks` has the target's first. `n_shared` bounds the directions that are lent."""
        width, embeddings = 2 * ranks[0] if n_shared is None else n_shared, None
        if width > 0 and census.totals.any():
            stage("Decomposing layers")
            guide = pooled_directions(sources, census, 2 * max(ranks), seed)
            embeddings = embed(sources, census, guide, ranks[1:], seed)
        return cls(sources, census, embeddings, ranks[0], width, seed)

    def fit(self, target: Observed, final: Fits[float] | None = None) -> Borrowed:
        """All three fits for a trial, or with more care those that have a `final` weight.

        One that is not needed is a copy of the borrowed fit.
        """
        wanted, n_sharp = (final, _FINAL_ROUNDS) if final else (Fits(1.0, 1.0, 1.0), 1)
        refined = partial(fit_structure, target, rank=self.rank, seed=self.seed, n_sharp=n_sharp)
        features = pool(target, self.embeddings, self.width) if self.embeddings else None
        prior = prior_from(target, features, self.rank) if features else prior_alone(target)
        structure = refined(prior)
        fits = Fits(*[structure.fit] * 3)
        if features and wanted.alone:
            fits = fits._replace(alone=refined(prior_alone(target)).fit)
        if features and wanted.pooled:
            whole = fully_pooled(target, self.sources, features, prior.degrees, self.rank)
            fits = fits._replace(pooled=whole)
        return Borrowed(fits, structure, prior, features)


@dataclass(frozen=True, eq=False)
class Trial:
    """What held-out pairs said. `unexplained` is the share of their variance that was missed."""

    weights: Weights
    verdict: Verdict | None = None
    unexplained: float = 1.0


@dataclass(frozen=True, eq=False)
class Transfer:
    expectation: Expectation
    borrowed: Borrowed
    trial: Trial
    ratios: np.ndarray
    exposure: np.ndarray
    evident: np.ndarray  # the nodes with an edge in any layer
    degree_agreement: float  # between target and sources, in standard errors

    @property
    def gains_degrees(self) -> bool:
        """For sources that lend nothing else: whether they have anything to say of degrees."""
        verdict = self.trial.verdict
        return (verdict is not None and verdict.helped) or self.degree_agreement > _CLEAR


def try_held_out(layer: Layer, lenders: Lenders) -> Trial:
    """Refit without each fold, source weights included, and blend the predictions for its pairs."""
    sources, census, seed = lenders.sources, lenders.census, lenders.seed
    untried = Trial(Weights(Fits(1.0, 0.0, 0.0), np.zeros(len(sources))))
    if not census.totals.any():
        return untried
    stage("Testing on held-out pairs")
    folds = Folds.dealt(layer.n_nodes, N_FOLDS, np.random.default_rng(seed))
    n_held = min(N_FOLDS, -(-2 * _ENOUGH_EDGES * N_FOLDS // layer.n_entries))
    sample = sample_pairs(layer, sources, census, folds, n_held, seed)
    if len(sample.values) < _FEWEST_PAIRS:
        return untried
    fits, ratios = np.zeros((len(sample.values), 3)), np.zeros((n_held, len(sources)))
    for fold in counted(range(n_held), n_held):
        training, held = folds.training(Observed.of(layer), fold), sample.folds == fold
        if training.counts.any():
            pairs = sample.rows[held], sample.columns[held]
            fits[held] = np.transpose([fit.entries(*pairs) for fit in lenders.fit(training).fits])
            ratios[fold] = density_ratios(training, census)
    weights, predictions = blend(sample, fits, ratios, seed)
    verdict = judge(sample, Fits(*fits.T).alone, predictions)
    variance = np.cov(sample.values, aweights=sample.weights, bias=True)
    unexplained = min(float(ratio(np.array(verdict.error_with_sources), variance)), 1)
    return Trial(weights, verdict, unexplained)


def borrow(layer: Layer, lenders: Lenders, trial: Trial) -> Transfer:
    """Fit all observed pairs, and blend as the trial advises."""
    stage("Fitting the target")
    target, census, weights = Observed.of(layer), lenders.census, trial.weights
    borrowed = lenders.fit(target, weights.fits)
    evident = (target.counts > 0) | census.has_edge
    for fit in borrowed.fits:
        fit.vectors[~evident] = 0
    ratios = density_ratios(target, census)
    expectation = assemble(borrowed.fits, lenders.sources, census, weights, ratios)
    agreement = degree_agreement(target, census)
    return Transfer(expectation, borrowed, trial, ratios, target.exposure, evident, agreement)

"""Three low-rank fits of a target: with what the sources lend, alone, and fully pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from scipy.special import chdtrc

from laminet.core.factors import Factors
from laminet.core.observed import Observed
from laminet.estimators.transfer.blend import Fits
from laminet.estimators.transfer.degrees import Prior, prior_alone, prior_from
from laminet.estimators.transfer.embedding import Embeddings, embed
from laminet.estimators.transfer.features import Features, pool
from laminet.estimators.transfer.pooled import fully_pooled
from laminet.estimators.transfer.positions import Structure, fit_structure
from laminet.estimators.transfer.sources import Sources
from laminet.progress import stage

_FINAL_ROUNDS = 2
# Strict, since the sources were weighted by their fit to this same target.
_CHANCE = 1e-5


@dataclass(frozen=True, eq=False)
class LowRankFits:
    """The fits of one view of the target, and how the borrowed one came about."""

    fits: Fits[Factors]
    structure: Structure
    prior: Prior
    features: Features | None
    rank: int

    @property
    def borrows_communities(self) -> bool:
        """Whether the leading features explain more than chance does, degrees aside."""
        energy = self.structure.energy[1 : self.rank]
        return len(energy) > 0 and chdtrc(len(energy) * self.rank, energy.sum()) < _CHANCE


@dataclass(frozen=True, eq=False)
class LowRankEstimator:
    """The sources and their embeddings, of which `width` pooled directions are on offer."""

    sources: Sources
    embeddings: Embeddings | None
    rank: int
    width: int
    seed: int

    @classmethod
    def of(
        cls, sources: Sources, ranks: Sequence[int], n_shared: int | None, seed: int
    ) -> "LowRankEstimator":
        """`ranks` has the target's first. `n_shared` bounds the directions that are lent."""
        width, embeddings = 2 * ranks[0] if n_shared is None else n_shared, None
        if width > 0 and sources.totals.any():
            stage("Decomposing layers")
            embeddings = embed(sources, ranks[1:], 2 * max(ranks), seed)
        return cls(sources, embeddings, ranks[0], width, seed)

    def fit(self, target: Observed, final: Fits[float] | None = None) -> LowRankFits:
        """All three fits for a fold, or with more care those that have a `final` weight.

        One that is not needed is a copy of the borrowed fit.
        """
        wanted, n_sharp = (final, _FINAL_ROUNDS) if final else (Fits(1.0, 1.0, 1.0), 1)
        refined = partial(fit_structure, target, rank=self.rank, seed=self.seed, n_sharp=n_sharp)
        features = None
        if self.embeddings:
            features = pool(target, self.sources, self.embeddings, self.width)
        prior = prior_from(target, features, self.rank) if features else prior_alone(target)
        structure = refined(prior)
        fits = Fits(*[_factors(structure)] * 3)
        if features and wanted.alone:
            fits = fits._replace(alone=_factors(refined(prior_alone(target))))
        if features and wanted.pooled:
            fits = fits._replace(pooled=fully_pooled(target, features, prior.degrees, self.rank))
        return LowRankFits(fits, structure, prior, features, self.rank)


def _factors(structure: Structure) -> Factors:
    return Factors.symmetric(structure.fit.vectors, structure.fit.values)

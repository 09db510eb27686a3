"""From a layer's scores to its group and how sure that is, for fitted and for new layers alike."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, softmax

from laminet.estimators.clustering.communities import Communities
from laminet.estimators.clustering.contrast import Contrast, NodeScale
from laminet.estimators.clustering.grouping import Grouping, members_of
from laminet.estimators.clustering.subspace import degrees_of_freedom, scores_in
from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import scaled
from laminet.network.stack import Stack

# The chance that noise alone passes for a fit.
_LEVEL = 1e-3
# How many times worse than a group's median layer an outlier fits: one with a structure of its own,
# and one without.
_WORSE, _FAR_WORSE = 3, 40
# The share of its own structure that groups explain in an outlier: one that fits a little, or not.
_EXPLAINED = (0.03, 0.15)
_ABOVE_EDGE = 1.1
# A logistic curve with this slope matches the normal distribution function.
_PROBIT = 1.7


@dataclass(frozen=True, eq=False)
class Assigner:
    """All that a fit keeps in order to judge a layer.

    `typical` has each group's median score, and `lead_spread` is how much a layer's lead varies
    when the groups are fitted again, as a share of its score. `noise_groups` show no structure.
    They were fitted to the layers that they then attract, so their scores prove nothing.
    """

    scale: NodeScale
    bases: tuple[np.ndarray, ...]
    typical: np.ndarray
    lead_spread: float
    noise_groups: tuple[int, ...] = ()

    @classmethod
    def of(cls, fit: Grouping, scale: NodeScale, lead_spread: float) -> "Assigner":
        typical = [np.median(fit.own_scores[members]) for members in members_of(fit.groups)]
        bases = tuple(subspace.basis for subspace in fit.subspaces)
        return cls(scale, bases, np.array(typical), lead_spread)

    @property
    def ranks(self) -> np.ndarray:
        return np.array([basis.shape[1] for basis in self.bases])

    @property
    def _is_real(self) -> np.ndarray:
        return np.isin(np.arange(len(self.bases)), self.noise_groups, invert=True)

    def knowing(self, fit: Grouping, communities: list[Communities]) -> "Assigner":
        """The same, with the groups marked that their communities show to be noise."""
        is_noise = fit.are_noise([each.beat_chance for each in communities])
        return replace(self, noise_groups=tuple(np.flatnonzero(is_noise).tolist()))

    def arranged(self, nodes: np.ndarray, groups: np.ndarray) -> "Assigner":
        """The same, with nodes and groups taken in these orders."""
        bases = tuple(self.bases[group][nodes] for group in groups)
        scale = NodeScale(self.scale.degrees[nodes], self.scale.added)
        noise_groups = tuple(np.flatnonzero(~self._is_real[groups]).tolist())
        return Assigner(scale, bases, self.typical[groups], self.lead_spread, noise_groups)

    def scores(self, layers: Stack[Contrast]) -> np.ndarray:
        """Layers by groups, for layers that were not in the fit."""
        return np.array(layers.map(scores_in, bases=np.hstack(self.bases), ranks=self.ranks))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """The posterior over groups, tempered where they share so much that a lead may be luck."""
        scores = scores * self._is_real
        shared = np.sort(scores, axis=1)[:, -2:-1].sum(axis=1, keepdims=True)
        return softmax(scores / np.maximum(self.lead_spread * shared / _PROBIT, 1), axis=1)

    def fits(self, scores: np.ndarray) -> np.ndarray:
        """Whether each layer shows more of some group's structure than noise would."""
        freedom = degrees_of_freedom(self.ranks)
        return (2 * scores + freedom > chdtri(freedom, _LEVEL))[:, self._is_real].any(axis=1)

    def outlying(self, layers: Stack[Contrast], scores: np.ndarray) -> np.ndarray:
        """Layers that fit far worse than each group's own do, and either have a structure that no
        group explains, or show nothing at all."""
        least = np.sqrt(degrees_of_freedom(self.ranks))
        shortfall = (self.typical / np.maximum(scores, least)).min(axis=1)
        fits = self.fits(scores)
        outlying = (shortfall > _FAR_WORSE) & ~fits
        suspects = np.flatnonzero((shortfall > _WORSE) & ~outlying)
        gains = np.array(layers.select(suspects).map(_own_gain, scale=self.scale))
        best, allowed = scores[suspects].max(axis=1), np.where(fits[suspects], *_EXPLAINED)
        outlying[suspects] = np.maximum(best, 0) < allowed * gains
        return outlying


def _own_gain(layer: Contrast, scale: NodeScale) -> float:
    """The log-likelihood gain of the layer's own leading eigenvector, or 0 if that is noise.

    In a sparse layer the busiest row raises the edge of the noise.
    """
    operator = scaled(layer, scale.weights)
    value = abs(top_eigenpairs(operator, 1, tolerance=0.05).values[0])
    busiest = max(layer.row_energies(scale.weights).max() / scale.size, 2)
    edge = np.sqrt(scale.size) * busiest / np.sqrt(busiest - 1)
    return float(value**2 / 4) if value > _ABOVE_EDGE * edge else 0.0

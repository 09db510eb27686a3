"""A layer together with its mask, and its degrees once the mask is allowed for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laminet.core.family import Family
from laminet.core.mask import Mask
from laminet.core.normalise import regularised
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer


@dataclass(frozen=True, eq=False)
class Observed:
    """The part of a layer that a fit may see. `layer` has no edge outside `mask`."""

    layer: Layer
    mask: Mask

    @classmethod
    def of(cls, layer: Layer) -> "Observed":
        return cls(layer, Mask.of(layer))

    def barring(self, classes: np.ndarray, barred: np.ndarray) -> "Observed":
        """Also without the pairs that `Mask.barring` takes out."""
        kept = ~barred[classes[self.layer.rows()], classes[self.layer.indices]]
        return Observed(self.layer.keeping(kept), self.mask.barring(classes, barred))

    @cached_property
    def family(self) -> Family:
        return Family.of(self.layer)

    @cached_property
    def counts(self) -> np.ndarray:
        """Each node's visible degree."""
        return self.layer.degrees()

    @cached_property
    def exposure(self) -> np.ndarray:
        """The c for which cᵢcⱼ best mimics the mask; 0 for a node with no visible pair."""
        # One edge more for each node, or a few edges would decide which pairs matter.
        sizes = regularised(self.counts) + 1
        seen = self.mask @ sizes
        shares = np.where(seen > 1e-9 * sizes.sum(), seen / (sizes.sum() - sizes), 0)
        return shares / np.sqrt(np.average(shares, weights=sizes) + 1e-300)

    @cached_property
    def degrees(self) -> np.ndarray:
        """Each node's edges for each unit of its exposure, so that nodes compare."""
        return ratio(self.counts, self.exposure)

    @cached_property
    def full_degrees(self) -> np.ndarray:
        """What the degrees would be if every pair were visible."""
        return self.degrees * self.degrees.sum() / (self.counts.sum() + 1e-300)

    @cached_property
    def dispersion(self) -> np.ndarray:
        """The variance of each node's edges over their mean: near 1 if sparse and binary."""
        total = self.counts.sum() + 1e-300
        at_edges = self.degrees * (self.counts @ self.degrees) / total**2
        return self.family.dispersion(at_edges) + 1e-12

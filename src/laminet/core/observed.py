"""A layer together with its mask, and its degrees once the mask is allowed for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from laminet.core.ceiling import curvature, may_bend
from laminet.core.factors import Factors
from laminet.core.family import Family
from laminet.core.mask import Mask
from laminet.core.normalise import regularised
from laminet.linalg.arithmetic import ratio
from laminet.linalg.operators import Implicit, Operator
from laminet.network.layer import Layer

_SCALING_STEPS = 12


@dataclass(frozen=True, eq=False)
class Observed:
    """The part of a layer that a fit may see. `layer` has no edge outside `mask`.

    `observed @ block` multiplies by the layer, less any `curvature` on the visible pairs.
    """

    layer: Layer
    mask: Mask
    curvature: Factors | None = None

    @classmethod
    def of(cls, layer: Layer) -> "Observed":
        return cls(layer, Mask.of(layer))

    def barring(self, classes: np.ndarray, barred: np.ndarray) -> "Observed":
        """Also without the pairs that `Mask.barring` takes out."""
        kept = ~barred[classes[self.layer.rows()], classes[self.layer.indices]]
        return Observed(
            self.layer.keeping(kept), self.mask.barring(classes, barred), self.curvature
        )

    def flattened(self) -> "Observed":
        """Without what the ceiling on its entries does to the pairs of its busiest nodes."""
        rough = ratio(self.counts, np.sqrt(self.counts.sum()))
        if not self.mask.has_gaps and not may_bend(rough, self.family):
            return self
        return replace(self, curvature=curvature(self.layer, self.mask, self.activity, self.family))

    @property
    def shape(self) -> tuple[int, int]:
        return self.layer.shape

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        product = self.layer @ block
        if self.curvature is not None:
            product -= self.mask.visible_product(self.curvature, block)
        return product

    def completed(self, model: Factors | None = None) -> Operator:
        """The layer with its diagonal and unseen pairs as in `model`, or else as degrees expect.

        Zeros there would read as evidence that the nodes avoid each other.
        """
        model = model or Factors.symmetric(self.activity[:, None], np.ones(1))
        diagonal = model.diagonal().astype(np.float32)[:, None]

        def apply(block: np.ndarray) -> np.ndarray:
            product = self @ block
            if self.mask.is_complete:
                product += diagonal * block
            else:
                product += model @ block - self.mask.visible_product(model, block)
            return product

        return Implicit(self.layer.n_nodes, apply)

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
    def activity(self) -> np.ndarray:
        """The θ for which θθᵀ gives each node its degree on the visible pairs (Sinkhorn)."""
        theta = ratio(self.degrees, np.sqrt(self.counts.sum()))
        for _ in range(_SCALING_STEPS):
            misses = ratio(self.counts, theta * (self.mask @ theta)) + (theta == 0)
            theta = theta * np.sqrt(misses)
            if np.abs(misses - 1).max() < 1e-3:
                break
        return theta

    @cached_property
    def dispersion(self) -> np.ndarray:
        """The variance of each node's edges over their mean: near 1 if sparse and binary."""
        total = self.counts.sum() + 1e-300
        at_edges = self.degrees * (self.counts @ self.degrees) / total**2
        return self.family.dispersion(at_edges) + 1e-12

"""A layer with its degrees taken out, in units of its own noise.

What is left says who links to whom. How the layer's degrees depart from the pooled ones is kept
beside it, since that reveals communities in layers too sparse to show anything else.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from laminet.core.blocks.model import degrees_and_exposure
from laminet.core.normalise import REGULARISER
from laminet.core.observed import Observed
from laminet.linalg.arithmetic import participation_ratio, ratio, row_dots
from laminet.network.layer import Layer
from laminet.network.stack import Stack

# Below this share of a sum of squares in float32, what is left is rounding.
ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class NodeScale:
    """Pooled degrees with mean 1, and the weights W that make all nodes about equally noisy."""

    degrees: np.ndarray
    added: float = REGULARISER

    @classmethod
    def of(cls, layers: Stack[Observed]) -> "NodeScale":
        degrees = ratio(*layers.sum(degrees_and_exposure))
        return cls(degrees * np.count_nonzero(degrees) / degrees.sum())

    @cached_property
    def weights(self) -> np.ndarray:
        return ((self.degrees > 0) / np.sqrt(self.degrees + self.added)).astype(np.float32)

    @cached_property
    def variances(self) -> np.ndarray:
        """The noise of a weighted pair is about the product of these for its two nodes."""
        return self.degrees * self.weights**2

    @cached_property
    def size(self) -> float:
        """The number of equally noisy nodes that these amount to."""
        return max(participation_ratio(self.variances), 1.0)

    def unweighted(self, basis: np.ndarray) -> np.ndarray:
        """The orthonormal U of a basis WU."""
        return ratio(basis, self.weights[:, None])


@dataclass(frozen=True, eq=False)
class Contrast:
    """`contrast @ block` multiplies by C = gain × (A - aaᵀ) on the visible pairs, for activities a.

    An entry of WCW has noise of variance 1, and so has one of W times `profile`.
    """

    observed: Observed
    activity: np.ndarray
    profile: np.ndarray
    unseen_scales: np.ndarray  # one over the weight of each node that the layer did not observe
    gain: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.observed.shape

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        product = self.unscaled(block)
        product *= self.gain
        return product

    def unscaled(self, block: np.ndarray) -> np.ndarray:
        column, mask = self.activity[:, None], self.observed.mask
        if not mask.is_complete:
            return self.observed @ block - column * (mask @ (column * block))
        product = np.square(column) * block
        product -= np.dot(column, column.T @ block)
        product += self.observed @ block
        return product

    def rows_times(self, rows: np.ndarray, block: np.ndarray) -> np.ndarray:
        """`(self @ block)[rows]`, without a pass over the other rows where that can be spared."""
        observed, activity = self.observed, self.activity
        if (
            observed.curvature is not None
            or not observed.mask.is_complete
            or 2 * len(rows) > len(block)
        ):
            return (self @ block)[rows]
        own = activity[rows, None]
        return self.gain * (
            observed.layer.some_rows(rows) @ block - own * (activity @ block - own * block[rows])
        )

    def row_energies(self, weights: np.ndarray) -> np.ndarray:
        """The diagonal of (WCW)²."""
        layer, activity, squares = self.observed.layer, self.activity, np.square(weights)
        squared = layer if layer.weights is None else replace(layer, weights=layer.weights**2)
        sums = squared @ squares - 2 * activity * (layer @ (activity * squares))
        sums = sums + activity**2 * (self.observed.mask @ (activity**2 * squares))
        if (bend := self.observed.curvature) is not None:
            left, mask = bend.left @ bend.core, self.observed.mask
            block = bend.left * squares[:, None]
            along = 2 * self.unscaled(block) + mask.visible_product(bend, block)
            sums = sums - row_dots(left, along).astype(sums.dtype)
        return self.gain**2 * squares * sums


def observed_layers(layers: Stack[Layer]) -> Stack[Observed]:
    return layers.derive(_flattened)


def contrasts(layers: Stack[Observed], scale: NodeScale) -> Stack[Contrast]:
    return layers.derive(_contrast, scale=scale)


def profile_of(layer: Contrast) -> np.ndarray:
    return layer.profile


def _flattened(layer: Layer) -> Observed:
    return Observed.of(layer).flattened()


def _contrast(observed: Observed, scale: NodeScale) -> Contrast:
    mask, degrees = observed.mask, observed.counts * (scale.degrees > 0)
    partners = mask @ scale.degrees
    activity = ratio(degrees, partners)
    activity *= np.sqrt(ratio(degrees.sum(), activity @ (mask @ activity)))
    expected = scale.degrees * partners
    departure = degrees - expected * ratio(degrees.sum(), expected.sum())
    thin = np.array([activity, departure], np.float32)
    unseen_scales = ratio(1, scale.weights[observed.layer.missing_nodes, None])
    raw = Contrast(observed, thin[0], thin[1], unseen_scales, gain=1.0)
    gain = _gain(raw, scale)
    return replace(raw, gain=gain, profile=raw.profile * _profile_gain(departure, gain, scale))


def _gain(raw: Contrast, scale: NodeScale) -> float:
    """0 for a layer that its degrees explain completely, such as an empty or a complete one."""
    energy = raw.row_energies(scale.weights).sum(dtype=np.float64)
    explained = np.square(np.square(raw.activity * scale.weights).sum(dtype=np.float64))
    if energy <= ROUNDING * explained:
        return 0.0
    variances = scale.variances
    observed = variances @ (raw.observed.mask @ variances) / variances.sum() ** 2
    return float(scale.size * np.sqrt(observed / energy))


def _profile_gain(departure: np.ndarray, gain: float, scale: NodeScale) -> float:
    """Degrees that scatter more than edge noise explains count for that much less."""
    from_noise = gain / np.sqrt(scale.degrees.sum() + scale.added * np.count_nonzero(scale.degrees))
    scatter = np.linalg.norm(departure * scale.weights) * from_noise / np.sqrt(scale.size)
    return float(from_noise / max(scatter, 1))

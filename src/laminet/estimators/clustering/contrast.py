"""A layer with its degrees taken out, in units of its own noise.

What is left says who links to whom. How the layer's degrees depart from the pooled ones is kept
beside it, since that reveals communities in layers too sparse to show anything else.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from laminet.estimators.clustering.coverage import Coverage, degrees_and_exposure, ratio
from laminet.network.layer import Layer
from laminet.network.stack import Stack

# Added to each degree, so that nodes with hardly an edge do not get huge weights: a share of the
# mean degree, and a number of edges.
_ADDED_SHARE, _ADDED_EDGES = 0.1, 3
# Below this share of the layer's squared weight, what is left is rounding.
_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class NodeScale:
    """Pooled relative degrees, and the weights that make all nodes about equally noisy."""

    degrees: np.ndarray
    added: float

    @classmethod
    def of(cls, stack: Stack[Layer]) -> "NodeScale":
        totals, exposures, n_entries = stack.sum(_node_totals)
        degrees, n_linked = ratio(totals, exposures), np.count_nonzero(totals)
        added = _ADDED_SHARE + _ADDED_EDGES * n_linked / n_entries
        return cls(degrees * n_linked / degrees.sum(), float(added))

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
        return max(float(ratio(self.variances.sum() ** 2, self.variances @ self.variances)), 1.0)


@dataclass(frozen=True, eq=False)
class Contrast:
    """`contrast @ block` multiplies by gain × (A - aaᵀ) on the observed pairs, for activities a.

    With both sides multiplied by the node weights, an entry's noise has variance 1. So has an
    entry of `profile` times the node weights.
    """

    layer: Layer
    coverage: Coverage
    degrees: np.ndarray
    activity: np.ndarray
    profile: np.ndarray
    unseen_scales: np.ndarray  # one over the weight of each node that the layer did not observe
    gain: float

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        product = self.unscaled(block)
        product *= self.gain
        return product

    def unscaled(self, block: np.ndarray) -> np.ndarray:
        column = self.activity[:, None]
        if not self.coverage.is_complete:
            return self.layer @ block - column * (self.coverage @ (column * block))
        product = np.square(column) * block
        product -= np.dot(column, column.T @ block)
        product += self.layer @ block
        return product

    @cached_property
    def squared_weight(self) -> float:
        return float(self.layer.degrees(power=2).sum())

    def row_energies(self, weights: np.ndarray) -> np.ndarray:
        """The diagonal of the square of the weighted contrast."""
        layer, activity, squares = self.layer, self.activity, np.square(weights)
        squared = layer if layer.weights is None else replace(layer, weights=layer.weights**2)
        sums = squared @ squares - 2 * activity * (layer @ (activity * squares))
        sums = sums + activity**2 * (self.coverage @ (activity**2 * squares))
        return self.gain**2 * squares * sums


def contrasts(stack: Stack[Layer], scale: NodeScale) -> Stack[Contrast]:
    return stack.derive(_contrast, scale=scale)


def profile_of(layer: Contrast) -> np.ndarray:
    return layer.profile


def _contrast(layer: Layer, scale: NodeScale) -> Contrast:
    coverage, known = Coverage.of(layer), scale.degrees > 0
    degrees = layer.degrees() * known
    partners = coverage @ scale.degrees
    activity = ratio(degrees, partners)
    activity *= np.sqrt(ratio(degrees.sum(), activity @ (coverage @ activity)))
    expected = scale.degrees * partners
    departure = degrees - expected * ratio(degrees.sum(), expected.sum())
    thin = np.array([degrees, activity, departure], np.float32)
    unseen_scales = ratio(1, scale.weights[layer.missing_nodes, None])
    raw = Contrast(layer, coverage, thin[0], thin[1], thin[2], unseen_scales, gain=1.0)
    gain = _gain(raw, scale)
    return replace(raw, gain=gain, profile=raw.profile * _profile_gain(departure, gain, scale))


def _gain(raw: Contrast, scale: NodeScale) -> float:
    """0 for a layer that its degrees explain completely, such as an empty or a complete one."""
    energy = raw.row_energies(scale.weights).sum(dtype=np.float64)
    explained = np.square(np.square(raw.activity * scale.weights).sum(dtype=np.float64))
    if energy <= _ROUNDING * explained:
        return 0.0
    variances = scale.variances
    observed = variances @ (raw.coverage @ variances) / variances.sum() ** 2
    return float(scale.size * np.sqrt(observed / energy))


def _profile_gain(departure: np.ndarray, gain: float, scale: NodeScale) -> float:
    """Degrees that scatter more than edge noise explains count for that much less."""
    from_noise = gain / np.sqrt(scale.degrees.sum() + scale.added * np.count_nonzero(scale.degrees))
    scatter = np.linalg.norm(departure * scale.weights) * from_noise / np.sqrt(scale.size)
    return float(from_noise / max(scatter, 1))


def _node_totals(layer: Layer) -> tuple[np.ndarray, np.ndarray, int]:
    return *degrees_and_exposure(layer.degrees(), Coverage.of(layer)), layer.n_entries

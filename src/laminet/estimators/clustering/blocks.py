"""The degree-corrected block model of one group: totals by block, and what they say of each node.

Edges are Poisson, with a dispersion that allows for dense or weighted layers. A node's activity
varies from layer to layer by a gamma factor, whose spread is measured and may be zero.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from laminet.estimators.clustering.contrast import Contrast
from laminet.estimators.clustering.coverage import COMPLETE, Coverage, degrees_and_exposure, ratio
from laminet.network.stack import Stack

_LEAST_DISPERSION, _LEAST_SPREAD = 0.02, 1e-3


class Totals(NamedTuple):
    """Between each two communities: the weight, and the weight that a rate of 1 would give.

    With a leading axis for layers where there are several.
    """

    weights: np.ndarray
    exposures: np.ndarray
    dispersion: np.ndarray
    degree_dispersion: np.ndarray


@dataclass(frozen=True, eq=False)
class Labels:
    """Each node's share in each community, its degree factor, and the pairs that were observed."""

    shares: np.ndarray
    degrees: np.ndarray
    coverage: Coverage = COMPLETE

    def seen_by(self, layer: Contrast) -> "Labels":
        complete = layer.coverage.is_complete
        return self if complete else Labels(self.shares, self.degrees, layer.coverage)

    @cached_property
    def node_exposures(self) -> np.ndarray:
        column = self.degrees[:, None]
        return np.maximum(column * (self.coverage @ (column * self.shares)), 0)

    @cached_property
    def exposures(self) -> np.ndarray:
        return (self.shares.T @ self.node_exposures).astype(np.float64)

    @cached_property
    def squared_exposures(self) -> np.ndarray:
        return Labels(self.shares, self.degrees**2, self.coverage).exposures


def one_hot(labels: np.ndarray, count: int | None = None) -> np.ndarray:
    """A label of -1 gives a row of zeros."""
    count = count or labels.max() + 1
    return np.eye(count + 1, count, dtype=np.float32)[labels]


def group_degrees(layers: Stack[Contrast]) -> np.ndarray:
    return ratio(*layers.sum(_degrees_and_exposure)).astype(np.float32)


def block_totals(layers: Stack[Contrast], labels: Labels) -> Totals:
    return Totals(*map(np.array, zip(*layers.map(_totals, labels=labels), strict=True)))


def log_likelihoods(layers: Stack[Contrast], labels: Labels) -> np.ndarray:
    """Nodes by communities: how well each would explain the node's edges, up to a constant."""
    return layers.sum(_log_likelihoods, labels=labels)


def _totals(layer: Contrast, labels: Labels) -> Totals:
    model = _Model.of(layer, labels)
    of_degrees = model.dispersion + model.spread * float(ratio(model.squares, model.weights.sum()))
    return Totals(model.weights, model.exposures, np.array(model.dispersion), np.array(of_degrees))


def _log_likelihoods(layer: Contrast, labels: Labels) -> np.ndarray:
    model = _Model.of(layer, labels)
    shape = model.dispersion / model.spread
    # Logs of rates relative to the layer's own keep the sums small enough for float32.
    logs = np.log(model.rates / model.rates.mean()) / model.dispersion
    penalty = np.log1p(model.expected * np.float32(1 / shape))
    penalty *= ((layer.degrees + shape) / model.dispersion)[:, None]
    return np.subtract(model.neighbours @ logs.astype(np.float32), penalty, out=penalty)


class _Model(NamedTuple):
    neighbours: np.ndarray  # nodes by communities: weight to each
    expected: np.ndarray  # nodes by communities: the degree expected of a member of each
    weights: np.ndarray
    exposures: np.ndarray
    rates: np.ndarray
    squares: float  # of the expected degrees
    dispersion: float
    spread: float

    @classmethod
    def of(cls, layer: Contrast, labels: Labels) -> "_Model":
        labels = labels.seen_by(layer)
        neighbours = layer.layer @ labels.shares
        weights, exposures = (labels.shares.T @ neighbours).astype(np.float64), labels.exposures
        total = max(weights.sum(), 1e-12)
        # One edge's worth of prior keeps the log of an empty block finite.
        unit = layer.squared_weight / total or 1.0
        rates = (weights + unit) / (exposures + unit * max(exposures.sum(), 1) / total)
        expected = labels.node_exposures @ rates.astype(np.float32)
        dispersion = _dispersion(rates, labels, unit, total)
        means = np.einsum("ik,ik->i", expected, labels.shares)
        misfit = layer.degrees - means
        squares = float(means @ means)
        spread = float(ratio(misfit @ misfit - dispersion * total, squares))
        spread = max(spread, _LEAST_SPREAD * dispersion * len(means) / total)
        return cls(neighbours, expected, weights, exposures, rates, squares, dispersion, spread)


def _dispersion(rates: np.ndarray, labels: Labels, unit: float, total: float) -> float:
    """A pair's variance over its mean. Each fitted rate absorbs some noise, which is put back."""
    squares = rates * labels.squared_exposures / total
    absorbed = (ratio(squares, labels.exposures) * (1 + np.eye(len(rates)))).sum()
    left = (unit - (rates * squares).sum()) / max(1 - absorbed, 0.5)
    return float(np.clip(left, _LEAST_DISPERSION * unit, unit))


def _degrees_and_exposure(layer: Contrast) -> tuple[np.ndarray, np.ndarray]:
    return degrees_and_exposure(layer.degrees, layer.coverage)

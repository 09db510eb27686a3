"""The likelihood of a partition: Aₗ(i, j) is Poisson with mean gᵢₗ gⱼₗ θᵢ θⱼ Bₗ(zᵢ, zⱼ).

A dispersion allows for dense or weighted layers. The activities g are gamma with mean 1, and their
spread is measured in each layer, so degrees count as evidence only as far as they are steady.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from laminet.core.family import Family
from laminet.core.mask import Mask
from laminet.core.observed import Observed
from laminet.linalg.arithmetic import one_hot, ratio, row_dots
from laminet.network.stack import Stack

# Floors, as shares of what a layer's density alone suggests. Hubs that reach the ceiling, or a fit
# without error, would otherwise leave no noise at all.
_LEAST_DISPERSION, _LEAST_SPREAD = 0.25, 1e-3


class Totals(NamedTuple):
    """Between each two communities: the weight, and the weight that a rate of 1 would give.

    The dispersions are those of a pair and of a node's degree, times the layer's multiplicity. The
    first axis is the layers.
    """

    weights: np.ndarray
    exposures: np.ndarray
    dispersion: np.ndarray
    degree_dispersion: np.ndarray
    multiplicity: np.ndarray

    @classmethod
    def stacked(cls, parts: Iterable["Totals"]) -> "Totals":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def merged(self, parents: np.ndarray) -> "Totals":
        merge = one_hot(parents)
        weights, exposures = (merge.T @ each @ merge for each in self[:2])
        return self._replace(weights=weights, exposures=exposures)

    @property
    def log_likelihoods(self) -> np.ndarray:
        """Poisson's for each layer, at the best rates and up to a constant."""
        rates = ratio(self.weights, self.exposures) + 1e-300
        return xlogy(self.weights, rates).sum(axis=(1, 2)) / 2


@dataclass(frozen=True, eq=False)
class Partition:
    """Each node's probability of each community, and its θ. A node with θ = 0 has none."""

    shares: np.ndarray
    degrees: np.ndarray
    mask: Mask | None = None  # None means that every pair is visible

    @classmethod
    def of(cls, labels: np.ndarray, degrees: np.ndarray) -> "Partition":
        return cls(one_hot(labels), degrees)

    @property
    def count(self) -> int:
        return self.shares.shape[1]

    @property
    def labels(self) -> np.ndarray:
        """Each node's likeliest community, or -1."""
        return np.where(self.shares.any(axis=1), self.shares.argmax(axis=1), -1)

    def hardened(self) -> "Partition":
        return Partition(one_hot(self.labels, self.count), self.degrees)

    def merged(self, parents: np.ndarray) -> "Partition":
        """With community k as part of community `parents[k]`."""
        return Partition(self.shares @ one_hot(parents), self.degrees)

    def seen_by(self, layer: Observed) -> "Partition":
        return self if layer.mask.is_complete else Partition(self.shares, self.degrees, layer.mask)

    @cached_property
    def node_exposures(self) -> np.ndarray:
        column, mask = self.degrees[:, None], self.mask or Mask(len(self.degrees))
        return np.maximum(column * (mask @ (column * self.shares)), 0)

    @cached_property
    def exposures(self) -> np.ndarray:
        return (self.shares.T @ self.node_exposures).astype(np.float64)

    @cached_property
    def squared_exposures(self) -> np.ndarray:
        """Hubs count as ordinary busy nodes, since their entries stop at the ceiling."""
        capped = np.minimum(self.degrees, np.quantile(self.degrees[self.degrees > 0], 0.95))
        return Partition(self.shares, self.degrees * capped, self.mask).exposures


@dataclass(frozen=True, eq=False)
class BlockModel:
    """Layers that share a partition and their `degrees` θ. A layer whose noise m layers repeat has
    `multiplicity` m, and counts for 1/m of a layer. Layers `beside` these have a θ of their own."""

    layers: Stack[Observed]
    degrees: np.ndarray
    multiplicity: np.ndarray
    beside: "BlockModel | None" = None

    @classmethod
    def of(cls, layer: Observed) -> "BlockModel":
        layers = Stack.of([layer])
        return cls(layers, pooled_degrees(layers), np.ones(1))

    @property
    def all_degrees(self) -> np.ndarray:
        return self.degrees if self.beside is None else self.degrees + self.beside.all_degrees

    def totals(self, partition: Partition) -> Totals:
        found = self.layers.map(_totals, self.multiplicity.tolist(), partition=self.own(partition))
        own = Totals(*map(np.array, zip(*found, strict=True)))
        return own if self.beside is None else Totals.stacked([own, self.beside.totals(partition)])

    def log_likelihoods(self, partition: Partition) -> np.ndarray:
        """Nodes by communities: how well each would explain the node's edges, up to a constant."""
        own = self.layers.sum(
            _log_likelihoods, self.multiplicity.tolist(), partition=self.own(partition)
        )
        return own if self.beside is None else own + self.beside.log_likelihoods(partition)

    def own(self, partition: Partition) -> Partition:
        """The partition among the nodes of these layers, with their θ."""
        if partition.degrees is self.degrees:
            return partition
        return Partition(partition.shares * (self.degrees > 0)[:, None], self.degrees)


def pooled_degrees(layers: Stack[Observed]) -> np.ndarray:
    """θ: each node's degree, over what an average node would have on the same pairs."""
    return ratio(*layers.sum(degrees_and_exposure)).astype(np.float32)


def degrees_and_exposure(layer: Observed) -> tuple[np.ndarray, np.ndarray]:
    """A layer's degrees, and those that it would have if all its nodes were alike."""
    partners = layer.mask @ np.ones(len(layer.counts))
    return layer.counts, partners * ratio(layer.counts.sum(), partners.sum())


def _totals(layer: Observed, multiplicity: float, partition: Partition) -> Totals:
    fit = _LayerFit.of(layer, partition)
    of_degrees = fit.dispersion + fit.spread * float(ratio(fit.squares, fit.weights.sum()))
    dispersions = multiplicity * np.array([fit.dispersion, of_degrees, 1])
    return Totals(fit.weights, fit.exposures, *dispersions)


def _log_likelihoods(layer: Observed, multiplicity: float, partition: Partition) -> np.ndarray:
    """Σⱼ Aᵢⱼ log B(k, zⱼ) - (dᵢ + a) log(1 + μᵢₖ / a), for expected degree μ and gamma shape a."""
    fit = _LayerFit.of(layer, partition)
    shape, variance = fit.dispersion / fit.spread, fit.dispersion * multiplicity
    # Logs of rates relative to the layer's own keep the sums small enough for float32.
    logs = np.log(fit.rates / fit.rates.mean()) / variance
    penalty = np.log1p(fit.expected * np.float32(1 / shape))
    penalty *= ((layer.counts + shape) / variance).astype(np.float32)[:, None]
    return np.subtract(fit.neighbours @ logs.astype(np.float32), penalty, out=penalty)


class _LayerFit(NamedTuple):
    neighbours: np.ndarray  # nodes by communities: weight to each
    expected: np.ndarray  # nodes by communities: the degree expected of a member of each
    weights: np.ndarray
    exposures: np.ndarray
    rates: np.ndarray
    squares: float  # of the expected degrees
    dispersion: float
    spread: float  # the variance of the activities

    @classmethod
    def of(cls, layer: Observed, partition: Partition) -> "_LayerFit":
        partition, unit = partition.seen_by(layer), layer.family.unit
        neighbours, exposures = layer @ partition.shares, partition.exposures
        weights = np.maximum(partition.shares.T @ neighbours, 0, dtype=np.float64)
        total = max(weights.sum(), 1e-12)
        rates = _shrunk_rates(weights / unit, exposures) * unit
        expected = partition.node_exposures @ rates.astype(np.float32)
        dispersion = _dispersion(rates, partition, layer.family, total)
        means = row_dots(expected, partition.shares)
        misfit = (layer.counts - means) * (means > 0)
        squares = float(means @ means)
        spread = float(ratio(misfit @ misfit - dispersion * total, squares))
        spread = max(spread, _LEAST_SPREAD * dispersion * len(means) / total)
        return cls(neighbours, expected, weights, exposures, rates, squares, dispersion, spread)


def _shrunk_rates(counts: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    """Posterior means under a gamma prior. Its shape is 1 within communities, and between them it
    is fitted by moments: among hundreds of communities, most blocks hold an edge or none."""
    between = ~np.eye(len(counts), dtype=bool)
    overall = (counts.sum() + 1) / (exposures.sum() + 1e-12)
    mean = (counts[between].sum() + 1) / (exposures[between].sum() + 1 / overall)
    expected, shape = mean * exposures[between], 1.0
    if len(counts) > 2:
        squares = np.sum(ratio((counts[between] - expected) ** 2, expected))
        excess = max(squares - len(expected), 2 * np.sqrt(len(expected)))
        shape = max(expected.sum() / excess, 0.1)
    shapes, means = np.where(between, shape, 1), np.where(between, mean, overall)
    return (counts + shapes) / (exposures + shapes / means)


def _dispersion(rates: np.ndarray, partition: Partition, family: Family, total: float) -> float:
    """A pair's variance over its mean. Each fitted rate absorbs some noise, which is put back."""
    squares = rates * partition.squared_exposures / total
    absorbed = (ratio(squares, partition.exposures) * (1 + np.eye(len(rates)))).sum()
    left = (family.unit - (rates * squares).sum()) / max(1 - absorbed, 0.5)
    least = _LEAST_DISPERSION * family.dispersion(ratio(total, partition.exposures.sum()))
    return float(np.clip(left, least, family.unit))

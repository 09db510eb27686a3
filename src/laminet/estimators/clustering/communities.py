"""The communities of one group: too many by k-means, merged, then refined by likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from laminet.estimators.clustering.blocks import (
    Labels,
    block_totals,
    group_degrees,
    log_likelihoods,
    one_hot,
)
from laminet.estimators.clustering.contrast import Contrast, NodeScale
from laminet.estimators.clustering.merging import MergePath, merge_path
from laminet.estimators.clustering.mixed import positions_in
from laminet.estimators.clustering.pooling import plain_directions, sharpened
from laminet.estimators.clustering.subspace import Subspace
from laminet.linalg.arithmetic import ratio
from laminet.linalg.kmeans import kmeans, unit_rows
from laminet.network.components import components, in_large_components, joint_components
from laminet.network.layer import Layer
from laminet.network.stack import Stack

# k-means splits large communities before it finds small ones, so it is asked for more.
_SPARE = 2
# With fewer nodes than this to a community, blocks have too few pairs to measure their noise.
_FEWEST_NODES = 3
_MOST_STEPS, _MOST_MERGES = 10, 3
# Refinement stops when the mean change in a node's shares is below this.
_SETTLED = 2e-3
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Communities:
    """For each node in one group: its community, the probability of that, and its relative degree.

    The label is -1 where the group has no evidence. `positions` is for mixed memberships.
    """

    labels: np.ndarray
    confidence: np.ndarray
    degrees: np.ndarray
    positions: np.ndarray

    @classmethod
    def of(
        cls, labels: np.ndarray, beliefs: Labels, subspace: Subspace, scale: NodeScale
    ) -> "Communities":
        chances = beliefs.shares[np.arange(len(labels)), labels].astype(np.float64)
        degrees = beliefs.degrees.astype(np.float64)
        positions = positions_in(subspace.basis, scale, labels, degrees)
        return cls(labels, np.where(labels < 0, np.nan, chances), degrees, positions)

    @property
    def beat_chance(self) -> bool:
        return bool((self.confidence > 1 / (self.labels.max() + 1) + _ROUNDING).any())


def find_communities(
    layers: Stack[Contrast],
    subspace: Subspace,
    scale: NodeScale,
    count: int,
    linked: np.ndarray,
    cost: float,
    seed: int,
) -> Communities:
    """Only the nodes marked in `linked` get a community.

    Layers picked for being alike share some pattern by chance, so communities get confidence only
    if their evidence covers the `cost` of that choice.
    """
    degrees = group_degrees(layers) * linked
    start = _by_kmeans(degrees, _directions(subspace, scale), scale, count + _SPARE, seed)
    labels, is_doubtful = _reduced(layers, start, count, cost)
    if is_doubtful and subspace.is_faint(count - 1):
        others = [
            _reduced(layers, _by_kmeans(degrees, directions, scale, count, seed), count, cost)[0]
            for directions in plain_directions(layers, scale, count - 1)
        ]
        labels = max(labels, *others, key=lambda each: _path(layers, each).evidence[-1])
    beliefs = _without_chance_splits(layers, labels, cost) if is_doubtful else labels
    return Communities.of(_likeliest(labels.shares), beliefs, subspace, scale)


def count_communities(
    layers: Stack[Contrast], subspace: Subspace, scale: NodeScale
) -> tuple[int, np.ndarray]:
    """K, and the evidence for each count from 1 on. The seed is fixed, since groups follow K."""
    if subspace.is_faint(subspace.rank):
        subspace = sharpened(layers, subspace, scale, subspace.rank + _SPARE)
    degrees = group_degrees(layers)
    most = min(subspace.rank + 1 + _SPARE, int(np.count_nonzero(degrees)) // _FEWEST_NODES or 1)
    labels = _by_kmeans(degrees, _directions(subspace, scale), scale, most, seed=0)
    path = _path(layers, labels := _refined(layers, labels, n_steps=2))
    evidence = path.evidence.copy()
    for _ in range(_MOST_MERGES):
        if path.best in (1, len(path.maps)):
            break
        labels = _refined(layers, _merged(labels, path, path.best), n_steps=2)
        path = _path(layers, labels)
        count = len(path.maps)
        evidence[count:] += path.evidence[-1] - evidence[count - 1]
        evidence[:count] = path.evidence
    return path.best, evidence


def well_linked(layers: Stack[Layer]) -> np.ndarray:
    """Nodes outside the tiny components of all layers together, which only confirm themselves."""
    first, rest = layers.select([0]), layers.select(range(1, len(layers)))
    return in_large_components(joint_components(first.map(components)[0], rest))


def beliefs_in(layers: Stack[Contrast], labels: Labels) -> Labels:
    """How far the block model bears out labels that were found some other way."""
    return _without_chance_splits(layers, Labels(_posterior(layers, labels), labels.degrees))


def _posterior(layers: Stack[Contrast], labels: Labels) -> np.ndarray:
    """Each node's probability of each community, given the shares of all other nodes."""
    logs = log_likelihoods(layers, labels) + np.log(labels.shares.sum(axis=0) + 1)
    return softmax(logs, axis=1) * (labels.degrees > 0)[:, None]


def _reduced(
    layers: Stack[Contrast], labels: Labels, count: int, cost: float
) -> tuple[Labels, bool]:
    """Refined labels for this many communities, and whether the evidence may be for fewer."""
    is_doubtful = True
    if labels.shares.shape[1] > count:
        path = _path(layers, labels := _refined(layers, labels, n_steps=1))
        labels, is_doubtful = _merged(labels, path, count), path.upheld(cost) < count
    return _refined(layers, labels, _MOST_STEPS), is_doubtful


def _directions(subspace: Subspace, scale: NodeScale) -> np.ndarray:
    strengths = np.sqrt(ratio(subspace.energies, subspace.energies[0]))
    return ratio(subspace.basis, scale.weights[:, None]) * strengths


def _by_kmeans(
    degrees: np.ndarray, directions: np.ndarray, scale: NodeScale, count: int, seed: int
) -> Labels:
    """A node lies on its community's ray, at a distance that its degree sets."""
    active = degrees > 0
    axis = (degrees * scale.weights)[active]
    points = np.column_stack([directions[active], axis / np.linalg.norm(axis)])
    labels = np.full(len(degrees), -1)
    labels[active], centres = kmeans(unit_rows(points), count, seed, n_starts=3)
    return Labels(one_hot(labels, len(centres)), degrees)


def _refined(layers: Stack[Contrast], labels: Labels, n_steps: int) -> Labels:
    """A step that would leave a community without a node is not taken."""
    count = labels.shares.shape[1]
    for _ in range(n_steps if count > 1 else 0):
        shares = _posterior(layers, labels)
        if not _hardened(shares).any(axis=0).all():
            break
        change = np.abs(shares - labels.shares).sum() / 2 / np.count_nonzero(labels.degrees)
        labels = Labels(shares, labels.degrees)
        if change < _SETTLED:
            break
    return labels


def _path(layers: Stack[Contrast], labels: Labels) -> MergePath:
    shares = _hardened(labels.shares)
    totals = block_totals(layers, Labels(shares, labels.degrees))
    return merge_path(totals, shares.sum(axis=0, dtype=np.float64))


def _without_chance_splits(layers: Stack[Contrast], labels: Labels, cost: float = 0) -> Labels:
    """A node is equally likely to be on either side of a split that the evidence does not hold."""
    path = _path(layers, labels)
    merge = path.maps[path.upheld(cost) - 1]
    return Labels(labels.shares @ (merge / merge.sum(axis=0)) @ merge.T, labels.degrees)


def _merged(labels: Labels, path: MergePath, count: int) -> Labels:
    return Labels(labels.shares @ path.maps[count - 1].astype(np.float32), labels.degrees)


def _hardened(shares: np.ndarray) -> np.ndarray:
    return one_hot(_likeliest(shares), shares.shape[1])


def _likeliest(shares: np.ndarray) -> np.ndarray:
    return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)

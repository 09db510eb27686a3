"""Each node's expected degree in the target, and the features that go with it."""

from dataclasses import dataclass

import numpy as np

from laminet.core.factors import Factors
from laminet.core.normalise import regularised
from laminet.core.observed import Observed
from laminet.estimators.transfer.features import Features
from laminet.estimators.transfer.ridge import Normal, source_weights
from laminet.estimators.transfer.sources import Sources
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import in_sequence
from laminet.linalg.kmeans import unit_rows

# A regression may lower a node's degree to this share of a plain guess, and no further.
_FLOOR = 0.3
# Features beyond the rank need this many nodes each, or they soak up the private part by chance.
_NODES_PER_FEATURE = 15
_CLEAR = 2.5  # standard errors
_SCALING_STEPS, _LEAST_REACH = 4, 0.05


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of the nodes before the target's communities are looked at.

    `shapes` starts with a column of ones. Times `degrees`, it spans the expected positions, so
    sources lend their communities even where their degrees are not the target's.
    """

    degrees: np.ndarray
    shapes: np.ndarray
    noise: np.ndarray
    known: np.ndarray


def prior_alone(target: Observed) -> Prior:
    ones = np.ones(len(target.counts))
    mean = target.counts.sum() / target.exposure.sum()
    return Prior(updated_degrees(target, mean * ones, ones > 0), ones[:, None], 0 * ones, ones > 0)


def prior_from(target: Observed, features: Features, rank: int) -> Prior:
    alone, known = prior_alone(target), features.known
    exposure = target.exposure * known
    if np.count_nonzero(exposure) <= rank + 2 or target.counts @ known == 0:
        return alone
    pooled = features.sources.mean_degrees(features.weights)
    rough = regularised(pooled) * (target.counts @ known) / (regularised(pooled) @ exposure)
    leading = features.positions[:, :rank]
    expected = _regressed(target, features, leading, rough, exposure)
    degrees = np.where(known, updated_degrees(target, expected, known), alone.degrees)
    implied = _projected(leading, degrees[:, None], exposure / rough)[:, 0]
    width = max(rank, np.count_nonzero(exposure) // _NODES_PER_FEATURE)
    shapes = features.positions[:, 1:width] / np.maximum(implied, _FLOOR * rough)[:, None]
    shapes[~known] = np.average(shapes, axis=0, weights=degrees * known)
    return Prior(degrees, np.column_stack([np.ones(len(known)), shapes]), features.noise, known)


def degrees_agree(target: Observed, sources: Sources) -> bool:
    """Whether the target's root degrees are clearly correlated with the sources'."""
    nodes = (target.exposure > 0) & sources.covered.any(axis=0)
    if nodes.sum() < 2:
        return False
    roots = np.sqrt(
        [target.degrees[nodes], sources.mean_degrees(np.ones(len(sources.totals)))[nodes]]
    )
    own, theirs = unit_rows(roots - roots.mean(axis=1, keepdims=True))
    return bool(own @ theirs * np.sqrt(len(own)) > _CLEAR)


def _regressed(
    target: Observed,
    features: Features,
    leading: np.ndarray,
    rough: np.ndarray,
    exposure: np.ndarray,
) -> np.ndarray:
    """Degrees as the pooled positions predict them, then a constant and each source's degrees."""
    sources = features.sources
    means = ratio(sources.totals, sources.covered @ (rough / rough.mean()).astype(np.float32))
    columns = np.ones((len(rough), 1 + len(means)), np.float32)
    for source, mean in enumerate(means):
        relative = ratio(sources.degrees[source], mean)
        columns[:, 1 + source] = np.where(sources.covered[source], relative, rough / rough.mean())
    precision = exposure / (rough + _FLOOR * rough.mean())
    expected = _projected(leading, target.degrees[:, None], precision)[:, 0]
    columns -= _projected(leading, columns, precision)
    left, weighted = target.degrees - expected, columns.T * precision
    count = np.count_nonzero(precision) - leading.shape[1]
    normal = Normal(weighted @ columns, weighted @ left, precision @ left**2, count)
    expected += columns @ source_weights(normal, np.ones(len(means)), convex=False)
    return np.maximum(expected, _FLOOR * np.minimum(rough, rough.mean()))


def _projected(basis: np.ndarray, values: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The weighted least-squares fit of each column of `values`, at every node."""
    basis = basis @ in_sequence(basis.T * precision @ basis)
    return basis @ (basis.T * precision @ values)


def updated_degrees(target: Observed, expected: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """The gamma-Poisson posterior mean, with the prior's spread estimated over `nodes`."""
    exposure, misses = target.exposure * nodes, target.degrees - expected
    seen = exposure > 0
    squares = np.sum(exposure * misses**2 / expected)
    chance = target.dispersion[seen].sum()
    excess = max(squares - chance, 0)
    excess *= max(1 - 2 * chance**2 / seen.sum() / (excess**2 + 1e-300), 0)
    signal = excess / (exposure @ expected) * expected * exposure
    return expected + signal / (signal + target.dispersion) * misses


def degrees_in(model: Factors, exposure: np.ndarray) -> np.ndarray:
    """Each node's expected edges to the other nodes, as far as those are exposed."""
    return model @ exposure - model.diagonal() * exposure


def scales_for_degrees(model: Factors, degrees: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """The scales of rows and columns that give a model these degrees among the exposed nodes."""
    scales = np.ones(len(degrees))
    for _ in range(_SCALING_STEPS):
        reach = degrees_in(model, scales * exposure)
        # A node that the model hardly reaches is not blown up to its degree.
        wanted = degrees / np.maximum(reach, _LEAST_REACH * np.abs(reach).mean() + 1e-9)
        scales = wanted * np.sqrt((scales @ exposure + 1e-100) / (wanted @ exposure + 1e-100))
    return scales

"""Full pooling: the sources' communities and connectivity, with only the degrees the target's."""

import numpy as np

from laminet.core.observed import Observed
from laminet.estimators.transfer.features import Features
from laminet.estimators.transfer.pairs import density_ratios
from laminet.estimators.transfer.sources import weighted_sum
from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import Eigenpairs
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source

_SCALING_STEPS = 4


def fully_pooled(
    target: Observed, sources: Stack[Source], features: Features, degrees: np.ndarray, rank: int
) -> Eigenpairs:
    """The weighted mean of the sources within the features' span, in one pass over them."""
    census = features.census
    coverage = (features.weights.astype(np.float32) @ census.covered)[:, None]
    sizes = census.pooled(features.weights)[:, None]
    sizes += 0.1 * sizes.mean()
    positions = np.where(features.known[:, None], features.positions, 0)
    spreads, axes = np.linalg.eigh((positions * coverage / sizes).T @ positions)
    basis = positions @ (axes / np.sqrt(np.maximum(spreads, 1e-6 * spreads[-1])))
    total = weighted_sum(sources, features.weights * density_ratios(target, census))
    probes = basis / sizes
    core = probes.T @ (total @ probes)
    core += probes.T * np.einsum("ik,ik->i", basis @ core, basis * coverage) @ probes  # no diagonal
    inner = top_eigenpairs((core + core.T) / 2, rank)
    vectors = basis @ inner.vectors
    vectors[~features.known] = vectors[features.known].mean(axis=0)
    scales = with_degrees(Eigenpairs(inner.values, vectors), degrees, target.exposure)
    return Eigenpairs(inner.values, vectors * scales[:, None])


def degrees_in(fit: Eigenpairs, exposure: np.ndarray) -> np.ndarray:
    """Each node's expected edges to the other nodes, as far as those are exposed."""
    return (fit @ exposure[:, None])[:, 0] - fit.vectors**2 @ fit.values * exposure


def with_degrees(fit: Eigenpairs, degrees: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """The scales of rows and columns that give a fit these degrees among the exposed nodes."""
    scales = np.ones(len(degrees))
    for _ in range(_SCALING_STEPS):
        reach = degrees_in(fit, scales * exposure)
        # A node that the fit hardly reaches is not blown up to its degree.
        wanted = degrees / np.maximum(reach, 0.05 * np.abs(reach).mean() + 1e-9)
        scales = wanted * np.sqrt((scales @ exposure + 1e-100) / (wanted @ exposure + 1e-100))
    return scales

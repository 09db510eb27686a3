"""Full pooling: the sources' communities and connectivity, with only the degrees the target's."""

import numpy as np

from laminet.core.factors import Factors
from laminet.core.normalise import regularised
from laminet.core.observed import Observed
from laminet.estimators.transfer.degrees import scales_for_degrees
from laminet.estimators.transfer.features import Features
from laminet.linalg.arithmetic import row_dots
from laminet.linalg.eigen import top_eigenpairs


def fully_pooled(target: Observed, features: Features, degrees: np.ndarray, rank: int) -> Factors:
    """The weighted mean of the sources within the features' span, in one pass over them."""
    sources, weights, known = features.sources, features.weights, features.known
    coverage = (weights.astype(np.float32) @ sources.covered)[:, None]
    sizes = regularised(sources.mean_degrees(weights))[:, None]
    positions = np.where(known[:, None], features.positions, 0)
    spreads, axes = np.linalg.eigh((positions * coverage / sizes).T @ positions)
    basis = positions @ (axes / np.sqrt(np.maximum(spreads, 1e-6 * spreads[-1])))
    probes = basis / sizes
    core = probes.T @ (sources.sum(weights * sources.density_ratios(target)) @ probes)
    core += probes.T * row_dots(basis @ core, basis * coverage) @ probes  # layers have no diagonal
    inner = top_eigenpairs((core + core.T) / 2, rank)
    vectors = basis @ inner.vectors
    vectors[~known] = vectors[known].mean(axis=0)
    model = Factors.symmetric(vectors, inner.values)
    return model.scaled(scales_for_degrees(model, degrees, target.exposure))

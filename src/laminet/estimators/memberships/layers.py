"""A DCMM for one prepared layer, which may be disconnected or partly unobserved."""

import numpy as np

from laminet.core.completion import completed
from laminet.core.noise import noise_edge
from laminet.core.observed import Observed
from laminet.core.posterior.cone import useful_rank
from laminet.core.posterior.confidence import sampling_confidence
from laminet.core.restriction import main_nodes, restricted_layer
from laminet.core.spectrum import Spectrum
from laminet.errors import check_count
from laminet.estimators.memberships.operators import Estimate, estimate, spectrum_for
from laminet.linalg.eigen import top_eigenpairs
from laminet.network.components import components, largest
from laminet.network.layer import Layer
from laminet.papers.mixed_score import mixed_score

# A component that holds less than this much of any mixture of the eigenvectors has no community.
_REACHED = 0.1


def fit_layer(layer: Layer, n_communities: int, seed: int = 0) -> Estimate:
    """The default estimate. Isolated nodes, tiny components and components that are left without a
    community get NaN memberships and degree 0. The layer needs an edge."""
    kept, labels = main_nodes(layer)
    while True:
        _check_size(n_communities, kept, "the nodes that have edges, but for tiny components")
        observed = _without_ceiling(Observed.of(restricted_layer(layer, kept)))
        spectrum = spectrum_for(observed.completed(), n_communities, seed)
        reached = _reached(spectrum, labels[kept], n_communities)
        if reached.all():
            break
        kept[kept] = reached
    return estimate(observed, spectrum, n_communities, seed).among(kept)


def _without_ceiling(observed: Observed) -> Observed:
    """Less the curvature that a ceiling on entries gives, if that would pass for a community."""
    flat, size = observed.flattened(), len(observed.counts)
    edge = noise_edge(observed.dispersion.mean() / observed.counts.sum(), size)
    return flat if flat.curvature and abs(flat.curvature.core[0, 0]) > edge else observed


def _reached(spectrum: Spectrum, labels: np.ndarray, n_communities: int) -> np.ndarray:
    if n_communities == 1:
        return np.ones(len(labels), bool)
    vectors = spectrum.vectors[:, : useful_rank(spectrum, n_communities)]
    masses = np.bincount(labels, np.sum(vectors**2, axis=1))
    return masses[labels] >= _REACHED * min(masses.max(), 1)


def fit_mixed_score(layer: Layer, n_communities: int, seed: int = 0) -> Estimate:
    """The paper's estimate, for the largest component. It has no posterior, so no variances."""
    kept = largest(components(layer))
    _check_size(n_communities, kept, "the size of the largest component")
    inside = restricted_layer(layer, kept)
    connected = completed(inside, n_communities, seed)
    model = mixed_score(top_eigenpairs(connected, n_communities, seed=seed), seed)
    sure = sampling_confidence(Observed.of(inside), model)
    return Estimate(model, np.zeros_like(model.memberships), sure).among(kept)


def _check_size(n_communities: int, kept: np.ndarray, why: str) -> None:
    check_count(n_communities, "The number of communities", 1, int(kept.sum()), why)

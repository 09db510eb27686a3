"""How strongly a layer's leading directions recur on pairs that they were not found on."""

import numpy as np

from laminet.core.factors import Factors
from laminet.core.gaps import NODES_PER_COMMUNITY, search_widths
from laminet.core.holdout import folds_for
from laminet.core.normalise import row_squares
from laminet.core.observed import Observed
from laminet.core.restriction import main_nodes, restricted_layer
from laminet.core.spectrum import regularised_spectrum
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer


def recurrence(layer: Layer) -> float:
    """In standard errors, which noise of any shape leaves near 0, so that weightings compare.

    A direction x, found without one fold, is scored by xᵀRx over that fold, where R is what degrees
    leave of the layer.
    """
    kept = main_nodes(layer)[0] if layer.n_entries else np.zeros(0, bool)
    if kept.sum() < NODES_PER_COMMUNITY**2:
        return 0.0
    observed = Observed.of(layer := restricted_layer(layer, kept)).flattened()
    training = folds_for(layer, seed=0).training(observed, 0)
    if not training.counts.any():
        return 0.0
    spectrum = regularised_spectrum(training.completed(), next(search_widths(layer.n_nodes)), 0, 1)
    degrees_alone = Factors.symmetric(observed.activity[:, None], np.ones(1))
    probes = spectrum.vectors[:, 1:] * spectrum.scales[:, None]

    def along(seen: Observed) -> np.ndarray:
        """Each xᵀRx, and its variance where entries vary as much as their squares."""
        residual = seen @ probes - seen.mask.visible_product(degrees_alone, probes)
        squares = [row_squares(seen.layer, column).sum() for column in probes.T]
        return np.array([np.einsum("ik,ik->k", probes, residual), squares])

    scores, squares = along(observed) - along(training)
    crowding = np.average(observed.dispersion, weights=observed.counts) / observed.family.unit
    errors = ratio(
        np.sign(spectrum.values[1:]) * scores, np.sqrt(np.maximum(2 * crowding * squares, 0))
    )
    return float((np.cumsum(errors) / np.sqrt(np.arange(len(errors)) + 1)).max())

"""What a fit keeps in order to speak of weights as they were read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from laminet.api.fitted import layers_as_read
from laminet.core.presence import without_absent
from laminet.estimators.calibration import MOST_EDGES, calibration, sampled_edges
from laminet.estimators.clustering.densities import block_densities
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import positions_of
from laminet.network.stack import Stack
from laminet.results.clusters import ClusteringRecord
from laminet.results.memberships import MembershipRecord


def calibrations(
    fit: MembershipRecord, models: Sequence[Any], layers: Stack[Layer], net: Multiplex
) -> list[pd.Series | None]:
    """For each model, on the fit's own layer or, if that is empty, on its sources.

    `layers` are the prepared ones. With no edge in any of them there is no calibration.
    """
    names = fit.digests.index
    items = [names.get_loc(fit.layer)] if fit.edges.n_entries else list(range(len(names)))
    nodes, parts = np.argsort(fit.node_rows), []
    for item in items:
        prepared = layers.fetch(item)
        rows, columns, factors = sampled_edges(prepared, max(MOST_EDGES // len(items), 2))
        if len(rows):
            read = layers_as_read(fit, net, names[[item]]).fetch(0)
            ends = nodes[rows], nodes[columns]
            weights = factors * prepared.entries(rows, columns), factors * read.entries(*ends)
            # Equal weights give one step, whatever the predictions are.
            predictions = [each.entries(*ends) if fit.weighted else factors * 0 for each in models]
            parts.append([*weights, *predictions])
    if not parts:
        return [None] * len(models)
    in_prepared_units, as_read, *predictions = np.hstack(parts)
    return [calibration(each, in_prepared_units, as_read) for each in predictions]


def mean_weights(fit: ClusteringRecord, net: Multiplex) -> tuple[np.ndarray, ...]:
    """`densities` in the weights as read, among the nodes that are present."""
    if all(net.stack.select(positions_of(net.layers, fit.groups.index)).map(_is_binary)):
        return fit.densities
    layers = layers_as_read(fit, net, fit.groups.index)
    if fit.present is not None:
        layers = without_absent(layers, fit.present.to_numpy().T)
    return tuple(block_densities(layers, list(fit.communities.to_numpy(np.intp, na_value=-1).T)))


def _is_binary(layer: Layer) -> bool:
    return layer.weights is None

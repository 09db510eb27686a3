"""Clear sets of layers within a group: the same communities, but other strengths or edges."""

import numpy as np

from laminet.core.blocks.model import BlockModel, Partition
from laminet.core.presence import SURE, without_absent
from laminet.core.repeats import sketches
from laminet.core.separation import separated_sets
from laminet.estimators.clustering.group import Layers
from laminet.estimators.clustering.mixed import community_contrasts
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.kmeans import unit_rows
from laminet.network.layer import Layer
from laminet.network.weights import prepared_layer

STRENGTHS, EDGES = "block strengths", "single edges"


def find_subgroups(
    layers: Layers, communities: np.ndarray, n_groups: int
) -> tuple[np.ndarray, tuple[str, ...]]:
    """A label for each layer of a group, and what sets them apart.

    Each set is split again until none is clear. `n_groups` share the chance of a false one.
    """
    views = _views(layers, communities)
    labels, causes = np.zeros(len(layers), np.intp), set()
    pending = [(np.arange(len(layers)), n_groups)]
    while pending:
        members, n_tests = pending.pop()
        for cause, points in views:
            sets = separated_sets(points[members], n_tests)
            if sets.any():
                labels[members] = labels.max() + 1 + sets
                causes.add(cause)
                pending += [
                    (members[sets == each], int(sets.max()) + 1) for each in np.unique(sets)
                ]
                break
    return np.unique(labels, return_inverse=True)[1], tuple(sorted(causes))


def _on_common_nodes(layers: Layers, communities: np.ndarray) -> Layers | None:
    """Without the nodes that come and go, or a roster would pass for a subgroup.

    Where few are always there, those that nearly always are will do.
    """
    always, nearly = ((layers.presence >= least) & (communities >= 0) for least in (1, SURE))
    common = always if 2 * always.sum() >= nearly.sum() else nearly
    if common[communities >= 0].all():
        return layers
    kept = without_absent(layers.prepared, np.tile(common, (len(layers), 1)))
    # Ranks depend on who else is there.
    kept = kept.derive(prepared_layer, name=None, weighting="rank")
    return Layers.of(kept) if all(kept.map(_has_edges)) else None


def _views(whole: Layers, communities: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Layers as points with even noise: by their blocks, and by what the blocks leave."""
    if (layers := _on_common_nodes(whole, communities)) is None:
        return []
    degrees, scale = layers.degrees * (communities >= 0), layers.scale
    if not degrees.any():
        return []
    labels = np.where(degrees > 0, communities, -1)
    totals = BlockModel(layers.observed, degrees, np.ones(len(layers))).totals(
        Partition.of(labels, degrees)
    )
    upper = np.triu_indices(labels.max() + 1)
    weights, exposures = (each[:, *upper] / (1 + np.equal(*upper)) for each in totals[:2])
    pooled = ratio(weights.sum(axis=0), exposures.sum(axis=0))
    rates = np.where(exposures > 0, ratio(weights, exposures), pooled)
    roots = np.sqrt(rates * exposures.mean(axis=0))
    structure = orthonormal(scale.weights[:, None] * community_contrasts(labels, degrees))
    edges = sketches(layers.contrasts, scale.weights, structure.astype(np.float32))
    # An absence that goes unnoticed lowers a layer's density, so that counts only on one roster.
    with_density = [] if whole.roster_changes else [(STRENGTHS, roots)]
    return [*with_density, (STRENGTHS, unit_rows(roots)), (EDGES, edges)]


def _has_edges(layer: Layer) -> bool:
    return layer.n_entries > 0

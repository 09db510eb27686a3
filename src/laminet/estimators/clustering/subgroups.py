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
    rosters = np.array(layers.prepared.map(_is_active))[:, layers.presence < 1]
    views = _views(*_on_common_nodes(layers, communities))
    labels, causes, pending = (
        np.zeros(len(layers), np.intp),
        set(),
        [(np.arange(len(layers)), n_groups)],
    )
    while pending:
        members, n_tests = pending.pop()
        for cause, points in views:
            sets = separated_sets(points[members], n_tests)
            if sets.any() and not (cause == STRENGTHS and _follow_roster(sets, rosters[members])):
                labels[members] = labels.max() + 1 + sets
                causes.add(cause)
                pending += [
                    (members[sets == each], int(sets.max()) + 1) for each in np.unique(sets)
                ]
                break
    return np.unique(labels, return_inverse=True)[1], tuple(sorted(causes))


def _on_common_nodes(layers: Layers, communities: np.ndarray) -> tuple[Layers | None, np.ndarray]:
    """Without the nodes that many layers lack, or a roster would pass for a subgroup."""
    common = (layers.presence >= SURE) & (communities >= 0)
    if not common[communities >= 0].all():
        kept = without_absent(layers.prepared, np.tile(common, (len(layers), 1)))
        # Ranks depend on who else is there.
        kept = kept.derive(prepared_layer, name=None, weighting="rank")
        if not all(kept.map(_has_edges)):
            return None, communities
        layers = Layers.of(kept)
    return layers, np.where(common & (layers.degrees > 0), communities, -1)


def _views(layers: Layers | None, communities: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Layers as points with even noise: by their blocks, with and without their overall density,
    and by what the blocks leave."""
    if layers is None or communities.max() < 0:
        return []
    degrees, scale = layers.degrees * (communities >= 0), layers.scale
    model = BlockModel(layers.observed, degrees, np.ones(len(layers)))
    totals, upper = (
        model.totals(Partition.of(communities, degrees)),
        np.triu_indices(communities.max() + 1),
    )
    weights, exposures = (each[:, *upper] / (1 + np.equal(*upper)) for each in totals[:2])
    pooled = ratio(weights.sum(axis=0), exposures.sum(axis=0))
    roots = np.sqrt(
        np.where(exposures > 0, ratio(weights, exposures), pooled) * exposures.mean(axis=0)
    )
    structure = orthonormal(scale.weights[:, None] * community_contrasts(communities, degrees))
    edges = sketches(layers.contrasts, scale.weights, structure.astype(np.float32))
    return [(STRENGTHS, roots), (STRENGTHS, unit_rows(roots)), (EDGES, edges)]


def _follow_roster(sets: np.ndarray, rosters: np.ndarray) -> bool:
    """Whether the sets explain most of who has edges. Strengths then cannot be told from that."""
    centred = rosters - rosters.mean(axis=0)
    between = sum(
        np.sum(sets == each) * np.sum(centred[sets == each].mean(axis=0) ** 2)
        for each in np.unique(sets)
    )
    return bool(2 * between > np.sum(centred**2))


def _is_active(layer: Layer) -> np.ndarray:
    return np.diff(layer.indptr) > 0


def _has_edges(layer: Layer) -> bool:
    return layer.n_entries > 0

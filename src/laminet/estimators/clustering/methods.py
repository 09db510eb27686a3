"""Layer clustering by any method, with whichever sizes are not given chosen from the data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from laminet.core.blocks.model import Partition, pooled_degrees
from laminet.estimators.clustering.assignment import Assigner
from laminet.estimators.clustering.communities import Communities, beliefs_in
from laminet.estimators.clustering.contrast import Contrast, NodeScale
from laminet.estimators.clustering.copies import cluster_distinct
from laminet.estimators.clustering.estimator import Clustering, Evidence, choose_sizes
from laminet.estimators.clustering.group import Group, Layers
from laminet.estimators.clustering.grouping import Grouping, members_of
from laminet.estimators.clustering.mixed import community_contrasts
from laminet.estimators.clustering.pooling import as_basis
from laminet.estimators.clustering.subspace import Subspace, fit_subspace, held_out_scores
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.dimple.method import Dimple, dimple
from laminet.progress import stage

METHODS = ("auto", "ssc", "spectral")


def cluster_by(
    method: str, stack: Stack[Layer], n_groups: int | None, ranks: Sequence[int] | None, seed: int
) -> Clustering:
    """Cluster layers that have edges. `ranks` has each layer's K."""
    if method == "auto":
        return cluster_distinct(stack, n_groups, ranks)
    layers = Layers.of(stack)
    if n_groups and ranks:
        return _judged(layers, dimple(stack, ranks, n_groups, method, seed))
    sized = choose_sizes(layers, n_groups, ranks)
    guide = sized.grouping
    ranks = ranks or np.take(sized.counts, guide.groups).tolist()
    fit = dimple(stack, ranks, guide.n_groups, method, seed)
    return replace(_judged(layers, fit), evidence=_regrouped(sized.evidence, guide, fit.groups))


def _judged(layers: Layers, fit: Dimple) -> Clustering:
    """The paper's labels as they are, with confidences measured as the default measures its own."""
    stage("Measuring confidence")
    subspaces, communities, scale = [], [], layers.scale
    for members, labels in zip(members_of(fit.groups), fit.communities, strict=True):
        chosen = layers.select(members)
        known = Partition.of(labels, pooled_degrees(chosen.observed))
        subspaces.append(_spanned(chosen.contrasts, labels, known.degrees, scale))
        model = replace(Group(chosen, subspaces[-1]).model, degrees=known.degrees)
        communities.append(Communities.of(labels, beliefs_in(model, known), subspaces[-1], scale))
    scores = held_out_scores(layers.contrasts, fit.groups, subspaces, scale)
    grouping = Grouping(fit.groups, subspaces, scores, subspaces)
    assigner = Assigner.of(grouping, scale, lead_spread=0.0).knowing(grouping, communities)
    return Clustering(fit.groups, scores, assigner, communities, fit.affinity)


def _spanned(
    layers: Stack[Contrast], labels: np.ndarray, degrees: np.ndarray, scale: NodeScale
) -> Subspace:
    """One step from the contrasts between communities, so that a layer can be taken out again."""
    columns = community_contrasts(labels, degrees)[:, 1:] if labels.max() else degrees[:, None]
    return fit_subspace(layers, as_basis(scale.weights[:, None] * columns, scale), scale, n_steps=1)


def _regrouped(evidence: Evidence, guide: Grouping, groups: np.ndarray) -> Evidence:
    """Each group takes the evidence for K from the group that most of its layers came from."""
    origins = [int(np.bincount(guide.groups[members]).argmax()) for members in members_of(groups)]
    return evidence.for_groups(origins)

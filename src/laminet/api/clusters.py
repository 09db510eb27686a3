"""Groups of layers that share a community structure."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from laminet.api.arguments import Communities, check_network, check_seed, communities_by_layer
from laminet.api.fits.clusters import LayerClustering
from laminet.api.naming import by_first_appearance, common_fields, nullable
from laminet.api.placement import assigner_record, placements, with_stability
from laminet.api.weighting import prepare_for
from laminet.core.presence import LIKELY, SURE, absence, edge_counts, without_absent
from laminet.errors import LaminetError, check_choice, check_count
from laminet.estimators.clustering.densities import block_densities
from laminet.estimators.clustering.estimator import Clustering, Evidence
from laminet.estimators.clustering.methods import METHODS, cluster_by
from laminet.linalg.arithmetic import ratio
from laminet.linalg.threads import serial_blas
from laminet.network.multiplex import Multiplex
from laminet.network.names import listed
from laminet.network.prepared import Prepared

_FEW_EDGES = 5


@serial_blas()
def cluster_layers(
    net: Multiplex,
    n_groups: int | None = None,
    n_communities: Communities = None,
    method: str = "auto",
    seed: int = 0,
) -> LayerClustering:
    """Find which layers share a community structure, and each structure.

    Layer l of group m follows a block model on that group's communities, with a block matrix of
    its own. A size left as None is chosen from the data. `n_communities` may be a mapping by layer,
    and a group then takes the commonest value among its layers. "auto" pools the layers and allows
    for unequal degrees; "ssc" and "spectral" are DIMPLE's methods.
    """
    check_network(net)
    check_choice(method, "The method", METHODS)
    seed = check_seed(seed)
    prepared = prepare_for(method, net)
    items = np.flatnonzero(prepared.n_edges)
    if len(items) == 0:
        raise LaminetError("No layer has any edge.")
    ranks = communities_by_layer(n_communities, net, prepared.stack_names[items])
    if n_groups is not None:
        why = "the layers that have edges"
        n_groups = check_count(n_groups, "The number of groups", 1, len(items), why)
    counts = np.array(prepared.stack.map(edge_counts))
    # Absence is reported only where it is sure, but fitted wherever it is the likelier.
    chances = absence(counts)
    present, likely = chances < SURE, chances < LIKELY
    activities = ratio((counts * present).sum(axis=0), present.sum(axis=0))[prepared.node_rows]
    layers = without_absent(prepared.stack, likely) if method == "auto" else prepared.stack
    fit = cluster_by(method, layers.select(items), n_groups, ranks, seed)
    # Where each of the network's layers stands in the fit, or -1 if it is empty.
    places = pd.Index(items).get_indexer(prepared.layer_items)
    fit = _renumbered(fit, places[places >= 0], prepared.node_rows)
    sizes = tuple(int(each.labels.max()) + 1 for each in fit.communities)
    return LayerClustering(
        **_layer_fields(
            fit, prepared.stack_names[items], net.layers, activities if method == "auto" else None
        ),
        **_node_fields(fit, prepared),
        present=pd.DataFrame(
            present.T[prepared.node_rows][:, prepared.layer_items], net.nodes, net.layers
        ),
        **_subgroup_fields(fit, places, net.layers),
        settings={
            "n_groups": len(sizes),
            "n_communities": sizes if ranks is None else n_communities,
            "method": method,
            "seed": seed,
        },
        evidence=_evidence_tables(fit.evidence),
        **common_fields(net, prepared, *_thin_notes(fit, prepared.n_edges[items])),
    )._weighed(net)


def _renumbered(fit: Clustering, layer_order: np.ndarray, node_rows: np.ndarray) -> Clustering:
    """Groups and communities numbered as they first appear in the network's own order."""
    appearing = fit.groups[layer_order]
    order = pd.unique(appearing[appearing >= 0])
    communities = [fit.communities[group] for group in order]
    rows = np.argsort(node_rows)
    return replace(
        fit,
        groups=np.append(np.argsort(order), -1)[fit.groups],
        scores=fit.scores[:, order],
        assigner=fit.assigner.arranged(node_rows, order),
        communities=[
            replace(each, labels=by_first_appearance(each.labels[node_rows])[rows])
            for each in communities
        ],
        evidence=fit.evidence.for_groups(order),
        causes=fit.causes and [fit.causes[group] for group in order],
    )


def _layer_fields(
    fit: Clustering, names: pd.Index, layers: pd.Index, activities: np.ndarray | None
) -> dict[str, Any]:
    table = placements(fit.assigner, fit.scores, fit.groups, names, layers)
    agreement = {f"K {step:+}": value for step, value in fit.neighbours.items()}
    if fit.stability:
        kept = pd.Series(fit.stability.kept, names).where(fit.groups >= 0)
        table = with_stability(table, kept.reindex(layers))
        agreement = {"resampling": fit.stability.agreement, **agreement}
    return {
        "groups": table["group"],
        "placements": table,
        "scores": pd.DataFrame(fit.scores, names).reindex(layers).rename_axis(columns="group"),
        "affinity": pd.DataFrame(fit.affinity, names, names).reindex(layers, columns=layers),
        "agreement": agreement,
        "assigner": assigner_record(fit.assigner, activities),
    }


def _subgroup_fields(fit: Clustering, places: np.ndarray, layers: pd.Index) -> dict[str, Any]:
    within = 0 if fit.subgroups is None else fit.subgroups
    labels = np.where(fit.groups < 0, -1, within * len(fit.communities) + fit.groups)
    labels = by_first_appearance(np.append(labels, -1)[places])
    return {
        "subgroups": pd.Series(nullable(labels), layers, name="subgroup"),
        "subgroup_causes": tuple(fit.causes),
        "clear_scales": tuple(map(tuple, fit.evidence.scales)),
    }


def _node_fields(fit: Clustering, prepared: Prepared) -> dict[str, Any]:
    def by_group(columns: list[Any]) -> pd.DataFrame:
        ordered = {group: column[prepared.node_rows] for group, column in enumerate(columns)}
        return pd.DataFrame(ordered, prepared.nodes).rename_axis(columns="group")

    densities = block_densities(prepared.stack, [each.labels for each in fit.communities])
    return {
        "communities": by_group([nullable(each.labels) for each in fit.communities]),
        "community_confidence": by_group([each.confidence for each in fit.communities]),
        "degrees": by_group([each.degrees for each in fit.communities]),
        "positions": tuple(each.positions[prepared.node_rows] for each in fit.communities),
        "densities": tuple(each[prepared.layer_items] for each in densities),
    }


def _thin_notes(fit: Clustering, n_edges: np.ndarray) -> list[str]:
    """Warn where neighbours have so few edges that they mostly confirm each other."""
    thin = [
        group
        for group, each in enumerate(fit.communities)
        if 2 * n_edges[fit.groups == group].sum() * np.median(each.degrees[each.degrees > 0])
        < _FEW_EDGES * each.degrees.sum()
    ]
    which = f"group {listed(thin, 'or')}"
    note = (
        f"Most nodes have under {_FEW_EDGES} edges in all the layers of {which}, "
        "so communities there rest on little, and their confidences are too high."
    )
    return [note] if thin else []


def _evidence_tables(evidence: Evidence) -> dict[str, pd.DataFrame]:
    tables = {}
    if evidence.groups:
        tables["n_groups"] = pd.DataFrame(evidence.groups).sort_index().rename_axis("n_groups")
    if evidence.communities:
        curves = {f"group {g}": pd.Series(curve) for g, curve in enumerate(evidence.communities)}
        table = pd.DataFrame(curves)
        tables["n_communities"] = table.set_axis(
            pd.RangeIndex(1, len(table) + 1, name="n_communities")
        )
    return tables

"""Which group each layer belongs to and how sure that is, for fitted layers and for new ones."""

import numpy as np
import pandas as pd

from laminet.core.observed import Observed
from laminet.core.presence import LIKELY, SURE, edge_counts, present_in, without_absent
from laminet.errors import LaminetError, check_choice
from laminet.estimators.clustering.assignment import Assigner
from laminet.estimators.clustering.contrast import NodeScale, contrasts, observed_layers
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import listed, positions_of
from laminet.network.prepared import prepare
from laminet.network.unobserved import ABSENT, hiding, renumbered
from laminet.results.clusters import ASSIGNED, EMPTY, OUTLYING, UNCERTAIN, AssignerRecord


def assigner_record(assigner: Assigner, partners: np.ndarray | None) -> AssignerRecord:
    return AssignerRecord(
        degrees=assigner.scale.degrees,
        added=assigner.scale.added,
        bases=assigner.bases,
        typical=assigner.typical,
        lead_spread=assigner.lead_spread,
        noise_groups=assigner.noise_groups,
        partners=partners,
        flattened=True,
    )


def _assigner(record: AssignerRecord) -> Assigner:
    scale = NodeScale(record.degrees, record.added)
    return Assigner(scale, record.bases, record.typical, record.lead_spread, record.noise_groups)


def placements(
    assigner: Assigner, scores: np.ndarray, groups: np.ndarray, names: pd.Index, layers: pd.Index
) -> pd.DataFrame:
    """A row for each of `layers`. Those that are not among `names` are empty."""
    is_own = np.arange(scores.shape[1]) == groups[:, None]
    confidence = (assigner.probabilities(scores) * is_own).sum(axis=1)
    is_sure = (confidence >= SURE) & assigner.fits(scores)
    runner_up = np.where(is_own, -np.inf, scores).argmax(axis=1)
    columns = {
        "group": pd.Series(groups, names, "Int64").mask(groups < 0),
        "confidence": pd.Series(confidence, names).mask(groups < 0),
        "status": np.select([groups < 0, is_sure], [OUTLYING, ASSIGNED], UNCERTAIN),
        "runner_up": pd.Series(runner_up, names, "Int64").mask((groups < 0) | is_own.all(axis=1)),
    }
    return pd.DataFrame(columns).reindex(layers).fillna({"status": EMPTY})


def with_stability(table: pd.DataFrame, kept: pd.Series) -> pd.DataFrame:
    """A layer that most resamples put elsewhere is uncertain, however well it fits."""
    return table.assign(status=table["status"].mask(kept < 0.5, UNCERTAIN), stability=kept)


def assigned(record: AssignerRecord, nodes: pd.Index, net: Multiplex, absent: str) -> pd.DataFrame:
    """`placements` for the layers of another network, whose nodes are matched by name."""
    check_choice(absent, "absent", ABSENT)
    assigner, prepared = _assigner(record), prepare(net)
    positions = positions_of(nodes, net.nodes)[np.argsort(prepared.node_rows)]
    if (positions < 0).all():
        raise LaminetError(
            f"None of the nodes {listed(net.nodes)} is in the fit, whose nodes are {listed(nodes)}."
        )
    unseen = np.setdiff1d(np.arange(len(nodes)), positions) if absent == "unobserved" else None
    layers = prepared.stack.derive(_among, positions=positions, n_nodes=len(nodes), unseen=unseen)
    if record.partners is not None:
        counts = np.array(layers.map(edge_counts))
        layers = without_absent(layers, present_in(counts, record.partners, sure=LIKELY))
    observed = observed_layers(layers) if record.flattened else layers.derive(Observed.of)
    judged, filled = contrasts(observed, assigner.scale), prepared.n_edges > 0
    scores = assigner.scores(judged)
    groups = np.where(assigner.outlying(judged, scores), -1, scores.argmax(axis=1))
    names = prepared.stack_names[filled]
    return placements(assigner, scores[filled], groups[filled], names, net.layers)


def _among(layer: Layer, positions: np.ndarray, n_nodes: int, unseen: np.ndarray | None) -> Layer:
    layer = renumbered(layer, positions, n_nodes)
    return layer if unseen is None else hiding(layer, unseen)

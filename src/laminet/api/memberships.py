"""Mixed memberships of one network."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from laminet.api.arguments import (
    Communities,
    check_network,
    check_seed,
    communities_by_layer,
    one_layer,
)
from laminet.api.fits.memberships import MembershipFit
from laminet.api.naming import common_fields, model_fields, uncertainty_fields
from laminet.core.dcmm import Dcmm
from laminet.core.n_communities import choose_for_layer
from laminet.core.presence import presence
from laminet.core.resample import check_resamples, resampled_fits, uncertainty
from laminet.errors import check_choice
from laminet.estimators.memberships.layers import fit_layer, fit_mixed_score
from laminet.estimators.memberships.operators import Estimate
from laminet.linalg.threads import serial_blas
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import find, plural
from laminet.network.prepared import Prepared
from laminet.network.stack import Stack
from laminet.network.unobserved import renumbered
from laminet.progress import stage

METHODS = {"auto": fit_layer, "mixed-score": fit_mixed_score}


@serial_blas()
def fit_memberships(
    net: Multiplex,
    layer: Hashable | None = None,
    n_communities: Communities = None,
    method: str = "auto",
    seed: int = 0,
    *,
    n_resamples: int = 0,
) -> MembershipFit:
    """Fit H = ΘΠPΠᵀΘ to one layer: how much each node belongs to each community.

    `n_communities=None` chooses K from the data. `method="mixed-score"` is Jin, Ke and Luo's. With
    `n_resamples`, of which 20 is enough, the result has 90% intervals and each node's stability.
    """
    check_network(net)
    estimator = METHODS[check_choice(method, "The method", METHODS)]
    seed, n_resamples = check_seed(seed), check_resamples(n_resamples)
    prepared = one_layer(net, layer, method)
    name, edges = prepared.layers.tolist()[0], prepared.stack.fetch(0)
    rank, evidence = _size(n_communities, net, prepared, edges, method, seed)
    stage("Fitting memberships")
    fit = estimator(edges, rank, seed)
    fields: dict[str, Any] = model_fields(fit.model, fit.confidence, prepared)
    if n_resamples:
        refits = resampled_fits(
            lambda layer, _: estimator(layer, rank, seed).model, edges, Stack.of([]), rank, seed
        )
        found = uncertainty(fit.model.memberships, refits, n_resamples, fit.variances)
        fields |= uncertainty_fields(found, fit.model, prepared)
    notes = [*_set_aside(edges, fit.model, method), *([] if evidence else _chance_notes(fit, rank))]
    settings = {"layer": name, "n_communities": rank, "method": method, "seed": seed}
    return MembershipFit(
        layer=name,
        edges=renumbered(edges, np.argsort(prepared.node_rows), edges.n_nodes),
        weighted=bool(prepared.weighted[0]),
        settings={**settings, "n_resamples": n_resamples},
        evidence=evidence,
        present=_present(net, name, edges),
        **fields,
        **common_fields(net, prepared, *notes),
    )._calibrated(prepared.stack, net)


def _size(
    given: Communities, net: Multiplex, prepared: Prepared, edges: Layer, method: str, seed: int
) -> tuple[int, dict[str, Any]]:
    """K, and the evidence for it if it was chosen."""
    if ranks := communities_by_layer(given, net, prepared.layers):
        return ranks[0], {}
    choice = choose_for_layer(edges, seed, connected=method != "auto")
    return choice.n_communities, {"n_communities": choice.evidence}


def _present(net: Multiplex, name: Hashable, edges: Layer) -> pd.Series:
    """Only the other layers can tell whether a node with no edge is absent or quiet."""
    present = np.diff(edges.indptr) > 0
    if not present.all():
        present = presence(net.stack)[find(net.layers, name, "layer")]
    return pd.Series(present, net.nodes, name="present")


def _chance_notes(fit: Estimate, rank: int) -> list[str]:
    if fit.n_clear in (None, rank):
        return []
    if fit.n_clear == 1:
        return [
            f"No division stands out from the noise, so the {rank} communities are partly chance."
        ]
    return [
        f"Only a division into {fit.n_clear} stands out in the eigenvalues, "
        f"so the {rank} communities may be partly chance."
    ]


def _set_aside(edges: Layer, model: Dcmm, method: str) -> list[str]:
    n_edgeless = int(np.sum(np.diff(edges.indptr) == 0))
    small = "in components too small or too many for a community each"
    counts = {
        "with no observed edge": n_edgeless,
        small if method == "auto" else "outside the largest connected component": (
            int(np.isnan(model.memberships[:, 0]).sum()) - n_edgeless
        ),
    }
    return [f"Set aside {plural(count, 'node')} {why}." for why, count in counts.items() if count]

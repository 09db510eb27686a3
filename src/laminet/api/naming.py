"""From estimates by position to tables by name."""

from typing import Any

import numpy as np
import pandas as pd

from laminet.api.fitted import digests
from laminet.core.dcmm import Dcmm
from laminet.core.resample import Uncertainty
from laminet.network.multiplex import Multiplex
from laminet.network.prepared import Prepared


def common_fields(net: Multiplex, prepared: Prepared, *notes: str) -> dict[str, Any]:
    """The fields of every `Fit`, but for its settings and evidence."""
    return {
        "notes": (*prepared.notes, *notes),
        "node_attributes": net.node_attributes,
        "layer_attributes": net.layer_attributes.loc[prepared.layers],
        "weighting": prepared.weighting,
        "node_rows": prepared.node_rows,
        "digests": digests(prepared.stack, prepared.stack_names),
    }


def by_node(values: np.ndarray, prepared: Prepared) -> pd.DataFrame:
    return pd.DataFrame(values[prepared.node_rows], prepared.nodes)


def community_order(memberships: np.ndarray) -> np.ndarray:
    """Communities in the order in which they first appear as a node's largest membership."""
    placed = memberships[~np.isnan(memberships[:, 0])]
    return pd.unique(np.append(placed.argmax(axis=1), np.arange(memberships.shape[1])))


def model_fields(model: Dcmm, confidence: np.ndarray, prepared: Prepared) -> dict[str, Any]:
    """The `memberships`, `degrees`, `connectivity` and `confidence` of a `MembershipFit`."""
    memberships = model.memberships[prepared.node_rows]
    order = community_order(memberships)
    labels = pd.RangeIndex(len(order), name="community")
    return {
        "memberships": pd.DataFrame(memberships[:, order], prepared.nodes, labels),
        "degrees": pd.Series(model.degrees[prepared.node_rows], prepared.nodes, name="degree"),
        "connectivity": pd.DataFrame(model.connectivity[np.ix_(order, order)], labels, labels),
        "confidence": by_node(confidence, prepared)[0].rename("confidence"),
    }


def uncertainty_fields(found: Uncertainty, model: Dcmm, prepared: Prepared) -> dict[str, Any]:
    """The `lower`, `upper` and `stability` that go with `model_fields`."""
    order = community_order(model.memberships[prepared.node_rows])
    return {
        "lower": by_node(found.lower[:, order], prepared).rename_axis(columns="community"),
        "upper": by_node(found.upper[:, order], prepared).rename_axis(columns="community"),
        "stability": by_node(found.stability, prepared)[0].rename("stability"),
    }


def by_first_appearance(labels: np.ndarray) -> np.ndarray:
    """Labels renumbered from 0 as they first appear. -1, for no label, stays."""
    numbers = np.full(len(labels), -1)
    numbers[labels >= 0] = pd.factorize(labels[labels >= 0])[0]
    return numbers


def nullable(labels: np.ndarray) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(labels.astype(np.int64), labels < 0)

"""The mixed memberships of one network."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.network.layer import Layer
from laminet.results.fit import FitRecord


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MembershipRecord(FitRecord):
    KIND = "memberships"

    layer: Hashable
    memberships: pd.DataFrame
    degrees: pd.Series
    connectivity: pd.DataFrame
    edges: Layer
    weighted: bool
    present: pd.Series = None
    confidence: pd.Series | None = None
    calibration: pd.Series | None = None
    lower: pd.DataFrame | None = None
    upper: pd.DataFrame | None = None
    stability: pd.Series | None = None
    links: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        if self.present is None:
            object.__setattr__(self, "present", _evident_presence(self.edges, self.degrees.index))

    @property
    def n_communities(self) -> int:
        return len(self.connectivity)

    @property
    def communities(self) -> pd.Series:
        """Each node's largest membership, as a label."""
        labels = self.memberships.columns[np.nan_to_num(self.memberships.to_numpy()).argmax(axis=1)]
        series = pd.Series(labels, self.memberships.index, "Int64", "community")
        return series.mask(self.memberships.iloc[:, 0].isna())


def _evident_presence(layer: Layer, nodes: pd.Index) -> pd.Series:
    """What the layer alone shows. An observed node with no edge may be absent or quiet: `pd.NA`."""
    has_edge = np.diff(layer.indptr) > 0
    unknown = ~has_edge
    unknown[layer.missing_nodes] = False
    values = pd.arrays.BooleanArray(has_edge, unknown) if unknown.any() else has_edge
    return pd.Series(values, nodes, name="present")

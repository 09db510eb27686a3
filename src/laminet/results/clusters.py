"""Groups of layers, with the communities of each group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from laminet.errors import check_count
from laminet.network.names import plural
from laminet.results.fit import FitRecord

# A layer's status in `placements`.
ASSIGNED, UNCERTAIN, OUTLYING, EMPTY = "assigned", "uncertain", "fits no group", "empty"


@dataclass(frozen=True, eq=False)
class AssignerRecord:
    """What `assign` needs in order to judge a new layer, with nodes in the order of the fit.

    `degrees` are pooled relative degrees, and `added` is their regulariser. Each group has its
    subspace in `bases` and its median score in `typical`. `lead_spread` is how much a layer's lead
    varies between refits, as a share of its score. `noise_groups` show no structure.

    With each node's usual number of `partners`, absent nodes are told from quiet ones. `flattened`
    says whether the layers were judged without the curvature that their ceiling gives.
    """

    degrees: np.ndarray
    added: float
    bases: tuple[np.ndarray, ...]
    typical: np.ndarray
    lead_spread: float
    noise_groups: tuple[int, ...] = ()
    partners: np.ndarray | None = None
    flattened: bool = False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClusteringRecord(FitRecord):
    KIND = "clustering"

    groups: pd.Series
    subgroups: pd.Series = None
    communities: pd.DataFrame
    present: pd.DataFrame | None = None
    placements: pd.DataFrame
    scores: pd.DataFrame
    community_confidence: pd.DataFrame
    degrees: pd.DataFrame
    densities: tuple[np.ndarray, ...]
    mean_weights: tuple[np.ndarray, ...] | None = None
    positions: tuple[np.ndarray, ...]
    affinity: pd.DataFrame
    agreement: dict[str, float]
    assigner: AssignerRecord
    subgroup_causes: tuple[tuple[str, ...], ...] = ()
    clear_scales: tuple[tuple[int, ...], ...] = ()

    def __post_init__(self) -> None:
        if self.subgroups is None:
            object.__setattr__(self, "subgroups", self.groups.rename("subgroup"))

    @property
    def n_groups(self) -> int:
        return self.communities.shape[1]

    @property
    def n_communities(self) -> pd.Series:
        """The number of communities in each group."""
        counts = [each.shape[1] for each in self.densities]
        return pd.Series(counts, self.communities.columns, name="n_communities")

    @property
    def confidence(self) -> pd.Series:
        """The probability of each layer's group."""
        return self.placements["confidence"]

    def layers_in(self, group: int) -> pd.Index:
        """The names of a group's layers."""
        return self.groups.index[self.groups.eq(self._checked(group)).fillna(False)]

    def _checked(self, group: int) -> int:
        why = f"the fit has {plural(self.n_groups, 'group')}, numbered from 0"
        return check_count(group, "The group", 0, self.n_groups - 1, why)

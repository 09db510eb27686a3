"""Groups of layers, with the communities of each group."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from laminet.api.differences import Differences, differences
from laminet.api.fits.base import Fit
from laminet.api.fitted import check_same, needs_network
from laminet.api.placement import assigned
from laminet.api.weights import mean_weights
from laminet.core.presence import presence
from laminet.errors import LaminetError
from laminet.estimators.clustering.densities import block_densities
from laminet.estimators.clustering.mixed import mixed_memberships
from laminet.linalg.threads import serial_blas
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import find
from laminet.network.stack import Stack
from laminet.report.views.clusters import ClusteringViews


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LayerClustering(ClusteringViews, Fit):
    """Each layer's group, and a column of `communities` for each group.

    Labels are nullable integers, numbered by first appearance. `placements` has each layer's
    group, confidence, status and runner-up, and `scores` its held-out log-likelihood gain in each
    group. `community_confidence` and `degrees` are nodes by groups. `densities[g]` has every
    layer's block means under the communities of group g, and `positions[g]` its nodes in the
    subspace that its layers share. `affinity` is layers by layers.
    `agreement` has the adjusted Rand index with the groups found on resampled layers, and with
    one community fewer or more.

    `subgroups` is the finest grouping that recurs, or `groups` if there is none finer. `present` is
    nodes by layers, and says which nodes are part of each. `mean_weights` is `densities` in the
    weights as they were read.
    """

    @cached_property
    def block_matrices(self) -> dict[Hashable, pd.DataFrame]:
        """For each layer with a group, the mean prepared weight between its communities."""
        return self._by_layer(self.densities)

    @cached_property
    def block_weights(self) -> dict[Hashable, pd.DataFrame]:
        """The same in the weights as they were read, which compare from layer to layer."""
        if self.mean_weights is None:
            raise needs_network("The blocks' mean weights rest on the weights")
        return self._by_layer(self.mean_weights)

    def peers(self, layer: Hashable) -> list[Hashable]:
        """The other layers of this layer's group, to hand to `laminet.transfer` as its sources."""
        position = find(self.groups.index, layer, "layer")
        if (group := self.groups.iloc[position]) is pd.NA:
            status = self.placements["status"].iloc[position]
            raise LaminetError(f"Layer {layer!r} has no group ({status}), so it has no peers.")
        return [
            name for name in self.layers_in(group).tolist() if name != self.groups.index[position]
        ]

    @serial_blas()
    def memberships(self, group: int) -> pd.DataFrame:
        """Mixed memberships in a group's communities, pooled over its layers. Rows sum to 1."""
        labels = self.communities[self._checked(group)].to_numpy(np.intp, na_value=-1)
        degrees, seed = self.degrees[group].to_numpy(), self.settings["seed"]
        shares = mixed_memberships(self.positions[group], labels, degrees, seed)
        return pd.DataFrame(shares, self.communities.index).rename_axis(columns="community")

    @serial_blas()
    def differences(self, first: int, second: int) -> Differences:
        """The nodes and blocks that set two groups apart."""
        if self._checked(first) == self._checked(second):
            raise LaminetError(f"Both groups are {first}; give two different groups to compare.")
        return differences(self, first, second)

    @serial_blas()
    def assign(self, net: Multiplex, *, absent: str = "isolated") -> pd.DataFrame:
        """`placements` for the layers of another network, without fitting again.

        Nodes are matched by name, and those that the fit does not know are left out. One that `net`
        lacks is isolated there, or unobserved with `absent="unobserved"`.
        """
        if not isinstance(net, Multiplex):
            raise LaminetError(f"The new layers are a {type(net).__name__}, not a Multiplex.")
        return assigned(self.assigner, self.communities.index, net.weigh_by(self.weighting), absent)

    def _by_layer(self, blocks: tuple[np.ndarray, ...]) -> dict[Hashable, pd.DataFrame]:
        return {
            name: pd.DataFrame(blocks[group][position])
            for position, (name, group) in enumerate(self.groups.items())
            if group is not pd.NA
        }

    def _weighed(self, net: Multiplex) -> Self:
        return replace(self, mean_weights=mean_weights(self, net))

    def _with_layers(self, layers: Stack[Layer], net: Multiplex) -> Self:
        if self.mean_weights is not None:
            return self
        layers = layers.select(self.digests.index.get_indexer(self.groups.index))
        labels = self.communities.to_numpy(np.intp, na_value=-1)[np.argsort(self.node_rows)]
        for found, saved in zip(
            block_densities(layers, list(labels.T)), self.densities, strict=True
        ):
            is_same = np.isclose(found, saved, rtol=1e-4, equal_nan=True).all(axis=(1, 2))
            check_same(self.groups.index[~is_same])
        axes = self.communities.index, self.groups.index
        present = pd.DataFrame(presence(layers).T[self.node_rows], *axes)
        return replace(self, present=present)._weighed(net)

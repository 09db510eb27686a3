"""The tables and plots of a layer clustering."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.network.multiplex import Multiplex
from laminet.report.edges import MOST_ENTRIES, Edges, pooled_edges
from laminet.report.figures import Panel
from laminet.report.findings.clusters import findings
from laminet.report.methods import Description, describe
from laminet.report.views.base import Views
from laminet.results.clusters import ClusteringRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_GROUPS_DRAWN = 6  # in the report


class ClusteringViews(ClusteringRecord, Views):
    def findings(self) -> list[str]:
        return findings(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "groups": self.placements.assign(subgroup=self.subgroups),
            "communities": self.communities,
            "community_confidence": self.community_confidence,
            "blocks": self._block_table(),
        }
        if self.present is not None:
            tables["groups"]["n_present"] = self.present.sum()
            if not self.present.all(axis=None):
                tables["present"] = self.present
        return tables

    def plot_affinity(self, *, names: Hashable = None, ax: "Axes | None" = None) -> "Axes":
        """How alike each two layers are, with the layers in the order of their groups."""
        from laminet.report.plots.matrices import plot_affinity

        return plot_affinity(self.affinity, self._named_layers(self.groups, names), ax)

    def plot_flows(
        self, groups: Iterable[int] | None = None, *, ax: "Axes | None" = None
    ) -> "Axes":
        """How nodes move between the communities of these groups: by default, all."""
        from laminet.report.plots.flows import plot_flows

        wanted = range(self.n_groups) if groups is None else groups
        chosen = list(map(self._checked, wanted)) if isinstance(wanted, Iterable) else []
        if not chosen:
            raise LaminetError(f"groups is {groups!r}, but must list groups, such as [0, 1].")
        titles = [f"Group {group}" for group in chosen]
        return plot_flows(self.communities[chosen], titles, ax, matched=False)

    def plot_adjacency(
        self,
        net: Multiplex,
        group: int,
        *,
        names: Hashable = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The mean of a group's layers in `net`, with nodes in the order of its communities."""
        return self._adjacency(self._group_edges(net, group), group, names, ax=ax)

    def plot_network(
        self,
        net: Multiplex,
        group: int,
        *,
        names: Hashable = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The mean of a group's layers in `net`, with nodes coloured by its communities."""
        from laminet.report.plots.network import plot_network

        edges, labels = self._group_edges(net, group), self.communities[group]
        shares = self._named_nodes(pd.get_dummies(labels, dtype=float).mask(labels.isna()), names)
        return plot_network(shares, self.degrees[group].to_numpy(), edges, ax)

    def _block_table(self) -> pd.DataFrame:
        """Each layer's block matrix as rows, one for each pair of communities."""
        means = {"density": self.densities, "mean_weight": self.mean_weights}
        positions = np.flatnonzero(self.groups.notna())
        groups = self.groups.iloc[positions].to_numpy(np.int64)
        cells = [np.triu_indices(each.shape[1]) for each in self.densities]
        sizes = [len(cells[group][0]) for group in groups]
        rows, columns = np.hstack([cells[group] for group in groups])
        table = {
            "layer": self.groups.index[positions].repeat(sizes),
            "group": groups.repeat(sizes),
            "row": rows,
            "column": columns,
        }
        for name, blocks in means.items():
            if blocks is not None:
                own = zip(positions, groups, strict=True)
                table[name] = np.hstack([blocks[group][at][cells[group]] for at, group in own])
        return pd.DataFrame(table)

    def _adjacency(self, edges: Edges, group: int, names: Hashable, ax: Any) -> "Axes":
        from laminet.report.plots.matrices import plot_adjacency

        labels = self._named_nodes(self.communities[group], names)
        return plot_adjacency(edges, labels, self.degrees[group], ax)

    def _group_edges(self, net: Multiplex, group: int, most: int = MOST_ENTRIES) -> Edges:
        layers, nodes = self.layers_in(group).tolist(), self.communities.index
        return pooled_edges(net, layers, nodes, most, weighting=self.weighting)

    def _edge_sets(self, net: Multiplex | None) -> dict[str, Edges]:
        if net is None:
            return {}
        most = MOST_ENTRIES // self.n_groups
        return {f"weight in group {g}": self._group_edges(net, g, most) for g in self.communities}

    def _choice(self, name: str) -> tuple[Any, str]:
        chosen = self.n_groups if name == "n_groups" else self.n_communities.tolist()
        return chosen, "Penalised log-likelihood"

    def _node_table(self) -> pd.DataFrame:
        parts = {"community": self.communities, "confidence": self.community_confidence}
        return pd.concat([t.add_prefix(f"{what} in group ") for what, t in parts.items()], axis=1)

    def _activity(self) -> np.ndarray:
        return self.degrees.sum(axis=1).to_numpy()

    def _panels(self, edge_sets: dict[str, Edges]) -> Iterator[Panel]:
        drawn = range(min(self.n_groups, _MOST_GROUPS_DRAWN))
        if len(self.groups) > 1:
            caption = "Darker pairs of layers are more alike. Clear groups show as dark squares."
            yield Panel("Layers in group order", caption, self.plot_affinity)
        if self.n_groups > 1:
            some = f" The first {len(drawn)} groups are drawn." * (len(drawn) < self.n_groups)
            caption = (
                "Bands follow nodes from one group's communities to the next. Each group numbers "
                f"and colours its communities on its own.{some}"
            )
            yield Panel("Communities across groups", caption, partial(self.plot_flows, drawn))
        for group, edges in zip(drawn, edge_sets.values(), strict=False):
            caption = f"{edges.origin.capitalize()}, with each community's busiest nodes first."
            draw = partial(self._adjacency, edges, group, None)
            yield Panel(f"Edges of group {group}", caption, draw)
        yield from self._evidence_panels()

    def _description(self) -> Description:
        counts = self.n_communities.astype(str)
        each = counts.iloc[0] if counts.nunique() == 1 else f"{', '.join(counts)} by group"
        return describe("clustering", self, {"n_groups": self.n_groups, "n_communities": each})

"""The tables and plots of mixed memberships."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from laminet.network.multiplex import Multiplex
from laminet.network.names import positions_of
from laminet.report.edges import Edges, pooled_edges
from laminet.report.figures import Panel
from laminet.report.findings.memberships import findings, is_shown
from laminet.report.methods import Description, describe
from laminet.report.views.base import Views
from laminet.results.memberships import MembershipRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MembershipViews(MembershipRecord, Views):
    """Nodes that are absent, or have no evidence, are left out of the plots of memberships."""

    def findings(self) -> list[str]:
        return findings(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "memberships": self.memberships,
            "communities": pd.concat([self.communities, *self._certainty()], axis=1),
            "connectivity": self.connectivity,
        }
        if self.lower is not None and self.upper is not None:
            ends = [self.lower.add_prefix("lower "), self.upper.add_prefix("upper ")]
            tables["uncertainty"] = pd.concat([self.stability, *ends], axis=1)
        return tables if self.links is None else {**tables, "missing_links": self.links}

    def plot_simplex(self, *, names: Hashable = None, ax: "Axes | None" = None) -> "Axes":
        """Each node as a point among the communities' corners, sized by its degree."""
        from laminet.report.plots.simplex import plot_simplex

        return plot_simplex(self._drawn(self.memberships, names), self._activity(), ax)

    def plot_memberships(self, *, names: Hashable = None, ax: "Axes | None" = None) -> "Axes":
        """A stacked bar for each node, in the order of the communities."""
        from laminet.report.plots.bars import plot_memberships

        return plot_memberships(self._drawn(self.memberships, names), ax)

    def plot_adjacency(
        self,
        net: Multiplex | None = None,
        *,
        names: Hashable = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The layer, or its edges in `net`, with nodes in the order of the communities."""
        return self._adjacency(self._edges(net), names, ax=ax)

    def _flows(self, matched: Sequence[MembershipRecord], names: Hashable, ax: Any) -> "Axes":
        from laminet.report.plots.flows import plot_flows

        columns = [fit.communities.where(is_shown(fit)) for fit in matched]
        labels = self._named_nodes(_side_by_side(columns), names)
        return plot_flows(labels, [fit.layer for fit in matched], ax, matched=True)

    def _drawn(self, table: Any, names: Hashable) -> Any:
        shown = table[is_shown(self)].reindex(table.index)
        return self._named_nodes(shown, names)

    def _network(self, edges: Any, names: Hashable, ax: Any) -> "Axes":
        from laminet.report.plots.network import plot_network

        return plot_network(self._drawn(self.memberships, names), self._activity(), edges, ax)

    def _adjacency(self, edges: Edges, names: Hashable, ax: Any) -> "Axes":
        from laminet.report.plots.matrices import plot_adjacency

        labels = self._drawn(self.communities, names)
        return plot_adjacency(edges, labels, self.memberships.max(axis=1), ax)

    def _edges(self, net: Multiplex | None) -> Edges:
        if net is None:
            return Edges.of(self.edges)
        return pooled_edges(net, [self.layer], self.memberships.index, weighting=self.weighting)

    def _edge_sets(self, net: Multiplex | None) -> dict[str, Edges]:
        return {"weight": self._edges(net)}

    def _node_table(self) -> pd.DataFrame:
        shares = self.memberships.add_prefix("membership ")
        theta = self.degrees.rename("theta")
        return pd.concat(
            [self.communities, *self._certainty(), theta, self.stability, shares], axis=1
        )

    def _certainty(self) -> list[pd.Series]:
        columns = {"confidence": self.confidence, "present": self.present}
        return [column.rename(name) for name, column in columns.items() if column is not None]

    def _activity(self) -> np.ndarray:
        return self.degrees.to_numpy()

    def _panels(self, edge_sets: dict[str, Edges]) -> Iterator[Panel]:
        (edges,) = edge_sets.values()
        caption = "Each node is a pie of its memberships, sized by its degree θ."
        yield Panel("The network", caption, partial(self._network, edges, None))
        if self.n_communities > 1:
            caption = "Each bar is a node, or the mean of a few alike, split among the communities."
            yield Panel("Memberships", caption, self.plot_memberships)
            caption = "Nodes of one community lie at its extreme, and mixed ones in between."
            yield Panel("The simplex", caption, self.plot_simplex)
        caption = "The layer as it was fitted, with each community's purest nodes first."
        yield Panel("Edges in community order", caption, partial(self._adjacency, edges, None))
        yield from self._evidence_panels()

    def _description(self) -> Description:
        return describe("memberships", self, {"n_communities": self.n_communities})


def _side_by_side(labels: list[pd.Series]) -> pd.DataFrame:
    """A column for each, on every node that any of them has."""
    nodes = labels[0].index
    for each in labels[1:]:
        nodes = nodes.append(each.index[positions_of(nodes, each.index) < 0])
    columns = [each.array.take(positions_of(each.index, nodes), allow_fill=True) for each in labels]
    return pd.DataFrame(dict(enumerate(columns)), nodes)

"""What a transfer adds to the tables and plots of mixed memberships."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import pandas as pd

from laminet.report.edges import Edges
from laminet.report.figures import Panel
from laminet.report.findings.transfer import findings
from laminet.report.methods import Description, describe
from laminet.report.views.memberships import MembershipViews
from laminet.results.transfer import TransferRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TransferViews(TransferRecord, MembershipViews):
    def findings(self) -> list[str]:
        return findings(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {**super().tables(), "sources": self.sources}

    def plot_sources(self, *, names: Hashable = None, ax: "Axes | None" = None) -> "Axes":
        """What each source lent, or for the papers' methods its score and whether it was used."""
        from laminet.report.plots.bars import plot_sources

        return plot_sources(self._named_layers(self.sources, names), ax)

    def _panels(self, edge_sets: dict[str, Edges]) -> Iterator[Panel]:
        network, *others = super()._panels(edge_sets)
        caption = "What each source contributed to the fit."
        sources = [Panel("Sources", caption, self.plot_sources)] if len(self.sources) else []
        yield from (network, *others[:1], *sources, *others[1:])

    def _description(self) -> Description:
        sizes = {name: self.settings.get(name) for name in ("n_communities", "n_shared", "tau")}
        return describe("transfer", self, sizes)

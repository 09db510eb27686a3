"""What every result can show. Plot modules are imported late, since Matplotlib is slow to load."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from laminet.errors import LaminetError, check_choice
from laminet.network.multiplex import Multiplex
from laminet.network.names import find
from laminet.report import page
from laminet.report.edges import Edges
from laminet.report.figures import Panel
from laminet.report.methods import Description
from laminet.report.tables import all_shown, attributed_tables
from laminet.report.text import in_words
from laminet.report.wording import note_lines
from laminet.results.fit import FitRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_NOTEBOOK_ROWS = 20


class Views(FitRecord, ABC):
    """Every `plot_` method draws on `ax`, or on new axes if there are none, and returns them.

    `names` is an attribute to write in place of the names of nodes, or of layers.
    """

    @abstractmethod
    def findings(self) -> list[str]:
        """What was found, in plain words. The first line is a title."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that people open, by the stem of their file's name."""

    def __repr__(self) -> str:
        return "\n".join([*self.findings(), *note_lines(self.notes)])

    def _repr_html_(self) -> str:
        tables = all_shown(attributed_tables(self, self.tables()), self._activity(), _NOTEBOOK_ROWS)
        return page.notebook(self, self.findings(), tables)

    def plot_evidence(self, name: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """How one size was chosen. `name` is a key of `evidence`: by default, the first."""
        from laminet.report.plots.evidence import plot_evidence

        if not self.evidence:
            raise LaminetError("No size was chosen from the data, so there is no evidence to plot.")
        name = next(iter(self.evidence)) if name is None else name
        check_choice(name, "The name of the evidence", self.evidence)
        return plot_evidence(self.evidence[name], *self._choice(name), ax)

    def _named_nodes(self, table: Any, names: Hashable) -> Any:
        return _renamed(table, self.node_attributes, names, "node")

    def _named_layers(self, table: Any, names: Hashable) -> Any:
        return _renamed(table, self.layer_attributes, names, "layer")

    def _choice(self, name: str) -> tuple[Any, str]:
        """The size that was chosen, and what was measured if the columns do not say."""
        return self.settings.get(name), ""

    def _evidence_panels(self) -> Iterator[Panel]:
        for name, table in self.evidence.items():
            if len(table) > 1:
                caption = "What was measured for each candidate. A ring marks the choice."
                title = f"{in_words(name)}: the evidence"
                yield Panel(title, caption, partial(self.plot_evidence, name))

    @abstractmethod
    def _edge_sets(self, net: Multiplex | None) -> dict[str, Edges]:
        """The edges that were fitted, by their name in the graph file. There may be none."""

    @abstractmethod
    def _node_table(self) -> pd.DataFrame:
        """What was found for each node, starting with the label that colours it."""

    @abstractmethod
    def _activity(self) -> np.ndarray:
        """For each node, how much it deserves a place where not all have room."""

    @abstractmethod
    def _panels(self, edge_sets: dict[str, Edges]) -> Iterator[Panel]:
        """The report's pictures."""

    @abstractmethod
    def _description(self) -> Description:
        """The report's methods paragraph."""


def _renamed(table: Any, attributes: pd.DataFrame, column: Hashable, kind: str) -> Any:
    """The table indexed by an attribute, wherever that has a value."""
    if column is None:
        return table
    if attributes.columns.empty:
        raise LaminetError(f"names is {column!r}, but the {kind}s have no attributes.")
    values = attributes.iloc[:, find(attributes.columns, column, f"{kind} attribute")]
    values = values.astype(object).reindex(table.index)
    return table.set_axis(pd.Index(values.where(values.notna(), table.index.to_series())))

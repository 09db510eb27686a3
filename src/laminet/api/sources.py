"""A transfer's target and sources, from names, summaries and files of summaries."""

from collections.abc import Hashable
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from laminet.api.arguments import Communities, communities_by_layer
from laminet.api.fits.summary import SourceSummary
from laminet.api.weighting import prepare_for
from laminet.errors import LaminetError
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import as_index, find, find_all, positions_of
from laminet.network.prepared import Prepared
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source


@dataclass(frozen=True, eq=False)
class TransferLayers:
    """`items` are the layers' places in the prepared stack, with the target's first."""

    prepared: Prepared
    items: np.ndarray
    summaries: dict[str, Eigenpairs]

    @classmethod
    def of(cls, net: Multiplex, target: Hashable, sources: Any, method: str) -> "TransferLayers":
        position = find(net.layers, target, "layer")
        layers, summaries = _split(net, sources)
        prepared = prepare_for(
            method, net, None if layers is None else [*layers, position], position
        )
        name = net.layers.tolist()[position]
        first = find(prepared.stack_names, name, "layer")
        if layers is not None and len(layers) and len(prepared.stack) == 1 and not summaries:
            raise LaminetError(f"The only source is the target, {name!r}; name other layers.")
        if not (prepared.n_edges.any() or summaries):
            raise LaminetError(f"The target {name!r} has no edges, nor has any source.")
        _check_distinct(prepared.layers, [summary.name for summary in summaries])
        items = np.append(first, np.delete(np.arange(len(prepared.stack)), first))
        ordered = sorted(summaries, key=lambda summary: summary.name)
        return cls(prepared, items, {each.name: each.aligned(prepared) for each in ordered})

    @property
    def name(self) -> Hashable:
        return self.prepared.stack_names.tolist()[self.items[0]]

    def target(self) -> Layer:
        return self.prepared.stack.fetch(self.items[0])

    def sources(self) -> Stack[Source]:
        return self.prepared.stack.select(self.items[1:]).extended(self.summaries.values())

    def lags(self) -> np.ndarray:
        """Each source's place among the layers, less the target's. A summary has none."""
        return np.append(self.items[1:] - self.items[0], np.full(len(self.summaries), np.nan))

    def ranks(self, n_communities: Communities, net: Multiplex) -> list[int] | None:
        """K for the target and each source. A mapping leaves each summary its own rank."""
        ranks = communities_by_layer(n_communities, net, self.prepared.stack_names[self.items])
        if ranks is None or np.isscalar(n_communities):
            return ranks and ranks + ranks[:1] * len(self.summaries)
        return ranks + [max(len(each.values), 1) for each in self.summaries.values()]

    def table(self, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """A row for each source: layers in the network's order, then summaries."""
        layers, extra = self.prepared.layers.drop([self.name]), list(self.summaries)
        order = self.prepared.stack_names[self.items[1:]].get_indexer(layers)
        rows = np.append(order, len(order) + np.arange(len(extra)))
        names = layers.append(pd.Index(extra)) if extra else layers
        return pd.DataFrame(columns).iloc[rows].set_axis(names.rename("source"))


def _split(net: Multiplex, sources: Any) -> tuple[np.ndarray | None, list[SourceSummary]]:
    """The positions of the layers among `sources`, or None for all, and the summaries."""
    if sources is None:
        return None, []
    given = list(sources) if pd.api.types.is_list_like(sources) else [sources]
    found = [_as_summary(net, source) for source in given]
    names = [source for source, summary in zip(given, found, strict=True) if summary is None]
    return find_all(net.layers, names, "layer"), [summary for summary in found if summary]


def _as_summary(net: Multiplex, source: Any) -> SourceSummary | None:
    if isinstance(source, SourceSummary):
        return source
    is_file = isinstance(source, str) and source.lower().endswith(".npz")
    if isinstance(source, PathLike) or (is_file and source not in net.layers):
        return SourceSummary.load(source)
    return None


def _check_distinct(layers: pd.Index, names: list[str]) -> None:
    summaries = as_index(names)
    clashes = summaries[summaries.duplicated() | (positions_of(layers, summaries) >= 0)]
    if len(clashes):
        raise LaminetError(
            f"The summary {clashes[0]!r} has the name of another source or of the target; "
            "summarize it under another name."
        )

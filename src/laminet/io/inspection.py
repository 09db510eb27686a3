"""`laminet.inspect`: what was understood of a network, layer by layer."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laminet.core.presence import presence
from laminet.errors import LaminetError
from laminet.io.reading import read
from laminet.network.components import components, joint_components
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import listed, plural
from laminet.network.weights import symmetrized

_MOST_LAYERS, _LONGEST_NAME = 40, 40


class _Facts(NamedTuple):
    nodes: int
    edges: int
    density: float
    directed: bool
    weighted: bool
    min_weight: float
    median_weight: float
    max_weight: float
    components: int
    largest_component: int
    unobserved_nodes: int
    unobserved_pairs: int


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """`layers` has a row for each layer. An edge is a pair of nodes joined in either direction.

    A layer's nodes and components are those with an edge, and its density is a share of the pairs
    that it observed. `isolated` nodes have no edge in any layer. `present` has a row for each layer
    and a column for each node: False if the node is absent, and True even if it is only quiet.
    """

    nodes: pd.Index
    layers: pd.DataFrame
    present: pd.DataFrame
    isolated: pd.Index
    n_components: int
    largest_component: int
    node_attributes: tuple[str, ...]
    layer_attributes: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def n_edges(self) -> int:
        return int(self.layers["edges"].sum())

    def text(self, all_layers: bool = False) -> str:
        sizes = plural(len(self.nodes), "node"), plural(len(self.layers), "layer")
        lines = [f"{', '.join(sizes)}, {plural(self.n_edges, 'edge')}", *self._overview(), ""]
        lines += _table(self.layers, len(self.layers) if all_layers else _MOST_LAYERS)
        if self.notes:
            lines += ["", "What was done to the input:", *(f"  {note}" for note in self.notes)]
        return "\n".join(lines)

    __repr__ = text

    def _overview(self) -> list[str]:
        table = self.layers
        rows = {
            "Nodes": listed(self.nodes, most=5),
            "Direction": _direction(table),
            "Weights": _weights(table),
            "Components": f"{self.n_components:,} over all layers; the largest has "
            f"{plural(self.largest_component, 'node')}",
            "No edges": listed(self.isolated, most=5),
            "Absent": _absent(self.present),
            "Empty layers": listed(table.index[table["edges"] == 0], most=5),
            "Unobserved": _unobserved(table),
            "Node attributes": listed(list(self.node_attributes)),
            "Layer attributes": listed(list(self.layer_attributes)),
        }
        return [f"{title + ':':18}{words}" for title, words in rows.items() if words]


def inspect(source: Any, **keywords: Any) -> Inspection:
    """Describe a `Multiplex`, or whatever `laminet.read` makes of `source` and its keywords."""
    if isinstance(source, Multiplex) and keywords:
        raise LaminetError(f"The network has been read already, so {min(keywords)} cannot apply.")
    net = source if isinstance(source, Multiplex) else read(source, **keywords)
    undirected = net.stack.derive(symmetrized)
    layers = pd.DataFrame(net.stack.map(_facts), index=net.layers)
    present = presence(net.stack)
    layers.insert(1, "present", present.sum(axis=1))
    labels = joint_components(
        components(undirected.fetch(int(layers["edges"].argmax()))), undirected
    )
    sizes = np.bincount(labels)
    return Inspection(
        nodes=net.nodes,
        layers=layers,
        present=pd.DataFrame(present, net.layers, net.nodes, copy=False),
        isolated=net.nodes[sizes[labels] == 1],
        n_components=int((sizes > 1).sum()),
        largest_component=int(sizes[sizes > 1].max(initial=0)),
        node_attributes=tuple(map(str, net.node_attributes.columns)),
        layer_attributes=tuple(map(str, net.layer_attributes.columns)),
        notes=net.notes,
    )


def _facts(layer: Layer) -> _Facts:
    undirected, weights = symmetrized(layer), layer.values()
    sizes = np.bincount(components(undirected))
    sizes = sizes[sizes > 1]
    n_present = layer.n_nodes - len(layer.missing_nodes)
    n_pairs = n_present * (n_present - 1) // 2 - len(layer.missing_pairs)
    low, middle, high = np.quantile(weights, [0, 0.5, 1]) if len(weights) else [np.nan] * 3
    return _Facts(
        nodes=int(sizes.sum()),
        edges=undirected.n_entries // 2,
        density=undirected.n_entries // 2 / max(n_pairs, 1),
        directed=not layer.symmetric,
        weighted=layer.weights is not None,
        min_weight=low,
        median_weight=middle,
        max_weight=high,
        components=len(sizes),
        largest_component=int(sizes.max(initial=0)),
        unobserved_nodes=len(layer.missing_nodes),
        unobserved_pairs=len(layer.missing_pairs),
    )


def _direction(table: pd.DataFrame) -> str:
    if not table["directed"].any():
        return "undirected"
    return (
        f"directed, or listed one way only, in {plural(table['directed'].sum(), 'layer')}; "
        "methods take the larger of a pair's two weights"
    )


def _weights(table: pd.DataFrame) -> str:
    if not table["weighted"].any():
        return "none"
    low, high = table["min_weight"].min(), table["max_weight"].max()
    words = f"from {low:,.10g} to {high:,.10g}, in {plural(table['weighted'].sum(), 'layer')}"
    return words + "; to fit, give --negative positive or absolute, or --threshold" * bool(low < 0)


def _absent(present: pd.DataFrame) -> str:
    """The nodes that come and go, with those that miss the most layers first."""
    n_present = present.to_numpy().sum(axis=0)
    passing = np.flatnonzero((n_present > 0) & (n_present < len(present)))
    names = present.columns[passing[np.argsort(n_present[passing], kind="stable")]]
    words = f"{plural(len(names), 'node')} from some layers: {listed(names, most=3)}"
    return words * bool(len(names))


def _unobserved(table: pd.DataFrame) -> str:
    n_nodes, n_pairs = table["unobserved_nodes"].sum(), table["unobserved_pairs"].sum()
    words = f"{plural(n_nodes, 'whole node')} and {plural(n_pairs, 'single pair')}"
    return f"{words}, counted once in each layer" * bool(n_nodes + n_pairs)


def _table(table: pd.DataFrame, most: int) -> list[str]:
    titles = "Nodes", "Present", "Edges", "Density", "Components", "Direction", "Median weight"
    rows = [("Layer", *titles)]
    for name, row in zip(table.index, table.head(most).itertuples(), strict=False):
        shown = str(name) if str(name).isprintable() else repr(name)
        rows.append(
            (
                shown if len(shown) <= _LONGEST_NAME else f"{shown[: _LONGEST_NAME - 3]}...",
                f"{row.nodes:,}",
                f"{row.present:,}",
                f"{row.edges:,}",
                f"{row.density:.3g}",
                f"{row.components:,}",
                "directed" if row.directed else "undirected",
                f"{row.median_weight:,.7g}" if row.weighted else "-",
            )
        )
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, own, widths)]) for name, *own in rows]
    return lines + [f"... and {len(table) - most:,} more (--all-layers)"] * (len(table) > most)

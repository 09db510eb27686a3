"""Layers as the methods see them, and the way back from their positions to names.

Nodes and layers are put in the natural order of their names before any random choice is made, so
the order in which they were given cannot change a result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from laminet.network.layer import Layer
from laminet.network.names import plural
from laminet.network.ordering import natural_order
from laminet.network.stack import Stack
from laminet.network.unobserved import renumbered
from laminet.network.weights import WEIGHTING, prepared_layer
from laminet.progress import stage

if TYPE_CHECKING:
    from laminet.network.multiplex import Multiplex


@dataclass(frozen=True, eq=False)
class Prepared:
    """Prepared layers. `nodes` and `layers` are names in the network's order.

    Node `nodes[i]` is row `node_rows[i]` of every prepared layer, and layer `layers[l]` is item
    `layer_items[l]` of `stack`. So `estimate[node_rows]` is in the order of `nodes`.
    """

    stack: Stack[Layer]
    nodes: pd.Index
    layers: pd.Index
    node_rows: np.ndarray
    layer_items: np.ndarray
    n_edges: np.ndarray  # in the order of `stack`, as is `weighted`
    weighted: np.ndarray
    weighting: str
    notes: tuple[str, ...]

    @property
    def stack_names(self) -> pd.Index:
        """The name of each item of `stack`."""
        return self.layers[np.argsort(self.layer_items)]


class _Facts(NamedTuple):
    n_edges: int
    weighted: bool
    n_missing_nodes: int
    n_missing_pairs: int


def prepare(net: "Multiplex", positions: Sequence[int] | np.ndarray | None = None) -> Prepared:
    """Prepare the layers at `positions`, or all of them. The weighting "auto" is ranks here."""
    weighting = "rank" if net.weighting == "auto" else net.weighting
    stage("Preparing layers")
    chosen = np.arange(len(net.layers)) if positions is None else np.unique(positions)
    names = net.layers[chosen]
    order = natural_order(names)
    raw = net.stack.select(chosen[order])
    stack = raw.derive(_prepare, names[order].tolist(), weighting=weighting, rows=net.node_ranks)
    n_edges, weighted, n_missing_nodes, n_missing_pairs = np.array(stack.map(_facts)).T
    notes = {
        "Made layers undirected by the larger of each pair's two weights.": any(raw.map(_directed)),
        WEIGHTING[weighting]: weighted.any(),
        f"Unobserved, counted once in each layer: {plural(n_missing_nodes.sum(), 'whole node')} "
        f"and {plural(n_missing_pairs.sum(), 'single pair')}.": (
            n_missing_nodes + n_missing_pairs
        ).any(),
    }
    return Prepared(
        stack=stack,
        nodes=net.nodes,
        layers=names,
        node_rows=net.node_ranks,
        layer_items=np.argsort(order),
        n_edges=n_edges,
        weighted=weighted.astype(bool),
        weighting=weighting,
        notes=net.notes + tuple(note for note, applies in notes.items() if applies),
    )


def _prepare(layer: Layer, name: object, weighting: str, rows: np.ndarray) -> Layer:
    return renumbered(prepared_layer(layer, name, weighting), rows, len(rows))


def _facts(layer: Layer) -> _Facts:
    weighted = layer.weights is not None
    return _Facts(
        layer.n_entries // 2, weighted, len(layer.missing_nodes), len(layer.missing_pairs)
    )


def _directed(layer: Layer) -> bool:
    return not layer.symmetric

"""Many networks on the same nodes."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from laminet.errors import LaminetError, check_choice
from laminet.network import export, matrices
from laminet.network.attributes import attached
from laminet.network.binarize import binarizing_rule
from laminet.network.building import Tally, tally_notes
from laminet.network.layer import Layer
from laminet.network.limits import check_size
from laminet.network.names import as_names, find, find_all, find_pairs, plural
from laminet.network.ordering import natural_order
from laminet.network.place import Place
from laminet.network.stack import Stack
from laminet.network.unobserved import hiding, renumbered
from laminet.network.weights import (
    NEGATIVE,
    SYMMETRIZE,
    WEIGHTING,
    symmetrized,
    without_negatives,
)

# Work on layers smaller than this holds the interpreter's lock, so threads only slow it.
_THREADED_ENTRIES = 20_000


class Unobserved(NamedTuple):
    """What a layer did not observe: whole nodes, and single pairs of the other nodes."""

    nodes: pd.Index
    pairs: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex:
    """Layers on the same named nodes, with direction and weights as they were read.

    Make one with `laminet.read` or `from_matrices`. Every method that changes
    something returns a new network, and adds a sentence to its `notes`.
    """

    nodes: pd.Index
    layers: pd.Index
    stack: Stack[Layer]
    node_attributes: pd.DataFrame
    layer_attributes: pd.DataFrame
    notes: tuple[str, ...] = ()
    weighting: str = "auto"

    @classmethod
    def of(
        cls,
        nodes: Iterable[Hashable],
        layers: Iterable[Hashable],
        stack: Stack[Layer],
        notes: Iterable[str] = (),
    ) -> "Multiplex":
        """A network around a stack of finished layers."""
        node_names, layer_names = as_names(nodes, "node"), as_names(layers, "layer")
        if len(node_names) == 0 or len(layer_names) == 0:
            raise LaminetError("The network has no nodes or no layers.")
        check_size(len(node_names), len(layer_names))
        tables = pd.DataFrame(index=node_names), pd.DataFrame(index=layer_names)
        return cls(node_names, layer_names, stack, *tables, tuple(notes))

    @classmethod
    def assemble(
        cls,
        nodes: Iterable[Hashable],
        layers: Iterable[Hashable],
        built: Iterable[tuple[Layer, Tally]],
        notes: Iterable[str] = (),
    ) -> "Multiplex":
        """A network in memory from new layers, noting what building them merged or dropped."""
        built = list(built)
        n_entries = sum(layer.n_entries for layer, _ in built)
        place = Place(threaded=n_entries > _THREADED_ENTRIES * len(built))
        tally = sum((tally for _, tally in built), Counter())
        stack = Stack.of((layer for layer, _ in built), place)
        return cls.of(nodes, layers, stack, (*notes, *tally_notes(tally)))

    @classmethod
    def from_matrices(
        cls,
        layers: Iterable[Any] | Mapping[Any, Any],
        nodes: Iterable[Hashable] | None = None,
        *,
        absent: str = "isolated",
    ) -> "Multiplex":
        """A network from a list or dict of dense or sparse square matrices. NaN is unobserved.

        Data frames are aligned by their labels. A node that one of them lacks is isolated there,
        or unobserved with `absent="unobserved"`.
        """
        return cls.assemble(*matrices.build(layers, nodes, absent))

    def __repr__(self) -> str:
        return f"Multiplex({plural(len(self.nodes), 'node')}, {plural(len(self.layers), 'layer')})"

    @cached_property
    def node_ranks(self) -> np.ndarray:
        """Where each node stands in the natural order of the names."""
        return np.argsort(natural_order(self.nodes)).astype(np.int32)

    def matrix(self, layer: Hashable) -> csr_array:
        """A copy of one layer, with direction and weights as read, and 0 where unobserved."""
        return self.stack.fetch(find(self.layers, layer, "layer")).matrix()

    def unobserved(self, layer: Hashable) -> Unobserved:
        """The nodes and pairs that one layer did not observe."""
        found = self.stack.fetch(find(self.layers, layer, "layer"))
        first, second = (self.nodes[ends] for ends in found.missing_pairs.T)
        return Unobserved(
            self.nodes[found.missing_nodes], pd.DataFrame({"from": first, "to": second})
        )

    def mark_unobserved(self, layer: Hashable, *, nodes: Any = (), pairs: Any = ()) -> "Multiplex":
        """Forget what one layer says of these nodes and pairs."""
        position = find(self.layers, layer, "layer")
        hidden = self.stack.select([position]).derive(
            hiding,
            nodes=find_all(self.nodes, nodes, "node"),
            pairs=np.column_stack(find_pairs(self.nodes, pairs)),
        )
        handles = list(self.stack.handles)
        handles[position] = hidden.handles[0]
        return replace(self, stack=Stack(tuple(handles), self.stack.place))

    def binarize(
        self,
        top_k: int | None = None,
        density: float | None = None,
        threshold: float | None = None,
        *,
        mutual: bool = False,
        both_directions: bool = False,
    ) -> "Multiplex":
        """Undirected binary layers, by one of three rules. All ties at a cut are kept.

        `top_k` keeps each node's heaviest partners, and an edge that either end keeps (both ends,
        if `mutual`). With `both_directions` a node keeps only partners that are among its top k
        both outgoing and incoming, which is TDCMM's rule on exports and imports. `density` keeps
        the heaviest share of pairs, and `threshold` the edges of at least that weight.
        """
        return self._changed(*binarizing_rule(top_k, density, threshold, mutual, both_directions))

    def symmetrize(self, rule: str = "max") -> "Multiplex":
        """Undirected layers, by the "max", "sum" or "min" of each pair's two weights."""
        check_choice(rule, "The rule", SYMMETRIZE)
        note = f"Made layers undirected by {SYMMETRIZE[rule]} of each pair's two weights."
        return self._changed(partial(symmetrized, rule=rule), note)

    def nonnegative(self, rule: str) -> "Multiplex":
        """Keep the "positive" part of signed weights, or take their "absolute" values."""
        check_choice(rule, "The rule for negative weights", NEGATIVE)
        return self._changed(partial(without_negatives, rule=rule), NEGATIVE[rule])

    def weigh_by(self, weighting: str) -> "Multiplex":
        """Have methods see weights as their "rank", their "log", "linear", or "capped".

        The default, "auto", is ranks, unless they hide communities that capped weights show.
        """
        return replace(
            self, weighting=check_choice(weighting, "The weighting", ["auto", *WEIGHTING])
        )

    def select(self, *, nodes: Any = None, layers: Any = None) -> "Multiplex":
        """Only these nodes and layers, in the network's own order."""
        return self._subset(nodes, layers, keep=True)

    def drop(self, *, nodes: Any = None, layers: Any = None) -> "Multiplex":
        """All but these nodes and layers."""
        return self._subset(nodes, layers, keep=False)

    def attach(
        self, *, nodes: pd.DataFrame | None = None, layers: pd.DataFrame | None = None
    ) -> "Multiplex":
        """Add attributes that results will carry, from tables indexed by name."""
        node_table, node_notes = attached(self.node_attributes, nodes, "node")
        layer_table, layer_notes = attached(self.layer_attributes, layers, "layer")
        notes = self.notes + node_notes + layer_notes
        return replace(self, node_attributes=node_table, layer_attributes=layer_table, notes=notes)

    def distribute(self, client: Any) -> "Multiplex":
        """Keep the layers on the workers of a `dask.distributed.Client`; fits then run there."""
        from laminet.network.workers import Workers

        return replace(self, stack=self.stack.moved(Workers(client)))

    def to_matrices(self) -> list[csr_array]:
        """A matrix for each of `layers`, with rows in the order of `nodes`."""
        return self.stack.map(Layer.matrix)

    def to_frame(self) -> pd.DataFrame:
        """A long table: layer, from, to, weight. An unobserved single pair has a NaN weight."""
        return export.to_frame(self)

    def to_networkx(self) -> dict[Hashable, Any]:
        """A NetworkX graph for each layer, by name, directed if the layer is."""
        return export.to_networkx(self)

    def to_igraph(self) -> dict[Hashable, Any]:
        """An igraph graph for each layer, by name. Needs the extra `igraph`."""
        return export.to_igraph(self)

    def _changed(self, change: Callable[[Layer], Layer], note: str) -> "Multiplex":
        return replace(self, stack=self.stack.derive(change), notes=(*self.notes, note))

    def _subset(self, nodes: Any, layers: Any, keep: bool) -> "Multiplex":
        node_kept = _kept(self.nodes, nodes, "node", keep)
        layer_kept = _kept(self.layers, layers, "layer", keep)
        positions = np.where(node_kept, np.cumsum(node_kept) - 1, -1)
        stack = self.stack.select(np.flatnonzero(layer_kept))
        notes = [
            f"Kept {kept.sum():,} of {plural(len(kept), kind)}."
            for kind, kept in (("node", node_kept), ("layer", layer_kept))
            if not kept.all()
        ]
        return replace(
            self,
            nodes=self.nodes[node_kept],
            layers=self.layers[layer_kept],
            stack=stack.derive(renumbered, positions=positions, n_nodes=int(node_kept.sum())),
            node_attributes=self.node_attributes.loc[node_kept],
            layer_attributes=self.layer_attributes.loc[layer_kept],
            notes=(*self.notes, *notes),
        )


def _kept(names: pd.Index, chosen: Any, kind: str, keep: bool) -> np.ndarray:
    if chosen is None:
        return np.ones(len(names), bool)
    kept = np.full(len(names), not keep)
    kept[find_all(names, chosen, kind)] = keep
    if not kept.any():
        raise LaminetError(f"That would leave no {kind}s.")
    return kept

"""Layers from a long list of edges, which may come in pieces that are not all in memory."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from laminet.linalg.threads import parallel_map, thread_count
from laminet.network.building import Tally, layer_from_edges
from laminet.network.layer import Layer
from laminet.network.limits import check_declared
from laminet.network.unobserved import hiding


class Piece(NamedTuple):
    """Edges in order of layer. Those of layer l run from `starts[l]` to `starts[l + 1]`."""

    starts: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray | None


class Edges(NamedTuple):
    """The positions of each edge's layer and ends, and its weight, which is NaN if unobserved."""

    layers: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray | None

    def taken(self, chosen: np.ndarray) -> "Edges":
        weights = None if self.weights is None else self.weights[chosen]
        return Edges(self.layers[chosen], self.rows[chosen], self.columns[chosen], weights)

    def by_layer(self, n_layers: int) -> Piece:
        # Stable sorts of 16-bit keys are radix sorts.
        layers = self.layers.astype(np.min_scalar_type(n_layers), copy=False)
        in_order = (layers[:-1] <= layers[1:]).all()
        edges = self._replace(layers=layers)
        edges = edges if in_order else edges.taken(np.argsort(layers, kind="stable"))
        starts = np.searchsorted(edges.layers, np.arange(n_layers + 1, dtype=layers.dtype))
        return Piece(starts, edges.rows, edges.columns, edges.weights)


def layers_from_edges(
    pieces: Sequence[Piece], n_nodes: int, undirected: Sequence[bool], absent: str
) -> Iterator[tuple[Layer, Tally]]:
    """Each layer, built only when it is asked for. `undirected` has an item for each."""
    n_layers, step = len(undirected), thread_count()
    check_declared(n_nodes, n_layers, sum(len(piece.rows) for piece in pieces))

    def build(position: int) -> tuple[Layer, Tally]:
        rows, columns, weights = _collected(pieces, position)
        layer, tally = layer_from_edges(n_nodes, rows, columns, weights, undirected[position])
        if absent == "unobserved":
            unlisted = np.ones(n_nodes, bool)
            seen = slice(None) if weights is None else ~np.isnan(weights)
            unlisted[rows[seen]] = unlisted[columns[seen]] = False
            layer = hiding(layer, np.flatnonzero(unlisted))
        return layer, tally

    batches = (range(n_layers)[start : start + step] for start in range(0, n_layers, step))
    return (built for batch in batches for built in parallel_map(build, batch))


def _collected(
    pieces: Sequence[Piece], layer: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    spans = [(piece, slice(*piece.starts[layer : layer + 2])) for piece in pieces]
    none = np.zeros(0, np.int32)
    weights = [piece.weights[span] for piece, span in spans if piece.weights is not None]
    return (
        np.concatenate([none, *(piece.rows[span] for piece, span in spans)]),
        np.concatenate([none, *(piece.columns[span] for piece, span in spans)]),
        np.concatenate(weights) if weights else None,
    )

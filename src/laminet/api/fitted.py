"""Finding in a network the layers that a saved fit was made from."""

import hashlib

import numpy as np
import pandas as pd

from laminet.errors import LaminetError
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import listed, positions_of
from laminet.network.ordering import natural_order
from laminet.network.prepared import prepare
from laminet.network.stack import Stack
from laminet.network.unobserved import renumbered
from laminet.network.weights import symmetrized
from laminet.results.fit import FitRecord


def digests(layers: Stack[Layer], names: pd.Index) -> pd.Series:
    return pd.Series(layers.map(digest), names, name="digest")


def digest(layer: Layer) -> str:
    """The start of the SHA-256 of a layer's arrays, which is the same on every machine."""
    found = hashlib.sha256()
    arrays = [(layer.indptr, "<i8"), (layer.indices, "<i4"), (layer.weights, "<f4")]
    for array, dtype in [*arrays, (layer.missing_nodes, "<i4"), (layer.missing_pairs, "<i4")]:
        values = np.ascontiguousarray([] if array is None else array, dtype).ravel()
        found.update(values.size.to_bytes(8))
        found.update(values.data)
    return found.hexdigest()[:16]


def fitted_layers(fit: FitRecord, net: Multiplex) -> tuple[Stack[Layer], pd.Series]:
    """The fit's layers, prepared and ordered as it saw them, and their digests.

    A network is refused if any of them differs from the fit's digest. Other layers are ignored.
    """
    names, nodes = fit.layer_attributes.index, fit.node_attributes.index
    names = names[natural_order(names)] if fit.digests is None else fit.digests.index
    positions, places = positions_of(net.layers, names), positions_of(nodes, net.nodes)
    if (positions < 0).any():
        raise not_fitted(f"it lacks {_layers(names[positions < 0])}")
    if (places < 0).all():
        raise not_fitted(f"it has none of the nodes {listed(nodes)}")
    prepared = prepare(net.weigh_by(fit.weighting), positions)
    rows = np.where(places < 0, -1, fit.node_rows[places])[np.argsort(prepared.node_rows)]
    stack = prepared.stack.select(positions_of(prepared.stack_names, names))
    stack = stack.derive(renumbered, positions=rows, n_nodes=len(nodes))
    found = digests(stack, names)
    if fit.digests is not None:
        check_same(names[found.to_numpy() != fit.digests.to_numpy()])
    return stack, found


def layers_as_read(fit: FitRecord, net: Multiplex, names: pd.Index) -> Stack[Layer]:
    """Some of the fit's layers, undirected but with their own weights, on the fit's nodes."""
    nodes = fit.node_attributes.index
    stack = net.stack.select(positions_of(net.layers, names))
    return stack.derive(_undirected, positions=positions_of(nodes, net.nodes), n_nodes=len(nodes))


def _undirected(layer: Layer, positions: np.ndarray, n_nodes: int) -> Layer:
    return renumbered(symmetrized(layer), positions, n_nodes)


def check_same(differing: pd.Index) -> None:
    if len(differing):
        raise not_fitted(f"it has other edges in {_layers(differing)}")


def not_fitted(why: str) -> LaminetError:
    return LaminetError(
        f"net is not the network that was fitted: {why}. Read it with the same options, and "
        "select, binarize and mark it as before."
    )


def needs_network(what: str) -> LaminetError:
    return LaminetError(
        f"{what}, which the saved fit does not hold. "
        "Load it with the network that was fitted: laminet.load(folder, net=net)."
    )


def _layers(names: pd.Index) -> str:
    return f"layer{'s' * (len(names) > 1)} {listed(names)}"

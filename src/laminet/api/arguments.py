"""Checks of the arguments that the fitting functions share."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from laminet.api.weighting import prepare_for
from laminet.errors import LaminetError, check_count
from laminet.network.limits import MAX_COMMUNITIES
from laminet.network.multiplex import Multiplex
from laminet.network.names import as_index, find, find_all, listed, positions_of
from laminet.network.prepared import Prepared

Communities = int | Mapping[Any, int] | None


def check_network(net: object) -> None:
    if not isinstance(net, Multiplex):
        raise LaminetError(
            f"The network is a {type(net).__name__}, but must be a Multiplex: "
            "make one with laminet.read or Multiplex.from_matrices."
        )


def check_seed(seed: object) -> int:
    return check_count(seed, "The seed", 0)


def one_layer(net: Multiplex, layer: Hashable | None, method: str) -> Prepared:
    """The named layer or the only one, prepared. It must have edges."""
    if layer is None and len(net.layers) > 1:
        raise LaminetError(f"Choose a layer (layer=, --layer): there are {listed(net.layers)}.")
    prepared = prepare_for(method, net, [0 if layer is None else find(net.layers, layer, "layer")])
    if prepared.n_edges[0] == 0:
        name = prepared.layers.tolist()[0]
        raise LaminetError(f"Layer {name!r} has no edges; choose another layer.")
    return prepared


def communities_by_layer(
    n_communities: Communities, net: Multiplex, layers: pd.Index
) -> list[int] | None:
    """K for each of `layers`, from one number or a mapping by layer; None if it is to be chosen."""
    if n_communities is None:
        return None
    if not isinstance(n_communities, Mapping | pd.Series):
        return [_check_communities(n_communities, net, "")] * len(layers)
    names, counts = zip(*n_communities.items(), strict=True) if len(n_communities) else ((), ())
    given = positions_of(net.layers[find_all(net.layers, names, "layer")], as_index(layers))
    if (given < 0).any():
        raise LaminetError(
            f"n_communities has no value for layer {layers[given < 0].tolist()[0]!r}."
        )
    return [_check_communities(counts[at], net, f" of layer {names[at]!r}") for at in given]


def _check_communities(count: object, net: Multiplex, whose: str) -> int:
    most = max(min(len(net.nodes) - 1, MAX_COMMUNITIES), 1)
    why = "laminet's limit" if most == MAX_COMMUNITIES else f"there are {len(net.nodes)} nodes"
    return check_count(count, f"The number of communities{whose}", 1, most, why)

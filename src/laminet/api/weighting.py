"""The weighting that a default method uses where the user names none.

Ranks are safe for any tail, but hide communities that lie in a few heavy ties. Capped weights show
those. They are used only where they recur on held-out pairs clearly more strongly than ranks do.
"""

from collections.abc import Sequence

import numpy as np

from laminet.core.recurrence import recurrence
from laminet.network.multiplex import Multiplex
from laminet.network.prepared import Prepared, prepare

# Standard errors: chance never reaches the first, and from the second ranks hide nothing.
_BEYOND_CHANCE, _PLAIN = 5, 15
_LAYERS_TRIED = 3


def prepare_for(
    method: str, net: Multiplex, positions: Sequence[int] | None = None, target: int | None = None
) -> Prepared:
    """The layers at `positions`, weighted as suits the `target`, or else the fullest of them."""
    ranked = prepare(net, positions)
    if method != "auto" or net.weighting != "auto" or not ranked.weighted.any():
        return ranked
    fullest = np.argsort(-ranked.n_edges * ranked.weighted, kind="stable")[:_LAYERS_TRIED]
    tried = (
        net.layers.get_indexer(ranked.stack_names[fullest])
        if target is None
        else np.array([target])
    )
    items = ranked.stack_names.get_indexer(net.layers[tried])
    by_ranks = float(np.mean(ranked.stack.select(items).map(recurrence)))
    if by_ranks >= _PLAIN:
        return ranked
    capped = net.weigh_by("capped")
    by_weights = np.mean(prepare(capped, tried).stack.map(recurrence))
    return prepare(capped, positions) if by_weights > max(by_ranks, 0) + _BEYOND_CHANCE else ranked

"""Which nodes are part of each layer: a node with no edge is either absent or only quiet.

Node i has cᵢₗ edges in layer l. It is absent with odds uᵢvₗ, and otherwise cᵢₗ is negative
binomial with mean aᵢsₗ and a shape of the layer's own. EM fits this zero-inflated model (Lambert
1992), so a node with 99 edges elsewhere and none here is absent, and one with 2 is not.
"""

import numpy as np

from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.network.unobserved import hiding

# The probability from which anything is reported as sure.
SURE = 0.9
# Layers are fitted and assigned without a node wherever its absence is the likelier.
LIKELY = 0.5
_EM_STEPS = 25
_UNOBSERVED = -1


def presence(layers: Stack[Layer]) -> np.ndarray:
    """Layers by nodes. A node is not present where unobserved, or if it has no edge at all."""
    return present_in(np.array(layers.map(edge_counts)))


def without_absent(layers: Stack[Layer], present: np.ndarray) -> Stack[Layer]:
    """The layers with the nodes that are not `present` marked as unobserved."""
    return layers if present.all() else layers.derive(_with_only, present)


def edge_counts(layer: Layer) -> np.ndarray:
    """Each node's partners in either direction, or -1 if it was unobserved."""
    pointers = layer.indptr
    if not layer.symmetric:
        sizes = abs(layer.matrix(np.float32))
        pointers = (sizes + sizes.T).indptr
    counts = np.diff(pointers).astype(np.float32)
    counts[layer.missing_nodes] = _UNOBSERVED
    return counts


def present_in(
    counts: np.ndarray, activities: np.ndarray | None = None, sure: float = SURE
) -> np.ndarray:
    """`presence` from each layer's `edge_counts`: where absence is less than `sure`."""
    return absence(counts, activities) < sure


def absence(counts: np.ndarray, activities: np.ndarray | None = None) -> np.ndarray:
    """Its probability for each layer and node. The nodes' `activities` aᵢ may be known."""
    chances = (counts <= 0).astype(np.float32)
    known = (counts > 0).any(axis=0) if activities is None else activities > 0
    layers, nodes = np.nonzero((counts <= 0) & known)
    is_zero = counts[layers, nodes] == 0
    if is_zero.any():
        chances[layers, nodes] = _posterior(
            np.maximum(counts, 0), layers, nodes, is_zero, activities
        )
    return chances


def _posterior(
    counts: np.ndarray,
    layers: np.ndarray,
    nodes: np.ndarray,
    is_zero: np.ndarray,
    given: np.ndarray | None,
) -> np.ndarray:
    """The posterior of absence in these cells. Sums over all cells are totals less these."""
    n_layers, n_nodes = counts.shape
    by_layer, by_node = (counts.sum(axis=axis, dtype=np.float64) for axis in (1, 0))
    squares = np.einsum("li,li->l", counts, counts, dtype=np.float64)
    activities = by_node if given is None else given
    n_observed = np.count_nonzero(activities) - np.bincount(layers, ~is_zero, n_layers)
    # From a start with every node present, the shape would explain any number of zeros.
    absent = 1.0 - is_zero * _is_nearly_empty(counts, by_layer, squares)[layers]
    n_seen = n_layers - np.bincount(nodes, ~is_zero, n_nodes)

    def over_present(values: np.ndarray) -> np.ndarray:
        return values.sum() - np.bincount(layers, absent * values[nodes], n_layers)

    for _ in range(_EM_STEPS):
        levels = ratio(by_layer, over_present(activities))
        if given is None:
            exposures = levels.sum() - np.bincount(nodes, absent * levels[layers], n_nodes)
            activities = ratio(by_node, exposures)
        expected = levels**2 * over_present(activities**2)
        misfit = squares - 2 * levels * (counts @ activities.astype(np.float32)) + expected
        spreads = np.maximum(ratio(misfit - by_layer, expected), 1e-6)[layers]
        quiet = np.exp(-np.log1p(spreads * levels[layers] * activities[nodes]) / spreads)
        odds = _prior_odds(absent * is_zero, layers, nodes, n_observed, n_seen)
        before, absent = absent, np.where(is_zero, odds / (odds + quiet), 1)
        if np.abs(absent - before).max() < 0.01:
            break
    return absent


def _is_nearly_empty(counts: np.ndarray, totals: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Whether the edges of nodes with several partners are within two standard errors of none.

    Such a layer shows nobody's absence: any number of nodes could be quiet.
    """
    singles = np.count_nonzero(counts == 1, axis=1)
    return totals - singles <= 2 * np.sqrt(np.maximum(squares - singles, 0))


def _prior_odds(
    absent: np.ndarray,
    layers: np.ndarray,
    nodes: np.ndarray,
    n_nodes: np.ndarray,
    n_layers: np.ndarray,
) -> np.ndarray:
    """The layer's odds of absence, times the node's own in its other layers over those of all."""
    by_layer = (np.bincount(layers, absent, len(n_nodes)) + 0.5) / (n_nodes + 1)
    overall = by_layer.mean()
    by_node = (np.bincount(nodes, absent, len(n_layers))[nodes] - absent + 2 * overall) / (
        n_layers[nodes] + 1
    )
    return _odds(by_layer[layers]) * _odds(by_node) / _odds(overall)


def _odds(share: np.ndarray) -> np.ndarray:
    return share / (1 - share)


def _with_only(layer: Layer, present: np.ndarray) -> Layer:
    absent = np.flatnonzero(~present)
    return layer if np.array_equal(absent, layer.missing_nodes) else hiding(layer, absent)

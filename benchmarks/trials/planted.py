"""Planted networks, written apart from `laminet.simulate` so that they share none of its habits."""

import numpy as np
from numpy.random import Generator
from scipy import sparse


def balanced_labels(rng: Generator, count: int, n_labels: int) -> np.ndarray:
    return rng.permutation(count) % n_labels


def pure_memberships(labels: np.ndarray) -> np.ndarray:
    return np.eye(labels.max() + 1)[labels]


def mixed_memberships(rng: Generator, n_nodes: int, k: int, pure_share: float) -> np.ndarray:
    memberships = pure_memberships(balanced_labels(rng, n_nodes, k))
    mixed = rng.random(n_nodes) >= pure_share
    memberships[mixed] = rng.dirichlet(np.ones(k), mixed.sum())
    return memberships


def move_pure_nodes(
    rng: Generator, memberships: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """The memberships after `share` of all nodes, each pure, change community; and who did."""
    n_nodes, k = memberships.shape
    pure = np.flatnonzero(memberships.max(axis=1) == 1)
    movers = rng.choice(pure, round(share * n_nodes), replace=False)
    after = memberships.copy()
    shifts = rng.integers(1, k, len(movers))
    after[movers] = np.eye(k)[(memberships[movers].argmax(axis=1) + shifts) % k]
    return after, np.isin(np.arange(n_nodes), movers)


def activities(rng: Generator, n_nodes: int, spread: float) -> np.ndarray:
    """θ, log-uniform over a `spread`-fold range."""
    return spread ** rng.random(n_nodes)


def assortative_blocks(k: int, between: float) -> np.ndarray:
    return between + (1 - between) * np.eye(k)


def expected_edges(
    memberships: np.ndarray, blocks: np.ndarray, theta: np.ndarray, degree: float
) -> np.ndarray:
    """ΘΠPΠᵀΘ off the diagonal, scaled to a mean degree."""
    factor = theta[:, None] * memberships
    means = factor @ blocks @ factor.T
    np.fill_diagonal(means, 0)
    return means * (degree * len(means) / means.sum())


def symmetric(matrix: np.ndarray) -> np.ndarray:
    upper = np.triu(matrix, 1)
    return upper + upper.T


def binary_layer(rng: Generator, means: np.ndarray) -> np.ndarray:
    return symmetric((rng.random(means.shape) < means).astype(float))


def weighted_layer(rng: Generator, means: np.ndarray) -> np.ndarray:
    """Every pair has a gamma weight with this mean, and a standard deviation of half of it."""
    return symmetric(means * rng.gamma(4, 1 / 4, means.shape))


def without_nodes(layer: np.ndarray, present: np.ndarray, declared: bool) -> np.ndarray:
    """The layer with its absent nodes unobserved if `declared`, and isolated if not."""
    return np.where(np.outer(present, present), layer, np.nan if declared else 0)


def joining_roster(rng: Generator, n_nodes: int, n_layers: int, at_once: bool) -> np.ndarray:
    """Layers by nodes: who is present. Half of the nodes join later, together or one by one."""
    joins = rng.integers(n_layers // 4, 3 * n_layers // 4, 1 if at_once else n_nodes)
    first_layers = joins * balanced_labels(rng, n_nodes, 2)
    return np.arange(n_layers)[:, None] >= first_layers


def alternating_roster(rng: Generator, n_nodes: int, n_layers: int, share: float) -> np.ndarray:
    """Odd and even layers each lack their own `share` of the nodes."""
    turns = rng.permutation(n_nodes) // round(share * n_nodes)
    return turns != np.arange(n_layers)[:, None] % 2


def thinned_copies(
    rng: Generator, layer: np.ndarray, n_layers: int, kept: float
) -> list[np.ndarray]:
    return [symmetric(layer * (rng.random(layer.shape) < kept)) for _ in range(n_layers)]


def random_tree(rng: Generator, n_nodes: int) -> np.ndarray:
    """Each node is tied to one earlier node, chosen uniformly."""
    children = np.arange(1, n_nodes)
    tree = np.zeros((n_nodes, n_nodes))
    tree[rng.integers(children), children] = 1
    return symmetric(tree)


def hub_layer(rng: Generator, n_nodes: int, degree: float, tail: float) -> np.ndarray:
    """No communities, and Pareto degrees of its own."""
    theta = 1 + rng.pareto(tail, n_nodes)
    return binary_layer(rng, expected_edges(np.ones((n_nodes, 1)), np.eye(1), theta, degree))


def sparse_block_layer(
    rng: Generator, labels: np.ndarray, inside: float, outside: float
) -> sparse.csr_array:
    """A binary layer with these mean degrees inside and outside a node's own community."""
    ends = rng.integers(len(labels), size=(2, rng.poisson(outside * len(labels) / 2)))
    edges = [ends[:, labels[ends[0]] != labels[ends[1]]]]
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        pairs = members[np.array(np.triu_indices(len(members), 1))]
        edges.append(pairs[:, rng.random(pairs.shape[1]) < inside / (len(members) - 1)])
    return from_edges(np.hstack(edges), len(labels))


def lfr(
    rng: Generator, n_nodes: int, k: int, degree: float, mixing: float
) -> tuple[sparse.csr_array, np.ndarray]:
    """A graph in the manner of Lancichinetti, Fortunato and Radicchi (2008), and its labels.

    Degrees follow a power law of exponent 2 and community sizes one of exponent 1, each over a
    fivefold range. A share `mixing` of each node's edges leaves its community.
    """
    degrees = 1 / rng.uniform(1 / 5, 1, n_nodes)
    degrees *= degree / degrees.mean()
    inside, outside = (
        np.floor(share * degrees + rng.random(n_nodes)).astype(int)
        for share in (1 - mixing, mixing)
    )
    shares = np.cumsum(5 ** rng.random(k))
    sizes = np.diff(np.round(n_nodes * shares / shares[-1]).astype(int), prepend=0)
    labels, places = np.empty(n_nodes, int), sizes.copy()
    # Hubs choose first, among the communities that are large enough for their inner edges.
    for node in np.argsort(-inside):
        room = places * (sizes > inside[node])
        room = room if room.any() else places
        labels[node] = rng.choice(k, p=room / room.sum())
        places[labels[node]] -= 1
    nodes = np.arange(n_nodes)
    edges = _wire(rng, np.repeat(nodes, outside), labels)
    for label in range(k):
        edges += _wire(rng, np.repeat(nodes, inside * (labels == label)), nodes)
    return from_edges(np.transpose(edges), n_nodes), labels


def _wire(rng: Generator, stubs: np.ndarray, sides: np.ndarray) -> list[tuple[int, int]]:
    """Pair stubs at random, across `sides`. Those that clash are redrawn, and at last dropped."""
    edges: dict[tuple[int, int], None] = {}
    for _ in range(20):
        clashing = []
        for pair in np.sort(rng.permutation(stubs)[: len(stubs) // 2 * 2].reshape(-1, 2)).tolist():
            if sides[pair[0]] == sides[pair[1]] or tuple(pair) in edges:
                clashing += pair
            else:
                edges[tuple(pair)] = None
        stubs = np.array(clashing, int)
    return list(edges)


def from_edges(ends: np.ndarray, n_nodes: int) -> sparse.csr_array:
    """An undirected binary layer from two rows of ends."""
    arcs = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (n_nodes, n_nodes))
    return ((arcs + arcs.T) > 0).astype(float)


def heavy_tie_layer(rng: Generator, labels: np.ndarray) -> np.ndarray:
    """Poisson(1) counts everywhere, plus ten ties of weight 30 a node inside its community."""
    counts = symmetric(rng.poisson(1, (len(labels), len(labels))))
    return counts + 30 * sparse_block_layer(rng, labels, inside=10, outside=0).toarray()


def log_normal_layer(rng: Generator, labels: np.ndarray, sigma: float) -> np.ndarray:
    """Log weights with this spread, which are one spread higher inside communities."""
    inside = labels[:, None] == labels
    return symmetric(np.exp(sigma * (inside + rng.standard_normal(inside.shape))))

"""Independent edges from a low-rank probability matrix, in time proportional to the edges."""

from collections import Counter
from numbers import Real
from operator import attrgetter

import numpy as np
from scipy.sparse import csr_array

from laminet.core.dcmm import Dcmm
from laminet.errors import LaminetError
from laminet.network.building import Tally
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.names import plural

# Above this density, visiting every pair costs no more than a few draws for each edge.
_DENSE = 0.1
_MOST_EDGES = 500_000_000


def check_range(value: object, what: str, low: float, high: float = np.inf) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high or np.isinf(float(value)):
        span = f"from {low:g} to {high:g}" if high < np.inf else f"of at least {low:g}"
        raise LaminetError(f"{what} is {value!r}, but must be a number {span}.")


def describe(net: Multiplex) -> str:
    n_edges = net.stack.sum(attrgetter("n_entries")) // 2
    sizes = (
        plural(len(net.nodes), "node"),
        plural(len(net.layers), "layer"),
        plural(n_edges, "edge"),
    )
    return "A planted network of {}, {} and {}".format(*sizes)


def spread_degrees(n_nodes: int, spread: float, rng: np.random.Generator) -> np.ndarray:
    """Log-uniform degrees with mean 1, of which the largest is at most `spread` times the least."""
    check_range(spread, "degree_spread", 1)
    degrees = spread ** rng.random(n_nodes)
    return degrees / degrees.mean()


def sample_layer(model: Dcmm, rng: np.random.Generator) -> tuple[Layer, Tally]:
    """An edge for each pair with probability min(H, 1)."""
    n_nodes, masses = len(model.degrees), model.loadings.sum(axis=0)
    expected = masses @ model.connectivity @ masses
    if expected > 2 * _MOST_EDGES:
        raise LaminetError(
            f"A layer would have {expected / 2:,.0f} edges; the limit is {_MOST_EDGES:,}."
        )
    if expected > _DENSE * n_nodes**2:
        upper = csr_array(np.triu(rng.random((n_nodes, n_nodes)) < model.dense(), 1))
    else:
        upper = _sample_sparse(model, rng)
    return Layer.of(upper + upper.T, symmetric=True), Counter()


def _sample_sparse(model: Dcmm, rng: np.random.Generator) -> csr_array:
    """Throw Poisson(cH) darts at each pair, and keep a hit with chance H / (1 - exp(-cH)).

    That is exactly Bernoulli(H). The factor c makes the chance at most 1 for every H up to 0.999.
    """
    highest = np.clip(model.degrees.max() ** 2 * model.connectivity.max(), 1e-9, 0.999)
    factor = -np.log1p(-highest) / highest
    loadings = model.loadings
    masses = loadings.sum(axis=0)
    darts = rng.poisson(factor * model.connectivity * np.outer(masses, masses) / 2)
    first = [
        _draw_nodes(column, count, rng)
        for column, count in zip(loadings.T, darts.sum(1), strict=True)
    ]
    ends = [
        _draw_nodes(column, count, rng)
        for column, count in zip(loadings.T, darts.sum(0), strict=True)
    ]
    parts = [
        np.split(nodes, np.cumsum(counts)[:-1]) for nodes, counts in zip(ends, darts.T, strict=True)
    ]
    a = np.concatenate(first)
    b = np.concatenate([part for row in zip(*parts, strict=True) for part in row])
    shape = (len(loadings), len(loadings))
    hits = csr_array((a != b, (np.minimum(a, b), np.maximum(a, b))), shape=shape).tocoo()
    chances = np.maximum(model.entries(hits.row, hits.col), 1e-300)
    hits.data &= rng.random(hits.nnz) * -np.expm1(-factor * chances) < chances
    return csr_array(hits)


def _draw_nodes(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    repeats = rng.multinomial(count, weights / (weights.sum() or 1))
    return rng.permutation(np.repeat(np.arange(len(weights), dtype=np.int32), repeats))

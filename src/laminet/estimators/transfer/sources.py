"""The sources of a transfer: their degrees, the nodes that each covers, and their weighted sums."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from laminet.core.observed import Observed
from laminet.core.presence import edge_counts, present_in
from laminet.linalg.arithmetic import ratio
from laminet.linalg.operators import Implicit
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.network.unobserved import hiding
from laminet.papers.tdcmm.method import Source

# In a sum of sources with this mean degree, a direction near the noise holds 1% of the signal.
_AMPLE_DEGREE = 200


@dataclass(frozen=True, eq=False)
class Sources:
    """`degrees` and `covered` are sources by nodes. A node that is absent is not covered.

    A node's `activity` is its mean number of partners in the sources that cover it.
    """

    stack: Stack[Source]
    degrees: np.ndarray
    covered: np.ndarray
    activity: np.ndarray

    @classmethod
    def of(cls, stack: Stack[Source], n_nodes: int) -> "Sources":
        counts = np.array(stack.map(_counts), np.float32).reshape(len(stack), n_nodes)
        absent = ~present_in(counts) & (counts == 0) & (counts > 0).any(axis=0)
        if absent.any():
            stack = stack.derive(_without, absent)
        degrees, covered = np.zeros_like(counts), np.zeros(counts.shape, bool)
        for source, found in enumerate(stack.map(_degrees)):
            degrees[source], covered[source] = found
        return cls(stack, degrees, covered, ratio(counts.clip(0).sum(axis=0), covered.sum(axis=0)))

    def __len__(self) -> int:
        return len(self.stack)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.degrees.sum(axis=1, dtype=np.float64)

    @cached_property
    def has_edge(self) -> np.ndarray:
        """Marks the nodes with an edge in any source."""
        return np.asarray(self.degrees.any(axis=0))

    @property
    def is_sparse(self) -> bool:
        """Whether a direction near the noise of the sources' sum is worth a thorough search."""
        return bool(self.totals.sum() < _AMPLE_DEGREE * self.degrees.shape[1])

    @property
    def equal_weights(self) -> np.ndarray:
        """Those of the mean of the sources that have an edge."""
        return (self.totals > 0) / np.count_nonzero(self.totals)

    def mean_degrees(self, weights: np.ndarray) -> np.ndarray:
        """The weighted mean over the sources that cover each node."""
        single = weights.astype(np.float32)
        return ratio(single @ self.degrees, single @ self.covered).astype(np.float64)

    def sum(self, weights: np.ndarray) -> Implicit:
        """The operator of the weighted sum. Sources with no weight are not visited."""
        used = np.flatnonzero(weights) if weights.any() else [0]
        chosen, factors = self.stack.select(used), weights[used].tolist()
        return Implicit(chosen.n_nodes, lambda block: chosen.sum(_product, factors, block=block))

    def density_ratios(self, target: Observed) -> np.ndarray:
        """What each source is multiplied by, to be as dense as the target on the nodes of both."""
        seen, full = target.exposure > 0, target.full_degrees
        # Edges among a set of nodes go as the square of the set's share of all degrees.
        own = np.array([full @ nodes for nodes in self.covered]) ** 2 / full.sum()
        theirs = np.array([degrees.sum(where=seen, dtype=np.float64) for degrees in self.degrees])
        return ratio(own * self.totals, theirs**2)


def summed_layer(sources: Stack[Source], weights: np.ndarray) -> Layer:
    """The weighted sum as a layer. Only sources that are layers may have a weight."""
    used = np.flatnonzero(weights)
    if len(used) == 0:
        return Layer.of(csr_array((sources.n_nodes,) * 2, dtype=np.float32))
    total = sources.select(used).sum(_weighted, weights[used].tolist())
    return Layer.of(csr_array(total, dtype=np.float32), symmetric=True)


def _weighted(source: Layer, weight: float) -> csr_array:
    return weight * source.matrix()


def _without(source: Source, absent: np.ndarray) -> Source:
    """The source with these nodes, which have no edge in it, marked as unobserved."""
    if not isinstance(source, Layer) or not absent.any():
        return source
    if len(source.missing_pairs):
        return hiding(source, np.flatnonzero(absent))
    # With no edge or listed pair to drop, the layer's arrays need not be copied.
    nodes = np.union1d(source.missing_nodes, np.flatnonzero(absent))
    return replace(source, missing_nodes=nodes.astype(np.int32))


def _product(source: Source, weight: float, block: np.ndarray) -> np.ndarray:
    return weight * (source @ block)


def _counts(source: Source) -> np.ndarray:
    if isinstance(source, Layer):
        return edge_counts(source)
    degrees, covered = _degrees(source)
    return np.where(covered, np.maximum(degrees, 1), -1)


def _degrees(source: Source) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(source, Layer):
        seen = Observed.of(source)
        return seen.full_degrees.astype(np.float32), seen.exposure > 0
    sums = source @ np.ones((source.shape[0], 1), np.float32)
    return np.maximum(sums[:, 0], 0), np.asarray(source.vectors.any(axis=1))

"""Which pairs of a layer were observed, and node degrees pooled over what was observed."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from laminet.network.layer import Layer


@dataclass(frozen=True, eq=False)
class Coverage:
    """The matrix with a one for each observed pair of different nodes, as an operator."""

    seen: np.ndarray | None
    hidden: Layer | None

    @classmethod
    def of(cls, layer: Layer) -> "Coverage":
        seen = hidden = None
        if len(layer.missing_nodes):
            seen = np.ones((layer.n_nodes, 1), np.float32)
            seen[layer.missing_nodes] = 0
        if len(layer.missing_pairs):
            ends = np.vstack([layer.missing_pairs, layer.missing_pairs[:, ::-1]]).T
            ones = np.ones(ends.shape[1], np.int8)
            hidden = Layer.of(csr_array((ones, tuple(ends)), shape=layer.shape), symmetric=True)
        return cls(seen, hidden)

    @property
    def is_complete(self) -> bool:
        return self.seen is None and self.hidden is None

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        if block.ndim == 1:
            return (self @ block[:, None])[:, 0]
        kept = block if self.seen is None else self.seen * block
        sums = np.ones(len(kept), kept.dtype) @ kept - kept
        if self.hidden is not None:
            sums -= self.hidden @ kept
        return sums if self.seen is None else self.seen * sums


COMPLETE = Coverage(None, None)


def degrees_and_exposure(degrees: np.ndarray, coverage: Coverage) -> tuple[np.ndarray, np.ndarray]:
    """A layer's degrees, and those that it would have if all its nodes were alike."""
    partners = coverage @ np.ones(len(degrees))
    return degrees.astype(np.float64), partners * ratio(degrees.sum(), partners.sum())


def ratio(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """The quotient, or 0 where `bottom` is not positive."""
    positive = np.greater(bottom, 0)
    return top * positive / np.where(positive, bottom, 1)

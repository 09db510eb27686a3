"""One layer: a square sparse matrix with no diagonal, and what was not observed in it."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from laminet.linalg.product import Product, product_with


def _no_nodes() -> np.ndarray:
    return np.zeros(0, np.int32)


def _no_pairs() -> np.ndarray:
    return np.zeros((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class Layer:
    """A CSR matrix with sorted indices and no stored zeros. `layer @ block` multiplies by it.

    A binary layer stores no weights, so it takes four bytes an entry. Nothing is stored for a
    missing node or pair. `missing_pairs` lists each once, lower node first, and never one that
    holds a missing node.
    """

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None
    symmetric: bool
    missing_nodes: np.ndarray = field(default_factory=_no_nodes)
    missing_pairs: np.ndarray = field(default_factory=_no_pairs)

    @classmethod
    def of(cls, matrix: csr_array, symmetric: bool | None = None) -> "Layer":
        """Take over the arrays of a matrix that is finite and has nothing on its diagonal."""
        matrix.sum_duplicates()
        if not matrix.data.all():
            matrix.eliminate_zeros()
        index_type = np.int32 if matrix.nnz < 2**31 else np.int64
        return cls(
            matrix.indptr.astype(index_type, copy=False),
            matrix.indices.astype(index_type, copy=False),
            None if (matrix.data == 1).all() else matrix.data,
            _is_symmetric(matrix) if symmetric is None else symmetric,
        )

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return (self.n_nodes, self.n_nodes)

    @property
    def n_entries(self) -> int:
        return len(self.indices)

    def rows(self) -> np.ndarray:
        """The row of each stored entry, as `indices` holds its column."""
        return np.repeat(np.arange(self.n_nodes, dtype=self.indices.dtype), np.diff(self.indptr))

    def values(self, dtype: type = np.float64) -> np.ndarray:
        """The weight of each stored entry, as a new array."""
        return (
            np.ones(self.n_entries, dtype) if self.weights is None else self.weights.astype(dtype)
        )

    def matrix(self, dtype: type = np.float64) -> csr_array:
        """A SciPy copy."""
        arrays = (self.values(dtype), self.indices.copy(), self.indptr.copy())
        return csr_array(arrays, shape=self.shape)

    def some_rows(self, rows: np.ndarray) -> csr_array:
        """A copy of these rows, which costs nothing for the others."""
        starts, counts = self.indptr[rows], self.indptr[rows + 1] - self.indptr[rows]
        pointers = np.append(0, np.cumsum(counts))
        entries = np.arange(pointers[-1]) + np.repeat(starts - pointers[:-1], counts)
        values = (
            np.ones(len(entries), np.float32) if self.weights is None else self.weights[entries]
        )
        return csr_array((values, self.indices[entries], pointers), shape=(len(rows), self.n_nodes))

    def degrees(self, power: int = 1) -> np.ndarray:
        """Row sums of the weights to a power. With 2, the diagonal of the layer's square."""
        counts = np.diff(self.indptr)
        if self.weights is None:
            return counts.astype(np.float64)
        sums, starts = np.zeros(self.n_nodes), self.indptr[:-1][counts > 0]
        sums[counts > 0] = np.add.reduceat(self.weights**power, starts, dtype=np.float64)
        return sums

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The weights at chosen positions, 0 where there is no edge."""
        if len(rows) == 0:
            return np.zeros(0)
        values = np.ones(self.n_entries, np.int8) if self.weights is None else self.weights
        view = csr_array((values, self.indices, self.indptr), shape=self.shape)
        view.has_canonical_format = True
        return np.asarray(view[rows, columns], np.float64)

    def is_observed(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Whether each of the chosen pairs was observed."""
        present = np.ones(self.n_nodes, bool)
        present[self.missing_nodes] = False
        observed = present[rows] & present[columns]
        if len(self.missing_pairs):
            missing = pair_keys(self.missing_pairs[:, 0], self.missing_pairs[:, 1])
            observed &= ~np.isin(pair_keys(rows, columns), missing)
        return observed

    def keeping(self, kept: np.ndarray) -> "Layer":
        """Only the entries marked in `kept`, which must treat both directions of an edge alike."""
        positions = np.flatnonzero(kept)
        return replace(
            self,
            indptr=np.searchsorted(positions, self.indptr).astype(self.indptr.dtype),
            indices=self.indices[positions],
            weights=None if self.weights is None else self.weights[positions],
        )

    def with_matrix(self, matrix: csr_array, symmetric: bool | None = None) -> "Layer":
        """Other edges, with the same things unobserved."""
        layer = Layer.of(matrix, symmetric)
        return replace(layer, missing_nodes=self.missing_nodes, missing_pairs=self.missing_pairs)

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        return self._product(block)

    @cached_property
    def _product(self) -> Product:
        return product_with(self.indptr, self.indices, self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached product would double what is sent to a worker.
        return Layer, tuple(getattr(self, each.name) for each in fields(self))


def pair_keys(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """One integer for each unordered pair of nodes."""
    low, high = np.minimum(rows, columns), np.maximum(rows, columns)
    return (low.astype(np.int64) << 32) | high.astype(np.int64)


def distinct_pairs(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each unordered pair of different nodes once, lower node first, in order."""
    keys = np.unique(pair_keys(rows, columns)[rows != columns])
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def _is_symmetric(matrix: csr_array) -> bool:
    """Ax and Aᵀx add the same terms in the same order if A is symmetric, at a tenth of the cost
    of transposing. For a random x they otherwise differ."""
    probe = np.random.default_rng(0).uniform(1, 2, matrix.shape[0])
    return bool(np.array_equal(matrix @ probe, matrix.T @ probe))

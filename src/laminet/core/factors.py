"""The one form of a fitted model: a low-rank matrix, left × core × rightᵀ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from laminet.linalg.arithmetic import row_dots
from laminet.linalg.operators import Eigenpairs


@dataclass(frozen=True, eq=False)
class Factors:
    """L C Rᵀ, which is undirected where `left is right`. Columns need not be orthonormal."""

    left: np.ndarray
    core: np.ndarray
    right: np.ndarray

    @classmethod
    def symmetric(cls, positions: np.ndarray, core: np.ndarray) -> "Factors":
        """X C Xᵀ. A vector for `core` is its diagonal."""
        return cls(positions, np.diag(core) if core.ndim == 1 else core, positions)

    @classmethod
    def sum(cls, terms: Sequence[tuple[float, "Factors"]]) -> "Factors":
        """A weighted sum. Terms with no weight add no columns."""
        terms = [term for term in terms if term[0]] or terms[:1]
        left = np.hstack([each.left for _, each in terms])
        is_symmetric = all(each.is_symmetric for _, each in terms)
        right = left if is_symmetric else np.hstack([each.right for _, each in terms])
        return cls(left, block_diag(*(weight * each.core for weight, each in terms)), right)

    @property
    def is_symmetric(self) -> bool:
        return self.left is self.right

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.left), len(self.right))

    @property
    def rank(self) -> int:
        return len(self.core)

    @property
    def T(self) -> "Factors":
        return Factors(self.right, self.core.T, self.left)

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        left, core, right = (
            part.astype(block.dtype, copy=False) for part in (self.left, self.core, self.right)
        )
        return left @ (core @ (right.T @ block))

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return row_dots(self.left[rows] @ self.core, self.right[columns])

    def diagonal(self) -> np.ndarray:
        return row_dots(self.left @ self.core, self.right)

    def dense(self) -> np.ndarray:
        return self.left @ self.core @ self.right.T

    def scaled(self, scales: np.ndarray) -> "Factors":
        """D H D for the diagonal matrix D of `scales`."""
        left = self.left * scales[:, None]
        return Factors(left, self.core, left if self.is_symmetric else self.right * scales[:, None])

    def among(self, nodes: np.ndarray) -> "Factors":
        """The rows and columns of these nodes, in their order."""
        left = self.left[nodes]
        return Factors(left, self.core, left if self.is_symmetric else self.right[nodes])

    def eigenpairs(self) -> Eigenpairs:
        """A symmetric model on its own axes, largest first."""
        basis, triangle = np.linalg.qr(self.left)
        values, axes = np.linalg.eigh(triangle @ self.core @ triangle.T)
        order = np.argsort(-np.abs(values), kind="stable")
        return Eigenpairs(values[order], basis @ axes[:, order])

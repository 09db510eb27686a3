"""Orthonormal bases of thin matrices, through their small Gram matrices."""

import numpy as np


def orthonormal(columns: np.ndarray, floor: float | None = None) -> np.ndarray:
    """A basis of the columns' span, without directions whose squared length is under `floor`."""
    spreads, axes = np.linalg.eigh(columns.T @ columns)
    kept = spreads > (floor or 1e-9 * spreads.max(initial=0))
    return columns @ (axes[:, kept] / np.sqrt(spreads[kept]))


def in_sequence(gram: np.ndarray) -> np.ndarray:
    """The triangle that makes columns with this Gram matrix orthonormal, earliest first.

    A column that earlier ones already span comes out with almost no length.
    """
    lengths = np.sqrt(np.diag(gram)) + 1e-150
    cosines = gram / lengths / lengths[:, None] + 1e-8 * np.eye(len(gram))
    return np.linalg.inv(np.linalg.cholesky(cosines)).T / lengths[:, None]

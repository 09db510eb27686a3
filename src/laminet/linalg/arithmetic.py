"""Small operations on arrays that many methods need."""

import numpy as np


def ratio(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """The quotient, or 0 where `bottom` is not positive."""
    positive = np.greater(bottom, 0)
    return top * positive / np.where(positive, bottom, 1)


def participation_ratio(sizes: np.ndarray) -> float:
    """(Σx)² / Σx²: how many equal terms these amount to."""
    return float(ratio(sizes.sum() ** 2, sizes @ sizes))


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The diagonal of `left @ right.T`."""
    return np.einsum("ik,ik->i", left, right)


def one_hot(labels: np.ndarray, count: int | None = None) -> np.ndarray:
    """A column for each label. A label of -1 gives a row of zeros."""
    count = count or labels.max() + 1
    return np.eye(count + 1, count, dtype=np.float32)[labels]


def row_totals(block: np.ndarray) -> np.ndarray:
    """Each row's sum, as a column. On short rows this is several times as quick as `sum`."""
    return block @ np.ones((block.shape[1], 1), block.dtype)

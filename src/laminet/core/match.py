"""Which community of one fit is which community of another."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def similarities(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine between each pair of communities, over the nodes that both fits place."""
    both = ~(np.isnan(first[:, 0]) | np.isnan(second[:, 0]))
    first, second = first[both], second[both]
    lengths = np.outer(np.linalg.norm(first, axis=0), np.linalg.norm(second, axis=0))
    return first.T @ second / np.maximum(lengths, 1e-30)


def match_communities(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns of `first`, in order, and the column of `second` that matches each.

    Rows are the same nodes. Where the numbers of columns differ, some stay unmatched.
    """
    return linear_sum_assignment(similarities(first, second), maximize=True)

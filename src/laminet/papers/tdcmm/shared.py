"""TDCMM's shared subspace: the leading eigenvectors of the mean of the networks' projectors.

That mean is WWᵀ/M for the stacked bases W, and is never formed.
"""

from collections.abc import Sequence

import numpy as np

from laminet.linalg.eigen import left_singular_vectors

SOLVERS = ("auto", "exact", "sketch")
_SKETCHES, _POWER_STEPS = 10, 2


def shared_subspace(
    bases: Sequence[np.ndarray], n_shared: int, solver: str = "auto", seed: int = 0
) -> np.ndarray:
    """An orthonormal basis, found exactly, by random projection, or by whichever is cheaper."""
    stacked = np.hstack(bases)
    exact_cost, sketch_cost = min(stacked.shape), 4 * _SKETCHES * _sketch_width(n_shared)
    if n_shared == 0 or solver == "exact" or (solver == "auto" and exact_cost <= sketch_cost):
        return left_singular_vectors(stacked, n_shared)
    return _two_step_projection(stacked, n_shared, np.random.default_rng(seed))


def _sketch_width(n_shared: int) -> int:
    """The least width that the paper's Theorem 1 allows."""
    return max(2 * n_shared, n_shared + 8 * _POWER_STEPS - 1)


def _two_step_projection(W: np.ndarray, n_shared: int, rng: np.random.Generator) -> np.ndarray:
    """Section 3.1: average the subspaces of several sketches, then take power steps on that."""

    def sketch(factor: np.ndarray, width: int, steps: int) -> np.ndarray:
        block = rng.standard_normal((len(factor), width))
        for _ in range(steps):
            block = factor @ (factor.T @ block)
        return left_singular_vectors(block, n_shared)

    sketches = np.hstack([sketch(W, _sketch_width(n_shared), 1) for _ in range(_SKETCHES)])
    return sketch(sketches, max(2 * n_shared, n_shared + 7), _POWER_STEPS)


def overlap(basis: np.ndarray, shared: np.ndarray) -> float:
    """tr(ΞΞᵀSSᵀ): how many of the shared dimensions lie in a network's subspace."""
    return float(np.sum((basis.T @ shared) ** 2))

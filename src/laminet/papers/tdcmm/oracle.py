"""Oracle TDCMM (Algorithms 1 and 2): the target's subspace is a shared part and a private one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from laminet.linalg.eigen import eigenpairs_within, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Operator, deflated
from laminet.papers.tdcmm.shared import shared_subspace


@dataclass(frozen=True, eq=False)
class Subspaces:
    """Orthonormal bases of the two parts, and the target's eigenpairs inside their sum."""

    shared: np.ndarray
    private: np.ndarray
    pairs: Eigenpairs


def oracle(
    target: Operator,
    bases: Sequence[np.ndarray],
    n_communities: int,
    n_shared: int,
    solver: str = "auto",
    seed: int = 0,
) -> Subspaces:
    """Pool `bases`, the leading eigenvectors of the target (first) and of each useful source."""
    shared = shared_subspace(bases, n_shared, solver, seed)
    return fine_tune(target, shared, n_communities, seed, start=bases[0])


def fine_tune(
    target: Operator,
    shared: np.ndarray,
    n_communities: int,
    seed: int = 0,
    start: np.ndarray | None = None,
) -> Subspaces:
    """Add the target's private part to a shared subspace.

    Algorithm 2 as printed hands Mixed-SCORE this basis with no eigenvalues. It needs eigenpairs, so
    the target is first diagonalised inside the combined subspace.
    """
    n_private = n_communities - shared.shape[1]
    found = top_eigenpairs(deflated(target, shared), n_private, seed=seed, start=start).vectors
    private = np.linalg.qr(np.hstack([shared, found])).Q[:, shared.shape[1] :]
    return Subspaces(shared, private, eigenpairs_within(target, np.hstack([shared, private])))

"""TDCMM from end to end, as its paper gives it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from laminet.core.completion import completed, layer_eigenpairs
from laminet.core.dcmm import Dcmm
from laminet.linalg.operators import Eigenpairs
from laminet.network.components import components, joint_components, largest
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.mixed_score import mixed_score
from laminet.papers.tdcmm.non_oracle import Pool, TauTrials, select_sources, try_taus
from laminet.papers.tdcmm.oracle import Subspaces, oracle
from laminet.papers.tdcmm.shared import overlap
from laminet.progress import stage

# A source is a layer, or only its leading eigenpairs where its edges cannot be shared.
Source = Layer | Eigenpairs


@dataclass(frozen=True, eq=False)
class Tdcmm:
    """The fitted target. A source's score is the share of the shared subspace within its own."""

    model: Dcmm
    subspaces: Subspaces
    scores: np.ndarray
    used: np.ndarray
    tau_trials: TauTrials | None


def leading_bases(networks: Stack[Source], ranks: Sequence[int], seed: int) -> list[np.ndarray]:
    """Each network's leading eigenvectors: all that TDCMM needs of a source."""
    stage("Decomposing layers")
    return [pairs.vectors for pairs in networks.map(layer_eigenpairs, ranks, seed=seed)]


def tdcmm(
    target: Layer,
    sources: Stack[Source],
    bases: Sequence[np.ndarray],
    n_communities: int,
    n_shared: int,
    *,
    select: bool,
    solver: str = "auto",
    seed: int = 0,
) -> Tdcmm:
    """The non-oracle method if `select`, else the oracle one. `bases` has the target's first."""
    used = np.array([basis.size > 0 and n_shared > 0 for basis in bases[1:]], bool)
    trials = None
    if select and used.any():
        stage("Choosing sources")
        trials = try_taus(target, bases, n_communities, n_shared, seed)
        used &= select_sources(Pool(bases, n_shared), trials.best)
    stage("Fitting the target")
    pooled = [basis for basis, keep in zip(bases, [True, *used], strict=True) if keep]
    whole = completed(target, n_communities, seed)
    subspaces = oracle(whole, pooled, n_communities, n_shared, solver, seed)
    # Ratios to the leading vector mean nothing outside the component on which it lives.
    connected = largest(joint_components(components(target), sources.select(np.flatnonzero(used))))
    scores = np.array([overlap(basis, subspaces.shared) / max(n_shared, 1) for basis in bases[1:]])
    return Tdcmm(mixed_score(subspaces.pairs, seed, connected), subspaces, scores, used, trials)

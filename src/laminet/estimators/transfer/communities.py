"""The DCMM part of a transfer, and its number of communities."""

from dataclasses import replace

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.errors import check_count
from laminet.estimators.memberships.operators import fit_operator
from laminet.estimators.transfer.blend import Fits, Weights
from laminet.estimators.transfer.estimator import Transfer
from laminet.estimators.transfer.expectation import Expectation, combined
from laminet.estimators.transfer.pooled import with_degrees
from laminet.estimators.transfer.sources import weighted_sum
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import top_eigenpairs, with_fixed_signs
from laminet.linalg.operators import Implicit, Operator
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source

# The share of a direction that the sources must span for it to be called shared.
_SHARED = 0.8


def community_weights(fit: Transfer) -> Weights:
    """The blend whose communities are reported: the predictive one, leaning on the long run.

    The sources that predict single edges best are the nearest in time, and share the target's
    accidents. So the less of the target they explain, the more goes to all relevant sources alike.
    """
    fits, edges, features = fit.trial.weights.fits, fit.trial.weights.edges, fit.borrowed.features
    if not edges.any():
        return fit.trial.weights
    lean = fit.trial.unexplained
    edges = (1 - lean) * edges + lean * (features.weights * edges.sum() if features else edges)
    # The target still counts at least as much as its best source.
    own = max((fits.borrowed + fits.alone) * (1 - lean * edges.sum()), edges.max())
    total = own + fits.pooled + edges.sum()
    return Weights(Fits(own / total, 0.0, fits.pooled / total), edges / total)


def community_operator(fit: Transfer, sources: Stack[Source]) -> Operator:
    weights = community_weights(fit)
    smooth = combined(list(zip(weights.fits, fit.borrowed.fits, strict=True)))
    if not weights.edges.any():
        return smooth
    edges = weighted_sum(sources, weights.edges * fit.ratios)
    return Implicit(smooth.shape[0], lambda block: smooth @ block + edges @ block)


def source_shares(fit: Transfer) -> np.ndarray:
    """Each source's share in the communities, through the smooth fits and through its edges."""
    weights, borrowed = community_weights(fit), fit.borrowed
    if borrowed.features is None or not borrowed.lends_communities:
        return weights.edges
    lent = weights.fits.pooled + weights.fits.borrowed * borrowed.structure.explained
    return weights.edges + lent * borrowed.features.weights


def checked_rank(count: int, has_edge: np.ndarray) -> int:
    most = int(has_edge.sum())
    return check_count(count, "The number of communities", 1, most, "the nodes that have an edge")


def dcmm_part(fit: Transfer, operator: Operator, n_communities: int, seed: int) -> Dcmm:
    checked_rank(n_communities, fit.evident)
    degrees = fit.borrowed.prior.degrees * fit.evident
    model = fit_operator(operator, n_communities, counts=degrees, seed=seed)
    if not fit.trial.weights.edges.any():
        return model
    # The operator's degrees are partly the sources', and θ must give the target's.
    scales = with_degrees(Expectation.of(model).smooth, degrees, fit.exposure)
    return replace(model, degrees=model.degrees * scales)


def subspaces(fit: Transfer) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal bases of the fit's directions that the sources span, and of the others."""
    own = orthonormal(fit.borrowed.structure.fit.vectors * fit.evident[:, None])
    if fit.borrowed.features is None:
        return own[:, :0], own
    offered = fit.borrowed.prior.shapes * (fit.borrowed.prior.degrees * fit.evident)[:, None]
    if not fit.borrowed.lends_communities:
        offered = fit.borrowed.features.positions[:, :1]
    overlap = own.T @ orthonormal(offered)
    cosines = top_eigenpairs(overlap @ overlap.T, len(overlap))
    basis, n_shared = with_fixed_signs(own @ cosines.vectors), np.sum(cosines.values > _SHARED)
    return basis[:, :n_shared], basis[:, n_shared:]

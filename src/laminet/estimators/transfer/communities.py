"""The DCMM part of a transfer, and the sources' shares in it."""

from dataclasses import replace

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.normalise import regularised
from laminet.errors import check_count
from laminet.estimators.memberships.operators import fit_operator
from laminet.estimators.transfer.blend import Fits, Weights
from laminet.estimators.transfer.degrees import scales_for_degrees
from laminet.estimators.transfer.target import Target
from laminet.estimators.transfer.transferred import Transferred
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import top_eigenpairs, with_fixed_signs
from laminet.linalg.operators import Operator

# The share of a direction that the sources must span for it to be called shared.
_SHARED = 0.8


def community_weights(fit: Transferred) -> Weights:
    """The blend whose communities are reported: the predictive one, leaning on the long run.

    The sources that predict single edges best are the nearest in time, and share the target's
    accidents. So the less of the target they explain, the more goes to all relevant sources alike.
    """
    if not fit.edges_persist:
        return fit.validation.weights
    fits, edges = fit.validation.weights.fits, fit.validation.weights.edges
    lean, features = fit.validation.unexplained, fit.low_rank.features
    edges = (1 - lean) * edges + lean * (features.weights * edges.sum() if features else edges)
    # The target still counts at least as much as its best source.
    own = max((fits.borrowed + fits.alone) * (1 - lean * edges.sum()), edges.max())
    total = own + fits.pooled + edges.sum()
    return Weights(Fits(own / total, 0.0, fits.pooled / total), edges / total)


def source_columns(fit: Transferred) -> dict[str, np.ndarray]:
    """A source's `weight` in the communities comes through its edges and the low-rank fits."""
    weights, low_rank = community_weights(fit), fit.low_rank
    shares, edges, features = weights.edges, fit.validation.weights.edges, low_rank.features
    if features and low_rank.borrows_communities:
        lent = weights.fits.pooled + weights.fits.borrowed * low_rank.structure.explained
        shares = shares + lent * features.weights
    scores = features.scores if features else np.zeros(len(edges))
    return {"score": scores, "weight": shares, "edge_weight": edges, "used": shares + edges > 0}


def checked_rank(count: int, has_edge: np.ndarray) -> int:
    most = int(has_edge.sum())
    return check_count(count, "The number of communities", 1, most, "the nodes that have an edge")


def dcmm_part(fit: Transferred, n_communities: int, seed: int) -> Dcmm:
    target, operator, degrees = fit.target, fit.operator(community_weights(fit)), fit.degrees
    members = target.members(checked_rank(n_communities, target.evident))
    model = fit_operator(operator, n_communities, counts=degrees * members, seed=seed)
    model = extended(model, operator, target)
    scales = target.scales(degrees)
    if fit.edges_persist:
        # The operator's degrees are partly the sources', and θ must give the target's.
        scales *= scales_for_degrees(model.factors, degrees, target.observed.exposure)
    return replace(model, degrees=model.degrees * scales)


def extended(model: Dcmm, operator: Operator, target: Target) -> Dcmm:
    """The model with the other evident nodes placed in its communities, which they do not move.

    ΘΠ is regressed on each fitted node's ties to the communities, and predicted from the others'
    (a Nyström extension). A node with no such tie is taken for an average one.
    """
    fitted = ~np.isnan(model.memberships[:, 0])
    others, loadings = target.evident & ~fitted, model.loadings
    if not others.any():
        return model
    roots = regularised(model.degrees)[:, None] ** -0.5
    ties = operator @ (loadings * roots**2)
    slopes = np.linalg.lstsq((ties * roots)[fitted], (loadings * roots)[fitted])[0]
    found = np.maximum(ties[others] @ slopes, 0)
    found[~found.any(axis=1)] = loadings[fitted].mean(axis=0)
    memberships, degrees = model.memberships.copy(), model.degrees.copy()
    degrees[others] = found.sum(axis=1)
    memberships[others] = ratio(found, degrees[others, None])
    return Dcmm(memberships, degrees, model.connectivity)


def subspaces(fit: Transferred) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal bases of the fit's directions that the sources span, and of the others."""
    low_rank, evident = fit.low_rank, fit.target.evident[:, None]
    own = orthonormal(low_rank.fits.borrowed.left * evident)
    if low_rank.features is None:
        return own[:, :0], own
    offered = low_rank.prior.shapes * fit.degrees[:, None]
    if not low_rank.borrows_communities:
        offered = low_rank.features.positions[:, :1]
    overlap = own.T @ orthonormal(offered)
    cosines = top_eigenpairs(overlap @ overlap.T, len(overlap))
    basis, n_shared = with_fixed_signs(own @ cosines.vectors), np.sum(cosines.values > _SHARED)
    return basis[:, :n_shared], basis[:, n_shared:]

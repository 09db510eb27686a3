"""The target's low-rank fit, by message passing with the sources' features as the prior."""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.core.guided import row_noise, shown_within, shrunk_values, unexplained
from laminet.core.normalise import degree_scales, row_squares
from laminet.core.observed import Observed
from laminet.core.posterior.confidence import membership_steps, membership_variances
from laminet.core.posterior.feature_prior import Errors, FeaturePrior, Positions
from laminet.core.posterior.passing import Measurement, measure, pass_messages
from laminet.estimators.transfer.degrees import Prior
from laminet.linalg.arithmetic import ratio
from laminet.linalg.bases import orthonormal
from laminet.linalg.eigen import THOROUGH, top_eigenpairs
from laminet.linalg.operators import Eigenpairs, Implicit, deflated, scaled


@dataclass(frozen=True, eq=False)
class Structure:
    """The fit, whose vectors are node positions and not orthonormal, and what the features gave."""

    fit: Eigenpairs
    energy: np.ndarray
    explained: float
    errors: Errors
    dispersion: float

    def variances(self, model: Dcmm) -> np.ndarray:
        """The posterior variance of each membership of a DCMM that was read from this fit."""
        scales = np.sqrt(ratio(1.0, model.degrees))[:, None]
        to_loadings = np.linalg.lstsq(self.fit.vectors * scales, model.loadings * scales)[0]
        errors = self.errors.mapped(to_loadings)
        smooth = membership_variances(model, errors.spreads, errors.axes)
        return smooth + membership_steps(model, errors.jumps) ** 2


def fit_structure(
    target: Observed, prior: Prior, rank: int, seed: int, n_sharp: int = 1
) -> Structure:
    """Linear rounds until the fit settles, and then `n_sharp` that bring it into the simplex."""
    features = prior.shapes * prior.degrees[:, None]
    linear = FeaturePrior(target, features, prior.noise, prior.known)
    found = pass_messages(target, linear, measure(target, _start(linear, rank, seed)))
    for _ in range(n_sharp):
        found = pass_messages(target, replace(linear, seed=seed), found, 1)
        # Along a direction with little signal, a second round would feed on the first.
        if not _is_detectable(found):
            break
    belief = found.belief
    inner = top_eigenpairs(belief.model.core, belief.model.rank)
    fit = Eigenpairs(inner.values, belief.model.left @ inner.vectors)
    return Structure(
        fit, belief.energy, belief.explained, belief.errors.mapped(inner.vectors), found.dispersion
    )


def _is_detectable(found: Measurement[Positions]) -> bool:
    """Whether each squared eigenvalue exceeds the noise of a row (Baik, Ben Arous and Péché)."""
    weakest = np.abs(np.linalg.eigvalsh(found.belief.model.core)).min()
    return bool(weakest**2 * found.row_precision >= 1)


def _start(prior: FeaturePrior, rank: int, seed: int) -> Positions:
    """The features' directions that the layer shows, and its own eigenvectors for the rest."""
    target, degrees = prior.observed, prior.features[:, 0]
    exposure, weights = target.exposure, degree_scales(degrees) ** 2
    scales = np.sqrt(ratio(weights, exposure))
    operator, to_positions = scaled(target.layer, scales), (scales / weights)[:, None]
    squares = ratio(row_squares(target.layer, np.sqrt(weights)), exposure * exposure.max())
    guide = orthonormal(prior.features * np.sqrt(weights * exposure)[:, None])
    shown = shown_within(operator, guide, squares).top(rank)
    model = Factors.symmetric(shown.vectors * to_positions, shown.values)
    misfit = Implicit(
        len(scales), lambda block: target.layer @ block - target.mask.visible_product(model, block)
    )
    left = unexplained(shown, squares)
    # A faint direction is often a chance overlap with a private one, and must not displace it.
    n_firm = max(np.sum(shown.values**2 > left.mean()), 1)
    rest = deflated(scaled(misfit, scales), shown.vectors)
    own = top_eigenpairs(rest, rank - n_firm, seed=seed, tolerance=THOROUGH)
    variances = unexplained(own, left)
    shrunk, steepest = shrunk_values(own, variances), row_noise(variances) ** -0.5
    slopes = ratio(2 * np.sign(own.values), np.abs(own.values + shrunk))
    slopes = np.append(0 * shown.values, np.clip(slopes, -steepest, steepest))
    values = np.append(shown.values, shrunk)
    best = np.argsort(-np.abs(values), kind="stable")[:rank]
    positions = np.hstack([shown.vectors, own.vectors])[:, best] * to_positions
    return Positions(
        Factors.symmetric(positions, values[best]),
        weights,
        degrees,
        slopes=scales**2,
        responses=positions * weights[:, None] * slopes[best],
        offsets=positions[:, :0],
        freedom=0.0,
        departures=1.0 * ~prior.known,
        errors=Errors(positions[:, :0], np.zeros((0, len(best))), 0 * positions),
        energy=np.zeros(0),
        explained=0.0,
    )

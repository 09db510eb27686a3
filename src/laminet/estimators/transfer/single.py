"""Where no source lends communities, the single-network estimate has a say."""

from dataclasses import replace

import numpy as np

from laminet.errors import LaminetError
from laminet.estimators.memberships.layers import fit_layer
from laminet.estimators.memberships.operators import Estimate
from laminet.estimators.transfer.blend import Fits
from laminet.estimators.transfer.estimator import Transfer
from laminet.estimators.transfer.expectation import Expectation, combined
from laminet.estimators.transfer.pooled import degrees_in, with_degrees
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer


def single_estimate(fit: Transfer, target: Layer, rank: int, seed: int) -> Estimate | None:
    """What `fit_memberships` gives, or None where it has nothing to add.

    It keeps communities that are within the noise, so it must have found some that are not.
    """
    if fit.borrowed.lends_communities or fit.trial.weights.edges.any():
        return None
    try:
        found = fit_layer(target, rank, seed)
    except LaminetError:
        return None
    return found if (found.n_clear or 0) >= min(rank, 2) else None


def suffices(single: Estimate, fit: Transfer) -> bool:
    """Whether it finds every community, places every node, and has no degrees to gain."""
    is_whole = single.n_clear == len(single.model.connectivity)
    places_all = not np.isnan(single.model.memberships[fit.evident]).any()
    return is_whole and places_all and not fit.gains_degrees


def averaged(fit: Transfer, single: Estimate | None) -> Transfer:
    """The mean of the two estimates, both with the borrowed degrees, which beats either."""
    if single is None:
        return fit
    own, other = fit.expectation.smooth, Expectation.of(single.model).smooth
    degrees = np.maximum(degrees_in(own, fit.exposure), 0)
    scales = with_degrees(other, degrees, fit.exposure)
    mean = combined([(0.5, own), (0.5, Eigenpairs(other.values, other.vectors * scales[:, None]))])
    return replace(
        fit,
        expectation=replace(fit.expectation, smooth=mean),
        borrowed=replace(fit.borrowed, fits=Fits(mean, mean, mean)),
    )

"""The default estimate of a DCMM from a symmetric operator: posterior means on a noisy simplex."""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.coverage import restricted
from laminet.core.dcmm import Dcmm
from laminet.core.observed import Observed
from laminet.core.posterior.cone import EXTRA_VECTORS, section
from laminet.core.posterior.parameters import affinities, dcmm_of
from laminet.core.posterior.passing import MOST_ROUNDS, measure, pass_messages
from laminet.core.posterior.simplex_prior import SimplexPrior, neighbour_means
from laminet.core.saturation import without_saturation
from laminet.core.spectrum import Spectrum, regularised_spectrum, row_sums
from laminet.linalg.operators import Eigenpairs, Operator

_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Estimate:
    """A DCMM, with the posterior variance of each membership.

    `n_clear` is how many of its communities stand out from the noise, where that is known.
    """

    model: Dcmm
    variances: np.ndarray
    n_clear: int | None = None


def fit_operator(
    operator: Operator, n_communities: int, *, counts: np.ndarray | None = None, seed: int = 0
) -> Dcmm:
    """A DCMM for a mostly non-negative operator: a layer, a mean of layers or an estimate of H.

    The noise is read from what the leading eigenpairs leave. An estimate that is already smooth
    leaves nothing, so give `counts`, the edges behind each row, up to a common factor. Rows that
    sum to nothing, or have no count, get NaN memberships and degree 0. At least K must remain.
    """
    kept = row_sums(operator) > 0 if counts is None else counts > 0
    operator = restricted(operator, kept)
    spectrum = spectrum_for(operator, n_communities, seed)
    counts = None if counts is None else counts[kept]
    return placed(estimate(spectrum, n_communities, seed, counts=counts), kept).model


def fit_embedding(
    vectors: np.ndarray,
    values: np.ndarray,
    n_communities: int,
    *,
    counts: np.ndarray,
    seed: int = 0,
) -> Dcmm:
    """`fit_operator` for X diag(values) Xᵀ. The columns of X need not be orthonormal."""
    counts = np.where(vectors.any(axis=1), counts, 0)
    return fit_operator(Eigenpairs(values, vectors), n_communities, counts=counts, seed=seed)


def spectrum_for(operator: Operator, n_communities: int, seed: int) -> Spectrum:
    """At least K eigenpairs, if possible without those that come from saturated hubs."""
    count = n_communities + EXTRA_VECTORS if n_communities > 1 else 1
    for factor in (1, 2):
        spectrum = regularised_spectrum(operator, factor * count, seed, n_communities)
        cleared = without_saturation(spectrum)
        if len(cleared.values) > n_communities or len(cleared.values) == count:
            return cleared
    return spectrum


def placed(fit: Estimate, kept: np.ndarray) -> Estimate:
    """The estimate among all nodes, where those not in `kept` have no evidence."""
    variances = np.full((len(kept), fit.variances.shape[1]), np.nan)
    variances[kept] = fit.variances
    return Estimate(fit.model.among(kept), variances, fit.n_clear)


def estimate(
    spectrum: Spectrum,
    n_communities: int,
    seed: int,
    *,
    observed: Observed | None = None,
    counts: np.ndarray | None = None,
) -> Estimate:
    """The fit, given `spectrum_for` an operator in which every row holds something. If that is an
    `observed` layer, messages are passed on it."""
    degrees = spectrum.degrees
    dispersion = spectrum.dispersion(n_communities) if counts is None else 0.0
    if n_communities == 1:
        shares = np.ones((len(degrees), 1))
        return Estimate(dcmm_of(shares, np.ones((1, 1)), degrees, dispersion), 0 * shares)
    n_clear = min(max(spectrum.n_signals(n_communities), 1), n_communities)
    cone = section(spectrum, n_communities, seed)
    exposure = np.ones(len(degrees)) if observed is None else observed.exposure
    noise = (dispersion / degrees if counts is None else 1 / counts) + 1e-12
    prior = SimplexPrior(exposure, inflate=counts is not None)
    final = replace(prior, free=True)
    if observed is None:
        belief = final.first(cone, noise)
        blocks = belief.model.core * degrees.sum()
    else:
        # Rounds would sharpen a vector of noise, but only they can fill gaps from communities.
        n_rounds = MOST_ROUNDS if observed.mask.has_gaps else _ROUNDS * (n_clear == n_communities)
        found = measure(observed, (prior if n_rounds else final).first(cone, noise))
        if n_rounds:
            found = pass_messages(observed, prior, found, n_rounds - 1)
            found = pass_messages(observed, final, found, 1)
        belief, (degrees, around) = found.belief, neighbour_means(found)
        means, variances = belief.posterior.means, belief.posterior.variances
        blocks = affinities(means, variances, around, degrees * exposure)
        degrees *= degrees.sum() / (degrees @ exposure)
    shares = belief.posterior.estimates()
    model = dcmm_of(shares, blocks, degrees, dispersion)
    variances = belief.posterior.variances * _stretch(shares, model.memberships) ** 2
    return Estimate(model, variances, n_clear)


def _stretch(shares: np.ndarray, memberships: np.ndarray) -> np.ndarray:
    """The slope of each membership in its share."""
    return (memberships * (1 - memberships) + 1e-3) / (shares * (1 - shares) + 1e-3)

"""The default estimate of a DCMM from a symmetric operator: posterior means on a noisy simplex."""

from dataclasses import dataclass

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.core.observed import Observed
from laminet.core.posterior.cone import EXTRA_VECTORS, section
from laminet.core.posterior.confidence import confidence, edge_support, subspace_stability
from laminet.core.posterior.parameters import affinities, dcmm_of
from laminet.core.posterior.passing import MOST_ROUNDS, measure, pass_messages
from laminet.core.posterior.simplex_prior import SimplexPrior, neighbour_means
from laminet.core.restriction import restricted
from laminet.core.saturation import without_saturation
from laminet.core.spectrum import Spectrum, regularised_spectrum, row_sums
from laminet.linalg.operators import Eigenpairs, Operator

_ROUNDS = 2  # before the last


@dataclass(frozen=True, eq=False)
class Estimate:
    """A DCMM, with the variance of each membership and the `confidence` of each node's label.

    `n_clear` is how many of its communities stand out from the noise, where that is known.
    """

    model: Dcmm
    variances: np.ndarray
    confidence: np.ndarray
    n_clear: int | None = None

    def among(self, kept: np.ndarray) -> "Estimate":
        """The estimate of the nodes marked in `kept`, with no evidence for the other nodes."""
        spread = np.full((len(kept), self.variances.shape[1] + 1), np.nan)
        spread[kept] = np.column_stack([self.variances, self.confidence])
        return Estimate(self.model.among(kept), spread[:, :-1], spread[:, -1], self.n_clear)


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
    dispersion = spectrum.dispersion(n_communities) if counts is None else 0.0
    if n_communities == 1:
        return _undivided(spectrum, dispersion).model.among(kept)
    noise = dispersion / spectrum.degrees if counts is None else 1 / counts[kept]
    prior = SimplexPrior(np.ones(len(noise)), free=True, inflate=counts is not None)
    belief = prior.first(section(spectrum, n_communities, seed), noise)
    blocks = belief.model.core * belief.degrees.sum()
    return dcmm_of(belief.posterior.estimates(), blocks, belief.degrees, dispersion).among(kept)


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


def estimate(observed: Observed, spectrum: Spectrum, n_communities: int, seed: int) -> Estimate:
    """The fit to a layer in which every node has an edge, from its `spectrum_for`."""
    dispersion, exposure = spectrum.dispersion(n_communities), observed.exposure
    if n_communities == 1:
        return _undivided(spectrum, dispersion)
    n_clear = min(max(spectrum.n_signals(n_communities), 1), n_communities)
    cone, noise = section(spectrum, n_communities, seed), dispersion / spectrum.degrees
    prior, final = SimplexPrior(exposure), SimplexPrior(exposure, free=True)
    # Rounds bring out a faint division among clear ones, but where most are faint they sharpen
    # noise. Gaps need them regardless, since the eigenvectors had them filled by degrees alone.
    if observed.mask.has_gaps or n_clear - 1 > n_communities - n_clear:
        found = measure(observed, prior.first(cone, noise))
        n_rounds = MOST_ROUNDS if observed.mask.has_gaps else _ROUNDS
        found = pass_messages(observed, final, pass_messages(observed, prior, found, n_rounds), 1)
    else:
        found = measure(observed, final.first(cone, noise))

    posterior, (degrees, around) = found.belief.posterior, neighbour_means(found)
    edges, shares = degrees * exposure, posterior.estimates()
    blocks = affinities(posterior.means, posterior.variances, around, edges)
    model = dcmm_of(shares, blocks, degrees * degrees.sum() / edges.sum(), dispersion)
    variances = posterior.variances * _stretch(shares, model.memberships) ** 2
    support = edge_support(posterior.means, blocks, around * edges[:, None], found.dispersion)
    support = support[np.arange(len(edges)), model.memberships.argmax(axis=1)]
    sure = np.minimum(confidence(model.memberships, variances), support)
    pairs = Eigenpairs(spectrum.values, spectrum.vectors)
    sure *= subspace_stability(pairs, spectrum.scales, dispersion, n_communities)
    return Estimate(model, variances, sure, n_clear)


def _undivided(spectrum: Spectrum, dispersion: float) -> Estimate:
    shares = np.ones((len(spectrum.degrees), 1))
    model = dcmm_of(shares, np.ones((1, 1)), spectrum.degrees, dispersion)
    return Estimate(model, 0 * shares, shares[:, 0])


def _stretch(shares: np.ndarray, memberships: np.ndarray) -> np.ndarray:
    """The slope of each membership in its share."""
    return (memberships * (1 - memberships) + 1e-3) / (shares * (1 - shares) + 1e-3)

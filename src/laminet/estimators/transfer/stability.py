"""Whether another draw of the target and its sources would give the same communities."""

import numpy as np

from laminet.core.coverage import restricted
from laminet.core.posterior.cone import EXTRA_VECTORS
from laminet.core.posterior.confidence import subspace_stability
from laminet.core.spectrum import regularised_spectrum, row_sums
from laminet.estimators.transfer.transferred import Transferred
from laminet.linalg.operators import Implicit, Operator


def stability(fit: Transferred, seed: int) -> np.ndarray:
    """The `subspace_stability` of the target, alone or summed with its relevant sources.

    The better of the two counts: a private community is clear only alone, a faint one only summed.
    """
    own, features = fit.target.observed.completed(), fit.low_rank.features
    alone = _of(own, fit, seed)
    if features is None or not (fit.low_rank.borrows_communities or fit.edges_persist):
        return alone
    others = fit.sources.sum(features.weights / features.weights.max())
    pool = Implicit(len(alone), lambda block: own @ block + others @ block)
    return np.maximum(alone, _of(pool, fit, seed))


def _of(operator: Operator, fit: Transferred, seed: int) -> np.ndarray:
    """A node with no edge has the least stability there is, which is a half."""
    kept, found = row_sums(operator) > 0, np.full(operator.shape[0], 0.5)
    spectrum = regularised_spectrum(restricted(operator, kept), fit.rank + EXTRA_VECTORS, seed, 1)
    found[kept] = subspace_stability(spectrum, fit.rank)
    return found

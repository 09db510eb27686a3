"""Whether another draw of the target and its sources would give the same communities."""

import numpy as np

from laminet.core.normalise import degree_scales
from laminet.core.posterior.cone import EXTRA_VECTORS
from laminet.core.posterior.confidence import subspace_stability
from laminet.core.spectrum import row_sums
from laminet.estimators.transfer.transferred import Transferred
from laminet.linalg.eigen import ROUGH, top_eigenpairs
from laminet.linalg.operators import Implicit, Operator, scaled


def stability(fit: Transferred, seed: int) -> np.ndarray:
    """The `subspace_stability` of the target, alone or summed with its relevant sources.

    The better of the two counts: a private community is clear only alone, a faint one only summed.
    """
    low_rank, own = fit.low_rank, fit.target.observed.completed()

    def of(operator: Operator) -> np.ndarray:
        scales = degree_scales(np.maximum(row_sums(operator), 0))
        start = low_rank.fits.borrowed.left * scales[:, None]
        count = min(fit.rank + EXTRA_VECTORS, len(scales))
        pairs = top_eigenpairs(
            scaled(operator, scales), count, seed=seed, tolerance=ROUGH, start=start
        )
        return subspace_stability(pairs, scales, low_rank.structure.dispersion, fit.rank)

    alone, features = of(own), low_rank.features
    # The sum takes several passes over the sources, and can add nothing to certainty.
    is_settled = np.allclose(alone, 1)
    if is_settled or features is None or not (low_rank.borrows_communities or fit.edges_persist):
        return alone
    others = fit.sources.sum(features.weights / features.weights.max())
    return np.maximum(alone, of(Implicit(len(alone), lambda block: own @ block + others @ block)))

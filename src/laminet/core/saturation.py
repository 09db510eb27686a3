"""Eigenvectors that describe the ceiling on a layer's weights, and not its communities.

Where θᵢθⱼ would exceed 1, hubs have fewer edges among themselves than a DCMM expects. The shortfall
shows as weak negative eigenvalues whose vectors sit on those hubs.
"""

from dataclasses import replace

import numpy as np

from laminet.core.spectrum import Spectrum

_CEILING, _ON_HUBS, _WEAK = 0.7, 0.15, 0.75


def without_saturation(spectrum: Spectrum) -> Spectrum:
    """A layer's spectrum less such eigenpairs. The last stays, as it bounds those not computed."""
    values, squares = spectrum.values, spectrum.vectors**2
    kept = np.ones(len(values), bool)
    for at in np.flatnonzero(values[:-1] < 0):
        earlier = np.flatnonzero(kept[:at])
        # The fitted weight between a node and its twin. Hubs that avoid each other have little.
        with_twin = squares[:, [*earlier, at]] @ values[[*earlier, at]] / spectrum.scales**2
        is_weak = -values[at] < _WEAK * np.abs(values[earlier]).min(initial=np.inf)
        kept[at] = not (is_weak and squares[with_twin > _CEILING, at].sum() > _ON_HUBS)
    return replace(spectrum, values=values[kept], vectors=spectrum.vectors[:, kept])

"""The degree-corrected mixed-membership model, H = ΘΠPΠᵀΘ."""

from dataclasses import dataclass

import numpy as np

from laminet.core.factors import Factors
from laminet.core.family import BINARY


@dataclass(frozen=True, eq=False)
class Dcmm:
    """Π, θ and P. A node with no evidence has a row of NaN in Π, and θ = 0."""

    memberships: np.ndarray
    degrees: np.ndarray
    connectivity: np.ndarray

    @property
    def loadings(self) -> np.ndarray:
        """ΘΠ."""
        return self.degrees[:, None] * np.nan_to_num(self.memberships)

    @property
    def factors(self) -> Factors:
        return Factors.symmetric(self.loadings, self.connectivity)

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """H at chosen pairs, cut to [0, 1]."""
        return BINARY.clip(self.factors.entries(rows, columns))

    def dense(self) -> np.ndarray:
        """All of H, with its diagonal, cut to [0, 1]."""
        return BINARY.clip(self.factors.dense())

    def among(self, kept: np.ndarray) -> "Dcmm":
        """This model of the nodes marked in `kept`, with no evidence for the other nodes."""
        memberships = np.full((len(kept), len(self.connectivity)), np.nan)
        degrees = np.zeros(len(kept))
        memberships[kept], degrees[kept] = self.memberships, self.degrees
        return Dcmm(memberships, degrees, self.connectivity)

"""The range and the variance of one entry of a prepared layer."""

from dataclasses import dataclass

import numpy as np

from laminet.network.layer import Layer

# The variance is never taken below this share of a sparse entry's, however close the mean is to 1.
_LEAST_VARIANCE = 0.1


@dataclass(frozen=True)
class Family:
    """Entries lie in [`lowest`, 1], and `unit` is Σw² / Σ|w|: 1 for a binary layer."""

    unit: float = 1.0
    lowest: float = 0.0

    @classmethod
    def of(cls, layer: Layer) -> "Family":
        if layer.weights is None or layer.n_entries == 0:
            return BINARY
        sizes = np.abs(layer.weights)
        unit = np.square(sizes).sum(dtype=np.float64) / sizes.sum(dtype=np.float64)
        return cls(float(unit), -1.0 if layer.weights.min() < 0 else 0.0)

    def clip(self, means: np.ndarray) -> np.ndarray:
        """Fitted means, brought into the range of an entry in place."""
        return np.clip(means, self.lowest, 1, out=means)

    def dispersion(self, means: np.ndarray) -> np.ndarray:
        """Var(A) / |μ| = unit - |μ| for an entry of mean μ, which is 1 - μ if it is binary."""
        return np.maximum(self.unit - np.abs(means), _LEAST_VARIANCE * self.unit)


BINARY = Family()

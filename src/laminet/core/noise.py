"""The one edge of the noise: how large the strongest direction of a random matrix gets."""

import numpy as np

# The Tracy-Widom law for real matrices passes this once in a thousand times.
_TRACY_WIDOM = 3.27


def noise_edge(
    variance: float | np.ndarray, n_rows: float | np.ndarray, n_columns: float | None = None
) -> np.ndarray:
    """What noise of this `variance` in each entry gives the top singular value, but for a fluke.

    Without `n_columns` the matrix is symmetric, and the edge is σ (2√n + t n^(-1/6)). With them
    it is σ (√n + √p + t (1/√n + 1/√p)^(1/3) / 2), as in Johnstone (2001).
    """
    rows = np.sqrt(n_rows)
    if n_columns is None:
        return np.sqrt(variance) * (2 * rows + _TRACY_WIDOM * rows ** (-1 / 3))
    columns = np.sqrt(n_columns)
    return np.sqrt(variance) * (rows + columns + _TRACY_WIDOM * np.cbrt(1 / rows + 1 / columns) / 2)


def without_noise(values: np.ndarray, bulk: float | np.ndarray) -> np.ndarray:
    """The signal s behind each eigenvalue s + bulk²/4s, where noise alone reaches `bulk` = 2σ√n.

    An eigenvalue within the noise gets the strongest signal that could hide there, bulk / 2.
    """
    sizes = np.maximum(np.abs(values), bulk)
    return np.copysign(sizes + np.sqrt(sizes**2 - bulk**2), values) / 2

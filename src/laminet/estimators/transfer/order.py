"""A prior on the sources' weights, for layers whose order means something, as years' does."""

import numpy as np

_RATES = (0, 0.1, 0.2, 0.4, 0.8, 1.6)


def nearness(lags: np.ndarray, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights in proportion to exp(-a |lag|), for the a with which sources best predict each other.

    `lags` are places in the natural order of the layers' names, less the target's; a summary has
    NaN, and gets the mean weight. `table` is pairs, with these `weights`, by sources. The target
    plays no part, and where the order means nothing a is 0.
    """
    placed, found = ~np.isnan(lags), np.ones(len(lags))
    if placed.sum() > 2:
        lags, values = lags[placed], np.nan_to_num(table[:, placed], copy=False)
        gram, apart = (values.T * weights.astype(np.float32)) @ values, np.abs(lags[:, None] - lags)

        def error(rate: float) -> float:
            kernel = _decay(apart, rate) * (apart > 0)
            misses = np.eye(len(lags)) - kernel / kernel.sum(axis=1, keepdims=True)
            return float(np.sum(misses @ gram * misses))

        decay = _decay(np.abs(lags), min(_RATES, key=error))
        found[placed] = decay / decay.mean()
    return found / found.sum()


def _decay(distances: np.ndarray, rate: float) -> np.ndarray:
    """Never quite 0, so that a distant source can still earn a weight."""
    return np.exp(-rate * distances) + 1e-3

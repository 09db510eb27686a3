"""Whether the sources helped, by the squared error on pairs that neither fit nor weights saw."""

from itertools import chain

import numpy as np

from laminet.core.holdout import N_FOLDS, HeldOut
from laminet.results.verdict import Verdict

_Z = 1.96
_NO_ERROR = 1e-12


def judge(
    pairs: HeldOut, alone: np.ndarray, with_sources: np.ndarray, plain: float | None = None
) -> Verdict:
    shares = pairs.weights / pairs.weights.sum()
    before, after = ((each - pairs.values) ** 2 for each in (alone, with_sources))
    # Each fold's pairs train the other folds' fits, which can as much as double the variance.
    inflation = np.sqrt(1 + np.ptp(pairs.folds) / (N_FOLDS - 1))

    def standard_error(terms: np.ndarray) -> float:
        return float(inflation * np.linalg.norm(shares * (terms - shares @ terms)))

    errors = float(shares @ before), float(shares @ after)
    without, with_ = np.array(errors) + _NO_ERROR
    # On the scale of logarithms, where the interval cannot pass 100%.
    reach = _Z * standard_error(before / without - after / with_)
    low, high = (1 - with_ / without * np.exp([reach, -reach])).tolist()
    return Verdict(*errors, standard_error(before - after), (low, high), len(shares), plain)


def plain_error(pairs: HeldOut, judged: np.ndarray, table: np.ndarray, mean: np.ndarray) -> float:
    """The least error of a copy of one source, or of their mean, which fills a copy's gaps."""
    shares, values = pairs.weights * judged / (pairs.weights @ judged), pairs.values
    copies = (np.where(np.isnan(copy), mean, copy) for copy in table.T)
    return min(float(shares @ (each - values) ** 2) for each in chain([mean], copies))

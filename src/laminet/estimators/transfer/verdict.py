"""Whether the sources helped, by the squared error on pairs that neither fit nor weights saw."""

import numpy as np

from laminet.core.holdout import N_FOLDS, HeldOut
from laminet.results.verdict import Verdict

_Z = 1.96
_NO_ERROR = 1e-12


def judge(pairs: HeldOut, alone: np.ndarray, with_sources: np.ndarray) -> Verdict:
    shares = pairs.weights / pairs.weights.sum()
    before, after = ((np.clip(each, 0, 1) - pairs.values) ** 2 for each in (alone, with_sources))
    # Each fold's pairs train the other folds' fits, which can as much as double the variance.
    inflation = np.sqrt(1 + np.ptp(pairs.folds) / (N_FOLDS - 1))

    def standard_error(terms: np.ndarray) -> float:
        return float(inflation * np.linalg.norm(shares * (terms - shares @ terms)))

    errors = float(shares @ before), float(shares @ after)
    without, with_ = np.array(errors) + _NO_ERROR
    # On the scale of logarithms, where the interval cannot pass 100%.
    reach = _Z * standard_error(before / without - after / with_)
    low, high = (1 - with_ / without * np.exp([reach, -reach])).tolist()
    return Verdict(*errors, standard_error(before - after), (low, high), len(shares))

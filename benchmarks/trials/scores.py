"""Scores of labels and predictions. A missing label is a class of its own, and never a match."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

# A true edge that was given probability 0 then costs 28 nats, not infinitely many.
_LEAST_PROBABILITY = 1e-12


def ari(found: Any, truth: Any) -> float:
    return float(adjusted_rand_score(_codes(truth), _codes(found)))


def ami(found: Any, truth: Any) -> float:
    return float(adjusted_mutual_info_score(_codes(truth), _codes(found)))


def relabelled(first: Any, second: Any) -> np.ndarray:
    """Whether each node's label differs, under the best one-to-one matching of labels."""
    before, after = _codes(first), _codes(second)
    placed = (before >= 0) & (after >= 0)
    flows = np.zeros((before.max() + 1, after.max() + 1))
    np.add.at(flows, (before[placed], after[placed]), 1)
    matched = np.zeros(flows.shape, bool)
    matched[linear_sum_assignment(flows, maximize=True)] = True
    return ~(placed & matched[before, after])


def matching_columns(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The column of `found` that best matches each column of `truth`."""
    return linear_sum_assignment(truth.T @ np.nan_to_num(found), maximize=True)[1]


def log_loss(edges: np.ndarray, predicted: np.ndarray) -> float:
    likelihoods = np.where(edges > 0, predicted, 1 - predicted)
    return float(-np.log(np.maximum(likelihoods, _LEAST_PROBABILITY)).mean())


def flags(column: pd.Series, nodes: Any) -> np.ndarray:
    """A column of booleans in the order of `nodes`. A node that it leaves out is not flagged."""
    return column.astype("boolean").reindex(nodes).fillna(False).to_numpy(bool)


def _codes(labels: Any) -> np.ndarray:
    return pd.factorize(pd.Series(labels))[0]

"""Whether a grouping comes back from other layers, or with a neighbouring number of communities.

Everything here works on cores in the pooled basis, so it takes no pass over the data.
"""

from typing import NamedTuple

import numpy as np

from laminet.core.blocks.fitting import MOST_STEPS
from laminet.core.match import match_communities
from laminet.core.resample import subsamples
from laminet.estimators.clustering.affinity import embedding, pooled_scores, split
from laminet.estimators.clustering.contrast import NodeScale
from laminet.estimators.clustering.grouping import best_groups
from laminet.linalg.arithmetic import one_hot, ratio
from laminet.metrics import adjusted_rand

_SAMPLE_SHARE, _LARGEST_SAMPLE = 0.75, 400
# Below this adjusted Rand index with its resamples, a grouping does not recur.
RELATED = 0.5


class Sample(NamedTuple):
    """Some of the layers, and their principal components among themselves."""

    members: np.ndarray
    points: np.ndarray


class Stability(NamedTuple):
    """`kept` is each layer's share of trials in its group, and `agreement` the mean adjusted Rand
    index. `lead_spread` is how much a layer's lead over other groups varies, as a share of
    its score."""

    kept: np.ndarray
    agreement: float
    lead_spread: float


def samples(cores: np.ndarray, scale: NodeScale, n_groups: int) -> list[Sample]:
    """Samples that can be split into `n_groups` or fewer."""
    size = max(min(int(_SAMPLE_SHARE * len(cores)), _LARGEST_SAMPLE), n_groups)
    return [
        Sample(some, embedding(cores[some], scale, n_groups))
        for some in subsamples(len(cores), size)
    ]


def whole(cores: np.ndarray, scale: NodeScale, n_groups: int) -> Sample:
    return Sample(np.arange(len(cores)), embedding(cores, scale, n_groups))


def regrouped(cores: np.ndarray, sample: Sample, n_groups: int, rank: int) -> np.ndarray:
    """Layers by groups: every layer's score in groups found afresh from the sample alone."""
    groups = np.full(len(cores), -1)
    groups[sample.members] = split(sample.points, n_groups)
    for _ in range(MOST_STEPS):
        scores = pooled_scores(cores, groups, [min(rank, cores.shape[1])] * n_groups)
        moved = best_groups(scores[sample.members], groups[sample.members])
        if np.array_equal(moved, groups[sample.members]):
            break
        groups[sample.members] = moved
    return scores


def stability_of(groups: np.ndarray, trials: list[np.ndarray]) -> Stability:
    """Compare groups with the best ones of each table of scores."""
    scores = np.array([_matched(trial, groups) for trial in trials])
    kept = np.mean(scores.argmax(axis=2) == groups, axis=0)
    agreement = np.mean([adjusted_rand(trial.argmax(axis=1), groups) for trial in trials])
    is_own = np.arange(scores.shape[2]) == groups[:, None]
    own, other = scores[:, is_own], np.where(is_own, -np.inf, scores).max(axis=2)
    lead_spread = np.median(ratio((own - other).std(axis=0), own.mean(axis=0)))
    return Stability(kept, float(agreement), float(lead_spread))


def _matched(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    labels = (one_hot(each, scores.shape[1]) for each in (groups, scores.argmax(axis=1)))
    return scores[:, match_communities(*labels)[1]]

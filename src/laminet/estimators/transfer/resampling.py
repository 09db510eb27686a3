"""How far a transfer's memberships move when the target and its sources are resampled."""

import numpy as np

from laminet.core.resample import Uncertainty, noise_share, resampled, uncertainty
from laminet.estimators.transfer.task import Outcome, Task
from laminet.network.layer import Layer
from laminet.papers.tdcmm.method import Source


def transfer_uncertainty(task: Task, outcome: Outcome, n_resamples: int) -> Uncertainty:
    """Sizes and blending weights stay as fitted. A summary has no edges to resample."""
    rank, seed, n_layers = len(outcome.model.connectivity), task.seed, len(task.sources) + 1
    own = _noise_share(task.target, rank, seed)
    shares = task.sources.map(_noise_share, rank=rank, seed=seed)

    def refit(number: int) -> np.ndarray:
        first, *others = range((seed + number) * n_layers, (seed + number + 1) * n_layers)
        sources = task.sources.derive(_resampled, shares, others)
        return outcome.refit(resampled(task.target, own, first), sources).memberships

    return uncertainty(outcome.model.memberships, refit, n_resamples, outcome.variances)


def _noise_share(source: Source, rank: int, seed: int) -> float:
    has_edges = isinstance(source, Layer) and source.n_entries > 0
    return noise_share(source, rank, seed) if isinstance(source, Layer) and has_edges else 0.0


def _resampled(source: Source, share: float, seed: int) -> Source:
    return resampled(source, share, seed) if isinstance(source, Layer) else source

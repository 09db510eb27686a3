"""What every method of transfer is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from laminet.core.dcmm import Dcmm
from laminet.estimators.transfer.verdict import Verdict
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.tdcmm.method import Source
from laminet.results.blend import Blend


@dataclass(frozen=True, eq=False)
class Task:
    """`ranks` has the target's first. None for a size means that the data choose it.

    `lags` has each source's place in the order of the layers, less the target's.
    """

    target: Layer
    sources: Stack[Source]
    lags: np.ndarray
    ranks: Sequence[int] | None
    n_shared: int | None
    seed: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """`refit` fits other data with the same sizes and choices. `sources` has columns by name."""

    model: Dcmm
    confidence: np.ndarray
    present: np.ndarray
    shared: np.ndarray
    private: np.ndarray
    sources: dict[str, np.ndarray]
    refit: Callable[[Layer, Stack[Source]], Dcmm]
    evidence: dict[str, pd.DataFrame] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    blend: Blend | None = None
    verdict: Verdict | None = None
    notes: tuple[str, ...] = ()
    variances: np.ndarray | float = 0.0  # of each membership, where there is a posterior

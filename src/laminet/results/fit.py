"""What every fit carries."""

import platform
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from laminet.version import __version__

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"laminet": __version__, "python": platform.python_version(), **libraries}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FitRecord:
    """Node i was row `node_rows[i]` of the prepared layers, whose weights were seen by `weighting`.

    `digests` identifies each of those layers, in their prepared order. Format 1 had none.
    """

    settings: dict[str, Any]
    evidence: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...]
    node_attributes: pd.DataFrame
    layer_attributes: pd.DataFrame
    weighting: str
    node_rows: np.ndarray
    digests: pd.Series = None
    versions: dict[str, str] = field(default_factory=lambda: dict(_versions()))

"""What `transfer` needs of a source whose edges cannot be shared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class SummaryRecord:
    KIND = "summary"

    name: str
    eigenvalues: np.ndarray
    eigenvectors: pd.DataFrame

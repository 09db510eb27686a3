"""Two fits side by side, and two groups of layers side by side."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonRecord:
    matches: pd.DataFrame
    moves: pd.DataFrame
    flows: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class DifferencesRecord:
    first: int
    second: int
    agreement: float
    nodes: pd.DataFrame
    flows: pd.DataFrame
    blocks: pd.DataFrame
    differ: bool

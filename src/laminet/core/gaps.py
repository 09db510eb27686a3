"""The one rule for the number of communities, from eigenvalues and from a block model's splits.

K is the last clear gap among the eigenvalues that stand above the noise. Without one, it is where
a block model's splits stop abruptly. Real networks often have structure at every scale, and show
neither. K is then only a description: the most modular count for one network, and the effective
number of directions for a group of layers.
"""

from collections.abc import Callable, Iterator
from math import isqrt

import numpy as np
import pandas as pd

from laminet.core.blocks.merging import MergePath
from laminet.linalg.arithmetic import participation_ratio
from laminet.network.limits import MAX_COMMUNITIES

# Smaller communities leave too few pairs from which to measure the noise.
NODES_PER_COMMUNITY = 5
# One lead over the noise is clearly greater than another if it is this many times as large.
CLEAR_GAP = 2.0
_STEPS_BEFORE = 7


def gap_table(values: np.ndarray, bulk: np.ndarray, margins: np.ndarray | float) -> pd.DataFrame:
    """By K: the K-th `eigenvalue`, the most that `noise` would give, and the `gap` to the next.

    Noise ends at `bulk`, give or take a share `margins` of it.
    """
    leads = np.maximum(np.abs(values) / bulk - 1, 0)
    # Many eigenvalues that fade evenly into the noise have no gap there, however close they come.
    steps = np.zeros(len(leads))
    if len(leads) > _STEPS_BEFORE:
        before = np.lib.stride_tricks.sliding_window_view(-np.diff(leads), _STEPS_BEFORE)
        steps[_STEPS_BEFORE:] = np.median(before, axis=1)
    floors = np.maximum(margins, CLEAR_GAP * steps)[:-1]
    gaps = np.append((leads[:-1] + floors) / (leads[1:] + floors), np.nan)
    columns = {"eigenvalue": values, "noise": bulk * (1 + margins), "gap": gaps}
    return pd.DataFrame(columns, pd.RangeIndex(1, len(values) + 1, name="n_communities"))


def signal_gaps(evidence: pd.DataFrame) -> pd.Series:
    """The gap after each K from 2 on whose eigenvalue is above the noise."""
    return evidence["gap"][evidence["eigenvalue"].abs() > evidence["noise"]].loc[2:].dropna()


def n_signals(evidence: pd.DataFrame) -> int:
    """The last K whose eigenvalue is above the noise."""
    return int(max([1, *signal_gaps(evidence).index]))


def clear_scales(evidence: pd.DataFrame) -> list[int]:
    gaps = signal_gaps(evidence)
    return gaps.index[gaps >= CLEAR_GAP].tolist()


def most_communities(n_nodes: int) -> int:
    return min(max(n_nodes // NODES_PER_COMMUNITY, isqrt(n_nodes)), MAX_COMMUNITIES)


def search_widths(n_nodes: int) -> Iterator[int]:
    """How many eigenvalues to compute in turn. Each fills one width of the eigensolver's block."""
    most, width = most_communities(n_nodes) + 1, 8
    while (count := (width - 1) * 4 // 5 + 1) < most:
        yield count
        width *= 2
    yield most


def is_exhausted(evidence: pd.DataFrame, unclear_count: Callable[[], int]) -> bool:
    """Whether more eigenvalues are unlikely to change K.

    So it is once they reach the noise, by a clear gap or with half as many again to spare. So it is
    too once the second half of the table fades with no gap, and lies past the `unclear_count`.
    """
    count, middle = n_signals(evidence), len(evidence) // 2
    leads = evidence["eigenvalue"].abs().to_numpy() - evidence["noise"].iloc[-1]
    if leads[-1] <= 0 and (count in (1, *clear_scales(evidence)) or 1.5 * count < len(evidence)):
        return True
    smooth = leads[middle] / evidence["gap"].iloc[middle:].max()
    is_fading = middle > NODES_PER_COMMUNITY and smooth > np.sqrt(CLEAR_GAP) * leads[-1]
    return bool(is_fading and unclear_count() <= middle)


def clear_count(evidence: pd.DataFrame, splits: Callable[[], MergePath]) -> int | None:
    """`splits` gives the merges of a partition with communities to spare."""
    clear, count = clear_scales(evidence), n_signals(evidence)
    if count in (1, *clear):
        return count
    path = splits()
    if path.upheld() >= count and _stops_abruptly(path):
        return path.upheld()
    return clear[-1] if clear else None


def most_modular(evidence: pd.DataFrame, path: MergePath) -> int:
    """The count with the largest product of its gap and its modularity."""
    gaps = signal_gaps(evidence)
    modularity = pd.Series(np.abs(path.modularity), range(1, len(path.modularity) + 1))
    # Leads that fall as a power of their rank have gaps that fall too, and that trend is no sign.
    trend = (gaps.index / (gaps.index - 1)) ** (np.log(gaps).sum() / np.log(gaps.index[-1]))
    return int((gaps / trend * modularity.reindex(gaps.index, fill_value=0)).idxmax())


def effective_count(evidence: pd.DataFrame) -> int:
    """One more than the participation ratio (Σe)² / Σe² of the energies e above the noise, which is
    K for K equal communities. Unlike modularity, it holds for layers of any signs."""
    energies = np.maximum(evidence["eigenvalue"] ** 2 - evidence["noise"] ** 2, 0).to_numpy()[1:]
    return 1 + round(participation_ratio(energies))


def _stops_abruptly(path: MergePath) -> bool:
    """Whether the last splits that pay do so clearly, and a fifth as many again do not."""
    count = path.upheld()
    last = slice(max(count - 3, 1), count)
    if not 1 < count == path.full_rank() < len(path.gains) / 1.2:
        return False
    return bool(np.median(path.gains[last] / path.costs[last]) >= CLEAR_GAP)

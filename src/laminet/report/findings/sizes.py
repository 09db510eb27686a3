"""Why a number of communities was chosen, in plain words."""

from collections.abc import Sequence

import pandas as pd

from laminet.core.gaps import CLEAR_GAP, clear_scales, n_signals, signal_gaps
from laminet.network.names import listed

_BARELY = 1.15  # times the noise


def size_sentence(evidence: pd.DataFrame, n_communities: int) -> str:
    """From a table of eigenvalues, with their `noise` and `gap`."""
    gaps = signal_gaps(evidence)
    if n_communities == 1:
        return "No division into communities stands out from the noise."
    chosen = f"The data chose {n_communities} communities"
    others = other_scales(clear_scales(evidence), n_communities)
    if n_communities > n_signals(evidence):
        return f"{chosen}: a block model bears out that many, and no more.{others}"
    finer, last = gaps.index[-1] > n_communities, evidence.iloc[n_communities - 1]
    if not finer and abs(last["eigenvalue"]) < _BARELY * last["noise"]:
        ending = ", but not clearly: the last barely stands out from the noise."
    elif gaps[n_communities] < CLEAR_GAP:
        ending = ", but not clearly: the network has structure at many scales."
    else:
        ending = (
            f"; {'weaker divisions lie within them' if finer else 'the rest looks like noise'}."
        )
    return chosen + ending + others


def other_scales(clear: Sequence[int], chosen: int) -> str:
    counts = [count for count in clear if count != chosen]
    return f" It also divides clearly into {listed(counts, 'or')} communities." if counts else ""

"""What pivot tables and people leave in a matrix: totals, and empty cells in place of zeros."""

import re

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

_TOTAL = re.compile(r"all|sum|(grand )?totals?", re.IGNORECASE)
_ROUNDING = 0.01
# Up to this share of empty pairs, a weighted matrix is taken to be full but for what is missing.
MOST_MISSING = 0.2


def ends_in_totals(matrix: csr_array, nodes: pd.Index) -> bool:
    """Whether the last row and column add up the others, and are named so or end in the sum."""
    if len(nodes) < 3 or not (_TOTAL.fullmatch(str(nodes[-1])) or _ends_in_sum(matrix)):
        return False
    cells = matrix.copy()
    cells.data = np.nan_to_num(cells.data)
    return all(
        np.allclose(own[:-1, :-1].sum(axis=0), own[[-1], :-1].toarray(), rtol=_ROUNDING)
        for own in (cells, csr_array(cells.T))
    )


def _ends_in_sum(matrix: csr_array) -> bool:
    corner, whole = matrix[-1, -1], np.nansum(matrix.data)
    return len(matrix.indptr) > 4 and corner > 1 and bool(np.isclose(4 * corner, whole, _ROUNDING))


def empty_share(matrix: csr_array) -> float | None:
    """The share of pairs whose cells are empty, which are NaN here, or None if there is none.

    Past `MOST_MISSING`, empty cells are the matrix's way to say "no edge". The share is 1 if
    every weight is 1, and minus infinity if the matrix has another way to say it.
    """
    if np.isnan(matrix.data).sum() == np.isnan(matrix.diagonal()).sum():
        return None
    cells = matrix.toarray()
    np.fill_diagonal(cells, np.nan)
    is_filled = ~np.isnan(cells)
    weights = cells[is_filled]
    is_filled |= is_filled.T
    if is_filled.sum() == len(cells) * (len(cells) - 1):  # one triangle holds them all
        return None
    if not len(weights) or weights.min() <= 0:  # correlations are never simply absent
        return -np.inf
    if (weights == 1).all():
        return 1.0
    # A node with no value at all is as likely a region that a scan missed.
    n_seen = is_filled.any(axis=0).sum()
    return 1 - is_filled.sum() / (n_seen * (n_seen - 1))

"""Counts of paths of length 2 and 3 between chosen pairs, at a bounded cost for each pair.

A step from i to k counts Aᵢₖ / √(dᵢdₖ), with regularised degrees, so a path through a hub counts
for little. A large network keeps only each node's heaviest steps.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from laminet.core.normalise import degree_scales
from laminet.network.layer import Layer

# Up to this many nodes, all paths are counted, by dense products.
DENSE_NODES = 1_000
_MOST_STEPS = 64
_CHUNK = 4_000_000  # numbers


@dataclass(frozen=True, eq=False)
class Steps:
    """`ends` is A diag(`scales`): the first step of a path, or its last."""

    degrees: np.ndarray
    scales: np.ndarray
    ends: Any

    @classmethod
    def of(cls, layer: Layer) -> "Steps":
        return cls._scaled(layer.matrix(np.float32), layer.degrees())

    @classmethod
    def signed(cls, matrix: csr_array) -> "Steps":
        """For entries of either sign, where a degree is a sum of squares."""
        return cls._scaled(matrix.astype(np.float32), (matrix * matrix).sum(axis=1))

    @classmethod
    def _scaled(cls, ends: csr_array, degrees: np.ndarray) -> "Steps":
        scales = degree_scales(degrees + 1e-12).astype(np.float32)
        ends.data *= scales[ends.indices]
        is_dense = len(degrees) <= DENSE_NODES
        return cls(degrees, scales, ends.toarray() if is_dense else _heaviest(ends))

    @cached_property
    def middle(self) -> Any:
        """The steps that both of their nodes keep."""
        steps = self.ends * self.scales[:, None]
        return csr_array(steps * (steps.T != 0)) if issparse(steps) else steps

    @cached_property
    def squares(self) -> np.ndarray:
        """The paths of length 2 from each node to itself."""
        return np.asarray((self.ends * self.ends).sum(axis=1))

    def returns(self, last: "Steps") -> np.ndarray:
        """For each node, the paths back to it by a middle step here and a `last` step."""
        return np.asarray((self.middle * last.ends).sum(axis=1))


def paths(
    first: Steps, middle: Steps | None, last: Steps, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Paths from each row to its column, with a step in each of two or three layers."""
    found, n_nodes = np.zeros(len(rows), np.float32), len(first.degrees)
    n_rows, n_columns = (np.count_nonzero(np.bincount(each)) for each in (rows, columns))
    if n_columns < n_rows:
        # The work goes by distinct starts, and a path may be walked from either end.
        return paths(last, middle, first, columns, rows)
    by_row = len(rows) * _MOST_STEPS > int(n_rows) * n_nodes
    is_dense = by_row or n_nodes <= DENSE_NODES
    per_row = n_nodes if is_dense else _MOST_STEPS ** (1 + (middle is not None))
    for chunk in _chunks(rows, max(_CHUNK // per_row, 1), by_row=by_row):
        starts, at = np.unique(rows[chunk], return_inverse=True)
        reached = first.ends[starts] if middle is None else first.ends[starts] @ middle.middle
        if by_row:
            reached = reached.toarray() if issparse(reached) else reached
            found[chunk] = (last.ends @ reached.T)[columns[chunk], at]
        else:
            found[chunk] = (reached[at] * last.ends[columns[chunk]]).sum(axis=1)
    return found


def paths_around(steps: Steps, last: Steps, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Paths with two `steps` and a `last`, less those that use the pair itself among `steps`."""
    counts, direct = paths(steps, steps, last, rows, columns), steps.ends[rows, columns]
    counts -= direct * steps.returns(last)[columns]
    if last is steps:
        twice = direct * steps.middle[columns, rows]
        counts -= steps.ends[columns, rows] * (steps.returns(steps)[rows] - twice)
    return counts


def two_steps_apart(steps: Steps) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The pairs of a large network that have a path of length 2, and their counts, in parts."""
    size, turned = _CHUNK // _MOST_STEPS**2, csr_array(steps.ends.T)
    # A hub is the heaviest step of many nodes, all of which would be two steps apart.
    turned = _heaviest(csr_array(turned * steps.scales))
    turned = csr_array(turned / steps.scales)
    for start in range(0, len(steps.degrees), size):
        counts = (steps.ends[start : start + size] @ turned).tocoo()
        yield np.array([counts.row + start, counts.col]), counts.data


def _chunks(rows: np.ndarray, size: int, *, by_row: bool) -> list[np.ndarray]:
    """Positions in `rows`, in parts of `size` pairs or, `by_row`, of that many distinct rows."""
    order = np.argsort(rows, kind="stable")
    starts = np.flatnonzero(np.diff(rows[order], prepend=-1)) if by_row else np.arange(len(rows))
    return np.split(order, starts[size::size])


def _heaviest(matrix: csr_array) -> csr_array:
    """Each row's entries of largest size, with any that tie, so order plays no part."""
    counts = np.diff(matrix.indptr)
    long = np.flatnonzero(counts > _MOST_STEPS)
    if len(long) == 0:
        return matrix
    rows, least = abs(matrix[long]), np.zeros(len(counts), matrix.dtype)
    order = np.lexsort((-rows.data, np.repeat(long, counts[long])))
    least[long] = rows.data[order[rows.indptr[:-1] + _MOST_STEPS - 1]]
    matrix.data[np.abs(matrix.data) < np.repeat(least, counts)] = 0
    matrix.eliminate_zeros()
    return matrix

"""The most probable pairs that are not edges, found without an n-by-n array.

Nodes are sorted into cells of like positions. The corners of two cells' boxes bound every pair
between them, so only the few pairs of cells that could hold a winner are ever multiplied out. That
is exact for the linear part of a blend. A regression on paths then ranks a shortlist afresh.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from laminet.core.factors import Factors
from laminet.errors import check_count
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.links.paths import DENSE_NODES, two_steps_apart
from laminet.network.layer import Layer, distinct_pairs

MAX_LINKS = 1_000_000
_SMALLEST_CELL, _MOST_CELLS = 256, 2_048
_CHUNK = 1_000_000
# A shortlist has this many times the links asked for, and as many more as the network has nodes.
_SHORTLIST = 10


def missing_links(fit: Expectation, layer: Layer, nodes: pd.Index, count: int) -> pd.DataFrame:
    """The `count` pairs with the highest prediction above 0, among those with no edge in `layer`.

    `observed` says whether the pair was seen to have no edge.
    """
    count = check_count(count, "The number of missing links", 0, MAX_LINKS, "laminet's limit")
    pairs = _shortlist(fit, layer, count)
    predictions = fit.entries(*pairs)
    order = np.argsort(-predictions, kind="stable")[: min(count, np.count_nonzero(predictions))]
    first, second = pairs[:, order]
    return pd.DataFrame(
        {
            "from": nodes[first],
            "to": nodes[second],
            "prediction": predictions[order],
            "observed": layer.is_observed(first, second),
        },
        pd.RangeIndex(1, len(first) + 1, name="rank"),
    )


def _shortlist(fit: Expectation, layer: Layer, count: int) -> np.ndarray:
    """Pairs with no edge: all of a small network's, or the best by the blend and by paths."""
    if fit.covariates is None or count == 0:
        return _by_blend(fit, layer, count)
    if layer.n_nodes <= DENSE_NODES:
        pairs = np.array(np.triu_indices(layer.n_nodes, 1))
        return pairs[:, layer.entries(*pairs) == 0]
    best = _Best(_SHORTLIST * count + layer.n_nodes)
    for pairs, counts in two_steps_apart(fit.covariates.own):
        kept = np.flatnonzero((counts > best.bar) & (pairs[0] != pairs[1]))
        kept = kept[layer.entries(*pairs[:, kept]) == 0]
        best.offer(pairs[:, kept], counts[kept])
    return distinct_pairs(*np.hstack([best.pairs, _by_blend(fit, layer, best.count)])).T


def _by_blend(fit: Expectation, layer: Layer, count: int) -> np.ndarray:
    best, rows, columns = _Best(count), fit.lasting.rows(), fit.lasting.indices
    for start in range(0, len(rows), _CHUNK):
        pairs = np.array([rows[start : start + _CHUNK], columns[start : start + _CHUNK]])
        pairs = pairs[:, layer.entries(*pairs) == 0]
        best.offer(pairs, fit.scores(*pairs))
    for pairs in _smooth_candidates(fit.smooth, best):
        lasting = fit.lasting.entries(*pairs) + fit.lasting.entries(*pairs[::-1])
        pairs = pairs[:, (layer.entries(*pairs) == 0) & (lasting == 0)]
        best.offer(pairs, fit.scores(*pairs))
    return best.pairs


class _Best:
    """The highest scores so far, and the bar that a further one must clear."""

    def __init__(self, count: int) -> None:
        self.count, self.bar = count, 0.0 if count else np.inf
        self.pairs, self.scores = np.zeros((2, 0), np.intp), np.zeros(0)

    def offer(self, pairs: np.ndarray, scores: np.ndarray) -> None:
        pairs = np.hstack([self.pairs, np.sort(pairs[:, scores > self.bar], axis=0)])
        scores = np.append(self.scores, scores[scores > self.bar])
        order = np.argsort(-scores, kind="stable")[: self.count]
        self.pairs, self.scores = pairs[:, order], scores[order]
        if len(order) == self.count > 0:
            self.bar = self.scores[-1]


def _smooth_candidates(smooth: Factors, best: _Best) -> Iterator[np.ndarray]:
    """Pairs that clear the bar as it stands, the most promising cells first."""
    # On its own axes the matrix has no terms that cancel, which would loosen every bound.
    own = smooth.eigenpairs()
    left, signs = own.vectors * np.sqrt(np.abs(own.values)), np.sign(own.values)
    cells = _cells(left, np.arange(len(left)), max(_SMALLEST_CELL, len(left) // _MOST_CELLS + 1))
    first, second = np.triu_indices(len(cells))
    bounds = _bounds([left[cell] for cell in cells], signs)[first, second]
    for at in np.argsort(-bounds, kind="stable"):
        # Rounding alone must not keep the search going through pairs that tie.
        if bounds[at] <= best.bar * (1 + 1e-9):
            return
        rows, columns = cells[first[at]], cells[second[at]]
        above = left[rows] * signs @ left[columns].T > best.bar
        inside = np.nonzero(np.triu(above, 1) if rows is columns else above)
        if len(inside[0]):
            yield np.array([rows[inside[0]], columns[inside[1]]])


def _cells(points: np.ndarray, nodes: np.ndarray, size: int) -> list[np.ndarray]:
    """Halve the nodes along their widest axis until at most `size` are left in each part."""
    if len(nodes) <= size:
        return [nodes]
    inside, half = points[nodes], len(nodes) // 2
    nodes = nodes[np.argpartition(inside[:, np.ptp(inside, axis=0).argmax()], half)]
    return _cells(points, nodes[:half], size) + _cells(points, nodes[half:], size)


def _bounds(cells: list[np.ndarray], signs: np.ndarray) -> np.ndarray:
    """For each two cells, the lesser of the bounds from their boxes and from their lengths."""
    ends = np.array([[cell.min(axis=0), cell.max(axis=0)] for cell in cells]).T
    boxes = np.zeros((len(cells), len(cells)))
    for (low, high), sign in zip(ends, signs, strict=True):
        corners = [np.outer(sign * a, b) for a in (low, high) for b in (low, high)]
        boxes += np.max(corners, axis=0)
    lengths = np.array([np.linalg.norm(cell, axis=1).max() for cell in cells])
    return np.minimum(boxes, np.outer(lengths, lengths))

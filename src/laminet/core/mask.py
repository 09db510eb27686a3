"""Which pairs of nodes were observed, or can exist at all."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from laminet.core.factors import Factors
from laminet.linalg.arithmetic import row_dots
from laminet.network.layer import Layer


@dataclass(frozen=True, eq=False)
class Mask:
    """The matrix M with a one for each visible pair of different nodes, never formed.

    A pair is visible unless one of its nodes is not `present`, it is one of the `hidden` pairs, or
    its two nodes' `classes` are marked in `barred`. Classes make folds, and two kinds of node.
    A rectangular or asymmetric layer A is the symmetric [[0, A], [Aᵀ, 0]] on two kinds.
    """

    n_nodes: int
    present: np.ndarray | None = None  # None means every node
    hidden: Layer | None = None
    classes: np.ndarray | None = None
    barred: np.ndarray | None = None

    @classmethod
    def of(cls, layer: Layer) -> "Mask":
        present = hidden = None
        if len(layer.missing_nodes):
            present = np.ones(layer.n_nodes, bool)
            present[layer.missing_nodes] = False
        if len(layer.missing_pairs):
            ends = np.vstack([layer.missing_pairs, layer.missing_pairs[:, ::-1]]).T
            ones = np.ones(ends.shape[1], np.int8)
            hidden = Layer.of(csr_array((ones, tuple(ends)), shape=layer.shape), symmetric=True)
        return cls(layer.n_nodes, present, hidden)

    def barring(self, classes: np.ndarray, barred: np.ndarray) -> "Mask":
        """Also without each pair (i, j) that has `barred[classes[i], classes[j]]`."""
        if self.classes is not None and self.barred is not None:
            old, new = np.divmod(np.arange(len(self.barred) * len(barred)), len(barred))
            classes = self.classes.astype(np.intp) * len(barred) + classes
            barred = self.barred[np.ix_(old, old)] | barred[np.ix_(new, new)]
        hidden = self.hidden
        if hidden is not None:
            hidden = hidden.keeping(~barred[classes[hidden.rows()], classes[hidden.indices]])
        return replace(self, hidden=hidden, classes=classes, barred=barred)

    @property
    def shape(self) -> tuple[int, int]:
        return (self.n_nodes, self.n_nodes)

    @property
    def is_complete(self) -> bool:
        return self.present is None and not self.has_gaps

    @property
    def has_gaps(self) -> bool:
        """Whether some pair of two present nodes is not visible."""
        return self.hidden is not None or self.classes is not None

    def contains(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        visible = rows != columns
        if self.present is not None:
            visible &= self.present[rows] & self.present[columns]
        if self.classes is not None and self.barred is not None:
            visible &= ~self.barred[self.classes[rows], self.classes[columns]]
        if self.hidden is not None:
            visible &= self.hidden.entries(rows, columns) == 0
        return visible

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        if block.ndim == 1:
            return (self @ block[:, None])[:, 0]
        kept = self._on_present(block)
        sums = np.ones(len(kept), kept.dtype) @ kept - self._on_diagonal(kept)
        for rows, columns in self._barred_blocks:
            sums[rows] -= kept[columns].sum(axis=0)
        if self.hidden is not None:
            sums -= self.hidden @ kept
        return self._on_present(sums)

    def visible_product(self, model: Factors, block: np.ndarray) -> np.ndarray:
        """(M ∘ H) X for the low-rank matrix H of `model`."""
        left, right = model.left @ model.core, model.right
        kept = self._on_present(block)
        total = left @ (right.T @ kept) - self._on_diagonal(row_dots(left, right)[:, None] * kept)
        for rows, columns in self._barred_blocks:
            total[rows] -= left[rows] @ (right[columns].T @ kept[columns])
        if (hidden := self.hidden) is not None:
            values = row_dots(left[hidden.rows()], right[hidden.indices])
            total -= csr_array((values, hidden.indices, hidden.indptr), shape=self.shape) @ kept
        return self._on_present(total)

    def _on_present(self, block: np.ndarray) -> np.ndarray:
        return block if self.present is None else block * self.present[:, None]

    def _on_diagonal(self, block: np.ndarray) -> np.ndarray:
        """Only the rows whose diagonal entry no barred block has taken out already."""
        if self.classes is None or self.barred is None:
            return block
        return block * ~self.barred.diagonal()[self.classes, None]

    @cached_property
    def _barred_blocks(self) -> list[tuple[np.ndarray, np.ndarray]]:
        if self.classes is None or self.barred is None:
            return []
        return [
            (np.flatnonzero(self.classes == own), np.flatnonzero(others[self.classes]))
            for own, others in enumerate(self.barred)
        ]

"""The estimate of the target: a low-rank matrix, plus the edges that persist from its sources."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.estimators.transfer.blend import Fits, Weights, low_rank_part
from laminet.estimators.transfer.sources import Sources
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer
from laminet.network.unobserved import renumbered
from laminet.papers.tdcmm.method import Source


@dataclass(frozen=True, eq=False)
class Expectation:
    """`smooth` + `lasting` + `lasting`ᵀ, cut to [0, 1]. `lasting` holds each pair once.

    The vectors of `smooth` are not orthonormal.
    """

    smooth: Eigenpairs
    lasting: Layer

    @classmethod
    def of(cls, model: Dcmm) -> "Expectation":
        """ΘΠPΠᵀΘ alone."""
        values, axes = np.linalg.eigh(model.connectivity)
        smooth = Eigenpairs(values, model.loadings @ axes)
        return cls(smooth, Layer.of(csr_array(smooth.shape, dtype=np.float32), symmetric=False))

    def scores(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The entries before they are cut."""
        edges = self.lasting.entries(rows, columns) + self.lasting.entries(columns, rows)
        return self.smooth.entries(rows, columns) + edges

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.clip(self.scores(rows, columns), 0, 1)

    def dense(self) -> np.ndarray:
        matrix = self.smooth.vectors * self.smooth.values @ self.smooth.vectors.T
        rows, columns = self.lasting.rows(), self.lasting.indices
        matrix[rows, columns] += self.lasting.values()
        matrix[columns, rows] += self.lasting.values()
        return np.clip(matrix, 0, 1, out=matrix)

    def reordered(self, rows: np.ndarray) -> "Expectation":
        """With what was row `rows[i]` as row i."""
        smooth = Eigenpairs(self.smooth.values, self.smooth.vectors[rows])
        return Expectation(smooth, renumbered(self.lasting, np.argsort(rows), len(rows)))


def assemble(
    fits: Fits[Factors], sources: Sources, weights: Weights, ratios: np.ndarray, scales: np.ndarray
) -> Expectation:
    """The blend as one matrix, with each node's row and column times its `scales`."""
    used, shares = np.flatnonzero(weights.edges), weights.edges * ratios
    terms = [(1.0, low_rank_part(fits, weights, sources.covered))]
    lasting = csr_array(fits.borrowed.shape, dtype=np.float32)
    if len(used):
        chosen = sources.stack.select(used)
        lasting = chosen.sum(_edges, weights.edges[used], ratios[used], borrowed=fits.borrowed)
        summaries = zip(shares[used], chosen.map(_summary), strict=True)
        terms += [(weight, summary) for weight, summary in summaries if summary is not None]
    smooth = Factors.sum(terms).scaled(scales)
    lasting = csr_array(lasting.multiply(scales).multiply(scales[:, None]), dtype=np.float32)
    pairs = Eigenpairs(smooth.core.diagonal().copy(), smooth.left)
    return Expectation(pairs, Layer.of(lasting, symmetric=False))


def _edges(source: Source, weight: float, ratio: float, borrowed: Factors) -> csr_array:
    if not isinstance(source, Layer):
        return csr_array(source.shape, dtype=np.float32)
    upper = source.keeping(source.rows() < source.indices).matrix(np.float32)
    upper.data *= weight * ratio
    if len(source.missing_pairs) == 0:
        return upper
    gaps = tuple(source.missing_pairs.T)
    guesses = (weight * borrowed.entries(*gaps)).astype(np.float32)
    return upper + csr_array((guesses, gaps), shape=source.shape)


def _summary(source: Source) -> Factors | None:
    return None if isinstance(source, Layer) else Factors.symmetric(source.vectors, source.values)

"""The predictions of a blend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.core.family import BINARY
from laminet.estimators.transfer.blend import FLOOR, unseen_floor
from laminet.estimators.transfer.links.covariates import Covariates, log_odds
from laminet.estimators.transfer.links.logistic import predictions
from laminet.network.layer import Layer
from laminet.results.blend import Blend

_CHUNK = 50_000  # pairs


@dataclass(frozen=True, eq=False)
class Expectation:
    """`smooth` + `lasting` + `lasting`ᵀ, floored, cut at 1, and mixed with any regression, which
    counts paths in the `target`."""

    blend: Blend
    target: Layer | None = None

    @classmethod
    def of(cls, model: Dcmm) -> "Expectation":
        """ΘΠPΠᵀΘ alone."""
        values, axes = np.linalg.eigh(model.connectivity)
        return cls(Blend(values, model.loadings @ axes))

    @cached_property
    def smooth(self) -> Factors:
        return Factors.symmetric(self.blend.vectors, self.blend.values)

    @cached_property
    def lasting(self) -> Layer:
        """The edges that persist from the sources, with each pair once."""
        return self.blend.lasting or Layer.of(csr_array(self.smooth.shape), symmetric=False)

    @cached_property
    def covariates(self) -> Covariates | None:
        model = self.blend.regression
        if model is None or model.mean is None or self.target is None:
            return None
        return Covariates.of(self.target, model.mean)

    def scores(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The linear part, before it is cut."""
        edges = self.lasting.entries(rows, columns) + self.lasting.entries(columns, rows)
        vectors = self.blend.vectors
        return np.einsum("pk,pk,k->p", vectors[rows], vectors[columns], self.blend.values) + edges

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        found = np.zeros(len(rows))
        for at in (slice(start, start + _CHUNK) for start in range(0, len(rows), _CHUNK)):
            found[at] = self._finished(self.scores(rows[at], columns[at]), rows[at], columns[at])
        return found

    def dense(self) -> np.ndarray:
        matrix = self.blend.vectors * self.blend.values @ self.blend.vectors.T
        rows, columns = self.lasting.rows(), self.lasting.indices
        matrix[rows, columns] += self.lasting.values()
        matrix[columns, rows] += self.lasting.values()
        if self.covariates is None:
            for row, least in enumerate(() if (floor := self.blend.floor) is None else floor):
                np.maximum(matrix[row], least * floor, out=matrix[row])
            for node in () if floor is None else np.flatnonzero(floor == 0):
                ends = np.full(len(matrix), node), np.arange(len(matrix))
                matrix[node] = matrix[:, node] = self._finished(matrix[node], *ends)
            return BINARY.clip(matrix)
        size = -(-_CHUNK // len(matrix))
        for start in range(0, len(matrix), size):
            rows, columns = np.triu_indices(min(size, len(matrix) - start), 0, len(matrix) - start)
            ends = rows + start, columns + start
            matrix[ends] = matrix[ends[::-1]] = self._finished(matrix[ends], *ends)
        return matrix

    def _finished(self, scores: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        model, least = self.blend.regression, self._least(rows, columns)
        blended = BINARY.clip(np.maximum(scores, least))
        if model is None or model.alike is None or self.covariates is None:
            return blended
        of_paths = self.covariates.of_paths(rows, columns)
        of_alike = self.covariates.of_alike(model.view, model.alike, rows, columns)
        regressed = predictions(
            model.logistic, np.vstack([log_odds(blended), of_paths, of_alike]).T
        )
        if (floor := self.blend.floor) is not None:
            # The regression may never have met a node with no edge anywhere, so such a node gets
            # no more than degrees alone give, which is 0 for the pairs that were observed.
            most = np.where(floor[rows] * floor[columns] > 0, 1, least / FLOOR)
            regressed = np.minimum(regressed, most)
        return blended + model.share * (regressed - blended) * ((least > 0) & (rows != columns))

    def _least(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if (floor := self.blend.floor) is None:
            return np.zeros(len(rows))
        least = floor[rows] * floor[columns]
        at = np.flatnonzero((least == 0) & (rows != columns))
        if self.target is not None and len(at):
            at, raised = at[~self.target.is_observed(rows[at], columns[at])], unseen_floor(floor)
            least[at] = raised[rows[at]] * raised[columns[at]]
        return least

"""What the link regression knows of a pair: the blend, degrees, the sources' edges and paths.

A pair is left out of its own degrees and paths, so observed pairs, from which the regression
learns, look like the unobserved ones that it predicts. No covariate depends on which end is first.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from laminet.estimators.transfer.links.paths import Steps, paths, paths_around
from laminet.linalg.arithmetic import ratio
from laminet.network.layer import Layer
from laminet.results.blend import View

# The leading covariates `of_paths`, which need no source.
N_OWN = 5
# A source that has an edge, or lacks it, is not taken for surer than this.
_DOUBT = 0.02


@dataclass(frozen=True, eq=False)
class Covariates:
    """`lent` are steps in the `mean` of all sources, and `residual` steps in the target less that
    mean, made as dense as it, on the observed pairs."""

    target: Layer
    mean: Layer
    own: Steps
    lent: Steps
    residual: Steps

    @classmethod
    def of(cls, target: Layer, mean: Layer) -> "Covariates":
        edges = target.matrix(np.float32)
        expected = mean.keeping(target.is_observed(mean.rows(), mean.indices)).matrix(np.float32)
        expected.data = np.minimum(expected.data * float(ratio(edges.sum(), expected.sum())), 1)
        return cls(target, mean, Steps.of(target), Steps.of(mean), Steps.signed(edges - expected))

    def of_paths(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Covariates by pairs, from the target and the sources' mean."""
        own, lent, ends = self.own, self.lent, np.array([rows, columns])
        edges = self.target.entries(*ends)
        counts = [
            paths(own, None, own, *ends),
            paths_around(own, own, *ends),
            paths(lent, None, lent, *ends),
            paths(lent, lent, lent, *ends),
            (paths(own, None, lent, *ends) + paths(own, None, lent, *ends[::-1])) / 2,
            (paths_around(own, lent, *ends) + paths_around(own, lent, *ends[::-1])) / 2,
            mean := self.mean.entries(*ends),
        ]
        # A count of 0 is taken for a tenth of the target's density, and a degree of 0 for a half.
        density = (own.degrees.sum() + 1) / self.target.n_nodes**2
        logs = np.log(np.maximum(counts, 0) + density / 10)
        degrees = np.maximum(own.degrees[ends] - edges, 0), lent.degrees[ends]
        sizes = [np.log(np.sort(each, axis=0) + 0.5) for each in degrees]
        squares = own.squares[ends] - (edges * own.scales[ends[::-1]]) ** 2
        cosine = counts[0] / np.sqrt(np.prod(np.maximum(squares, 0) + _DOUBT / 2, axis=0))
        # High where nodes that depart from the sources as one end does are tied to the other.
        departures = np.arcsinh(paths_around(self.residual, self.residual, *ends) / density)
        return np.vstack([sizes[0], cosine, logs, sizes[1], mean, departures])

    def of_alike(
        self, view: View, alike: Layer, rows: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """Covariates by pairs, from the sources most `alike`: the entry and the ends' surpluses."""
        ends = np.array([rows, columns])
        entries, seen = alike.entries(*ends), self.target.is_observed(*ends)
        degrees = np.maximum(self.own.degrees[ends] - self.target.entries(*ends), 0)
        expected = np.maximum(view.expected[ends] - seen * entries * view.factor, 0)
        first, second = np.log1p(degrees) - np.log1p(expected)
        nearest = logit(np.clip(entries, _DOUBT / 2, 1 - _DOUBT / 2))
        return np.vstack([nearest, first + second, np.abs(first - second)])


def log_odds(predictions: np.ndarray) -> np.ndarray:
    return logit(np.clip(predictions, 1e-7, 1 - _DOUBT))

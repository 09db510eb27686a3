"""What the link regression knows of a pair: the blend, degrees, the sources' edges and paths."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from laminet.estimators.transfer.links.paths import Steps, paths
from laminet.network.layer import Layer
from laminet.results.blend import View

# The leading covariates, after the first, which need no source.
N_OWN = 5
# A source that has an edge, or lacks it, is not taken for surer than this.
_DOUBT = 0.02


@dataclass(frozen=True, eq=False)
class Covariates:
    """For one view of the target. `mean` is of all sources, and `alike` of those most like it."""

    view: View
    target: Layer
    own: Steps
    mean: Layer
    lent: Steps
    alike: Layer

    @classmethod
    def of(cls, view: View, target: Layer, mean: Layer, alike: Layer) -> "Covariates":
        return cls(view, target, Steps.of(target, 1 / view.visible), mean, Steps.of(mean), alike)

    def at(
        self, rows: np.ndarray, columns: np.ndarray, blended: np.ndarray, seen: np.ndarray | bool
    ) -> np.ndarray:
        """Pairs by covariates, the same whichever end of a pair comes first.

        The regression is learnt on held-out pairs, so a pair that was `seen` is left out of its
        own degrees and paths.
        """
        view, own, lent, ends = self.view, self.own, self.lent, np.array([rows, columns])
        edges, alike = self.target.entries(*ends), self.alike.entries(*ends)
        own_degrees = np.maximum(own.degrees[ends] - edges / view.visible, 0)
        expected = np.maximum(view.expected[ends] - seen * alike * view.factor, 0)
        counts = [
            paths(own, None, own, *ends),
            self._without_own_edge(own, *ends),
            paths(lent, None, lent, *ends),
            paths(lent, lent, lent, *ends),
            (paths(own, None, lent, *ends) + paths(own, None, lent, *ends[::-1])) / 2,
            (self._without_own_edge(lent, *ends) + self._without_own_edge(lent, *ends[::-1])) / 2,
            mean := self.mean.entries(*ends),
        ]
        # A count of 0 is taken for a tenth of the target's density, and a degree of 0 for a half.
        logs = np.log(np.maximum(counts, 0) + view.density / 10)
        sizes = [np.log(np.sort(each, axis=0) + 0.5) for each in (own_degrees, lent.degrees[ends])]
        surplus = np.sum(np.log1p(own_degrees * view.visible) - np.log1p(expected), axis=0)
        nearest = logit(np.clip(alike, _DOUBT / 2, 1 - _DOUBT / 2))
        squares = own.squares[ends] - (edges / view.visible * own.scales[ends[::-1]]) ** 2
        cosine = counts[0] / np.sqrt(np.prod(np.maximum(squares, 0) + _DOUBT / 2, axis=0))
        return np.vstack(
            [log_odds(blended), sizes[0], cosine, logs, sizes[1], mean, nearest, surplus]
        ).T

    def _without_own_edge(self, last: Steps, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Paths with two steps in the target and a `last`, less those that use the pair itself."""
        own, counts = self.own, paths(self.own, self.own, last, rows, columns)
        at = np.flatnonzero(self.target.entries(rows, columns))
        if len(at):
            i, j = rows[at], columns[at]
            counts[at] -= own.ends[i, j] * own.returns(last)[j]
            if last is own:
                twice = own.ends[i, j] * own.middle[j, i]
                counts[at] -= own.ends[j, i] * (own.returns(own)[i] - twice)
        return counts


def log_odds(predictions: np.ndarray) -> np.ndarray:
    return logit(np.clip(predictions, 1e-7, 1 - _DOUBT))

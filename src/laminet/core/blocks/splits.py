"""The evidence that two communities differ, from their rows of the block totals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laminet.core.blocks.evidence import log_bayes_factor
from laminet.core.ceiling import MOST_BEND
from laminet.linalg.arithmetic import ratio


@dataclass(frozen=True, eq=False)
class Split:
    """Communities a and b among weights w, in units of their noise, and exposures e.

    `theta` is each community's mean θ, `n_layers` counts the independent layers that hold both, and
    `density` is the mean entry.
    """

    w: np.ndarray
    e: np.ndarray
    a: int
    b: int
    theta: np.ndarray
    n_layers: float
    density: float

    def gain(self, losses: np.ndarray, proven: float) -> float:
        """The log Bayes factor of the likeliest of three alternatives: that all their rates differ,
        that only their own corner does, and that they differ alike in every layer.

        `losses` are the log-likelihood ratios outside that corner and in it, of whose sum `proven`
        is not the scatter of degrees.
        """
        count = len(self.theta)
        n_rates = max(self.n_layers, 1) * np.array([count - 2, 2])
        beyond, by_column = self._beyond_degrees()
        share = ratio(proven, losses.sum()) * self._recurring_share()
        # Small counts inflate a likelihood ratio, up to twofold, and over many layers that adds up.
        left = share * beyond * losses - np.clip(losses - self._pearson(), 0, n_rates / 2)
        alike = share * min(
            (by_column.sum() - by_column[[self.a, self.b]].sum() / 2) / 2, losses.sum()
        )
        alternatives = (left.sum(), n_rates.sum()), (left[1], n_rates[1]), (alike, count)
        return max(log_bayes_factor(*each) for each in alternatives) - float(
            np.log(len(alternatives))
        )

    @cached_property
    def _misses(self) -> tuple[np.ndarray, np.ndarray]:
        """Row a less its binomial share of both rows, and the variance of that."""
        w, e = (each[:, self.a] + each[:, self.b] for each in (self.w, self.e))
        odds = ratio(self.e[:, self.a], e)
        return self.w[:, self.a] - w * odds, w * odds * (1 - odds)

    @cached_property
    def _chi_squared(self) -> np.ndarray:
        return ratio(self._misses[0] ** 2, self._misses[1])

    def _pearson(self) -> np.ndarray:
        """Half of Pearson's chi-squared, which noise does not inflate, to go with the losses."""
        a, b = self.a, self.b
        w, e = (each[:, [a, a, b], [a, b, b]] * [0.5, 1, 0.5] for each in (self.w, self.e))
        expected = e * ratio(w.sum(axis=1), e.sum(axis=1))[:, None]
        outside = self._chi_squared.sum() - self._chi_squared[:, [a, b]].sum()
        return np.array([outside, ratio((w - expected) ** 2, expected).sum()]) / 2

    def _recurring_share(self) -> float:
        """What only one layer of several shows, such as its own hubs, is not shared. So the
        strongest layer counts for at most twice the second strongest."""
        by_layer = np.sort(self._chi_squared.sum(axis=1))
        if len(by_layer) <= 2:
            return 1.0
        return 1 - float(ratio(max(by_layer[-1] - 2 * by_layer[-2], 0), by_layer.sum()))

    def _beyond_degrees(self) -> tuple[float, np.ndarray]:
        """The share of the rows' difference that degrees cannot make, and what is left by column.

        θ may be off by a factor where rosters change. And where entries near their ceiling, as the
        ranks of a dense layer do, they are not in proportion to θ. So log(Bₐ / B_b) is allowed a
        constant, and in each column an offset up to log(θₐ / θ_b) times the contrast in their rows.
        """
        misses, variances = (each.sum(axis=0) for each in self._misses)
        theta = np.maximum(self.theta[[self.a, self.b]], 1e-30)
        w, e = (each[:, [self.a, self.b]].sum(axis=(0, 1)) for each in (self.w, self.e))
        contrast = 2 * np.sqrt(np.cov(np.log(ratio(w, e) + 1e-30), aweights=w + 1e-30, bias=True))
        crowding = min(2 * self.density * float(theta.max()), 1)
        bound = MOST_BEND * crowding * min(float(contrast), 1) * abs(np.log(theta[0] / theta[1]))
        left = misses - variances * ratio(misses.sum(), variances.sum())
        left -= np.clip(left, -bound * variances, bound * variances)
        before, after = ratio(np.square([misses, left]), variances)
        return 1 - float(ratio(before.sum() - after.sum(), self._chi_squared.sum())), after

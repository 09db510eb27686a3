"""Approximate message passing: measure each node against its neighbours, apply a prior, repeat.

Node j sends fⱼ, and node i sums what it receives: yᵢ = Σⱼ Aᵢⱼ fⱼ. Since fⱼ was itself fitted to the
edge (i, j), the sum repeats node i's last message back to it. Less that Onsager term, yᵢ is
Σⱼ Hᵢⱼ fⱼ plus noise that is close to Gaussian (Lesieur, Krzakala and Zdeborová 2017). A prior is
any function from such a `Measurement` to the next `Belief`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from laminet.core.factors import Factors
from laminet.core.normalise import row_squares
from laminet.core.observed import Observed
from laminet.linalg.arithmetic import ratio, row_dots

MOST_ROUNDS = 10
# Rounds stop when the fit moves by less than this share of the noise in one node's measurement.
_SETTLED = 0.04


@dataclass(frozen=True, eq=False)
class Belief:
    """The estimate H = X C Xᵀ, whose `messages` are the rows of X times `weights`.

    `degrees` are those expected for each unit of exposure. An edge (i, j) has moved message j by
    `slopes[j] * responses[i] - offsets[j]`, where a linear prior's offsets have no columns. The
    estimate has fitted `freedom` numbers for each node.
    """

    model: Factors
    weights: np.ndarray
    degrees: np.ndarray
    slopes: np.ndarray
    responses: np.ndarray
    offsets: np.ndarray
    freedom: float

    @property
    def messages(self) -> np.ndarray:
        return self.model.left * self.weights[:, None]


B = TypeVar("B", bound=Belief)


@dataclass(frozen=True, eq=False)
class Measurement(Generic[B]):
    """`sums[i]` estimates Σⱼ Hᵢⱼ cⱼ fⱼ, for the exposures c and the messages f of `belief`.

    Its covariance is the second moment of a neighbour's message, over `precision[i]`.
    `dispersion` is an entry's variance over its mean. `squares` has the sum of squares of each row
    of the layer as `belief` weights it, and `explained` is what `belief` takes off their total.
    """

    belief: B
    sums: np.ndarray
    precision: np.ndarray
    dispersion: float
    squares: np.ndarray
    explained: float

    @property
    def row_precision(self) -> float:
        """One over the noise variance of a row of the normalised layer."""
        belief = self.belief
        typical = np.average(belief.weights, weights=belief.degrees)
        return float(np.mean(self.precision / belief.weights) / typical)


def pass_messages(
    observed: Observed,
    prior: Callable[[Measurement[B]], B],
    start: Measurement[B],
    most_rounds: int = MOST_ROUNDS,
) -> Measurement[B]:
    """Rounds until the estimate settles. The result holds the last belief, and measures it."""
    latest = start
    for _ in range(most_rounds):
        earlier, latest = latest, measure(observed, prior(latest))
        # With a handful of edges a step can overshoot, and predict worse than zeros would.
        if latest.explained <= 0:
            return earlier
        if _step(earlier.belief, latest, observed.exposure) < _SETTLED:
            break
    return latest


def measure(observed: Observed, belief: B) -> Measurement[B]:
    """Pairs that the mask hides are taken from the belief, so only visible residuals move a node:
    y = H (c ∘ F) + ((A - M ∘ H) F - Onsager term) / c."""
    layer, exposure, model, sent = observed.layer, observed.exposure, belief.model, belief.messages
    sizes = replace(layer, weights=np.abs(layer.values())) if observed.family.lowest else layer
    product, modelled = observed @ sent, observed.mask.visible_product(model, sent)
    block = np.column_stack([belief.weights, belief.slopes, belief.offsets])
    reach, slopes, offsets = np.split(sizes @ block, [1, 2], axis=1)

    # The dispersion is Σ (Aᵢⱼ - Hᵢⱼ)² over Σ |Aᵢⱼ|, with each term weighted as its two ends are.
    weights = belief.weights
    squares = weights * reach[:, 0] if layer.weights is None else row_squares(layer, weights**0.5)
    explained = weights * row_dots(model.left @ model.core, 2 * product - modelled)
    residual = np.maximum(squares - np.maximum(explained, 0), 0).sum()
    unfitted = max(1 - 2 * belief.freedom / np.count_nonzero(exposure), 0.5)
    dispersion = float(ratio(residual / unfitted, weights @ reach[:, 0])) + 1e-12

    onsager = slopes * belief.responses - (offsets if offsets.size else 0)
    sums = (product - modelled - dispersion * onsager) * ratio(1.0, exposure)[:, None]
    sums += model @ (exposure[:, None] * sent)
    precision = ratio(exposure, dispersion * belief.degrees)
    return Measurement(belief, sums, precision, dispersion, squares, float(explained.sum()))


def _step(old: Belief, latest: Measurement, exposure: np.ndarray) -> float:
    """How far the normalised estimate moved in each direction, over the noise of one row."""
    before, after, weights = old.model, latest.belief.model, exposure * latest.belief.weights

    def inner(first: Factors, second: Factors) -> float:
        overlap = first.left.T * weights @ second.left
        return float(np.sum(first.core @ overlap * (overlap @ second.core)))

    square = inner(before, before) + inner(after, after) - 2 * inner(before, after)
    return float(np.sqrt(abs(square) * latest.row_precision / after.rank))

"""What a transfer predicts from: thin arrays and coefficients, which are saved, and sums of the
sources, which never are. An array by source follows the prepared layers, less the target."""

from dataclasses import dataclass, field

import numpy as np

from laminet.network.layer import Layer
from laminet.results.schema import UNSAVED


@dataclass(frozen=True, eq=False)
class EdgeWeights:
    """What gives L = S Σₛ wₛ(rₛAₛ + Gₛ ∘ H) S from the sources Aₛ, above the diagonal.

    Gₛ marks a source's unobserved pairs among the nodes that it `covered`, for which
    H = `vectors` diag(`values`) `vectors`ᵀ stands in. `covered` is nodes by sources with a weight.
    """

    weights: np.ndarray
    ratios: np.ndarray
    covered: np.ndarray
    values: np.ndarray
    vectors: np.ndarray
    scales: np.ndarray


@dataclass(frozen=True, eq=False)
class Logistic:
    """Coefficients, for covariates standardised by these `centres` and `spreads`."""

    centres: np.ndarray
    spreads: np.ndarray
    coefficients: np.ndarray


@dataclass(frozen=True, eq=False)
class View:
    """The weights of the sources most `alike` to the target, the `factor` that makes those as dense
    as it, and each node's `expected` edges by them, among its observed pairs."""

    alike: np.ndarray
    factor: float
    expected: np.ndarray


@dataclass(frozen=True, eq=False)
class LinkRegression:
    """A regression with this `share` in each prediction. `mean` is the sources' sum with the
    weights `equal`, and `alike` their sum with those of the `view`."""

    logistic: Logistic
    share: float
    view: View
    equal: np.ndarray
    mean: Layer | None = field(default=None, metadata=UNSAVED)
    alike: Layer | None = field(default=None, metadata=UNSAVED)


@dataclass(frozen=True, eq=False)
class Blend:
    """V diag(`values`) Vᵀ + L + Lᵀ for V = `vectors`, at least `floor` `floor`ᵀ and at most 1, and
    then mixed with any `regression`. Rows are in the order of the fit's nodes.

    L = `lasting` comes again from the sources by `edge_weights` or, for a fit that was first saved
    in format 1, by `sums`. Both are None if L is zero.
    """

    values: np.ndarray
    vectors: np.ndarray
    sums: np.ndarray | None = None
    lasting: Layer | None = field(default=None, metadata=UNSAVED)
    edge_weights: EdgeWeights | None = None
    floor: np.ndarray | None = None
    regression: LinkRegression | None = None

    @property
    def lacks_edges(self) -> bool:
        """Whether it was loaded without the sources, and needs them."""
        has_lasting = self.sums is not None or self.edge_weights is not None
        lacks_paths = self.regression is not None and self.regression.mean is None
        return lacks_paths or (has_lasting and self.lasting is None)

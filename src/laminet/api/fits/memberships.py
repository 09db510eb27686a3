"""The mixed memberships of one network."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from laminet.api.comparison import Comparison, compare
from laminet.api.fits.base import Fit
from laminet.api.fitted import check_same, digest, needs_network
from laminet.api.weights import calibrations
from laminet.core.dcmm import Dcmm
from laminet.errors import LaminetError, check_choice
from laminet.estimators.calibration import as_weights
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.links.search import missing_links
from laminet.linalg.threads import serial_blas
from laminet.network.layer import Layer
from laminet.network.limits import check_dense
from laminet.network.multiplex import Multiplex
from laminet.network.names import find, find_pairs
from laminet.network.stack import Stack
from laminet.network.unobserved import renumbered
from laminet.report.views.memberships import MembershipViews

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MembershipFit(MembershipViews, Fit):
    """A fitted DCMM: `memberships` is Π, `degrees` is θ and `connectivity` is P.

    A node with no evidence has missing memberships, degree 0 and probabilities 0. If the layer was
    `weighted`, predictions are expected prepared weights and not probabilities. A fit with
    resamples has the `lower` and `upper` ends of a 90% interval for each membership, and each
    node's `stability`: the share of resamples that kept its largest membership. `edges` is the
    prepared layer, in the order of the nodes.

    `present` says whether each node is part of the layer, and `confidence`, where the method gives
    one, is the probability of each node's label in `communities`. `calibration` has the weight as
    read for each unit of prediction, which `units="weights"` interpolates.
    """

    @serial_blas()
    def probabilities(self, *, units: str = "prepared") -> np.ndarray:
        """The n-by-n matrix H, in [0, 1], or with `units="weights"` expected weights as read."""
        check_dense(len(self.degrees), "predict(pairs)")
        return self._into(units)(self._model().dense())

    @serial_blas()
    def predict(self, pairs: Any, *, units: str = "prepared") -> np.ndarray:
        """The same for pairs of names: a list of tuples, or the first two columns of a table."""
        return self._into(units)(self._model().entries(*find_pairs(self.memberships.index, pairs)))

    @serial_blas()
    def missing_links(self, count: int = 20) -> pd.DataFrame:
        """The most probable pairs among those that are absent or unobserved, by name."""
        return missing_links(self._expectation(), self.edges, self.memberships.index, count)

    def with_missing_links(self, count: int) -> Self:
        """This fit with that many `links`, which its summary and its files then include."""
        return replace(self, links=self.missing_links(count)) if count else self

    @serial_blas()
    def compare(self, later: "MembershipFit") -> Comparison:
        """Match the communities of a later fit to these, and find the nodes that changed."""
        later = _checked(later)
        return compare(self.memberships, later.memberships, self._sure(), later._sure())

    def matched_to(self, reference: "MembershipFit") -> Self:
        """This fit with its communities numbered as their matches in `reference` are."""
        own = _checked(reference).compare(self).matches["own"]

        def renumbered(table: Any) -> Any:
            return None if table is None else table[own].set_axis(own.index, axis=1)

        return replace(
            self,
            memberships=renumbered(self.memberships),
            connectivity=renumbered(renumbered(self.connectivity).T).T,
            lower=renumbered(self.lower),
            upper=renumbered(self.upper),
        )

    def plot_network(
        self,
        net: Multiplex | None = None,
        *,
        fitted: bool = False,
        names: Hashable = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Nodes as pies of their memberships, sized by degree.

        Lines are the layer's edges, or its edges in `net`, or with `fitted` the entries of H.
        """
        if fitted and net is not None:
            raise LaminetError("Fitted edges do not come from a network; give net or fitted=True.")
        return self._network(self._model().entries if fitted else self._edges(net), names, ax=ax)

    def plot_flows(
        self,
        *later: "MembershipFit",
        names: Hashable = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """How nodes move between the matched communities of this fit and of later ones."""
        if not later or not all(isinstance(fit, MembershipFit) for fit in later):
            raise LaminetError("Give one or more later fits, as in fit.plot_flows(next_year).")
        fits = list(accumulate(later, lambda before, fit: fit.matched_to(before), initial=self))
        return self._flows(fits, names, ax)

    def _with_layers(self, layers: Stack[Layer], net: Multiplex) -> Self:
        own = digest(renumbered(self.edges, self.node_rows, self.edges.n_nodes))
        found = self.digests.iloc[[find(self.digests.index, self.layer, "layer")]]
        check_same(found.index[found != own])
        return self._calibrated(layers, net) if self.calibration is None else self

    def _calibrated(self, layers: Stack[Layer], net: Multiplex) -> Self:
        return replace(self, calibration=calibrations(self, [self._model()], layers, net)[0])

    def _into(self, units: str) -> Callable[[np.ndarray], np.ndarray]:
        if check_choice(units, "units", ("prepared", "weights")) == "prepared":
            return np.asarray
        if self.calibration is not None:
            return partial(as_weights, table=self.calibration)
        if self.digests is None:
            raise needs_network("Predictions in the units of the weights rest on the weights")
        raise LaminetError(
            "Neither the target nor any source layer has an edge, so the weights have no units. "
            "Leave out units."
        )

    def _sure(self) -> pd.Series | None:
        """How sure each label is, by the less sure of its confidence and its stability."""
        known = [each for each in (self.confidence, self.stability) if each is not None]
        if not known:
            return None
        return pd.concat(known, axis=1).min(axis=1).where(self.present.fillna(True).astype(bool), 0)

    def _model(self) -> Dcmm:
        parts = (self.memberships, self.degrees, self.connectivity)
        return Dcmm(*(part.to_numpy() for part in parts))

    def _expectation(self) -> Expectation:
        return Expectation.of(self._model())


def _checked(fit: object) -> MembershipFit:
    if not isinstance(fit, MembershipFit):
        raise LaminetError(
            f"A {type(fit).__name__} has no memberships to match; "
            "give a result of fit_memberships or transfer."
        )
    return fit

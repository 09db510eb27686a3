"""The mixed memberships of a target network, estimated with the help of sources."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from laminet.api.blend import restored, with_sums
from laminet.api.fits.memberships import MembershipFit
from laminet.api.fitted import needs_network
from laminet.api.weights import calibrations
from laminet.estimators.transfer.assembly import with_edges
from laminet.estimators.transfer.expectation import Expectation
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.stack import Stack
from laminet.network.unobserved import renumbered
from laminet.report.views.transfer import TransferViews


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TransferFit(TransferViews, MembershipFit):
    """A `MembershipFit` of the target, with a row of `sources` for each source: `score` and `used`.

    `shared` and `private` are orthonormal bases of the two parts of the target's subspace.

    The default method adds each source's `weight` in the communities and its `edge_weight`, and a
    `verdict` from held-out pairs. Its predictions come from `expectation`, which holds more than
    ΘΠPΠᵀΘ; `dcmm` is that part alone. They rest on the sources' edges, which are not saved, so
    a loaded fit needs `laminet.load(folder, net=net)` for them.
    """

    @cached_property
    def expectation(self) -> Expectation | None:
        """What the default method predicts from."""
        if (blend := self.blend) is None:
            return None
        if blend.lacks_edges:
            raise needs_network("Predictions rest on the sources' edges")
        return Expectation(blend, self.edges)

    @property
    def dcmm(self) -> MembershipFit:
        """The same memberships, with predictions from ΘΠPΠᵀΘ and nothing else."""
        shared = {each.name: getattr(self, each.name) for each in fields(MembershipFit)}
        return replace(MembershipFit(**shared), links=None, calibration=self.dcmm_calibration)

    def _saved(self) -> Self:
        return replace(self, blend=self.blend and with_sums(self.blend, len(self._edge_weights())))

    def _with_layers(self, layers: Stack[Layer], net: Multiplex) -> Self:
        fit, rows = self._saved(), np.argsort(self.node_rows)
        if (blend := fit.blend) is not None and blend.sums is not None:
            weights = self._edge_weights()
            items = self.digests.index.get_indexer(weights.index)
            sources = [renumbered(layers.fetch(item), rows, len(rows)) for item in items]
            blend = restored(blend, sources, weights.to_numpy())
        elif blend is not None and blend.lacks_edges:
            others = layers.select(np.flatnonzero(self.digests.index != self.layer))
            blend = with_edges(blend, others.derive(renumbered, positions=rows, n_nodes=len(rows)))
        fit = replace(fit, blend=blend)
        return super(TransferFit, fit)._with_layers(layers, net)

    def _calibrated(self, layers: Stack[Layer], net: Multiplex) -> Self:
        own, of_dcmm = calibrations(self, [self._model(), super()._model()], layers, net)
        return replace(self, calibration=own, dcmm_calibration=of_dcmm)

    def _edge_weights(self) -> pd.Series:
        """Of the layers that lent their edges. A summary has none."""
        weights = self.sources["edge_weight"].iloc[: len(self.layer_attributes) - 1]
        return weights[weights > 0]

    def _model(self) -> Any:
        return self.expectation or super()._model()

    def _expectation(self) -> Expectation:
        return self.expectation or super()._expectation()

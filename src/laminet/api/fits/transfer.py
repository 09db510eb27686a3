"""The mixed memberships of a target network, estimated with the help of sources."""

from dataclasses import dataclass, fields, replace
from typing import Any

from laminet.api.fits.memberships import MembershipFit
from laminet.estimators.transfer.expectation import Expectation
from laminet.report.views.transfer import TransferViews


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TransferFit(TransferViews, MembershipFit):
    """A `MembershipFit` of the target, with a row of `sources` for each source: `score` and `used`.

    `shared` and `private` are orthonormal bases of the two parts of the target's subspace.

    The default method adds each source's `weight` in the communities and its `edge_weight`, and a
    `verdict` from held-out pairs. Its predictions come from `expectation`, which holds more than
    ΘΠPΠᵀΘ; `dcmm` is that part alone.
    """

    expectation: Expectation | None = None

    @property
    def dcmm(self) -> MembershipFit:
        """The same memberships, with predictions from ΘΠPΠᵀΘ and nothing else."""
        shared = {each.name: getattr(self, each.name) for each in fields(MembershipFit)}
        return replace(MembershipFit(**shared), links=None)

    def _model(self) -> Any:
        return self.expectation or super()._model()

    def _expectation(self) -> Expectation:
        return self.expectation or super()._expectation()

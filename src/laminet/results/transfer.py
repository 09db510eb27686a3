"""The mixed memberships of a target network, estimated with the help of sources."""

from dataclasses import dataclass, field

import pandas as pd

from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.results.blend import Blend
from laminet.results.memberships import MembershipRecord
from laminet.results.schema import UNSAVED
from laminet.results.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TransferRecord(MembershipRecord):
    """`prepared_layers` are the target and the sources by reference, in the order of `digests` and
    with the rows of `node_rows`. They are never saved: `laminet.load` finds them in its `net`."""

    KIND = "transfer"

    sources: pd.DataFrame
    shared: pd.DataFrame
    private: pd.DataFrame
    verdict: Verdict | None = None
    dcmm_calibration: pd.Series | None = None
    blend: Blend | None = None
    prepared_layers: Stack[Layer] | None = field(default=None, metadata=UNSAVED)

    @property
    def n_shared(self) -> int:
        return self.shared.shape[1]

"""The mixed memberships of a target network, estimated with the help of sources."""

from dataclasses import dataclass

import pandas as pd

from laminet.results.blend import Blend
from laminet.results.memberships import MembershipRecord
from laminet.results.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TransferRecord(MembershipRecord):
    KIND = "transfer"

    sources: pd.DataFrame
    shared: pd.DataFrame
    private: pd.DataFrame
    verdict: Verdict | None = None
    dcmm_calibration: pd.Series | None = None
    blend: Blend | None = None

    @property
    def n_shared(self) -> int:
        return self.shared.shape[1]

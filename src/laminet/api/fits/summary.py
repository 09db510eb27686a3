"""What `transfer` needs of a source whose edges cannot be shared."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from laminet.core.completion import without_null
from laminet.errors import LaminetError
from laminet.io.saving.archive import read_record, save_record
from laminet.linalg.eigen import eigenpairs_within
from laminet.linalg.operators import Eigenpairs
from laminet.network.names import listed, positions_of
from laminet.network.prepared import Prepared
from laminet.report.findings.transfer import summary_line
from laminet.results.summary import SummaryRecord


@dataclass(frozen=True, eq=False, repr=False)
class SourceSummary(SummaryRecord):
    """A network's leading `eigenvalues`, and its `eigenvectors` by node name.

    This is no privacy guarantee. It holds no edge, but it names every node, shows each one's degree
    and communities, and can reveal edges, above all in a small network or with many eigenvectors.
    """

    def __repr__(self) -> str:
        return summary_line(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one `.npz` file, which `transfer` takes as a source."""
        save_record(self, Path(path).expanduser())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "SourceSummary":
        return read_record(Path(path).expanduser(), cls)

    def aligned(self, prepared: Prepared) -> Eigenpairs:
        """The same low-rank matrix on the prepared nodes, with zeros for those that it lacks."""
        found = positions_of(prepared.nodes, self.eigenvectors.index)
        if (found < 0).all():
            theirs, ours = listed(self.eigenvectors.index, most=3), listed(prepared.nodes, most=3)
            raise LaminetError(
                f"The summary {self.name!r} is of nodes such as {theirs}, "
                f"but the network's are {ours}. Use the same names."
            )
        rows, vectors = (
            prepared.node_rows[found[found >= 0]],
            self.eigenvectors.to_numpy()[found >= 0],
        )
        # Without the nodes that the network lacks, the vectors are no longer orthonormal.
        pairs = eigenpairs_within(Eigenpairs(self.eigenvalues, vectors), np.linalg.qr(vectors).Q)
        placed = np.zeros((len(prepared.nodes), len(pairs.values)))
        placed[rows] = pairs.vectors
        return without_null(Eigenpairs(pairs.values, placed))

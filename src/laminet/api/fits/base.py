"""What every result carries."""

import os
from dataclasses import dataclass
from pathlib import Path

from laminet.api.output import write_output
from laminet.linalg.threads import serial_blas
from laminet.network.multiplex import Multiplex
from laminet.report.views.base import Views


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Views):
    """A frozen result, in the order of the network's nodes and layers.

    `settings` has the arguments as used, `evidence` a table for each thing that was chosen from the
    data, `notes` a sentence for each thing that was done to the input or set aside, and `versions`
    the software that made the fit.
    """

    @serial_blas()
    def save(self, folder: str | os.PathLike[str], net: Multiplex | None = None) -> list[Path]:
        """Write the tables, the report, the graph and what `laminet.load` needs; list the files.

        The report and the graph take their edges from `net`. A clustering has none without it.
        The write is all or nothing, and never replaces a file that laminet did not write.
        """
        return write_output(self, Path(folder).expanduser(), net)

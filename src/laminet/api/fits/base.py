"""What every result carries."""

import os
from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from laminet.api.fitted import fitted_layers
from laminet.api.output import write_output
from laminet.linalg.threads import serial_blas
from laminet.network.layer import Layer
from laminet.network.multiplex import Multiplex
from laminet.network.stack import Stack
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
        No file holds the edges of a transfer's sources.
        """
        return write_output(self._saved(), Path(folder).expanduser(), net)

    def _saved(self) -> Self:
        """The fit as it goes into its archive."""
        return self

    def _with_network(self, net: Multiplex) -> Self:
        """A loaded fit with whatever rests on its network, which must be the fitted one."""
        layers, digests = fitted_layers(self, net)
        return replace(self, digests=digests)._with_layers(layers, net)

    @abstractmethod
    def _with_layers(self, layers: Stack[Layer], net: Multiplex) -> Self:
        """The same, given its prepared layers. It checks them, since format 1 had no digests."""

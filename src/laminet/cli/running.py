"""What every fitting command does: read, fit, write and print."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from laminet.cli.console import showing_progress
from laminet.cli.options import Out, Seed
from laminet.cli.reading import Reading

if TYPE_CHECKING:
    from laminet.api.fits.base import Fit
    from laminet.network.multiplex import Multiplex


@dataclass(frozen=True)
class Running:
    out: Out = None
    seed: Seed = 0

    def fit(
        self, reading: Reading, method: Callable[["Multiplex"], "Fit"], tables: Iterable[str]
    ) -> None:
        """`tables` names the tables of the result, so that `--out` is checked before the fit."""
        from laminet.api.output import check_output

        if self.out is not None:
            check_output(self.out, tables)
        with showing_progress():
            net = reading.network()
            fit = method(net)
        # Saving comes first, so that a closed pipe cannot lose the fit.
        try:
            with showing_progress():
                files = [] if self.out is None else fit.save(self.out, net)
        finally:
            print(fit)
        if files:
            report, *others = files
            print(f"\nWrote {report} and, beside it, {', '.join(file.name for file in others)}")

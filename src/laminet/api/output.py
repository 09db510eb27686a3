"""The folder that `Fit.save` and `--out` write."""

from collections.abc import Iterable
from pathlib import Path

from laminet.io.saving.archive import write_record
from laminet.io.saving.folder import OutputFolder
from laminet.network.multiplex import Multiplex
from laminet.progress import stage
from laminet.report.files import ARCHIVE, file_names, write_files
from laminet.report.views.base import Views


def check_output(folder: Path, tables: Iterable[str]) -> None:
    """Refuse, before fitting, a folder in which a result with these tables could not be saved."""
    OutputFolder(folder.expanduser(), "fit").check(file_names(tables))


def write_output(fit: Views, folder: Path, net: Multiplex | None) -> list[Path]:
    stage("Writing the results")
    check_output(folder, fit.tables())
    with OutputFolder(folder, "fit").writing(last=ARCHIVE) as new:
        write_record(fit, new / ARCHIVE)
        names = write_files(fit, new, net)
    return [folder / name for name in names]

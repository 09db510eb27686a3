"""Writing into a user's folder without ever losing a file.

Files are written to a staging folder, and renamed into place only when all are complete. A ledger
in the folder keeps the checksum of each, which is how laminet knows its own from the user's.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from laminet.errors import LaminetError

LEDGER, STAGING = ".laminet-files.json", ".laminet-partial"
SIMULATED = "network.csv"  # the one output that is written to be read as a network
_MARK = "laminet output files 1"
# The ledger's entry that names, for each kind of output, the files here that it was made from.
_ORIGINS = "made from"
# Release 0.1.0 kept no origins, and made these from the fit beside them.
_USUAL_ORIGINS = {"assignment": ["fit.npz"], "differences": ["fit.npz"]}

# By kind of output, then by file name. A file has two checksums while it is being replaced.
_Ledger = dict[str, dict[str, list[str]]]


@dataclass(frozen=True)
class OutputFolder:
    """A folder that receives one `kind` of output, such as "fit".

    A write replaces the earlier output of its own kind. It removes the outputs that were
    `made_from` a file that it changes, which they no longer describe, and touches nothing else.
    """

    path: Path
    kind: str
    made_from: tuple[Path, ...] = ()

    def check(self, names: Iterable[str]) -> None:
        """Refuse now, before any long work, what `writing` would refuse. Nothing is changed."""
        check_writable(self.path)
        own = self._ledger().get(self.kind, {})
        for name in names:
            if os.path.lexists(self.path / name) and not self._is_ours(name, own):
                why = "has been changed since laminet wrote it" if name in own else "exists"
                whose = "" if name in own else f" and is not from an earlier laminet {self.kind}"
                raise LaminetError(
                    f"{self.path / name} {why}{whose}, so it will not be replaced. "
                    "Move it, or choose another folder."
                )

    def names(self) -> set[str]:
        """The results of every kind here, which are no input to a reader of the whole folder."""
        outputs = [files for kind, files in self._ledger().items() if kind != _ORIGINS]
        return {name for files in outputs for name in files} - {SIMULATED}

    @contextmanager
    def writing(self, last: str | None = None) -> Iterator[Path]:
        """Yield an empty folder, whose files become the output if the block ends without error.

        `last` names the file that readers start from. It is replaced after all the others.
        """
        self.check(())
        with creating(self.path), _locked(self.path):
            staging = self.path / STAGING
            shutil.rmtree(staging, ignore_errors=True)  # what a killed run left
            try:
                (staging / "new").mkdir(parents=True)
                yield staging / "new"
                self._commit(staging, last)
            finally:
                shutil.rmtree(staging, ignore_errors=True)

    def _commit(self, staging: Path, last: str | None) -> None:
        files = sorted((staging / "new").iterdir(), key=lambda file: (file.name == last, file.name))
        new = {file.name: [_checksum(synced(file))] for file in files}
        self.check(new)
        ledger = self._ledger()
        old = ledger.get(self.kind, {})
        own = [path.name for path in self.made_from if path.parent.samefile(self.path)]
        origins = _USUAL_ORIGINS | ledger.get(_ORIGINS, {}) | {self.kind: own}
        changed = {name for name in old if old[name] != new.get(name)}
        outdated = [kind for kind in ledger if changed.intersection(origins.get(kind, ()))]
        stale = [
            name
            for files in (old, *(ledger[kind] for kind in outdated))
            for name in files
            if name not in new and self._is_ours(name, files)
        ]
        kept = {kind: files for kind, files in ledger.items() if kind not in outdated}
        if self.made_from:
            kept[_ORIGINS] = kept.get(_ORIGINS, {}) | {self.kind: own}
        # A run that is killed among the renames must still know both versions as its own.
        either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        during = _write_ledger(staging / LEDGER, ledger | {self.kind: either})
        after = _write_ledger(staging / "ledger", kept | {self.kind: new})
        _replace_all([during, *files], self.path, staging / "old")
        for name in stale:
            (self.path / name).unlink()
        after.replace(self.path / LEDGER)

    def _is_ours(self, name: str, own: dict[str, list[str]]) -> bool:
        file = self.path / name
        is_plain = file.name == name and file.is_file() and not file.is_symlink()
        return is_plain and name in own and _checksum(file) in own[name]

    def _ledger(self) -> _Ledger:
        path = self.path / LEDGER
        if not os.path.lexists(path):
            return {}
        try:
            return {
                kind: {name: list(checksums) for name, checksums in files.items()}
                for kind, files in json.loads(path.read_bytes())[_MARK].items()
            }
        except (ValueError, LookupError, TypeError, AttributeError):
            raise LaminetError(
                f"{path}, laminet's list of its own files, is damaged. Choose another folder."
            ) from None


def check_writable(folder: Path) -> None:
    """Refuse a folder that can be neither written to nor made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise LaminetError(f"{nearest} is not a folder. Choose another place for the output.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise LaminetError(f"There is no permission to write in {nearest}. Choose another folder.")


@contextmanager
def creating(folder: Path) -> Iterator[None]:
    """Make a folder to write in. If the block fails, remove what was made and say where."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError) and error.filename is None and error.errno:
            error.filename = str(folder)
        raise


def synced(file: Path) -> Path:
    """The file, once it is on the disk. Some file systems report a full disk only here."""
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
    return file


def _replace_all(files: list[Path], folder: Path, backups: Path) -> None:
    """Rename every file into `folder`. On any error, put back what was there."""
    backups.mkdir()
    for target in (folder / file.name for file in files):
        if target.exists():
            try:
                (backups / target.name).hardlink_to(target)
            except OSError:  # FAT and some network drives have no links
                shutil.copy2(target, backups)
    try:
        for file in files:
            file.replace(folder / file.name)
    except BaseException:
        for name in (file.name for file in reversed(files) if not file.exists()):
            if (backups / name).exists():
                (backups / name).replace(folder / name)
            else:
                (folder / name).unlink()
        raise


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make a second writer wait, where the file system can. A killed run's lock frees itself."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            handle = os.open(folder, os.O_RDONLY)
            held.callback(os.close, handle)
            with suppress(OSError):
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def _write_ledger(file: Path, ledger: _Ledger) -> Path:
    file.write_text(json.dumps({_MARK: ledger}, indent=1), encoding="ascii")
    return synced(file)


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

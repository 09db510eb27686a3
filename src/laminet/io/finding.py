"""The files that a path, a folder, a pattern, an archive or a list of them stands for."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from laminet.errors import LaminetError
from laminet.io.muxviz import is_configuration, listed_files
from laminet.io.partitions import one_table
from laminet.io.saving.folder import OutputFolder
from laminet.io.source import Entry, Source, blaming, zip_members
from laminet.io.tables import headings
from laminet.io.tables.numbers import is_number
from laminet.network.limits import check_size
from laminet.network.names import listed, plural

_NOT_DATA = re.compile(
    r"(?i:readme|licen[cs]e|changelog)\b.*|CITATION|NOTICE|(?i:gprops|metadata|subjects|attributes"
    r"|covariates|demographics)"
)
_FORMATS = {"csv", "tsv", "tab", "txt", "dat", "edges", "edgelist", "el", "ncol", "mtx", "mat"}
_FORMATS |= {"npy", "npz", "graphml", "gml", "gexf", "mpx", "parquet", "pq", "xlsx", "xlsm", "xls"}
_FORMATS |= {"ods", "adj", "edge", "xml", "", "net", "paj", "dl", "adjlist", "dta", "rds", "rda"}
_FORMATS |= {"rdata"}
_NEVER = {"md", "json", "html", "pdf", "png", "jpg", "py", "r", "m", "ipynb", "cff", "zip"}
_COMPANIONS = {
    "nodes": re.compile(
        r"(?:node|region|roi)_?(?:list|labels|names)"
        r"|(?:(.*)[_.-])?(?:nodes|vertices|layout|labels)",
        re.I,
    ),
    "layers": re.compile(r"(?:(.*)[_.-])?layers|participants", re.I),
}
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")  # beside the parts of one table
_LONGEST_LIST = 1 << 16  # bytes of a list of names that only its contents give away


def find_files(paths: Sequence[str | os.PathLike[str]]) -> tuple[list[Entry], list[str]]:
    """The files to read, and notes on those that were passed over."""
    entries: dict[Source, Entry] = {}
    skipped: list[Source] = []
    files = [Source(Path(path).absolute()) for path in paths if Path(path).is_file()]
    if len(files) == len(paths) > 1:  # as a shell lists the parts of a table
        root = Path(os.path.commonpath([own.path for own in files]))
        if root.is_dir() and (parts := _one_table(root, files)):
            return parts, []
    for path in paths:
        for entry in _expand(Path(path), skipped):
            entries.setdefault(entry.source, entry)
    check_size(1, len(entries))
    names = [source.location.name for source in skipped]
    notes = [f"Passed over {plural(len(names), 'other file')}: {listed(names)}."]
    # A shell's pattern lists the files of names along with those that they serve.
    serving = {source for entry in entries.values() for source in entry[1:]}
    return [entry for entry in entries.values() if entry.source not in serving], notes * bool(names)


def layer_names(entries: Sequence[Entry]) -> list[str]:
    """Each file's name without extensions, after as much of its folder as tells them apart."""
    sources = [entry.source for entry in entries]
    names = [source.stem for source in sources]
    if len(set(names)) < len(names):
        folders = [os.path.abspath(source.location.parent) for source in sources]  # noqa: PTH100
        common = os.path.commonpath(folders)
        paths = (PurePath(folder, name) for folder, name in zip(folders, names, strict=True))
        names = [path.relative_to(common).as_posix() for path in paths]
    return [entry.name or name for entry, name in zip(entries, names, strict=True)]


def data_files(folder: Path) -> list[Path]:
    """The files that reading a folder would draw on."""
    try:
        sources = _folder(folder)
    except LaminetError:  # it is unclear whether the subfolders are meant
        sources = [Source(file) for file in _inputs(sorted(folder.iterdir()))]
    return [source.path for source in sources if _is_data(source)]


def _expand(path: Path, skipped: list[Source]) -> list[Entry]:
    with blaming(Source(path)):
        path = path if os.path.lexists(path) else Path(os.path.expanduser(path))  # noqa: PTH111
        if path.is_dir():
            files = _folder(path)
            if all(map(_is_hidden, files)) and OutputFolder(path, "fit").names():
                raise LaminetError(
                    "It holds results, which laminet.load opens, or a converted network, which "
                    "must be read on its own."
                )
            return _one_table(path, files) or _among(files, skipped)
        if path.is_file():
            if not _is_zip(path):
                return _with_neighbours(path)
            return _one_table(path, members := _archive(path)) or _among(members, skipped)
        if path.exists():  # a pipe, which can be read only once
            return [Entry(Source(path, content=path.read_bytes()))]
        matches = [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
        found = _inputs(matches)
        if not found:
            raise LaminetError(_not_found(path))
        if len(found) == 1 or all(map(_is_zip, found)):
            return [entry for file in found for entry in _expand(file, skipped)]
        root, sources = Path(os.path.commonpath(found)), [Source(file) for file in found]
        return _one_table(root, sources) or _among(sources, skipped, any_format=True)


def _one_table(root: Path, sources: list[Source]) -> list[Entry]:
    return one_table(root, [source for source in sources if _is_data(source)])


def _inputs(paths: list[Path]) -> list[Path]:
    """The files among the paths, without the results that laminet wrote beside them."""
    files = [path for path in paths if path.is_file()]
    written = {own: OutputFolder(own, "fit").names() for own in {file.parent for file in files}}
    return [file for file in files if file.name not in written[file.parent]]


def _not_found(path: Path) -> str:
    if re.match(r"[a-z][a-z0-9]+:/", path.as_posix()):
        return "Only local files are read; download it first."
    return "No file matches." if glob.has_magic(str(path)) else "There is no such file or folder."


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _archive(path: Path) -> list[Source]:
    return [Source(path, member.filename) for member in zip_members(path)]


def _folder(path: Path) -> list[Source]:
    """A folder's own files or, if it has none that could be networks, those in its subfolders."""
    own = [Source(file) for file in _inputs(sorted(path.iterdir())) if file.name not in _MARKERS]
    networks = [source for source in own if _is_data(source) and not _companion(source)]
    if len(networks) > 1:
        return own
    hidden = len(path.parts)
    below = [
        Source(file)
        for file in _inputs(sorted(path.glob("*/**/*")))
        if not any(part.startswith(".") for part in file.parts[hidden:])
    ]
    more = [source for source in below if _is_data(source)]
    if len(more) > 1 and any(source.stem == "participants" for source in own):
        # As in BIDS, the files beside a list of participants describe those in the subfolders.
        return [source for source in own if source not in networks] + below
    if networks and len(more) > 1:
        raise LaminetError(
            f"Is the network {networks[0].path.name!r}, or the files in "
            f"{str(more[0].path.parent)!r}? Name the one that you mean."
        )
    return own if networks else own + below


def _is_data(source: Source, any_format: bool = False) -> bool:
    is_known = (any_format and source.format not in _NEVER) or source.format in _FORMATS
    return is_known and not _is_hidden(source) and not _NOT_DATA.fullmatch(source.stem)


def _is_hidden(source: Source) -> bool:
    return source.location.name.startswith((".", "~$")) or "__MACOSX" in source.location.parts


def _companion(source: Source) -> tuple[str, str] | None:
    """Whether a file lists "nodes" or "layers", and how the names of the files it serves begin."""
    for kind, pattern in _COMPANIONS.items():
        if source.format in ("txt", "csv", "tsv") and (found := pattern.fullmatch(source.stem)):
            return kind, found[1] or ""
    return None


def _among(sources: list[Source], skipped: list[Source], any_format: bool = False) -> list[Entry]:
    if configured := _configured(sources, skipped):
        return configured
    any_format = any_format or not any(_is_data(own) and not _companion(own) for own in sources)
    data = [source for source in sources if _is_data(source, any_format)]
    networks = [source for source in data if not _companion(source)]
    # A file called `edges` is the network, unless others have the word in their names too.
    called = [source for source in networks if "edge" in source.location.name.lower()]
    networks = called if [source.stem.lower() for source in called] == ["edges"] else networks
    companions = [source for source in data if _companion(source)]
    if not networks:
        raise LaminetError("It holds no file that could be a network.")
    lists = [source for source in networks if len(networks) > 1 and _lists_names(source)]
    lists *= len(lists) == 1
    entries = [_served(source, companions) for source in networks if source not in lists]
    entries = [own._replace(nodes=own.nodes or next(iter(lists), None)) for own in entries]
    used = {source for entry in entries for source in entry}
    skipped += [source for source in sources if source not in used and not _is_hidden(source)]
    return entries


def _configured(sources: list[Source], skipped: list[Source]) -> list[Entry]:
    """The files that a configuration of muxViz among them lists."""
    found = {own: entries for own in sources if (entries := listed_files(own, sources))}
    if len(names := [own.location.name for own in found]) > 1:
        raise LaminetError(
            f"It holds several configurations of muxViz: {listed(names)}. Name the one to read."
        )
    entries = next(iter(found.values()), [])
    used = {*found, *(source for entry in entries for source in entry)}
    skipped += [own for own in sources if entries and own not in used and not _is_hidden(own)]
    return entries


def _lists_names(source: Source) -> bool:
    """Whether a file is only words, in one row or one column, as the labels of matrices are."""
    if source.format not in ("txt", "csv", "tsv"):
        return False
    content = next(source.chunks(_LONGEST_LIST), b"")
    lines = content.decode(errors="replace").strip().splitlines()
    if len(lines) > 1:
        is_column = not re.search(rb"[,;\t|]", content) and any(" " not in own for own in lines)
        names = lines if is_column and not lines[0].startswith(("#", "%", "*")) else []
    else:
        names = re.split(r"[,;\t| ]+", "".join(lines))
    is_header = headings.named_ends(names) or headings.named(names, ("weight", "layer"))
    is_words = len(content) < _LONGEST_LIST and not any(map(is_number, filter(None, names)))
    return len(names) > 2 + (len(lines) == 1) and is_words and (len(names) > 12 or not is_header)


def _served(source: Source, companions: list[Source]) -> Entry:
    found: dict[str, Source] = {}
    # The companion with the most specific name wins, and a layout only if there is no other.
    for other in sorted(companions, key=lambda own: ("layout" not in own.stem, len(own.stem))):
        kind, prefix = _companion(other) or ("", "")
        is_near = source.location.is_relative_to(other.location.parent)
        if is_near and re.match(rf"{re.escape(prefix)}([_.-]|$)" if prefix else "", source.stem):
            found[kind] = other
    return Entry(source, found.get("nodes"), found.get("layers"))


def _with_neighbours(path: Path) -> list[Entry]:
    """`x_multiplex.edges` is served by `x_nodes.txt` and `x_layers.txt` beside it."""
    source = Source(path)
    if source.format != "edges" and not is_configuration(source):
        return [Entry(source)]
    beside = [Source(file) for file in sorted(path.parent.iterdir()) if file.is_file()]
    companions = [other for other in beside if (_companion(other) or "  ")[1].strip()]
    return listed_files(source, beside) or [_served(source, companions)]

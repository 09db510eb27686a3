"""muxViz's configuration file, which lists the files of a network between semicolons.

A line is `edges;layer's name;layout` for one layer, or `edges;layers;layout` for all of them.
"""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

from laminet.errors import LaminetError
from laminet.io.source import Entry, Source
from laminet.io.text import Text, cleaned

_FIRST_LINE = re.compile(rb"[^;\n]+\.(?i:edges|edgelist|txt|csv|tsv|dat)\s*;[^;\n]*;[^;\n]*(\n|$)")


def is_configuration(source: Source) -> bool:
    is_text = source.format in ("txt", "cfg", "conf", "config", "")
    return is_text and bool(_FIRST_LINE.match(next(source.chunks(1024), b"")))


def listed_files(source: Source, beside: Sequence[Source]) -> list[Entry]:
    """What a configuration lists, or nothing for any other file.

    Its paths start at muxViz's own folder, so the files are found beside it by their names.
    """
    if not is_configuration(source):
        return []
    files = {
        own.location.name: own for own in beside if own.location.parent == source.location.parent
    }

    def found(path: str) -> Source:
        if _name(path) not in files:
            raise LaminetError(f"{source.location.name!r} lists {path!r}, which is not beside it.")
        return files[_name(path)]

    entries = []
    for _, line in Text(source).lines():
        edges, label, layout = map(cleaned, [*line.split(";"), "", ""][:3])
        layers = files.get(_name(label))
        name = None if layers else label or None
        entries.append(Entry(found(edges), found(layout) if layout else None, layers, name))
    return entries


def _name(path: str) -> str:
    return PureWindowsPath(cleaned(path)).name  # which divides at either kind of slash

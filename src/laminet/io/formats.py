"""Which reader a file or a Python object goes to."""

import codecs
import re
from collections.abc import Hashable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from laminet.errors import LaminetError
from laminet.io.attributes import read_catalog
from laminet.io.options import TABLE_OPTIONS, Options
from laminet.io.part import Catalog, Part, Setting
from laminet.io.source import Entry, Source, blaming
from laminet.io.tables import headings
from laminet.io.tables.reading import read_table
from laminet.io.tables.table import Table
from laminet.network.names import positions_of

# Readers are imported when needed, since some stand on libraries that are slow to load.
_READERS = {
    "text": "tables.reading.read_text",
    **dict.fromkeys(["parquet", "pq"], "tables.parquet.read_parquet"),
    **dict.fromkeys(["xlsx", "xlsm", "xls", "ods"], "tables.excel.read_workbook"),
    **dict.fromkeys(["graphml", "gexf", "xml"], "graphs.xml.read_xml"),
    "gml": "graphs.gml.read_gml",
    "mpx": "graphs.mpx.read_mpx",
    **dict.fromkeys(["net", "paj"], "graphs.pajek.read_pajek"),
    "dl": "graphs.ucinet.read_dl",
    "dta": "statistical.read_stata",
    **dict.fromkeys(["rds", "rda", "rdata"], "statistical.read_r"),
    "npy": "arrays.read_npy",
    "npz": "arrays.read_npz",
    "mat": "arrays.read_mat",
    "mtx": "arrays.read_mtx",
}
_SIGNATURES = {
    rb"PAR1(?![A-Za-z0-9]{12}|[ ,;|\t])": "parquet",
    rb"\x93NUMPY": "npy",
    rb"MATLAB ": "mat",
    rb"%%MatrixMarket": "mtx",
    rb"<\?xml": "xml",
    rb"(?i)(\s*+[%#][^\n]*+)*+\s*\*(vertices|network|intra|multilayer|arcs|edges|links)\b": "net",
    rb"(?i)\s*dl[\s,]+(n[rcm]?\s*=|n[rcm]?\s+\d+\s+[a-z]{2}|format\b)": "dl",
}
_REFUSED = {
    **dict.fromkeys(
        ["tgf", "gdf", "lgl", "dimacs", "col", "clq", "gr", "max", "metis"],
        "in a graph format that laminet does not read",
    ),
    **dict.fromkeys(["pkl", "pickle", "gpickle"], "a pickle, which could run code when opened"),
    **dict.fromkeys(
        ["h5", "hdf5", "json", "feather", "zst", "7z", "tar", "tgz", "sav", "dot", "gv", "vna"],
        "not in a format that laminet reads",
    ),
}


def read_file(entry: Entry, setting: Setting, options: Options) -> Part:
    source = entry.source
    nodes = read_catalog(entry.nodes, "node") if entry.nodes else None
    layers = read_catalog(entry.layers, "layer") if entry.layers else None
    with blaming(source):
        for own in source.parts or [source]:
            own.check_expansion()
        module, _, function = _READERS[_format((source.parts or [source])[0])].rpartition(".")
        reader = getattr(import_module(f"laminet.io.{module}"), function)
        part: Part = reader(source, options, replace(setting, nodes=nodes, layers=layers))
        part = replace(part, is_piece=bool(source.partition))
        return _labelled(part, nodes) if nodes else part


def _format(source: Source) -> str:
    if source.format in _REFUSED:
        raise LaminetError(f"It is {_REFUSED[source.format]}; save it as CSV, GraphML or .npz.")
    start = next(source.chunks(1 << 14), b"").removeprefix(codecs.BOM_UTF8)
    start = start.replace(b"\r", b"\n")
    if source.format == "net" and re.search(rb"(?im)^\*vertices", start):  # below a title
        return "net"
    for signature, name in _SIGNATURES.items():
        if re.match(signature, start):
            return name
    # Some tools give the ending .mat to a matrix in plain text, and .net to an edge list.
    is_text = source.format in ("mat", "net") and start[:16].isascii() and b"\0" not in start[:16]
    return source.format if source.format in _READERS and not is_text else "text"


def _labelled(part: Part, nodes: Catalog) -> Part:
    """A matrix with the names and attributes in the list of nodes beside it."""
    if part.naming != "unlabelled":
        is_settled = part.node_attributes is not None or not part.nodes.isin(nodes.names).any()
        return part if is_settled else replace(part, node_attributes=nodes.by_name)
    if len(nodes.names) != len(part.nodes):
        raise LaminetError(
            f"It has {len(part.nodes):,} rows, but the list of nodes has {len(nodes.names):,}."
        )
    return replace(part, nodes=nodes.names, naming="declared", node_attributes=nodes.by_name)


def read_object(item: Any, options: Options, setting: Setting) -> Part:
    """A data frame, a graph of NetworkX or igraph, or a matrix."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(item).__mro__}
    if libraries & {"networkx", "igraph"}:
        from laminet.io.graphs.objects import read_graph_object

        return read_graph_object(item, options, setting)
    if isinstance(item, pd.Series) and item.index.nlevels > 1:  # as `groupby` returns
        item = item.to_frame("weight").reset_index()
    if isinstance(item, pd.DataFrame) and 0 < len(item) == item.shape[1] - 1:
        labels = item.iloc[:, 0]  # a matrix may keep its labels in a column
        is_labelled = {*map(str, labels)} == {*map(str, item.columns[1:])} and len(item) > 2
        item = item.iloc[:, 1:].set_axis(pd.Index(labels)) if is_labelled else item
    if isinstance(item, pd.DataFrame) and not _is_matrix(item, options):
        options.allow("a data frame", *TABLE_OPTIONS)
        is_indexed = item.index.nlevels > 1 and all(name is not None for name in item.index.names)
        return read_table(Table(item.reset_index() if is_indexed else item), options, setting)
    if isinstance(item, pd.DataFrame | np.ndarray) or issparse(item):
        from laminet.io.arrays import read_array

        return read_array(item, options)
    raise LaminetError(
        f"A {type(item).__name__} cannot be read; give a path, a pandas data frame, a matrix, or "
        "a graph of NetworkX or igraph."
    )


def _is_matrix(frame: pd.DataFrame, options: Options) -> bool:
    columns: list[Hashable] = frame.columns.tolist()
    if (
        len(frame) != len(columns)
        or options.from_column is not None
        or frame.columns.has_duplicates
    ):
        return False
    is_labelled = not isinstance(frame.index, pd.RangeIndex) and frame.index.nlevels == 1
    if is_labelled and (positions_of(frame.columns, frame.index) >= 0).all():
        return True
    is_numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    return (
        is_numeric
        and not headings.named_ends(columns)
        and not (len(columns) == 2 and headings.marked_ends(columns))
        and (len(columns) > 5 or not np.diagonal(frame.fillna(0).to_numpy(float)).any())
    )

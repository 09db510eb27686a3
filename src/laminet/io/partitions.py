"""One table in many files, as Spark, Dask, Arrow, Hive and DuckDB save it."""

import re
from dataclasses import replace
from pathlib import Path, PurePath
from urllib.parse import unquote

from laminet.io.source import Entry, Source

_PART = re.compile(
    r"part-(\d{5}.*|\d+)|(part\.|chunk_)\d+|[0-9a-f]{32}-\d+|\d{6}_\d+|\d{4}_part_\d+"
)
# Shards of BigQuery and Beam, after the name of their table.
_SHARD = re.compile(r"(.*?)(?:0{7}\d{5}|\d{5}-of-\d{5})")
_IN_PARTITION = re.compile(r"(data_|part[-.]|0{4})\d+|[0-9a-f-]{32,36}")
_SPARK_PART = re.compile(r"part-\d{5}.*")  # in text, `part-1` may well be a participant


def one_table(root: Path, files: list[Source]) -> list[Entry]:
    """The entries that make one table of the files, or nothing if they may be a layer each."""
    parts = [
        replace(own, partition=_partition(own.location.relative_to(root).parent))
        for own in files
        if not own.location.name.startswith(("_", "."))
    ]
    is_parquet = all(own.format in ("parquet", "pq") for own in parts)
    folders = {own.location.parent for own in parts}
    is_alone = is_parquet and len(folders) == len(parts)

    def is_part(own: Source) -> bool:
        if own.partition and (is_alone or _IN_PARTITION.fullmatch(own.stem)):
            return True
        return bool((_PART if is_parquet else _SPARK_PART).fullmatch(own.stem))

    names = {shard[1] if (shard := _SHARD.fullmatch(own.stem)) else None for own in parts}
    is_sharded = len(names) == 1 and None not in names
    if not parts or not (all(map(is_part, parts)) or is_sharded or (root / "_SUCCESS").exists()):
        return []
    if len(folders) > 1 and not any(own.partition for own in parts):  # a table in each folder
        tables = {
            folder: [own for own in parts if own.location.parent == folder] for folder in folders
        }
        return [
            entry for folder in sorted(tables) for entry in one_table(Path(folder), tables[folder])
        ]
    if is_parquet:
        return [Entry(Source(root, parts=tuple(parts)))]
    # Text is read a file at a time, and the pieces of each partition are then added up.
    parts = [
        replace(own, partition=own.partition or (("", root.absolute().name),)) for own in parts
    ]
    return [Entry(own, name="/".join(value for _, value in own.partition)) for own in parts]


def _partition(folder: PurePath) -> tuple[tuple[str, str], ...]:
    """The columns and values that folders such as `year=2019` name."""
    pairs = (own.replace("__HIVE_DEFAULT_PARTITION__", "").partition("=") for own in folder.parts)
    return tuple((unquote(key), unquote(value)) for key, sign, value in pairs if sign)

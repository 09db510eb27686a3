"""Small files that ask for a great deal are refused, under a cap on memory and processor time."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import duckdb
import numpy as np
import openpyxl
import pytest

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
import laminet as ln
for path in sys.argv[1:]:
    try:
        print(json.dumps(list(ln.read(path).nodes)))
    except ln.LaminetError as error:
        print(json.dumps(str(error)))
"""
EXPECTED = {
    "rows.csv.gz": "Decompressed, it is past the limit",
    "blank.graphml.gz": "Decompressed, it is past the limit",
    "rows.zip": "Decompressed, it is past the limit",
    "line.csv.gz": "A line is past the limit",
    "name.csv": "A cell is past the limit",
    "columns.csv": "past the limit of 100,000 cells",
    "layers.csv": "150,000 layers; the limit is 100,000",
    "sparse.csv": "past the limit for only 30,000 entries",
    "nodes.mtx": "4,000,000,000 nodes; the limit",
    "hollow.mtx": "past the limit for only 1 entries",
    "entries.mtx": "too short",
    "shape.npy": "cells is past the limit",
    "large.graphml": "past the limit of 1,024 MB",
    "large.graphml.gz": "past the limit of 1,024 MB",
    "nodes.net": "past the limit for only",
    "nodes.dl": "too few for its N",
    "shape.npz": "past the limit for only 0 entries",
    "corner.xlsx": "Delete any stray cell",
    "rows.parquet": "rows are past the limit",
    "deep.gml": "cut short",
    "braces.edgelist": "past the limit",
    "number.csv": "4000000000",
}


def write_all(folder):
    def rows(count, row):
        return ("layer,from,to\n" + "".join(map(row.format, range(count)))).encode()

    banner = b"%%MatrixMarket matrix coordinate real general\n"
    shape = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), shape)
    contents = {
        "rows.csv.gz": gzip.compress(b"a,b\n" * 2**22) * 600,
        "blank.graphml.gz": gzip.compress(b" " * 2**24) * 600,
        "line.csv.gz": gzip.compress(b"a" * 2**24) * 10,
        "name.csv": b"from,to\n" + b"a,b\n" * 300_000 + b"a," + b"b" * 100_000,
        "columns.csv": b"1," * 200_000 + b"\n" + b"1," * 200_000,
        "layers.csv": rows(150_000, "{0},a,b\n"),
        "sparse.csv": rows(30_000, "{0},a{0},b{0}\n"),
        "nodes.mtx": banner + b"4000000000 4000000000 1\n1 2 1\n",
        "hollow.mtx": banner + b"150000000 150000000 1\n1 2 1\n",
        "entries.mtx": banner + b"9 9 4000000000\n1 2 1\n",
        "shape.npy": header.getvalue(),
        "large.graphml.gz": gzip.compress(b"<?xml" + os.urandom(1 << 18) + bytes(1 << 24), 1) * 65,
        "nodes.net": b"*Vertices 9000000\n*Arcs\n1 2\n",
        "nodes.dl": b"dl n=200000\ndata:\n0 1\n",
        "deep.gml": b"graph [ " * 200_000,
        "braces.edgelist": b"a b" + b" {'weight':" * 200_000 + b"\n",
        "number.csv": b"from,to\n1,4000000000\n",
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    with (folder / "large.graphml").open("wb") as file:
        file.truncate(1100 << 20)  # which takes no space
    with zipfile.ZipFile(folder / "rows.zip", "w") as archive:
        archive.writestr("edges.csv.gz", contents["rows.csv.gz"])
    np.savez(folder / "shape.npz", format="coo", shape=[10**8] * 2, data=[], row=[], col=[])
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(folder / "corner.xlsx")
    same = duckdb.sql("SELECT 1 AS source, 2 AS target FROM range(11000000)")
    same.write_parquet(str(folder / "rows.parquet"))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are those of Linux")
def test_refusals_are_clear_and_stay_within_the_caps(tmp_path):
    write_all(tmp_path)
    threads = {"OPENBLAS_NUM_THREADS": "1", "LAMINET_THREADS": "2"}
    command = [sys.executable, "-c", CAPPED, *EXPECTED]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | threads)
    for words, line in zip(EXPECTED.values(), output.splitlines(), strict=True):
        assert words in json.loads(line)

"""Reading a long table, beside pandas.read_csv with factorize and SciPy.

Each reading has a process of its own.
"""

import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import laminet as ln
from benchmarks.harness import in_fresh_process, peak_bytes, table, timed

N_LAYERS, N_REPEATS = 20, 2
# How node names begin, and how many there are.
TABLES = {
    "50,000 names": ("node", 50_000),
    "50,000 numbers": ("", 50_000),
    "1,000,000 long names": ("account-of-", 1_000_000),
}


def write_table(path, n_rows, prefix, n_nodes):
    """Random weighted edges, in no order."""
    query = """SELECT 2000 + hash(i, 1) % $layers AS layer,
        $prefix || hash(i, 2) % $nodes AS source,
        $prefix || hash(i, 3) % $nodes AS target,
        (1 + hash(i, 4) % 100000) / 10 AS weight
        FROM range($rows) AS rows(i)"""
    values = {"layers": N_LAYERS, "prefix": prefix, "nodes": n_nodes, "rows": n_rows}
    duckdb.sql(query, params=values).write_csv(str(path))


def with_pandas(path):
    edges = pd.read_csv(path)
    codes, nodes = pd.factorize(pd.concat([edges["source"], edges["target"]], ignore_index=True))
    rows, columns = np.split(codes.astype(np.int32), 2)
    weights, shape = edges["weight"].to_numpy(), (len(nodes), len(nodes))
    return [
        csr_array((weights[own], (rows[own], columns[own])), shape=shape)
        for own in edges.groupby("layer").indices.values()
    ]


def measure(reader, threads, path):
    """Seconds, peak bytes, the total weight between different nodes, and processor seconds."""
    ln.set_threads(threads)
    read = with_pandas if reader == "pandas" else ln.read
    start = time.process_time()
    result, seconds = timed(lambda: read(path))
    processor = time.process_time() - start
    peak, matrices = peak_bytes(), result if reader == "pandas" else result.to_matrices()
    total = sum(matrix.sum() - matrix.diagonal().sum() for matrix in matrices)
    return seconds, peak, total, processor


def compare(name, n_rows):
    readers = [("pandas", 1), ("laminet", 1), ("laminet", None)]
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "table.csv"), n_rows, *TABLES[name])
        # The readers take turns, so that a busy spell slows all.
        runs = [
            [in_fresh_process(measure, *each, path)[0] for each in readers]
            for _ in range(N_REPEATS)
        ]
    theirs, single, ours = np.min(runs, axis=0)
    if not np.isclose(theirs[2], ours[2], rtol=1e-12):
        raise AssertionError(f"The total weights differ: {theirs[2]} and {ours[2]}.")
    return {
        "Nodes": name,
        "Rows": f"{n_rows:,}",
        "pandas": f"{theirs[0]:.2f} s, {theirs[1] / 1e6:,.0f} MB",
        "laminet": f"{ours[0]:.2f} s, {ours[1] / 1e6:,.0f} MB",
        "Times as fast": theirs[0] / ours[0],
        "On one thread": theirs[0] / single[0],
        "Share of processor time": ours[3] / theirs[3],
        "Share of memory": ours[1] / theirs[1],
    }


def main(sizes=(1_000_000, 10_000_000)):
    table("Reading a long table", (compare(name, size) for name in TABLES for size in sizes))

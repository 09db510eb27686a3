import numpy as np
import pytest
from networks import arcs, both_ways

import laminet as ln
from laminet.cli.reading import Reading

TRADE = """year;exporter;importer;tonnes
2019;a;b;5
2019;a;b;1
2019;b;a;2
2019;c;Korea, Rep.;-1,5
2019;World;a;9
2020;a;c;3
2020;e;e;1
"""


@pytest.fixture
def trade(tmp_path):
    (tmp_path / "trade.csv").write_text(TRADE)
    return str(tmp_path / "trade.csv")


def test_inspect_shows_what_was_understood_merged_and_dropped(command, trade):
    status, out, _ = command("inspect", trade, "--where", "exporter!=World")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert (status, lines[0]) == (0, "5 nodes, 2 layers, 3 edges")
    assert {
        "No edges: 'e'",
        "Components: 1 over all layers; the largest has 4 nodes",
        "2019 4 4 2 0.2 2 directed 2",
        "Columns: edges from 'exporter' to 'importer'; layers by 'year'; weights in 'tonnes'.",
        "Left out 1 row by the condition exporter != 'World'.",
        "Summed 1 repeated row into earlier ones.",
        "Dropped 1 self-loop.",
    } <= set(lines)
    assert "--negative positive" in out
    assert out.strip() == str(ln.inspect(trade, where="exporter!=World"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"nodes": ["a,b"], "symmetrize": "sum"}, both_ways({("a", "b"): 8})),
        ({"nodes": ["c", "Korea, Rep."], "negative": "absolute"}, {("c", "Korea, Rep."): 1.5}),
        ({"drop_nodes": ["World"], "threshold": 6}, both_ways({("a", "b"): 1})),
        ({"top_k": 1, "mutual": True}, both_ways({("World", "a"): 1})),
        ({"nodes": ["a,b"], "weight_column": ["none"]}, {("a", "b"): 2, ("b", "a"): 1}),
    ],
)
def test_options_choose_and_prepare(trade, options, expected):
    net = Reading([trade], drop_layers=["2020"], **options).network()
    assert arcs(net) == {("2019", *pair): weight for pair, weight in expected.items()}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--drop-nodes", "world"], "Did you mean 'World'?"),
        (["--mutual"], "need --top-k"),
        (["--top-k", "1", "--weighting", "log"], "leave no weights"),
        (["--top-k", "1", "--density", "0.1"], "exactly one"),
        (["--time-column", "year"], "--time-bin"),
        (["--node-attributes", "missing.csv"], "missing.csv: No such file"),
    ],
)
def test_bad_options_get_one_line(command, trade, arguments, words):
    status, out, error = command("inspect", trade, *arguments)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert words in error


def test_a_fit_reads_several_files_and_carries_attributes(command, tmp_path):
    blocks = np.kron(np.eye(2), np.ones((6, 6))) + np.eye(12, k=6) + np.eye(12, k=-6)
    for name in ("a", "b"):
        np.savetxt(tmp_path / f"{name}.txt", blocks)
    (tmp_path / "sides.csv").write_text("side,size\n" + "left,1\n" * 6 + "right,2\n" * 6)
    files, sides = [tmp_path / "a.txt", tmp_path / "b.txt"], tmp_path / "sides.csv"
    options = "--layer", "b", "--communities", 2, "--node-attributes", sides
    assert command("memberships", *files, *options, "--out", tmp_path / "out")[0] == 0
    assert '"right"' in (tmp_path / "out/memberships.csv").read_text().splitlines()[-1]


@pytest.mark.parametrize("out", [".", "results"])
def test_results_beside_the_input_are_not_read_as_layers(command, tmp_path, out):
    np.savetxt(tmp_path / "a.txt", np.kron(np.eye(2), np.ones((6, 6))) + np.eye(12, k=6))
    assert command("memberships", tmp_path, "--communities", 2, "--out", tmp_path / out)[0] == 0
    for source in (tmp_path, tmp_path / "**/*"):
        assert list(ln.read(source).layers) == ["a"]


def test_inspect_tells_absent_nodes_from_quiet_ones():
    full = np.ones((30, 30))
    full[1, 3:] = full[3:, 1] = full[0, 1] = full[1, 0] = 0  # node 1 has only one partner
    later = full.copy()
    later[:2] = later[:, :2] = 0
    found = ln.inspect([full, full, later])
    assert found.present.loc[2, [0, 1]].tolist() == [False, True]
    assert found.layers[["nodes", "present"]].to_numpy().tolist() == [[30, 30], [30, 30], [28, 29]]
    assert "Absent: 1 node from some layers: 0" in " ".join(str(found).split())
    assert "Absent" not in str(ln.inspect([full, full]))

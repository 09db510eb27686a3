"""Any network survives being written and read, in any order of rows."""

import csv
import io
import re
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from networks import arcs

import laminet as ln
from laminet.io.tables.grid import COMMENT
from laminet.io.text import cleaned

awkward = ["NA", "nan", "007", "7", "#rust", "a,b", "a;b", 'a"b', "a b", "to", "from", "1.5"]


def is_name(text):
    """Unless it is quoted, a line such as `# a,b` is a comment."""
    return text and not re.match(COMMENT + "$", text + " ")


letters = st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(" ,;|'\"#")
names = st.sampled_from(awkward) | st.text(letters, min_size=1, max_size=20).map(cleaned).filter(
    is_name
)
weights = st.floats(-1e12, 1e12, allow_subnormal=False).filter(bool) | st.integers(1, 9)


@st.composite
def networks(draw):
    nodes = st.sampled_from(draw(st.lists(names, min_size=2, max_size=6, unique=True)))
    layers = st.sampled_from(draw(st.lists(names, min_size=1, max_size=3, unique=True)))
    keys = st.tuples(layers, nodes, nodes).filter(lambda key: key[1] != key[2])
    return draw(st.dictionaries(keys, weights, min_size=1, max_size=12))


def is_same(net, expected):
    """Weights that are symmetric up to rounding are made equal."""
    found = arcs(net)
    largest = max(map(abs, expected.values()))
    return all(
        np.isclose(found.get(key, 0), expected.get(key, 0), rtol=2e-6, atol=1e-14 * largest)
        for key in found | expected
    )


def read_back(content, name):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return ln.read(Path(folder, name))


@given(
    networks(),
    st.randoms(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_long_tables(expected, random, separator, encoding, ending):
    rows = [[*key, weight] for key, weight in expected.items()]
    order = random.sample(range(4), 4)
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [row[at] for at in order]
        for row in [["layer", "from", "to", "weight"], *random.sample(rows, len(rows))]
    )
    net = read_back(text.getvalue().encode(encoding), "net.csv")
    assert is_same(net, expected)
    in_order = ln.read(pd.DataFrame(rows, columns=["layer", "from", "to", "weight"]))
    assert net.nodes.equals(in_order.nodes)
    assert net.layers.equals(in_order.layers)


@given(networks())
def test_ways_out_and_back(expected):
    rows = [[*key, weight] for key, weight in expected.items()]
    net = ln.read(pd.DataFrame(rows, columns=["layer", "from", "to", "weight"]))
    assert is_same(net, expected)
    assert arcs(ln.read(net.to_frame())) == arcs(net)
    matrices = dict(zip(net.layers, net.to_matrices(), strict=True))
    backs = ln.read(net.to_networkx()), ln.read(net.to_igraph())
    for back in (*backs, ln.Multiplex.from_matrices(matrices, net.nodes)):
        assert arcs(back) == arcs(net)
        assert back.nodes.equals(net.nodes)


@given(networks(), st.sampled_from(["graphml", "gexf", "gml"]))
def test_graph_files(expected, form):
    graph = nx.MultiDiGraph()
    for (layer, first, second), weight in expected.items():
        graph.add_edge(first, second, layer=layer, weight=float(weight))
    getattr(nx, f"write_{form}")(graph, content := io.BytesIO())
    assert is_same(read_back(content.getvalue(), f"net.{form}"), expected)


@given(st.lists(names, min_size=2, max_size=8, unique=True), st.randoms(), st.sampled_from(",;\t"))
def test_labelled_matrices(labels, random, separator):
    cells = [[random.randint(0, 9) * (a != b) / 2 for a in labels] for b in labels]
    frame = pd.DataFrame(cells, labels, labels)
    text = frame[random.sample(labels, len(labels))].to_csv(sep=separator)
    net = read_back(text.encode(), "net.csv")
    assert list(net.nodes) == labels
    np.testing.assert_array_equal(net.matrix("net").toarray(), cells)

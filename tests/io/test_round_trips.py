"""Any network survives being written and read, in any order of rows."""

import csv
import io
import re
import tempfile
from pathlib import Path
from unittest import mock

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import assume, given
from hypothesis import strategies as st
from networks import arcs

import laminet as ln
from laminet.io.tables import table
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


def read_back(content, name, **keywords):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return ln.read(Path(folder, name), **keywords)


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


cells = st.sampled_from(["1", "2", "3", "40", "9999", "007", "-1", "2.5", "1e+05", " 3", "x", "é"])
amounts = st.sampled_from(["1", "2.5", "-3e2", "0", "", "NA", " n/a", '"1,234.5"', "$4", "true"])


@given(
    st.lists(st.tuples(cells, cells, cells, amounts, amounts), min_size=1, max_size=8),
    st.sampled_from(["layer,from,to,weight,other", "id,from,to,2019,2020"]),
    st.sampled_from(["isolated", "unobserved"]),
)
def test_a_table_is_the_same_whether_or_not_its_sample_holds_it(rows, header, absent):
    text = "\n".join([header, *["1,1,2,5,5", "1,2,3,6,6"] * 2, *map(",".join, rows), ",,,,"])
    small = read_back(text.encode(), "net.csv", absent=absent)
    with mock.patch.object(table, "SAMPLE_ROWS", 3):
        large = read_back(text.encode(), "net.csv", absent=absent)
    pd.testing.assert_frame_equal(large.to_frame(), small.to_frame())
    assert (list(large.nodes), large.notes) == (list(small.nodes), small.notes)


@given(networks(), st.sampled_from(["net", "dl"]))
def test_pajek_and_dl(expected, form):
    layers, nodes = (
        [*dict.fromkeys(key[at] for key in expected for at in own)] for own in ([0], [1, 2])
    )
    assume('"' not in "".join(layers + nodes) and "data" not in "".join(layers + nodes).lower())
    lists = [
        "".join(
            f"{nodes.index(first) + 1} {nodes.index(second) + 1} {weight!r}\n"
            for (own, first, second), weight in expected.items()
            if own == layer
        )
        for layer in layers
    ]
    if form == "net":
        text = f"*Vertices {len(nodes)}\n" + "".join(
            f'{at} "{own}"\n' for at, own in enumerate(nodes, 1)
        )
        text += "".join(f'*Arcs :{at} "{layers[at]}"\n{own}' for at, own in enumerate(lists))
    else:
        labels = [" ".join(f'"{own}"' for own in side) for side in (nodes, layers)]
        text = f"dl n={len(nodes)} nm={len(layers)} format=edgelist1\n"
        text += "labels: {}\nmatrix labels: {}\ndata:\n".format(*labels) + "!\n".join(lists)
    assert is_same(read_back(text.encode(), f"net.{form}"), expected)

"""Damaged files get a network or one line, and never a traceback.

LAMINET_FUZZ sets the number of examples for each sample, for a longer run.
"""

import io
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import laminet as ln


def saved(writer):
    graph = nx.MultiDiGraph([("a", "é", {"layer": "x", "weight": 1.5}), ("é", "c", {"layer": "y"})])
    graph.nodes["a"]["age"] = 3
    writer(graph, content := io.BytesIO())
    return content.getvalue()


SAMPLES = {
    "long.csv": b'Title\n\nyear,from,to,value\n2019,a,"b, c",1.5\n2020,NA,a,2\n2020,a,d,\n',
    "european.csv": b"year;from;to;value\r\n2019;a;\xe9;1.234,5\r\n2020;\xe9;a;2\r\n",
    "wide.tsv": "from\tto\tx\ty\na\tb\t1\t\nb\tc\t2\t3\n".encode("utf-16"),
    "log.csv": b"time,i,j\n2024-01-31 10:00,a,b\n2024-02-01 11:00,b,c\n",
    "seconds.txt": b"1254386420 1 2 3B 3B\n1254396420 2 3 3B 4A\n",
    "list.edgelist": b"# comment\na b {'weight': 2}\nb c {}\n",
    "four.edges": b"1 1 2 1\n1 2 3 2\n2 1 3 1\n",
    "five.edges": b"1 x 2 x 1\n2 y 3 y 2\n1 x 1 y 1\n",
    "labelled.csv": b",a,b,c\na,0,1,n/a\nb,1,0,-2\nc,,-2,0\n",
    "bare.txt": b"0 1 0 1 0 1 0 1\n1 0 1 0 1 0 1 0\n" * 4,
    "attributes.csv": b"id,label,size\na,Ann,1.5\nb,Bob,\n",
    "a_nodes.txt": b"nodeID nodeLabel lat\n1 New York 40.7\n2 Oslo 59.9\n",
    "net.mpx": b"#TYPE\nmultiplex\n#LAYERS\nx,DIRECTED\n#ACTOR ATTRIBUTES\nage,NUMERIC\n"
    b"#EDGE ATTRIBUTES\nx,weight,NUMERIC\n#ACTORS\na,3\n#VERTICES\na,x\n#EDGES\na,b,x,2\nb,c,y\n",
    "net.net": b'*Vertices 3\n1 "a"\n2 "b c"\n*Arcs :1 "x"\n1 2 2.5\n*Edgeslist :2\n1 2 3\n'
    b"*Matrix :3\n0 1 0\n0 0 1\n1 0 0\n*Multilayer\n4 1 4 2 3\n",
    "full.dl": b"dl n=2 nm=2\nlabels embedded\ndata:\n" + b"a b\na 0 1\nb 2 0\n" * 2,
    "list.dl": b"dl n=3 nm=2 format=edgelist1\nlabels:\na,b,c\ndata:\n1 2 3\n!\n2 3\n",
    "net.adjlist": b"# comment\na b c\nb c\nd\n",
    "gephi.csv": b'Source,Target,timeset,Weight\na,b,"<[1.0, 2.0]>","<[1.0, 5]; [2.0, 2]>"\n',
    "spells.gexf": b'<gexf><graph><node id="a" end="3"/><edge source="a" target="b" start="1">'
    b'<attvalue for="weight" value="2" start="1" endopen="2"/></edge></graph></gexf>',
    "eurostat.tsv": b"unit,partner,geo\\TIME_PERIOD\t2019 \t2020 \nA,A,B\t1 p\t: \nA,B,C\t2 \t3 \n",
    "config.txt": b"data/a.edges;Work;\n",
    "net.gml": saved(nx.write_gml),
    "net.graphml": saved(nx.write_graphml),
    "net.gexf": saved(nx.write_gexf),
}
PIECES = [bytes([code]) for code in b"\0\t\n\r \"#%&',-.01;<>[]ae{|}\x81\xa0\xff"]
PIECES += [b"NA", b"1e999", b"1e308", b"9" * 25, b"\xef\xbb\xbf", b"\xc2\xa0", b"layer", b"weight"]
KEYWORDS = [{}] * 3 + [
    {"absent": "unobserved"},
    {"time_bin": "1h"},
    {"time_bin": 7},
    {"where": "year>=2019"},
    {"header": True},
    {"layer_column": [1, 2]},
]


def read(name, content, keywords):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        Path(folder, "a.edges").write_text("1 1 2 1\n1 a b 1\n")
        if name == "attributes.csv":
            return ln.read(Path(folder, "a.edges"), node_attributes=Path(folder, name))
        return ln.read(Path(folder, "a.edges" if name == "a_nodes.txt" else name), **keywords)


@st.composite
def damaged(draw, content):
    """The content with a few spans replaced, by nothing, by awkward pieces or by other spans."""
    for _ in range(draw(st.integers(1, 4))):
        start, other = (draw(st.integers(0, len(content))) for _ in range(2))
        new = st.sampled_from([b"", content[other : other + 20], *PIECES]) | st.binary(max_size=3)
        content = content[:start] + draw(new) + content[start + draw(st.integers(0, 12)) :]
    return content


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=int(os.environ.get("LAMINET_FUZZ", "25")))
@given(data=st.data())
def test_damaged_files(name, data):
    content, keywords = data.draw(damaged(SAMPLES[name])), data.draw(st.sampled_from(KEYWORDS))
    with suppress(ln.LaminetError):
        assert str(ln.inspect(read(name, content, keywords)))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_sound(name):
    assert ln.inspect(read(name, SAMPLES[name], {})).n_edges > 0


def test_a_matrix_with_no_corner_and_a_row_too_long_is_refused():
    content = b"a,b,c\na,0,1,2\nb,1,0,3,4,5,6,7\nc,2,3,0\n"
    with pytest.raises(ln.LaminetError, match="is not square"):
        read("matrix.csv", content, {})

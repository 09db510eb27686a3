"""Each format by its own rules."""

import sys
import zipfile

import duckdb
import h5py
import igraph
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdata
import scipy.io
from networks import arcs, both_ways, pairs, refusal

import laminet as ln

PATH = np.array([[0, 2.0, 0], [0, 0, 3], [0, 0, 0]])


@pytest.mark.parametrize("name", ["", "t_config.txt", "*"])
def test_muxviz(cases, name):
    net = ln.read(cases / "muxviz" / name)
    assert (list(net.nodes), set(net.layers)) == (
        ["Ash", "Birch", "Cedar", "Elm"],
        {"Work", "Home"},
    )
    assert arcs(net)["Work", "Ash", "Elm"] == 6


def test_muxviz_with_one_file_of_edges(write, tmp_path):
    write("d\\all.edges;d\\kinds.txt;d\\places.txt\n", "list.txt")
    write("1 1 2 1 5\n1 2 2 2 7\n1 1 1 2 1\n", "all.edges")
    write("layerID layerLabel\n1 Bus\n2 Rail\n", "kinds.txt")
    places = write("nodeID nodeLabel\n1 Oslo\n2 Lima\n", "places.txt")
    assert arcs(ln.read(tmp_path)) == {("Bus", "Oslo", "Lima"): 5, ("Rail", "Oslo", "Lima"): 7}
    places.unlink()
    assert "places.txt', which is not beside it" in refusal(tmp_path)


def test_weights_that_change_in_gexf(cases):
    net = ln.read(cases / "dynamic_weights.gexf")
    assert [arcs(net)[year, "Ash", "Birch"] for year in net.layers] == [50, 2]
    assert (list(net.layers), ln.inspect(net).n_edges) == (["2020", "2021"], 5)


def gexf(edges, nodes=""):
    return f'<gexf><graph defaultedgetype="directed"><nodes>{nodes}</nodes>{edges}</graph></gexf>'


def test_spells_of_edges_and_nodes(write):
    text = gexf(
        '<edge source="a" target="b"><spells><spell start="1" end="2"/><spell start="10"/></spells>'
        '</edge><edge source="b" target="c" start="2" endopen="10" weight="4"/>'
        '<edge source="c" target="d"/><edge source="a" target="c" timestamp="3"/>',
        '<node id="d" end="1"/>',
    )
    net = ln.read(path := write(text, "net.gexf"))
    assert list(net.layers) == ["1", "2", "3", "10"]
    assert set(map("".join, arcs(net))) == {"1ab", "2ab", "10ab", "2bc", "3bc", "1cd", "3ac"}
    assert arcs(ln.read(path, time_bin=5))["0", "b", "c"] == 4
    assert pairs(ln.read(path, layer_column=False))["b", "c"] == 4


def test_the_later_weight_holds_where_two_spells_meet(write):
    values = '<attvalue for="weight" value="{}" start="2020-0{}-01" end="2020-0{}-01"/>'
    edge = f'<edge source="a" target="b"><attvalues>{values * 2}</attvalues></edge>'
    net = ln.read(write(gexf(edge.format(5, 1, 2, 7, 2, 3)), "net.gexf"))
    assert net.to_frame()["weight"].tolist() == [5, 7, 7]


def test_the_timesets_of_gephi(cases, write):
    assert arcs(ln.read(cases / "gephi_timeset.csv")) == {
        ("2010", "a", "b"): 5,
        ("2011", "a", "b"): 2,
        ("2010", "b", "c"): 3,
        ("2011", "c", "a"): 9,
    }
    rows = 'Source,Target,timeset\na,b,"<[1.0, 3.0]>"\nb,c,"<[2.0{}]>"\n'
    assert ("2", "a", "b") in arcs(ln.read(write(rows.format(", 2.0"))))
    assert ("2", "a", "b") not in arcs(ln.read(write(rows.format(""))))


def test_structs_with_the_same_field(tmp_path):
    groups = {"patients": {"fc": np.dstack([PATH, 2 * PATH])}, "controls": {"fc": 3 * PATH}}
    scipy.io.savemat(path := tmp_path / "net.mat", groups)
    found = {key[0]: weight for key, weight in arcs(ln.read(path)).items() if key[1] == 0}
    assert found == {"patients.fc/0": 2, "patients.fc/1": 4, "controls.fc": 6}
    assert pairs(ln.read(path, variables="controls"))[0, 1] == 6


def test_structs_that_order_their_nodes_differently(tmp_path):
    groups = {
        name: {"fc": PATH, "labels": list(order)} for name, order in (("p", "abc"), ("q", "cba"))
    }
    scipy.io.savemat(path := tmp_path / "net.mat", groups)
    assert "different orders" in refusal(path)
    assert pairs(ln.read(path, variables="q"))["c", "b"] == 2


def test_nested_structs(cases):
    net = ln.read(cases / "nested_struct.mat")
    assert (len(net.nodes), len(net.layers), net.matrix(2)[0, 1]) == (5, 3, 7)


def test_a_keyword_picks_the_variables(cases, command):
    path = cases / "two_atlases.mat"
    assert "--variables sch_count_end_connectivity" in refusal(path)
    net = ln.read(path, variables="aal_*")
    assert (len(net.nodes), len(net.layers), net.nodes.dtype) == (5, 2, "str")
    assert command("inspect", path, "--variables", "sch_count*")[1].startswith("7 nodes, 1 layer")
    assert "no variable named 'fc'" in refusal(path, variables="fc")


def test_matlab_7_3(tmp_path, monkeypatch):
    """MATLAB writes HDF5 after a header of its own, with the axes of each array reversed."""
    with h5py.File(path := tmp_path / "net.mat", "w", userblock_size=512) as file:

        def put(name, value, kind):
            file.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_(kind)
            return file[name].ref

        put("study/fc", np.dstack([PATH, 2 * PATH]).T, "double")
        texts = {
            name: np.array([[ord(own)] for own in name], np.uint16) for name in ("V1", "V2", "MT")
        }
        cells = [[put(f"#refs#/{name}", codes, "char") for name, codes in texts.items()]]
        put("study/names", np.array(cells, h5py.ref_dtype), "cell")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert arcs(ln.read(path))[1, "V2", "MT"] == 6
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    assert "need the extra 'matlab'" in refusal(path)


EDGES = """FROM (VALUES (2019, 'a', 'b', 1), (2019, 'b', 'c', 2), (2020, 'a', 'b', 4))
    AS edges(year, source, target, weight)"""
BY_YEAR = {("2019", "a", "b"): 1, ("2019", "b", "c"): 2, ("2020", "a", "b"): 4}


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_table_in_folders_by_year(tmp_path, form):
    folder = tmp_path / "product=tea" / "edges"
    folder.parent.mkdir()
    duckdb.execute(f"COPY ({EDGES}) TO '{folder}' (FORMAT {form}, PARTITION_BY year)")
    (folder / "_SUCCESS").touch()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder.parent))
    for source in (folder, folder / "*" / "*", tmp_path / "all.zip"):
        assert arcs(ln.read(source)) == BY_YEAR


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_table_in_parts(tmp_path, form):
    for at in range(3):
        part = tmp_path / f"part-0000{at}.{form}"
        duckdb.execute(f"COPY ({EDGES} LIMIT 1 OFFSET {at}) TO '{part}' (FORMAT {form})")
    assert arcs(ln.read(tmp_path)) == arcs(ln.read(sorted(tmp_path.iterdir()))) == BY_YEAR


@pytest.mark.parametrize("declared", ["l,l,DIRECTED", "l,LOOPS,DIRECTED", "l,DIRECTED,LOOPS"])
def test_directed_layers_and_attributes_of_mpx(write, declared):
    text = f"#LAYERS\n{declared}\nm,UNDIRECTED\nm,l,DIRECTED\n#EDGE ATTRIBUTES\nweight,NUMERIC\n"
    net = ln.read(write(text + "l,age,NUMERIC\n#EDGES\na,b,l,30,2\na,b,m,5\n", "net.mpx"))
    assert arcs(net) == {("l", "a", "b"): 2, **both_ways({("m", "a", "b"): 5})}


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!"])
def test_hidden_sheets_and_errors_in_a_workbook(tmp_path, error):
    book = openpyxl.Workbook()
    for sheet, weight in ((book.active, 2), (book.create_sheet("Old"), error)):
        for row in (["from", "to", "weight"], ["a", "b", weight]):
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "net.xlsx")
    assert pairs(net := ln.read(path)) == {("a", "b"): 2}
    assert "Hidden sheets not read: 'Old'." in net.notes
    assert f"The weight '{error}' in line 2" in refusal(path, sheet="Old")


def test_xml_is_in_the_encoding_that_it_declares(write):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>' + gexf('<edge source="Łódź" target="b"/>')
    assert pairs(ln.read(write(text.encode("iso-8859-2"), "net.gexf"))) == {("Łódź", "b"): 1}


@pytest.mark.parametrize("form", ["graphml", "gml"])
def test_a_nan_weight_from_igraph_is_unobserved(tmp_path, form):
    graph = igraph.Graph([(0, 1), (1, 2), (0, 2)], edge_attrs={"weight": [2, np.nan, 3]})
    graph.vs["name"] = list("abc")
    graph.write(str(path := tmp_path / f"net.{form}"))
    assert ln.read(path).unobserved("net").pairs.to_numpy().tolist() == [["b", "c"]]


def test_an_infinite_attribute_is_written_as_gephi_parses_it(tmp_path):
    net = ln.simulate.dimple(30, 2, 1, 2).network
    net = net.attach(nodes=pd.DataFrame({"size": np.inf}, net.nodes))
    ln.fit_memberships(net, net.layers[0], n_communities=2).save(tmp_path)
    assert 'value="Infinity"' in (tmp_path / "network.gexf").read_text()


def test_infomap(cases, write):
    net = ln.read(cases / "pajek_comment.net")
    assert (list(net.nodes), [arcs(net)[own, "p", "q"] for own in net.layers]) == (
        list("pqrs"),
        [3, 6],
    )
    net = ln.read(write("*Multilayer\n1 1 1 2 3\n1 1 2 1 9\n2 2 2 1\n", "net.txt"))
    assert arcs(net) == {("1", "1", "2"): 3, ("2", "2", "1"): 1}
    assert "Dropped 1 edge between different layers." in net.notes


VERTICES = '% a comment\n*Network x\n*Vertices 3\n1 "New York" 0.1 0.2 ic Red\n2 b\n'
ARCS = {("New York", "b"): 2, ("b", "3"): 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*Arcs\n1 2 2 c Blue\n2 3 c Red\n*Edges\n", ARCS),
        ("*Arcs\n*Edges\n1 2 2\n2 3\n*Partition p\n*Vertices 3\n1\n1\n2\n", both_ways(ARCS)),
        ("*Arcs\n1 2 2\n*Edges\n2 3\n", ARCS | {("3", "b"): 1}),
        ("*Arcslist\n1 2 2\n2 3\n", ARCS),
        ("*Matrix\n0 2 0\n0 0 1\n0 0 0\n", ARCS),
    ],
)
def test_pajek(write, text, expected):
    assert pairs(ln.read(write(VERTICES + text, "net.net"))) == expected


def test_the_relations_of_pajek_are_layers(write):
    net = ln.read(write(VERTICES + '*Arcs :1 "likes"\n1 2\n*Edges :2 "met"\n2 3\n', "net.net"))
    assert arcs(net) == {("likes", "New York", "b"): 1, **both_ways({("met", "b", "3"): 1})}


def test_ucinet(cases):
    net = ln.read(cases / "ucinet.dl")
    assert (len(net.nodes), list(net.layers), arcs(net)["WORK", "1", "12"]) == (
        12,
        ["WORK", "HOME"],
        1,
    )
    net = ln.read(cases / "dl_isolates.dl")
    assert (len(net.nodes), list(ln.inspect(net).isolated), pairs(net)["1", "5"]) == (
        6,
        ["4", "6"],
        7,
    )


DL = {("a", "n b"): 2, ("n b", "c"): 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('labels:\na,"n b",c\ndata:\n0 2 0 0\n0 1 0 0 0', DL),
        (
            'row labels:\na\n"n b"\nc\ndiagonal absent\ndata:\n2 0 0 1 0 0',
            DL,
        ),
        ('labels embedded\ndata:\na "n b" c\na 0 2 0\n"n b" 0 0 1\nc 0 0 0', DL),
        ('format = lowerhalf\nlabels:\na "n b" c\ndata:\n0\n2 0\n0 1 0', both_ways(DL)),
        ('format=edgelist1\nlabels embedded:\ndata:\na "n b" 2\n"n b" c', DL),
        ('format=nodelist1\nlabels:\na "n b" c\ndata:\n1 2 2\n2 3\n3', DL),
    ],
)
def test_the_forms_of_dl(write, text, expected):
    assert pairs(ln.read(write(f"DL N = 3\n{text}", "net.txt"))) == expected


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("net.dl", "dl nr=2, nc=3\ndata:\n1 0 1 0 1 0", "two-mode"),
        ("net.dl", "dl n=2\ndata:\n0 1 1", "3 cells, but its header calls for 4"),
        ("net.dl", "dl n=2 format=edgelist1\ndata:\n1 3", "not an edge between its nodes"),
        ("net.net", "*Vertices 2\n*Arcs\n1\n", "Line 3 is '1'"),
        ("net.net", "*Vertices 2\n*Arcs\n1 2 1 [5-10]\n", "times in brackets"),
        ("net.net", "*Vertices 2\n*Matrix\n0 1 1\n", "has 3 cells"),
    ],
)
def test_bad_files_of_ucinet_and_pajek(write, name, text, words):
    assert words in refusal(write(text, name))


def test_stata(cases):
    frame = pd.read_stata(cases / "stata.dta")
    assert len(frame) == 40
    assert pairs(ln.read(cases / "stata.dta")) == pytest.approx(pairs(ln.read(frame)))
    found = pairs(ln.read(cases / "stata_small.dta"))
    assert (len(found), found["c", "d"]) == (4, 8)


def test_files_of_r(tmp_path):
    edges = pd.DataFrame(
        {"year": [2019.0, 2019, 2020], "from": list("aba"), "to": list("bcb"), "n": [1.0, 2, 4]}
    )
    edges = edges.astype({"from": object, "to": object})
    rdata.write_rds(tmp_path / "net.rds", edges)
    rdata.write_rda(tmp_path / "net.RData", {"edges": edges, "ages": edges[["from"]]})
    assert arcs(ln.read(tmp_path / "net.rds")) == arcs(ln.read(tmp_path / "net.RData")) == BY_YEAR
    rdata.write_rds(tmp_path / "list.rds", {"work": PATH, "home": 2 * PATH})
    assert arcs(ln.read(tmp_path / "list.rds"))["home", 1, 2] == 6


def test_an_adjacency_list(cases):
    net = ln.read(cases / "adjlist.adjlist")
    assert (len(net.nodes), len(pairs(net)), pairs(net)["4", "6"]) == (6, 9, 1)


@pytest.mark.parametrize("name", ["data_{}.parquet", "part-{}.csv", "k=5/sub{}.csv"])
def test_files_that_only_resemble_parts_stay_layers(tmp_path, name):
    (tmp_path / "k=5").mkdir()
    for at in (1, 2):
        duckdb.execute(
            f"COPY (SELECT 'a' AS source, 'b' AS target) TO '{tmp_path / name.format(at)}'"
        )
    assert list(arcs(ln.read(tmp_path)).values()) == [1, 1]


def test_partitions_in_text_are_not_summed_by_another_column(write, tmp_path):
    for year in (2019, 2020):
        write("product,from,to\ntea,a,b\nrye,a,b\n", f"year={year}/part-00000.csv")
    assert "Both '2019' and '2020' hold a layer named" in refusal(tmp_path)


@pytest.mark.parametrize("name", ["000{}_part_00", "edges-00000000000{}", "train-0000{}-of-00003"])
def test_a_table_in_shards(tmp_path, name):
    for at in range(3):
        part = tmp_path / f"{name.format(at)}.parquet"
        duckdb.execute(f"COPY ({EDGES} LIMIT 1 OFFSET {at}) TO '{part}'")
    assert arcs(ln.read(tmp_path)) == BY_YEAR


def test_sparse_matrices_of_r(cases):
    path = {("a", "b"): 2, ("b", "c"): 7, ("c", "d"): 1}
    assert pairs(ln.read(cases / "sparse_columns_reversed.rds")) == path
    assert pairs(ln.read(cases / "sparse_triplets.rds")) == both_ways(path)


def test_labels_of_pajek_with_spaces_and_no_quotes(write):
    text = "*Vertices 3\n1 New York 0.1 0.2\n2 New Haven ic Red\n3 Reno box\n*Arcs\n1 2\n2 3\n"
    net = ln.read(write(text, "net.net"))
    assert pairs(net) == {("New York", "New Haven"): 1, ("New Haven", "Reno"): 1}


@pytest.mark.parametrize("second", ["abc", "cba", "abd"])
def test_each_struct_may_have_its_own_labels(tmp_path, second):
    records = [{"fc": PATH, "labels": np.array([*own], object)} for own in ("abc", second)]
    array = np.array([(*own.values(),) for own in records], [("fc", object), ("labels", object)])
    for variables in ({"subjects": array}, dict(zip(("ill", "well"), records, strict=True))):
        scipy.io.savemat(path := tmp_path / "net.mat", variables)
        if second == "abc":
            assert list(ln.read(path).nodes) == ["a", "b", "c"]
        else:
            assert "different orders" in refusal(path)


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_attributes_in_a_workbook_or_in_parquet(write, tmp_path, form):
    ages, path = pd.DataFrame({"name": ["b", "a"], "age": [40, 30]}), tmp_path / f"ages.{form}"
    if form == "xlsx":
        ages.to_excel(path, index=False)
    else:
        duckdb.from_df(ages).write_parquet(str(path))
    net = ln.read(write("from,to\na,b\n"), node_attributes=path)
    assert net.node_attributes["age"].to_dict() == {"a": 30, "b": 40}

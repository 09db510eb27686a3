"""Nodes are matched across files by the key that holds across them."""

import igraph
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import arcs, both_ways, refusal

import laminet as ln


def test_ids_hold_where_a_label_is_respelled(cases):
    net = ln.read(cases / "labels_differ")
    assert list(net.nodes) == ["Ash Grey", "Birch", "Cedar"]
    assert arcs(net)["y2-edges", "Ash Grey", "Birch"] == 5
    assert any("by their ids; 'ash'" in note for note in net.notes)


def test_the_labels_of_yed_hold_where_its_ids_do_not(cases):
    net = ln.read(cases / "yed")
    star = {(layer, "Ash", other): 1 for layer in net.layers for other in ("Birch", "Cedar", "Elm")}
    assert arcs(net) == both_ways(star)
    assert any("by their labels" in note for note in net.notes)


def save(folder, form, exports):
    """For each export, a path through the nodes in their order."""
    for at, labels in enumerate(exports):
        graph = nx.path_graph(labels)
        nx.set_node_attributes(graph, labels, "label" if form == "gexf" else "name")
        getattr(nx, f"write_{form}")(graph, folder / f"{at}.{form}")
    return folder


@pytest.mark.parametrize("form", ["graphml", "gexf"])
@pytest.mark.parametrize("ids", ["012", "120", ["x9", "x4", "x7"]])
def test_names_hold_where_each_export_has_its_own_ids(tmp_path, form, ids):
    exports = dict(zip("201", "abc", strict=True)), dict(zip(ids, "abc", strict=True))
    path = {(layer, *pair): 1 for layer in "01" for pair in ("ab", "bc")}
    assert arcs(ln.read(save(tmp_path, form, exports))) == both_ways(path)


def test_a_label_that_one_file_repeats_does_not_split_its_nodes(tmp_path):
    exports = {"p": "Al", "q": "Bo"}, {"p": "Al", "q": "Bo", "r": "Bo"}
    assert list(ln.read(save(tmp_path, "gexf", exports)).nodes) == ["Al", "Bo", "r"]


def test_nodes_that_neither_key_can_match(tmp_path):
    exports = {"0": "Al", "1": "Bo"}, {"0": "Bo", "1": "Bo", "2": "Al"}
    assert "two with the label 'Bo'" in refusal(save(tmp_path, "gexf", exports))


@given(st.permutations("abcde"), st.sampled_from(["id", "label", "name"]))
def test_igraph_objects_in_any_order(order, key):
    def graph(names):
        ends = [(names.index(first), names.index(second)) for first, second in ("ab", "bc")]
        return igraph.Graph(5, ends, directed=True, vertex_attrs={key: list(names)})

    first, second = ln.read([graph("abcde"), graph(order)]).to_matrices()
    assert (first.nnz, (first != second).nnz) == (2, 0)


def test_a_row_of_labels_names_the_matrices_beside_it(cases):
    net = ln.read(cases / "label_row")
    assert list(net.layers) == ["sub1_ctx", "sub2_ctx"]
    assert (len(net.nodes), arcs(net)["sub1_ctx", "L_aa", "R_bb"]) == (8, 5)


@pytest.mark.parametrize("name", ["atlas.txt", "labels.csv"])
@pytest.mark.parametrize("separator", "\n,\t")
def test_labels_in_a_row_or_a_column(write, tmp_path, name, separator):
    write("0 1 0 0\n1 0 2 0\n0 2 0 3\n0 0 3 0\n", "sub.txt")
    write(separator.join(["Insula", "Cuneus", "Putamen", "Pons"]), name)
    assert arcs(ln.read(tmp_path))["sub", "Putamen", "Pons"] == 3


@pytest.mark.parametrize(("other", "n_nodes"), [("C. Grey", 3), ("Di Grey", 4), ("Cyd", 4)])
def test_a_new_label_under_a_counted_id_is_a_new_node_unless_respelled(tmp_path, other, n_nodes):
    for at, last in enumerate(["Cy Grey", other]):
        nx.write_gml(nx.path_graph(["Al", "Bo", last]), tmp_path / f"{at}.gml")
    assert len(ln.read(tmp_path).nodes) == n_nodes


def test_an_edge_list_uses_the_labels_of_a_graph_file_before_its_ids(write, tmp_path):
    nx.write_gml(nx.DiGraph([(2, 0), (0, 1)]), tmp_path / "a.gml")
    write("from,to\n2,0\n0,1\n", "b.csv")
    assert set(map("".join, arcs(ln.read(tmp_path)))) == {"a20", "a01", "b20", "b01"}


@pytest.mark.parametrize("key", ["title", "country_name"])
def test_names_under_another_key_hold_where_ids_do_not(tmp_path, key):
    for at, order in enumerate(["abc", "bca"]):
        graph = nx.DiGraph([(order.index("a"), order.index("b"))])
        graph.add_nodes_from((node, {key: name}) for node, name in enumerate(order))
        nx.write_graphml(graph, tmp_path / f"{at}.graphml")
    assert arcs(ln.read(tmp_path)) == {("0", "a", "b"): 1, ("1", "a", "b"): 1}

import os
import threading
import zipfile

import pandas as pd
import pytest
from networks import arcs, pairs, refusal

import laminet as ln
from laminet.io.options import Options
from laminet.io.reading import read_into
from laminet.io.tables import query, table
from laminet.network.disk import Disk
from laminet.network.place import Place

ARCS = {("sub-2", "b", "n10"): 2, ("sub-10.5", "n9", "b"): 3}


@pytest.fixture
def folder(write, tmp_path):
    write("n9 b 3\n", "sub-10.5.edgelist")
    write("to,from,weight\nn10,b,2\n", "sub-2.CSV")
    for name in ("README.txt", "sub-2.json", ".DS_Store"):
        write("not a network", name)
    return tmp_path


def test_a_folder_a_glob_a_list_and_a_zip_are_the_same_network(folder, tmp_path_factory):
    files = [folder / "sub-10.5.edgelist", folder / "sub-2.CSV"]
    archive = tmp_path_factory.mktemp("zip") / "all.zip"
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in folder.iterdir():
            zipped.write(file, f"data/{file.name}")
    for source in (folder, f"{folder}/sub-*", files, iter(files), archive):
        net = ln.read(source)
        assert arcs(net) == ARCS
        assert (list(net.layers), list(net.nodes)) == (["sub-2", "sub-10.5"], ["b", "n9", "n10"])
    assert ln.read(folder).notes[0] == "Passed over 2 other files: 'README.txt' and 'sub-2.json'."
    assert list(ln.read(folder, absent="unobserved").unobserved("sub-2").nodes) == ["n9"]


def test_files_of_one_name_are_told_apart_by_their_folders(write, tmp_path):
    write("a b\n", "s1/net.txt")
    write("b c\n", "s2/net.txt")
    assert list(ln.read(tmp_path).layers) == ["s1/net", "s2/net"]


def test_a_file_with_no_edges_is_an_empty_layer(folder, write):
    write("from,to,weight\n", "sub-3.csv")
    write("", "sub-4.edgelist")
    assert ln.inspect(folder).layers["edges"].tolist() == [1, 0, 0, 1]


def test_labelled_matrices_are_aligned_by_name(write, tmp_path):
    write(",b,a\nb,0,1\na,0,0\n", "x.csv")
    write(",a,c,b\na,0,2,0\nc,0,0,0\nb,3,0,0\n", "y.csv")
    net = ln.read(tmp_path)
    assert arcs(net) == {("x", "b", "a"): 1, ("y", "a", "c"): 2, ("y", "b", "a"): 3}
    assert list(net.nodes) == ["b", "a", "c"]


def test_unlabelled_matrices_of_different_sizes_are_refused_by_name(write, tmp_path):
    write("0 1\n1 0\n", "x.txt")
    write("0 1 0\n1 0 1\n0 1 0\n", "y.txt")
    message = refusal(tmp_path)
    assert "x.txt' has 2 rows and" in message
    assert "y.txt' has 3" in message


def test_lists_in_a_folder_name_nodes_and_describe_layers(write, tmp_path):
    write("0 1\n1 0\n", "sub-01_dti.txt")
    write("0 2\n2 0\n", "sub-02_dti.txt")
    write("left insula\nright insula\n", "labels.txt")
    write("participant_id\tage\nsub-02\t40\nsub-01\t30\n", "participants.tsv")
    net = ln.read(tmp_path)
    assert list(net.nodes) == ["left insula", "right insula"]
    assert net.layer_attributes["age"].to_dict() == {"sub-01_dti": 30, "sub-02_dti": 40}


def test_a_listed_node_that_a_file_lacks_can_be_unobserved(folder, write):
    write("name\nb\nn9\nn10\n", "nodes.csv")
    assert list(ln.read(folder, absent="unobserved").unobserved("sub-2").nodes) == ["n9"]


def test_parts_of_one_table_are_added_up_only_if_that_is_plain(write, tmp_path):
    write("product,from,to\ntea,a,b\nrice,a,b\n", "2019.csv")
    write("product,from,to\ntea,a,b\ntea,b,c\n", "2020.csv")
    assert "hold a layer named 'tea'" in refusal(tmp_path)
    assert arcs(ln.read(tmp_path, layer_column="product"))["tea", "a", "b"] == 2
    assert list(ln.read(tmp_path, layer_column=False).layers) == ["2019", "2020"]


def test_files_that_describe_a_network_are_not_layers(write, tmp_path):
    write("1 1 2 1\n", "air_multiplex.edges")
    write("nodeID nodeLabel\n1 Oslo\n2 Lima\n", "air_nodes.txt")
    assert pairs(ln.read(sorted(tmp_path.iterdir()))) == {("Oslo", "Lima"): 1}
    write("layer,size\n1,large\n", "metadata.csv")
    assert pairs(ln.read(tmp_path)) == {("Oslo", "Lima"): 1}


def test_a_list_of_other_things_adds_no_nodes(write, tmp_path):
    write("a b\n", "edges.txt")
    write("x,y\n0.5,1\n", "vertices.csv")
    assert list(ln.read(tmp_path).nodes) == ["a", "b"]


def test_a_folder_of_files_with_unusual_endings(write, tmp_path):
    write("a b\n", "citation.links")
    write("b c\n", "reply.edges.links")
    assert list(ln.read(tmp_path).layers) == ["citation", "reply"]


def test_a_netzschleuder_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "net.csv.zip", "w") as zipped:
        zipped.writestr("edges.csv", "# source, target, weight, layer\n0,1,2.5,1\n1,0,1,2\n")
        zipped.writestr("nodes.csv", '# index, name, _pos\n0,Zoe,"[1, 2]"\n1,NA,\n2,Al,\n')
        zipped.writestr("gprops.csv", "# prop_name, value\nname,x\n")
    net = ln.read(tmp_path / "net.csv.zip")
    assert arcs(net) == {("1", "Zoe", "NA"): 2.5, ("2", "NA", "Zoe"): 1}
    assert list(net.nodes) == ["Zoe", "NA", "Al"]


def test_a_name_with_the_marks_of_a_pattern_is_a_name_first(write):
    write("c d\n", "a.txt")
    assert pairs(ln.read(write("a b\n", "[a].txt"))) == {("a", "b"): 1}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["from,to\na,b\n"], daemon=True).start()
    assert pairs(ln.read(pipe)) == {("a", "b"): 1}


def test_paths_that_hold_no_network(tmp_path):
    assert "no such file" in refusal(tmp_path / "missing.csv")
    assert "No file matches" in refusal(tmp_path / "*.csv")
    assert "no file that could be a network" in refusal(tmp_path)
    assert "Nothing was given" in refusal([])
    assert "int cannot be read" in refusal(3)


@pytest.mark.parametrize("form", ["file", "frame", "indexed", "series"])
def test_attributes_are_matched_by_name(folder, tmp_path_factory, form):
    table = pd.DataFrame(
        {"size": [1.5, 2.5, 9], "code": ["007", "7", "1"], "who": ["n9", "b", "x"]}
    )
    path = tmp_path_factory.mktemp("attributes") / "sizes.csv"
    table.to_csv(path, sep=";", decimal=",", index=False)
    indexed = table.set_index("who")
    given = {"file": path, "frame": table, "indexed": indexed, "series": indexed["size"]}[form]
    net = ln.read(folder, node_attributes=given)
    assert net.node_attributes["size"].dropna().to_dict() == {"b": 2.5, "n9": 1.5}
    assert form == "series" or net.node_attributes.loc["n9", "code"] == "007"
    assert "No attributes for 1 node: 'n10'." in net.notes
    assert "layer attributes" in refusal(folder, layer_attributes=given)


class Counting(Place):
    """Notes how many layers had been built when each one arrived."""

    def __init__(self, built):
        super().__init__()
        self.built, self.arrivals = built, []

    def put(self, item):
        self.arrivals.append(len(self.built))
        return item


def test_layers_reach_their_place_one_at_a_time(write, monkeypatch):
    from laminet.network import edges

    built, build = [], edges.layer_from_edges
    monkeypatch.setattr(edges, "layer_from_edges", lambda *own: built.append(1) or build(*own))
    monkeypatch.setattr(edges, "thread_count", lambda: 1)
    place = Counting(built)
    read_into(write("layer,from,to\nx,a,b\ny,a,b\nz,a,b\n"), Options(), place)
    assert place.arrivals == [1, 2, 3]


def test_reading_onto_disk_gives_the_same_network(folder, tmp_path_factory, monkeypatch):
    assert arcs(read_into(folder, Options(), Disk())) == ARCS
    monkeypatch.setattr(table, "SAMPLE_ROWS", 100)
    monkeypatch.setattr(query, "_VECTORS_PER_CHUNK", 4)
    path = tmp_path_factory.mktemp("large") / "net.csv"
    rows = (f"{at % 3},{at % 211},{at % 197},{at}\n" for at in range(30_000))
    path.write_text("layer,from,to,weight\n" + "".join(rows))
    assert arcs(read_into(path, Options(), Disk())) == arcs(ln.read(path))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("people.csv", "name,class\nAnn,1A\nBo,1B\nCy,1A\n", "is unlike the other files"),
        ("notes.txt", "Collected in the spring term\nask Bo about it\n", "rows differ in length"),
    ],
)
def test_a_stray_file_is_not_taken_for_a_layer(write, tmp_path, name, text, words):
    for wave in (1, 2):
        write("from,to,weight\nAnn,Bo,1\nBo,Cy,2\n", f"wave{wave}.csv")
    write("Ann,Cy\n", "wave3.csv")
    write(text, name)
    assert name in refusal(tmp_path)
    assert words in refusal(tmp_path)
    assert list(ln.read(tmp_path / "wave*").layers) == ["wave1", "wave2", "wave3"]


def test_a_list_of_regions_names_the_rows_of_matrices(write, tmp_path):
    for subject in (1, 2):
        write("0,1,2\n1,0,0\n2,0,0\n", f"sub-{subject}.csv")
    write("Insula\nCuneus\nPutamen\n", "region_names.txt")
    assert list(ln.read(tmp_path).nodes) == ["Insula", "Cuneus", "Putamen"]


def test_a_tilde_serves_attributes_as_it_does_the_network(write, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    write("from,to\na,b\n")
    write("node,age\na,30\nb,41\n", "ages.csv")
    net = ln.read("~/net.csv", node_attributes="~/ages.csv")
    assert net.node_attributes["age"].tolist() == [30, 41]

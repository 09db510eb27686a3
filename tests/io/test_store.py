from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import laminet as ln


@pytest.fixture
def net():
    flows = np.array([[0, 2.5, np.nan, 0], [1, 0, 0, 3], [np.nan, 0, 0, 0], [0, 0, 7, 0]])
    layers = {2015: flows, "empty": np.zeros((4, 4)), ("a", 1): 1 - np.eye(4)}
    built = ln.Multiplex.from_matrices(layers, ["=1+1", "007", "7", "Côte"])
    built = built.attach(nodes=pd.DataFrame({"size": [1, 2]}, ["7", "007"])).weigh_by("log")
    return built.mark_unobserved("empty", nodes=["7"])


def test_a_converted_network_is_read_back_whole(net, tmp_path):
    ln.convert(net, tmp_path)
    stored = ln.read(tmp_path)
    pd.testing.assert_frame_equal(stored.to_frame(), net.to_frame())
    pd.testing.assert_frame_equal(stored.node_attributes, net.node_attributes)
    assert list(stored.unobserved("empty").nodes) == ["7"]
    assert (list(stored.layers), stored.notes, stored.weighting) == (
        list(net.layers),
        net.notes,
        "log",
    )


def test_a_converted_file_gives_the_same_fit(command, tmp_path):
    assert command("convert", ln.datasets.BY_YEAR, "--top-k=5", "--out", tmp_path / "a")[0] == 0
    by_keywords = ln.convert(ln.datasets.BY_YEAR, tmp_path / "b", layer_column="year")
    nets = (
        ln.read(tmp_path / "a"),
        by_keywords.binarize(5),
        ln.read(ln.datasets.BY_YEAR).binarize(5),
    )
    first, *others = (ln.transfer(net, 2021, n_communities=3).memberships for net in nets)
    for other in others:
        pd.testing.assert_frame_equal(other, first)


def test_a_folder_can_be_converted_onto_itself(net, tmp_path):
    smaller = ln.convert(ln.convert(net, tmp_path).drop(layers=["empty"]), tmp_path)
    assert smaller.matrix(2015).sum() == 13.5
    assert len(list(tmp_path.glob("*.bin"))) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:70],
        lambda data: b"\x7f" * len(data),
        lambda data: data[:64] + b"\x7f" * (len(data) - 64),
    ],
)
def test_damage_is_reported_before_any_product(net, tmp_path, damage):
    ln.convert(net, tmp_path)
    (file,) = tmp_path.glob("*.bin")
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(ln.LaminetError, match="missing or damaged"):
        ln.read(tmp_path).matrix(2015)


def test_a_tilde_is_the_home_folder(net, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    ln.convert(net, "~/store")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert ln.read("~/store").matrix(2015).sum() == 13.5


def test_a_keyword_that_is_not_for_parsing_is_refused(tmp_path):
    with pytest.raises(ln.LaminetError, match="convert takes no top_k"):
        ln.convert(ln.datasets.BY_YEAR, tmp_path, top_k=5)


@pytest.fixture
def few_open_files():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    ln.set_threads(1)
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (len(list(Path("/dev/fd").iterdir())) + 30, limits[1])
    )
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.usefixtures("few_open_files")
@pytest.mark.parametrize("method", ["auto", "spectral"])
def test_there_may_be_more_layers_than_open_files(tmp_path, method):
    many = ln.simulate.dimple(30, 60, 2, 2).network
    found, expected = (
        ln.cluster_layers(each, method=method) for each in (ln.convert(many, tmp_path), many)
    )
    pd.testing.assert_series_equal(found.groups, expected.groups)


@pytest.mark.usefixtures("few_open_files")
def test_a_layer_may_run_over_more_files_than_can_be_open(write, tmp_path):
    files = [write("layer,from,to\nx,a,b\n", f"{number}.csv") for number in range(60)]
    assert ln.convert(files, tmp_path / "store", layer_column="layer").matrix("x").sum() == 60


@pytest.mark.parametrize("place", [0.1, 0.5, 0.9])
def test_a_zeroed_page_is_found(tmp_path, place):
    cells = np.random.default_rng(0).random((100, 100))
    ln.convert(ln.read(cells), tmp_path)
    (file,) = tmp_path.glob("*.bin")
    with file.open("r+b") as stream:
        stream.seek(int(place * file.stat().st_size))
        stream.write(bytes(4096))
    with pytest.raises(ln.LaminetError, match="missing or damaged"):
        ln.read(tmp_path).matrix(0)


@pytest.mark.parametrize("name", ["new.csv", "a.csv"])
def test_a_file_that_came_or_changed_beside_its_conversion_is_not_ignored(write, tmp_path, name):
    write("from,to\na,b\n", "a.csv")
    ln.convert(tmp_path, tmp_path)
    write("from,to\na,b\n", "a.csv")
    assert list(ln.read(tmp_path).nodes) == ["a", "b"]
    write("from,to\na,cc\n", name)
    with pytest.raises(ln.LaminetError, match=f"'{name}' there came, went or changed"):
        ln.read(tmp_path)
    ln.convert(tmp_path / "*", tmp_path)
    assert "cc" in ln.read(tmp_path).nodes

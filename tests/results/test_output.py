import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from exactness import assert_identical

import laminet as ln
from laminet.io.saving.folder import LEDGER

NAMES = ["=1+1", "-5", "Côte d'Ivoire", "NA", "007", "7", "@home", *map("n{}".format, range(23))]
FITS = {
    "memberships": lambda net: ln.fit_memberships(net, net.layers[0], n_resamples=20),
    "mixed-score": lambda net: ln.fit_memberships(net, net.layers[0], 2, "mixed-score"),
    "transfer": lambda net: ln.transfer(net, net.layers[0], None, 2),
    "non-oracle": lambda net: ln.transfer(net, net.layers[0], None, 2, 1, "non-oracle"),
    "cluster": lambda net: ln.cluster_layers(net, 2, 2),
    "ssc": lambda net: ln.cluster_layers(net, 2, 2, "ssc"),
}


def network(nodes=NAMES, layers=("=a", "b", "c", "d", "e", "f")):
    """Two communities, with a last node that has no edge."""
    matrices = [
        each.toarray() for each in ln.simulate.dimple(30, 6, 2, 2, omega=0.2).network.to_matrices()
    ]
    for matrix in matrices:
        matrix[-1] = matrix[:, -1] = 0
    net = ln.Multiplex.from_matrices(dict(zip(layers, matrices, strict=True)), nodes)
    return net.attach(
        nodes=pd.DataFrame({"=size": range(-10, 10), "node": "=x"}, net.nodes[:20]),
        layers=pd.DataFrame({"year": range(2000, 2006)}, net.layers),
    )


@pytest.fixture(scope="module")
def fits():
    return {name: method(network()) for name, method in FITS.items()}


def read(path):
    return pd.read_csv(path, index_col=0, keep_default_na=False, na_values="")


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", FITS)
def test_every_field_of_a_result_comes_back(fits, name, tmp_path):
    files = fits[name].save(tmp_path)
    assert {path.name for path in files} == set(snapshot(tmp_path)) - {LEDGER}
    loaded = ln.load(str(tmp_path))
    assert_identical(loaded, fits[name]._saved())
    assert repr(loaded) == repr(fits[name])
    if hasattr(loaded, "probabilities"):
        predicted = ln.load(tmp_path, net=network()).probabilities()
        np.testing.assert_allclose(predicted, fits[name].probabilities(), atol=1e-6)


@pytest.mark.parametrize("method", ["transfer", "cluster"])
@pytest.mark.parametrize(
    ("nodes", "layers"),
    [
        ([("a", at) for at in range(30)], pd.date_range("2020", periods=6, tz="Asia/Tokyo")),
        ([*range(15), *map(str, range(100, 115))], [(2020, month) for month in range(6)]),
    ],
    ids=["tuples and timestamps", "mixed and tuples"],
)
def test_names_keep_their_types(method, nodes, layers, tmp_path):
    fit = FITS[method](network(nodes, layers))
    fit.save(tmp_path)
    assert_identical(ln.load(tmp_path), fit._saved())


def test_versions_are_those_of_the_fit_and_not_of_the_reader(fits, tmp_path):
    assert fits["ssc"].versions["numpy"] == np.__version__
    replace(fits["ssc"], versions={"laminet": "0.0.1"}).save(tmp_path)
    assert ln.load(tmp_path / "fit.npz").versions == {"laminet": "0.0.1"}


def test_tables_carry_attributes_and_inert_names(fits, tmp_path):
    fit = fits["transfer"]
    fit.save(tmp_path)
    table = read(tmp_path / "memberships.csv")
    assert list(table.columns) == ["0", "1", "'=size", "node (attribute)"]
    assert list(table.index[:7]) == ["'=1+1", "-5", "Côte d'Ivoire", "NA", "007", "7", "'@home"]
    np.testing.assert_allclose(table[["0", "1"]], fit.memberships, atol=1e-15)
    assert table["'=size"].dropna().tolist() == list(range(-10, 10))
    assert read(tmp_path / "sources.csv")["year"].tolist() == list(range(2001, 2006))


def test_another_result_replaces_the_first_and_spares_the_users_files(fits, tmp_path):
    (tmp_path / "edges.csv").write_text("mine")
    fits["transfer"].save(tmp_path)
    files = fits["cluster"].save(tmp_path)
    assert set(snapshot(tmp_path)) == {LEDGER, "edges.csv", *(path.name for path in files)}
    groups = read(tmp_path / "groups.csv")
    assert groups["group"].tolist() == fits["cluster"].groups.tolist()
    assert groups["year"].tolist() == list(range(2000, 2006))


def test_a_copied_folder_loads_and_is_still_laminets(fits, tmp_path):
    fits["ssc"].save(tmp_path / "first")
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    ln.load(tmp_path / "second").save(tmp_path / "second")
    assert snapshot(tmp_path / "second") == snapshot(tmp_path / "first")


@pytest.mark.parametrize("where", ["", "absent"])
def test_a_folder_with_no_result_says_so(tmp_path, where):
    with pytest.raises(ln.LaminetError, match="There is no saved result"):
        ln.load(tmp_path / where)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_write_that_runs_out_of_room_leaves_the_earlier_output(fits, tmp_path):
    fits["transfer"].save(tmp_path / "new")
    fits["ssc"].save(tmp_path / "out")
    before = snapshot(tmp_path / "out")
    script = (
        "import resource, laminet; fit = laminet.load('new');"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); fit.save('out')"
    )
    run = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True)
    assert b"File too large" in run.stderr
    assert snapshot(tmp_path / "out") == before

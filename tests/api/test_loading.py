"""A saved transfer holds no source's edges, and finds them again in its network."""

import json
import re
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

import laminet as ln

N = 120
NAMES = [f"n{at}" for at in np.random.default_rng(1).permutation(N)]
PAIRS = np.triu_indices(N, 1)
OLD = Path(__file__).parents[1] / "results" / "sample" / "version-1"


def matrices():
    """Layers that share most of their edges, so that a transfer leans on the sources' own."""
    rng, blocs = np.random.default_rng(0), np.arange(N) % 3
    chances = np.where(blocs[:, None] == blocs, 0.3, 0.05)
    base, *fresh = rng.random((5, N, N)) < chances
    layers = [np.triu(np.where(rng.random((N, N)) < 0.3, own, base), 1) * 1.0 for own in fresh]
    return {f"l{at}": each + each.T for at, each in enumerate(layers)}


def network(layers=None):
    net = ln.Multiplex.from_matrices(layers or matrices(), NAMES)
    return net.mark_unobserved("l1", nodes=NAMES[:3], pairs=[NAMES[4:6], NAMES[7:9]])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    fit, folder = ln.transfer(network(), "l0", n_communities=3), tmp_path_factory.mktemp("fit")
    fit.save(folder, network())
    return fit, folder


def arrays_in(path):
    with np.load(path) as archive:
        return [archive[name] for name in archive.files if name != "laminet.json"]


def pair_features(arrays, n_nodes):
    """Whatever the arrays can say of a pair: as a CSR matrix, a dense one, or rows of nodes."""
    rows, columns = np.triu_indices(n_nodes, 1)
    whole = [each for each in arrays if each.ndim == 1 and each.dtype.kind in "iu"]
    matrices = [
        csr_array((np.ones(len(ends)), ends, starts), shape=(n_nodes, n_nodes)).toarray()
        for starts in whole
        for ends in whole
        if len(starts) == n_nodes + 1 and starts[-1] == len(ends) and ends.max(initial=0) < n_nodes
    ]
    for each in arrays:
        if each.ndim and len(each) == n_nodes and each.dtype.kind == "f":
            block = each.reshape(n_nodes, -1)
            matrices += [np.outer(column, column) for column in block.T]
            matrices += [block] * (block.shape[1] == n_nodes)
    return np.column_stack([each[rows, columns] + each[columns, rows] for each in matrices])


def recovery(features, source, target, blocs):
    """How well a learner finds the source's edges among pairs of one bloc that the target lacks."""
    rows, columns = np.triu_indices(len(source), 1)
    asked = (target[rows, columns] == 0) & (blocs[rows] == blocs[columns])
    features, truth = np.nan_to_num(features[asked]), source[rows, columns][asked] > 0
    learner = HistGradientBoostingClassifier(max_iter=20, random_state=0)
    scores = cross_val_predict(learner, features, truth, cv=3, method="predict_proba")[:, 1]
    return roc_auc_score(truth, scores)


def test_the_archive_does_not_give_away_a_sources_edges(saved):
    fit, folder = saved
    known = matrices()["l2"], matrices()["l0"], np.arange(N) % 3
    assert recovery(fit.probabilities()[PAIRS][:, None], *known) > 0.75  # the fit does use them
    assert recovery(pair_features(arrays_in(folder / "fit.npz"), N), *known) < 0.6


def test_saving_a_transfer_of_format_1_again_removes_its_sources_edges(tmp_path):
    net, fit = ln.read(OLD / "network"), ln.load(OLD / "persisting.npz")
    n_nodes, (target, source) = len(net.nodes), (net.matrix(x).toarray() for x in net.layers[:2])
    fit.save(tmp_path)
    before, after = (
        recovery(pair_features(arrays_in(path), n_nodes), source, target, np.arange(n_nodes) % 3)
        for path in (OLD / "persisting.npz", tmp_path / "fit.npz")
    )
    assert before > 0.75 and after < 0.6
    with pytest.raises(ln.LaminetError, match="net=net"):
        ln.load(tmp_path).probabilities()
    np.testing.assert_allclose(
        ln.load(tmp_path, net=net).probabilities(), fit.probabilities(), atol=1e-6
    )
    with pytest.raises(ln.LaminetError, match="not the network that was fitted"):
        ln.load(tmp_path, net=net.mark_unobserved(net.layers[1], nodes=net.nodes[:1]))


def test_no_other_file_names_a_pair_that_is_not_the_targets_edge(saved):
    _, folder = saved
    graph = nx.read_gexf(folder / "network.gexf")
    np.testing.assert_array_equal(nx.to_numpy_array(graph, NAMES), matrices()["l0"])
    for path in folder.glob("*.csv"):
        assert not re.search(r"\bn\d+\b.*\bn\d+\b", path.read_text("utf-8-sig"))
    # The page is drawn from a fit that no longer has them.
    ln.load(folder).save(folder / "again", network().select(layers=["l0"]))
    assert (folder / "again" / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_the_archive_names_no_class(saved):
    text = zipfile.ZipFile(saved[1] / "fit.npz").read("laminet.json").decode()
    assert json.loads(text)["kind"] == "transfer"
    assert not re.search(r'"[A-Z][a-z]+(Fit|Record|Model)?"', text)


def test_without_the_network_only_predictions_are_refused(saved):
    fit, loaded = saved[0], ln.load(saved[1])
    for ask in (loaded.probabilities, loaded.missing_links, lambda: loaded.predict([NAMES[:2]])):
        with pytest.raises(ln.LaminetError, match=r"sources' edges.*net=net"):
            ask()
    assert repr(loaded) == repr(fit)
    assert loaded.compare(fit).moves["moved"].max() == 0
    np.testing.assert_array_equal(loaded.dcmm.probabilities(), fit.dcmm.probabilities())


def test_the_network_may_be_reordered_and_have_more_layers_and_other_weighting(saved):
    fit, order = saved[0], np.random.default_rng(2).permutation(N)
    layers = {name: each[np.ix_(order, order)] for name, each in reversed(matrices().items())}
    layers = {name: np.pad(each, (0, 1)) for name, each in layers.items()}
    layers["later"] = 1 - np.eye(N + 1)
    net = ln.Multiplex.from_matrices(layers, [*np.take(NAMES, order), "a newcomer"])
    net = net.mark_unobserved("l1", nodes=NAMES[:3], pairs=[NAMES[4:6], NAMES[7:9]])
    loaded = ln.load(saved[1], net=net.weigh_by("log"))
    np.testing.assert_allclose(loaded.probabilities(), fit.probabilities(), atol=1e-6)
    found, expected = (each.missing_links()["prediction"] for each in (loaded, fit))
    pd.testing.assert_series_equal(found, expected, atol=1e-6)


def one_edge_changed(name):
    layers = matrices()
    layers[name][10, 20] = layers[name][20, 10] = 1 - layers[name][10, 20]
    return network(layers)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: one_edge_changed("l0"), "other edges in layer 'l0'"),
        (lambda: one_edge_changed("l3"), "other edges in layer 'l3'"),
        (lambda: network().drop(layers=["l2", "l3"]), "lacks layers 'l2' and 'l3'"),
        (lambda: network().drop(nodes=NAMES[-1:]), "other edges in layers"),
        (lambda: ln.Multiplex.from_matrices(matrices(), NAMES), "other edges in layer 'l1'"),
        (lambda: ln.Multiplex.from_matrices(matrices()), "none of the nodes"),
        (lambda: "edges.csv", "must be a Multiplex"),
    ],
)
def test_another_network_is_refused(saved, other, message):
    with pytest.raises(ln.LaminetError, match=message):
        ln.load(saved[1], net=other())


@pytest.mark.parametrize("weighting", ["rank", "log"])
def test_a_loaded_fit_keeps_its_weighting_and_its_units(weighting, tmp_path):
    net = ln.datasets.food_trade_by_year().select(layers=range(2016, 2022))
    fit = ln.transfer(net.weigh_by(weighting), 2021, n_communities=3)
    fit.save(tmp_path)
    found, expected = (x.probabilities(units="weights") for x in (ln.load(tmp_path, net=net), fit))
    np.testing.assert_allclose(found, expected, rtol=1e-3)
    fit.save(tmp_path / "with net", net.weigh_by("linear"))
    graphs = [(x / "network.gexf").read_bytes() for x in (tmp_path, tmp_path / "with net")]
    assert graphs[0] == graphs[1]

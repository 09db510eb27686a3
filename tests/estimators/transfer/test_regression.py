"""The regression of links on the blend, the sources' edges and counts of paths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.metrics import average_precision_score

import laminet as ln
from laminet.core.normalise import degree_scales
from laminet.estimators.transfer.links import paths as paths_module
from laminet.estimators.transfer.links.covariates import Covariates
from laminet.estimators.transfer.links.logistic import fit_logistic, predictions
from laminet.estimators.transfer.links.paths import Steps, paths
from laminet.estimators.transfer.order import nearness
from laminet.network.layer import Layer
from laminet.results.blend import View


def drawn(rng, chances):
    upper = np.triu(rng.random(chances.shape) < chances, 1) * 1.0
    return upper + upper.T


def layer_of(matrix):
    return Layer.of(csr_array(matrix))


def ring_layers(rng, n_nodes, n_layers, kept=0.5):
    """Each node may be tied to the five on either side: structure of a very high rank."""
    apart = np.abs(np.arange(n_nodes)[:, None] - np.arange(n_nodes))
    near = np.minimum(apart, n_nodes - apart) <= 5
    return near, [drawn(rng, kept * near + 1 / n_nodes) for _ in range(n_layers)]


@pytest.mark.parametrize("dense_nodes", [0, 1_000])
@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([3, 3_000]))
def test_paths_are_those_of_dense_products(dense_nodes, seed, n_pairs):
    rng = np.random.default_rng(seed)
    A, B = (drawn(rng, np.full((90, 90), 0.1)) for _ in range(2))
    a, b = (np.diag(degree_scales(each.sum(axis=1))) for each in (A, B))
    ends = tuple(rng.integers(90, size=(2, n_pairs)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths_module, "DENSE_NODES", dense_nodes)
        first, last = Steps.of(layer_of(A)), Steps.of(layer_of(B))
        found = [paths(first, middle, last, *ends) for middle in (None, first)]
    expected = [(A @ a @ b @ B)[ends], (A @ a @ a @ A @ a @ b @ B)[ends]]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("dense_nodes", [0, 1_000])
def test_an_edge_is_no_evidence_for_itself(dense_nodes, monkeypatch):
    monkeypatch.setattr(paths_module, "DENSE_NODES", dense_nodes)
    rng = np.random.default_rng(0)
    A, B = (drawn(rng, np.full((200, 200), 0.04)) for _ in range(2))
    view = View(np.ones(1), 1.0, B.sum(axis=1))

    def covariates(target, i, j):
        found, ends = Covariates.of(layer_of(target), layer_of(B)), np.array([[i, j], [j, i]])
        return np.vstack([found.of_paths(*ends), found.of_alike(view, layer_of(B), *ends)]).T

    for i, j in np.argwhere(A * (1 - B))[:5]:
        without = A.copy()
        without[i, j] = without[j, i] = 0
        np.testing.assert_allclose(covariates(A, i, j), covariates(without, i, j), atol=0.01)
        np.testing.assert_allclose(*covariates(A, i, j), atol=1e-4)


def test_left_out_predictions_are_those_of_a_refit():
    rng = np.random.default_rng(0)
    table, ones = rng.standard_normal((150, 3)), np.ones(150)
    values = 1.0 * (rng.random(150) < expit(table[:, 0] + table[:, 1]))
    model, left_out = fit_logistic(table, values, ones)
    refits = [
        fit_logistic(*(np.delete(x, at, 0) for x in (table, values, ones)))[0] for at in range(20)
    ]
    exact = [predictions(each, table[[at]])[0] for at, each in enumerate(refits)]
    assert (
        np.abs(left_out[:20] - exact).mean()
        < 0.2 * np.abs(predictions(model, table[:20]) - exact).mean()
    )


@pytest.mark.parametrize("n_nodes", [300, 1_200])
def test_paths_find_hidden_links_that_no_source_has(n_nodes, tmp_path):
    rng = np.random.default_rng(1)
    near, (target, source) = ring_layers(rng, n_nodes, 2, kept=0.7)
    order = rng.permutation(n_nodes)
    names = rng.permutation(n_nodes)
    net = ln.Multiplex.from_matrices(
        [target, np.maximum(source[np.ix_(order, order)], target * drawn(rng, 0.1 * near))], names
    )
    fit = ln.transfer(net, 0, n_communities=3)
    links = fit.missing_links(100)
    ends = tuple(net.nodes.get_indexer(links[end]) for end in ("from", "to"))
    # Nodes six apart share neighbours too. Of all pairs with no edge, at most 1% are near.
    assert near[ends].mean() > 0.75
    assert not target[ends].any()
    np.testing.assert_allclose(links["prediction"], fit.probabilities()[ends], atol=1e-5)
    fit.save(tmp_path)
    with pytest.raises(ln.LaminetError, match="net=net"):
        ln.load(tmp_path).missing_links()
    pd.testing.assert_frame_equal(ln.load(tmp_path, net=net).missing_links(100), links)


def test_the_sources_get_no_credit_for_the_targets_own_paths():
    rng = np.random.default_rng(2)
    target = ring_layers(rng, 300, 1, kept=0.7)[1]
    sources = [drawn(rng, np.full((300, 300), 0.03)) for _ in range(3)]
    verdict = ln.transfer(ln.Multiplex.from_matrices(target + sources), 0, n_communities=3).verdict
    assert verdict.gain < 0.01 * verdict.error_alone


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_network_has_nothing_to_add(seed):
    net = ln.simulate.tdcmm(300, 6, 3, 2, seed=seed).network
    assert ln.transfer(net, "target", n_communities=3).blend.regression is None


def test_no_pair_of_nodes_with_edges_has_probability_zero():
    rng, blocks = np.random.default_rng(3), np.arange(90) % 3
    layers = [np.pad(drawn(rng, 0.5 * (blocks[:, None] == blocks)), (0, 1)) for _ in range(5)]
    matrix = ln.transfer(ln.Multiplex.from_matrices(layers), 0).probabilities()
    assert matrix[:90, :90].min() > 0
    assert matrix[:90, :90][blocks[:, None] != blocks].max() < 0.05
    assert not matrix[90].any()


@pytest.mark.parametrize("has_paths", [False, True])
def test_an_unobserved_pair_may_hold_the_only_edge_of_a_node(has_paths, tmp_path):
    rng, blocks = np.random.default_rng(7), np.arange(120) % 3
    layers = [drawn(rng, 0.3 * (blocks[:, None] == blocks)) for _ in range(3)]
    layers = ring_layers(rng, 120, 3, kept=0.7)[1] if has_paths else layers
    hidden = [(0, 120), (120, 7), (120, 121)]
    net = ln.Multiplex.from_matrices([np.pad(layer, (0, 2)) for layer in layers])
    net = net.mark_unobserved(0, pairs=hidden)
    fit = ln.transfer(net, 0, n_communities=3)
    assert (fit.blend.regression is not None) == has_paths
    found, matrix = fit.predict(hidden), fit.probabilities()
    assert ((found > 0) & (found < matrix.mean())).all()
    np.testing.assert_allclose(matrix[tuple(np.transpose(hidden))], found, rtol=1e-4)
    assert np.flatnonzero(matrix[120]).tolist() == [0, 7, 121]
    fit.save(tmp_path)
    np.testing.assert_allclose(ln.load(tmp_path, net=net).predict(hidden), found, rtol=1e-4)


def test_a_source_is_scaled_on_the_pairs_that_the_target_shows():
    rng = np.random.default_rng(8)
    source = drawn(rng, np.full((40, 40), 0.4))
    # The hidden pairs happen to be mostly edges, so the target looks sparser than its copy.
    hidden = drawn(rng, 0.05 + 0.3 * source) > 0
    net = ln.Multiplex.from_matrices([np.where(hidden, np.nan, source), source])
    assert ln.transfer(net, 0).blend.edge_weights.ratios == pytest.approx([1], abs=0.01)


def test_paths_among_departures_from_the_sources_predict_further_departures():
    rng, blocks = np.random.default_rng(9), np.arange(200) // 20
    common, inside = drawn(rng, np.full((200, 200), 0.2)), blocks[:, None] == blocks
    target = np.maximum(common, drawn(rng, 0.5 * inside))
    ends = np.nonzero(np.triu(target == 0, 1))
    found = Covariates.of(layer_of(target), layer_of(common)).of_paths(*ends)
    own, departures = (average_precision_score(inside[ends], found[at]) for at in (4, -1))
    assert departures > max(0.9, 2 * own)


def test_the_verdict_has_the_error_of_the_best_plain_copy_or_mean():
    rng = np.random.default_rng(4)
    target, *sources = (drawn(rng, np.full((40, 40), 0.3)) for _ in range(5))
    pairs = np.triu_indices(40, 1)
    for copied in (0, 0.9):
        sources[2] = np.where(drawn(rng, np.full((40, 40), copied)), target, sources[2])
        fit = ln.transfer(ln.Multiplex.from_matrices([target, *sources]), 0)
        best = sources[2] if copied else np.mean(sources, axis=0)
        assert fit.verdict.error_plain == pytest.approx(np.mean((best - target)[pairs] ** 2))
        assert f"{fit.verdict.error_plain:.4g}" in str(fit)


def test_near_layers_are_favoured_only_where_the_order_means_something():
    rng, lags = np.random.default_rng(5), np.delete(np.arange(-6.0, 7), 6)
    steps = rng.standard_normal((2_000, 12)).astype(np.float32)
    np.testing.assert_allclose(nearness(lags, steps, np.ones(2_000)), 1 / 12)
    weights = nearness(lags, steps.cumsum(axis=1), np.ones(2_000))
    assert weights[5:7].sum() > 0.5


def test_hidden_ties_at_work_are_predicted_better_than_by_the_blend(data):
    net = ln.read(data / "aucs/aucs.mpx")
    rows, columns = np.triu_indices(len(net.nodes), 1)
    held = np.random.default_rng(6).random(len(rows)) < 0.2
    pairs = list(zip(net.nodes[rows[held]], net.nodes[columns[held]], strict=True))
    truth = net.matrix("lunch").toarray()[rows[held], columns[held]] > 0
    fit = ln.transfer(net.mark_unobserved("lunch", pairs=pairs), "lunch")
    linear = fit.expectation.scores(rows[held], columns[held])
    precisions = [average_precision_score(truth, each) for each in (fit.predict(pairs), linear)]
    assert precisions[0] > max(precisions[1], 0.7)

import numpy as np
import pytest
from scipy.linalg import block_diag

import laminet as ln
from laminet.metrics import membership_error, misassigned, probability_error


def fit(matrix, count=None):
    return ln.fit_memberships(ln.Multiplex.from_matrices([matrix]), n_communities=count)


def random_block(size, chance, seed):
    upper = np.triu(np.random.default_rng(seed).random((size, size)) < chance, 1)
    return 1.0 * (upper | upper.T)


def test_each_large_component_gets_its_communities():
    planted = ln.simulate.dcmm(300, 2, pure_share=1, between=0.1)
    found = fit(block_diag(planted.network.matrix(0).toarray(), random_block(80, 0.2, 0)))
    truth = np.append(planted.memberships.argmax(axis=1), np.full(80, 2))
    assert misassigned(found.communities, truth) == 0
    assert found.probabilities()[:300, 300:].mean() < 1e-3


def test_isolated_nodes_and_tiny_components_are_set_aside_and_change_nothing():
    edges = ln.simulate.dcmm(300, 2, mean_degree=20).network.matrix(0).toarray()
    found = fit(block_diag(edges, 1 - np.eye(12), 1 - np.eye(2), np.zeros((3, 3))))
    assert found.memberships[300:].isna().all(axis=None)
    assert not found.probabilities()[300:].any()
    assert found.memberships[:300].to_numpy() == pytest.approx(fit(edges).memberships.to_numpy())
    assert "Set aside 3 nodes with no observed edge." in found.notes
    assert any(note.startswith("Set aside 14 nodes in components") for note in found.notes)


def test_a_component_that_no_community_reaches_gets_no_label():
    planted = ln.simulate.dcmm(300, 2, pure_share=1, between=0.02)
    found = fit(block_diag(planted.network.matrix(0).toarray(), np.eye(30, k=1)), 2)
    assert found.communities[300:].isna().all()
    assert misassigned(found.communities[:300], planted.memberships.argmax(axis=1)) == 0


@pytest.mark.parametrize("pattern", ["scattered", "block", "within a community"])
def test_unobserved_pairs_are_not_taken_for_absent_edges(pattern):
    planted = ln.simulate.dcmm(400, 3, mean_degree=80, between=0.1)
    chance = np.triu(np.random.default_rng(0).random((400, 400)), 1)
    chance, first = chance + chance.T, planted.memberships[:, 0] > 0.5
    hidden = {
        "scattered": chance < 0.5,
        "block": np.outer(np.arange(400) < 200, np.arange(400) < 200),
        "within a community": np.outer(first, first) & (chance < 0.6),
    }[pattern]
    edges = planted.network.matrix(0).toarray()
    found, whole = fit(np.where(hidden, np.nan, edges)), fit(edges)
    assert found.n_communities == 3
    assert membership_error(found.memberships, planted.memberships) < 1.7 * membership_error(
        whole.memberships, planted.memberships
    )
    truth = planted.probabilities()
    assert found.probabilities()[hidden].mean() == pytest.approx(truth[hidden].mean(), rel=0.1)


def test_weights_alone_can_carry_the_communities():
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    sizes = rng.lognormal(0, 0.7, 60)
    weights = np.outer(sizes, sizes) * np.where(labels[:, None] == labels, 8, 1)
    found = fit(np.triu(weights * rng.lognormal(0, 0.7, (60, 60)), 1), 3)
    assert misassigned(found.communities, labels) == 0


def test_one_community_is_the_degree_model():
    planted = ln.simulate.dcmm(400, 1, degree_spread=5)
    found = ln.fit_memberships(planted.network)
    assert found.memberships.to_numpy().tolist() == [[1]] * 400
    assert probability_error(found.probabilities(), planted.probabilities()) < 0.17


@pytest.mark.parametrize("seed", range(8))
def test_mixed_score_takes_no_vertex_from_ratios_lost_to_rounding(data, seed):
    """The blogs have a node whose leading entry is below single precision."""
    net = ln.read(data / "labelled" / "polblog_edges.csv")
    labels = np.loadtxt(data / "labelled" / "polblog_labels.csv", delimiter=",", skiprows=1)[:, 1]
    found = ln.fit_memberships(net, None, 2, "mixed-score", seed)
    assert misassigned(found.communities, labels) * len(labels) < 63


def test_communities_that_are_not_there_are_doubted():
    found = fit(random_block(600, 0.05, 1), 3)
    assert any("the 3 communities are partly chance" in note for note in found.notes)
    assert (found.memberships.max(axis=1) > 0.9).mean() < 0.05


def test_many_communities_that_are_each_barely_visible_are_found():
    labels = np.arange(1000) % 20
    chances = np.where(labels[:, None] == labels, 9 / 49, 10 / 950)
    upper = np.triu(np.random.default_rng(0).random(chances.shape) < chances, 1)
    assert misassigned(fit(1.0 * (upper | upper.T), 20).communities, labels) < 0.04


def test_the_ceiling_on_hubs_is_no_community():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    sizes = rng.normal(0, 1.5, 400)
    odds = sizes[:, None] + sizes + (labels[:, None] == labels) + rng.normal(size=(400, 400))
    upper = np.triu(odds > np.quantile(odds, 0.8), 1)
    found, busy = fit(1.0 * (upper | upper.T), 2), (upper | upper.T).sum(axis=1) > 20
    assert misassigned(found.communities[busy], labels[busy]) < 0.02


def test_a_node_with_no_edge_is_absent_only_if_it_is_busy_elsewhere():
    layers = [random_block(60, 0.4, seed) for seed in range(6)]
    for layer in layers:
        layer[1] = layer[:, 1] = 0
    layers[3][1, 5] = layers[3][5, 1] = 1
    layers[0][0] = layers[0][:, 0] = 0
    net = ln.Multiplex.from_matrices(layers, nodes=[f"n{60 - at}" for at in range(60)])
    present = ln.fit_memberships(net, net.layers[0], 1).present
    assert present.index[~present].tolist() == ["n60"]

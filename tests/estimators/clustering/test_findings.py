"""What the default clustering must not invent, and what it must not miss."""

import numpy as np
import pandas as pd
import pytest

import laminet as ln
from benchmarks.trials import planted
from laminet.metrics import adjusted_rand, misassigned

network = ln.Multiplex.from_matrices


def three_blocs(rng, n_nodes=180, spread=2, degree=35):
    labels = np.arange(n_nodes) % 3
    theta = planted.activities(rng, n_nodes, spread)
    blocks = planted.assortative_blocks(3, 0.25)
    return labels, planted.expected_edges(np.eye(3)[labels], blocks, theta, degree)


@pytest.mark.parametrize("sample", [planted.binary_layer, planted.weighted_layer])
@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("roster", ["joining", "alternating"])
def test_a_changing_roster_makes_no_group_subgroup_or_community(roster, declared, sample):
    rng = np.random.default_rng(0)
    labels, means = three_blocs(rng)
    if roster == "joining":
        present = planted.joining_roster(rng, 180, 16, at_once=True)
    else:
        present = planted.alternating_roster(rng, 180, 16, 0.25)
    net = network([planted.without_nodes(sample(rng, means), row, declared) for row in present])
    fit = ln.cluster_layers(net)
    assert fit.n_communities.tolist() == [3]
    assert fit.subgroups.nunique() == 1
    assert misassigned(fit.communities[0], labels) == 0
    np.testing.assert_array_equal(fit.present.T, present)
    assert (fit.assign(net)["status"] == "assigned").all()


@pytest.mark.parametrize("kind", ["sparse blocs", "sparse noise", "votes"])
def test_nodes_that_join_one_by_one_make_no_community(kind):
    rng, labels = np.random.default_rng(6), np.arange(120) % 3

    def agreement():
        votes = 2.0 * ((rng.random((3, 60)) < 0.5)[labels] ^ (rng.random((120, 60)) < 0.15)) - 1
        return planted.symmetric((votes @ votes.T / 60 + 1) / 2)

    draw = {
        "sparse blocs": lambda: planted.binary_layer(
            rng, 0.012 + 0.09 * (labels[:, None] == labels)
        ),
        "sparse noise": lambda: planted.binary_layer(rng, np.full((120, 120), 4 / 120)),
        "votes": agreement,
    }[kind]
    rosters = planted.joining_roster(rng, 120, 20, at_once=False)
    fit = ln.cluster_layers(network([planted.without_nodes(draw(), row, False) for row in rosters]))
    assert fit.n_communities.tolist() == [1 if kind == "sparse noise" else 3]
    assert fit.subgroups.nunique() == 1


@pytest.mark.parametrize("n_graphs", [1, 3])
@pytest.mark.parametrize("seed", range(2))
def test_repeated_edges_are_no_evidence_of_communities(seed, n_graphs):
    rng = np.random.default_rng(seed)
    graphs = [planted.binary_layer(rng, np.full((200, 200), 0.06)) for _ in range(n_graphs)]
    net = network([copy for A in graphs for copy in planted.thinned_copies(rng, A, 8, 0.7)])
    fit = ln.cluster_layers(net)
    assert fit.n_communities.tolist() == [1]
    assert misassigned(fit.subgroups, np.repeat(range(n_graphs), 8)) == 0
    assert ln.cluster_layers(net, 1, 3).community_confidence[0].max() < 0.5


@pytest.mark.parametrize("tail", [1.3, 1.6, 2.2])
def test_fresh_hubs_make_no_group_or_community(tail):
    rng = np.random.default_rng(1)
    net = network([planted.hub_layer(rng, 250, 15, tail) for _ in range(12)])
    assert ln.cluster_layers(net).n_communities.tolist() == [1]


@pytest.mark.parametrize("n_blocs", [1, 3])
def test_tiers_of_degree_in_dense_weights_are_no_communities(n_blocs):
    rng, labels = np.random.default_rng(2), np.arange(400) % n_blocs
    blocks, theta = planted.assortative_blocks(n_blocs, 0.2), planted.activities(rng, 400, 30)
    means = planted.expected_edges(np.eye(n_blocs)[labels], blocks, theta, 50)
    net = network([planted.weighted_layer(rng, means) for _ in range(6)])
    assert ln.cluster_layers(net).n_communities.tolist() == [n_blocs]
    assert ln.fit_memberships(net, 0).n_communities == n_blocs


def test_mixed_nodes_are_no_community():
    truth = ln.simulate.tdcmm(200, 15, 3, 3, pure_share=0.5, between=0.12, mean_degree=25)
    assert ln.cluster_layers(truth.network).n_communities.tolist() == [3]


def test_forty_communities_are_counted():
    rng, labels = np.random.default_rng(3), np.arange(1200) % 40
    net = network([planted.sparse_block_layer(rng, labels, 6, 3) for _ in range(8)])
    fit = ln.cluster_layers(net)
    assert fit.n_communities.tolist() == [40]
    assert misassigned(fit.communities[0], labels) == 0


def test_the_summary_names_a_coarser_scale():
    rng, labels = np.random.default_rng(4), np.arange(360) % 6
    means = 0.01 + 0.2 * (labels[:, None] % 2 == labels % 2) + 0.3 * (labels[:, None] == labels)
    net = network([planted.binary_layer(rng, means) for _ in range(6)])
    for fit in (ln.cluster_layers(net), ln.fit_memberships(net, 0)):
        assert "chose 6 communities" in str(fit)
        assert "also divides clearly into 2 communities" in str(fit)


@pytest.mark.parametrize("pattern", ["three sets", "a drift", "a scatter"])
def test_block_strengths_make_subgroups_only_across_a_gap(pattern):
    rng, labels, steps = np.random.default_rng(5), np.arange(150) % 3, np.arange(30)
    boosts = {
        "three sets": 0.2 * np.eye(3)[steps % 3],
        "a drift": np.outer(steps / 100, [1, 0, 0]),
        "a scatter": rng.uniform(0, 0.3, (30, 3)),
    }[pattern]
    blocks = [0.05 + np.diag(0.2 + boost) for boost in boosts]
    fit = ln.cluster_layers(
        network([planted.binary_layer(rng, B[labels][:, labels]) for B in blocks])
    )
    assert fit.n_groups == 1
    assert misassigned(fit.subgroups, steps % 3 * (pattern == "three sets")) == 0
    assert ("3 clear subgroups, by their block strengths" in str(fit)) == (pattern == "three sets")


@pytest.mark.parametrize("seed", range(3))
def test_forced_groups_of_one_population_do_not_differ(seed):
    truth = ln.simulate.dimple(150, 24, 1, 3, low=0.05, high=0.15, seed=seed)
    found = ln.cluster_layers(truth.network, 2, 3).differences(0, 1)
    assert not found.nodes["moved"].any()
    assert "do not differ" in str(found)


def test_a_chosen_size_gives_the_fit_of_that_size():
    net = ln.datasets.food_trade_by_product()
    chosen = ln.cluster_layers(net, 1)
    given = ln.cluster_layers(net, 1, int(chosen.n_communities[0]))
    assert chosen.communities.equals(given.communities)
    pd.testing.assert_frame_equal(chosen.community_confidence, given.community_confidence)


def test_rescanned_subjects_are_subgroups(data):
    scans = pd.read_csv(data / "hnu1" / "layers.csv")
    usual = ~scans["aberrant"].to_numpy()
    fit = ln.cluster_layers(network(list(np.load(data / "hnu1" / "scans.npz")["A"][usual])))
    assert adjusted_rand(fit.subgroups, scans["subject"][usual]) > 0.95


def test_large_traders_are_no_community(data):
    edges = pd.read_csv(data / "manufacturing" / "edges.csv.gz")
    regions = pd.read_csv(data / "manufacturing" / "regions.csv", index_col=0)["region"]
    fit = ln.cluster_layers(ln.read(edges[edges["layer"] >= 1995]), 1, 3)
    assert adjusted_rand(fit.communities[0][regions.index], regions) > 0.85

import numpy as np
import pytest
from scipy.linalg import block_diag

import laminet as ln
from laminet.core.n_communities import choose_communities, choose_for_layer
from laminet.core.spectrum import regularised_spectrum


def layer_of(planted):
    return planted.network.stack.fetch(0)


@pytest.mark.parametrize(
    ("n_nodes", "count", "settings"),
    [
        (60, 2, {"mean_degree": 20, "pure_share": 0.8}),
        (1000, 3, {"mean_degree": 50}),
        (1000, 3, {"mean_degree": 60, "degree_spread": 30, "between": 0.1}),
        (3000, 4, {"mean_degree": 7, "pure_share": 1, "between": 0.02}),
        (800, 2, {"mean_degree": 60, "between": 4}),
        (1500, 6, {"mean_degree": 100, "between": 0.1}),
        (1500, 14, {"mean_degree": 60, "pure_share": 0.9, "between": 0.03}),
    ],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_finds_the_planted_number(n_nodes, count, settings, seed):
    planted = ln.simulate.dcmm(n_nodes, count, seed=seed, **settings)
    assert choose_for_layer(layer_of(planted)).n_communities == count


@pytest.mark.parametrize("spread", [1, 10])
@pytest.mark.parametrize(("n_nodes", "degree"), [(40, 6), (300, 40), (3000, 2.5), (3000, 20)])
def test_degrees_alone_are_one_community(n_nodes, degree, spread):
    planted = ln.simulate.dcmm(n_nodes, 1, mean_degree=degree, degree_spread=spread)
    assert choose_for_layer(layer_of(planted)).n_communities == 1


@pytest.mark.parametrize("seed", range(4))
def test_hubs_that_reach_the_ceiling_are_not_a_community(seed):
    rng, labels = np.random.default_rng(seed), np.arange(800) % 3
    theta = rng.lognormal(0, 1, 800) / 2.5
    chances = np.outer(theta, theta) * np.where(labels[:, None] == labels, 1, 0.1)
    upper = np.triu(rng.random(chances.shape) < chances, 1)
    assert regularised_spectrum(1.0 * (upper | upper.T), 6, 0).n_signals(3) > 3
    assert choose_communities(1.0 * (upper | upper.T)).n_communities == 3
    assert ln.fit_memberships(ln.Multiplex.from_matrices([upper])).n_communities == 3


def test_saturated_hubs_do_not_displace_a_weak_community_in_the_fit():
    rng, labels = np.random.default_rng(0), np.arange(600) % 2
    theta = rng.lognormal(0, 1.2, 600)
    chances = np.outer(theta, theta) * np.where(labels[:, None] == labels, 1, 0.45) / 2
    upper = np.triu(rng.random(chances.shape) < chances, 1)
    first, second = regularised_spectrum(1.0 * (upper | upper.T), 2, 0).values
    assert second < 0 < first
    fit = ln.fit_memberships(ln.Multiplex.from_matrices([upper]), n_communities=2)
    assert ln.metrics.misassigned(fit.communities, labels) < 0.05


def test_a_few_hubs_that_avoid_each_other_are_a_community():
    small = np.arange(150) < 25
    chances = np.where(small[:, None] == small, 0.3, 0.95)
    upper = np.triu(np.random.default_rng(0).random(chances.shape) < chances, 1)
    assert ln.fit_memberships(ln.Multiplex.from_matrices([upper])).n_communities == 2


def test_nearly_separate_communities_of_unequal_size_gain_none_from_their_noise():
    labels = np.repeat([0, 1, 2], [50, 90, 160])
    chances = np.where(labels[:, None] == labels, 0.5, 0.01)
    draws = np.triu(np.random.default_rng(0).random((30, 300, 300)) < chances, 1)
    found = [ln.fit_memberships(ln.Multiplex.from_matrices([each])).n_communities for each in draws]
    assert found.count(3) >= 29


def test_a_block_of_unobserved_pairs_is_not_a_community():
    edges = ln.simulate.dcmm(400, 3, pure_share=0.9, between=0.05).network.matrix(0).toarray()
    edges[:150, 250:] = edges[250:, :150] = np.nan
    assert ln.fit_memberships(ln.Multiplex.from_matrices([edges])).n_communities == 3


def test_a_weak_division_beside_a_strong_one_counts():
    labels = np.arange(900) % 6
    chances = (
        0.005 + 0.05 * (labels[:, None] % 2 == labels % 2) + 0.08 * (labels[:, None] == labels)
    )
    upper = np.triu(np.random.default_rng(0).random(chances.shape) < chances, 1)
    assert choose_communities(1.0 * (upper | upper.T)).n_communities == 6


@pytest.mark.parametrize("count", [1, 2, 5])
def test_separate_cliques_are_counted(count):
    cliques = block_diag(*[1 - np.eye(8)] * count)
    assert ln.fit_memberships(ln.Multiplex.from_matrices([cliques])).n_communities == count


@pytest.mark.parametrize("degree", [5, 30, 400])
def test_the_noise_edge_is_where_the_noise_ends(degree):
    edges = layer_of(ln.simulate.dcmm(1000, 1, mean_degree=degree, degree_spread=2)).matrix()
    edges = edges[edges.sum(axis=1) > 0][:, edges.sum(axis=1) > 0]
    spectrum = regularised_spectrum(edges, 2, 0)
    assert abs(spectrum.values[1]) == pytest.approx(spectrum.noise_edge(1), rel=0.04)


def test_twenty_trading_countries_form_a_few_blocs():
    trade = ln.datasets.food_trade_by_year()
    assert {ln.fit_memberships(trade, year).n_communities for year in trade.layers} <= {2, 3, 4}
    blocs = ln.fit_memberships(trade, 2015).communities
    assert blocs[["DEU", "FRA", "ITA", "NLD"]].nunique() == blocs[["JPN", "KOR"]].nunique() == 1
    assert blocs["DEU"] != blocs["JPN"]

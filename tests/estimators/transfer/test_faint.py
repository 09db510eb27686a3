"""Communities near the noise: among many nodes, and with only an edge or two for each."""

import numpy as np
import pytest

import laminet as ln


def error(fit, truth):
    pairs = np.random.default_rng(0).integers(len(truth.degrees), size=(2, 50_000))
    expected = truth.entries(*pairs)
    return np.linalg.norm(fit.predict(pairs.T) - expected) / np.linalg.norm(expected)


def test_a_faint_private_community_is_found_among_many_nodes():
    truth = ln.simulate.tdcmm(20_000, 11, 3, 2, mean_degree=20, seed=110)
    default = ln.transfer(truth.network, "target", n_communities=3)
    oracle = ln.transfer(truth.network, "target", None, 3, 2, "oracle")
    assert error(default, truth) < 0.9 * error(oracle, truth)


def test_faint_communities_are_counted_among_many_nodes():
    truth = ln.simulate.tdcmm(100_000, 0, 3, mean_degree=15, seed=110)
    assert ln.fit_memberships(truth.network).n_communities == 3


def test_sources_with_two_edges_for_each_node_still_lend_their_communities():
    truth = ln.simulate.tdcmm(2_000, 20, 3, 3, mean_degree=2, seed=7)
    assert error(ln.transfer(truth.network, "target", n_communities=3), truth) < 0.4


@pytest.mark.parametrize("seed", range(7, 11))
def test_small_trees_in_a_very_sparse_target_are_not_taken_for_communities(seed):
    truth = ln.simulate.tdcmm(5_000, 10, 3, 3, mean_degree=1.5, seed=seed)
    assert error(ln.transfer(truth.network, "target", n_communities=3), truth) < 0.55


def test_chance_edges_between_leaves_do_not_hide_a_private_community():
    truth = ln.simulate.tdcmm(5_000, 8, 3, 2, mean_degree=20, degree_spread=50, seed=50)
    assert error(ln.transfer(truth.network, "target", n_communities=3), truth) < 0.22


def test_a_community_that_needs_the_sources_is_counted_beside_the_private_ones():
    net = ln.simulate.tdcmm(5_000, 8, 3, 2, mean_degree=60, between=3, seed=0).network
    fit = ln.transfer(net, "target", method="oracle", n_shared=2)
    assert (ln.fit_memberships(net, "target").n_communities, fit.n_communities) == (2, 3)
    evidence = fit.evidence["n_communities"]
    assert (evidence["eigenvalue"].abs() > evidence["noise"]).loc[:3].all()


@pytest.mark.parametrize("seed", range(3))
def test_hubs_that_saturate_every_source_are_no_community(seed):
    net = ln.simulate.tdcmm(500, 10, 3, 2, mean_degree=60, degree_spread=30, seed=seed).network
    assert ln.transfer(net, "target").n_communities == 3


def test_a_sparse_target_does_not_settle_on_its_own_noise():
    options = {"mean_degree": 6, "degree_spread": 1, "pure_share": 0.6, "between": 0.4}
    truths = [ln.simulate.tdcmm(1_000, 8, 2, 2, seed=seed, **options) for seed in range(3)]
    errors = [error(ln.transfer(each.network, "target", None, 2), each) for each in truths]
    assert np.mean(errors) < 0.18

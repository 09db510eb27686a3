"""The number of communities of a target with sources."""

import numpy as np
import pandas as pd
import pytest

import laminet as ln
from benchmarks.trials import planted


def chosen(layers):
    return ln.transfer(ln.Multiplex.from_matrices(layers), 0).n_communities


def model(rng, n_nodes, k):
    blocks, theta = planted.assortative_blocks(k, 0.15), planted.activities(rng, n_nodes, 2.5)
    return planted.mixed_memberships(rng, n_nodes, k, 0.5), blocks, theta


def test_repeated_edges_add_no_community_to_those_of_the_target_alone():
    rng, sizes = np.random.default_rng(0), []
    for _ in range(5):
        graph = planted.binary_layer(rng, np.full((200, 200), 0.06))
        for layers in (
            planted.thinned_copies(rng, graph, 8, 0.7),
            [planted.random_tree(rng, 200)] * 6,
        ):
            alone = ln.fit_memberships(ln.Multiplex.from_matrices(layers), 0)
            sizes.append(chosen(layers))
            assert sizes[-1] == alone.n_communities
    assert sizes.count(1) >= 9


@pytest.mark.parametrize("k", [4, 5])
def test_unobserved_pairs_add_no_community(k):
    rng = np.random.default_rng(k)
    means = planted.expected_edges(*model(rng, 350, k), 90)
    layers = [planted.binary_layer(rng, means) for _ in range(6)]
    layers[0][planted.binary_layer(rng, np.full(means.shape, 0.5)) > 0] = np.nan
    assert chosen(layers) == k


@pytest.mark.parametrize("k", [4, 5])
def test_unrelated_sources_add_no_community_to_dense_weights(k):
    rng = np.random.default_rng(k)
    own, *rest = model(rng, 150, k)
    related, other = (planted.expected_edges(x, *rest, 150) for x in (own, rng.permutation(own)))
    assert chosen([planted.weighted_layer(rng, each) for each in [related] * 4 + [other] * 3]) == k


def test_many_communities_that_only_the_sources_show_are_counted():
    rng = np.random.default_rng(0)
    labels = planted.balanced_labels(rng, 750, 25)
    layers = [planted.sparse_block_layer(rng, labels, 3, 3) for _ in range(8)]
    fit = ln.transfer(ln.Multiplex.from_matrices(layers), 0)
    assert fit.n_communities == 25
    assert ln.metrics.adjusted_rand(fit.communities, labels) > 0.95


@pytest.mark.parametrize("top_k", [None, 5])
def test_a_chosen_size_gives_the_fit_of_that_size_given(top_k):
    net = ln.datasets.food_trade_by_year()
    net = net.binarize(top_k=top_k) if top_k else net
    first = ln.transfer(net, 2021)
    second = ln.transfer(net, 2021, n_communities=first.n_communities)
    pd.testing.assert_frame_equal(first.memberships, second.memberships, check_exact=True)
    np.testing.assert_array_equal(first.probabilities(), second.probabilities())


def test_the_bend_that_ranks_give_is_no_community():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        memberships, blocks, theta = model(rng, 280, 5)
        mean = planted.expected_edges(memberships, blocks, theta, 280)
        assert chosen([planted.weighted_layer(rng, mean) for _ in range(6)]) == 5

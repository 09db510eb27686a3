import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import laminet as ln
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.links.search import missing_links
from laminet.network.layer import Layer
from laminet.results.blend import Blend


@given(st.sampled_from([2, 9, 300, 700]), st.integers(0, 999), st.sampled_from([0, 1, 7, 500]))
def test_the_search_finds_what_a_full_sort_does(n_nodes, seed, count):
    rng, shape = np.random.default_rng(seed), (n_nodes, n_nodes)
    smooth = (np.array([0.02, 0.01, -0.01]), rng.normal(0.5, 1, (n_nodes, 3)))
    lasting = np.triu(rng.uniform(-0.1, 0.2, shape) * (rng.random(shape) < 0.01), 1)
    fit = Expectation(Blend(*smooth, lasting=Layer.of(csr_array(lasting))))
    edges = np.triu(rng.random(shape) < 2 * fit.dense(), 1) * 1.0
    found = missing_links(fit, Layer.of(csr_array(edges + edges.T)), pd.RangeIndex(n_nodes), count)

    scores = np.triu(fit.dense(), 1) * (edges == 0)
    np.testing.assert_allclose(found["prediction"], np.sort(scores[scores > 0])[::-1][:count])
    np.testing.assert_allclose(found["prediction"], scores[found["from"], found["to"]])
    assert not found.duplicated(["from", "to"]).any()


def test_hidden_edges_come_first_by_name():
    net = ln.datasets.food_trade_by_year().binarize(top_k=5)
    hidden = [("CAN", "USA"), ("DEU", "NLD")]
    links = ln.transfer(net.mark_unobserved(2018, pairs=hidden), 2018).missing_links(4)
    unobserved = links[~links["observed"]]
    assert sorted(zip(unobserved["from"], unobserved["to"], strict=True)) == hidden


def test_nodes_in_any_order_keep_their_own_edges():
    matrices = ln.simulate.tdcmm(40, 3, seed=1).network.to_matrices()
    net = ln.Multiplex.from_matrices(matrices, nodes=np.random.default_rng(0).permutation(40))
    links = ln.transfer(net, 0, n_communities=3).missing_links(1_000)
    ends = tuple(net.nodes.get_indexer(links[end]) for end in ("from", "to"))
    assert len(links) > 500
    assert not matrices[0].toarray()[ends].any()


def test_tied_pairs_of_many_nodes_take_little_memory():
    empty = Layer.of(csr_array((100_000, 100_000)))
    fit = Expectation(Blend(np.array([0.1]), np.ones((100_000, 1))))
    tracemalloc.start()
    found = missing_links(fit, empty, pd.RangeIndex(100_000), 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["prediction"].tolist() == pytest.approx([0.1] * 10)
    assert peak < 100e6

import numpy as np
import pytest

import laminet as ln

N_NODES = 120
LABELS = np.arange(N_NODES) % 3
CHANCES = np.where(LABELS[:, None] == LABELS, 0.4, 0.05)


def drawn(chances, rng, n_edges=None):
    pairs = rng.permutation(np.argwhere(np.triu(rng.random(chances.shape) < chances, 1)))
    edges = np.zeros(chances.shape)
    edges[tuple(pairs[:n_edges].T)] = 1
    return edges + edges.T


def with_sources(target, rng):
    return ln.Multiplex.from_matrices([target, *(drawn(CHANCES, rng) for _ in range(5))])


@pytest.mark.parametrize("count", [3, None])
@pytest.mark.parametrize("n_edges", [0, 1, 3, 10])
def test_a_nearly_empty_target_takes_the_communities_of_its_sources(n_edges, count):
    rng = np.random.default_rng(n_edges)
    fit = ln.transfer(with_sources(drawn(CHANCES, rng, n_edges), rng), 0, n_communities=count)
    assert ln.metrics.misassigned(fit.communities, LABELS) == 0
    assert fit.sources["used"].all()
    assert "too few edges" in str(fit)
    assert "Set aside" not in str(fit)
    assert np.triu(fit.probabilities(), 1).sum() == pytest.approx(n_edges + 0.5, rel=0.3)


def test_an_unobserved_target_is_predicted_by_its_sources():
    net = with_sources(np.full(CHANCES.shape, np.nan), np.random.default_rng(0))
    fit = ln.transfer(net, 0, n_resamples=5)
    assert ln.metrics.probability_error(fit.probabilities(), CHANCES) < 0.15
    assert fit.stability.min() == 1


def test_a_thin_target_can_still_reject_its_sources():
    rng = np.random.default_rng(0)
    fit = ln.transfer(with_sources(drawn(0.45 - CHANCES, rng, 30), rng), 0)
    assert "too few edges" not in str(fit)


def test_a_node_that_only_a_thin_target_has_is_placed_and_one_with_no_edge_is_not():
    rng = np.random.default_rng(0)
    layers = [np.pad(drawn(CHANCES, rng, count), (0, 2)) for count in (2, None, None)]
    layers[0][0, -2] = 1
    fit = ln.transfer(ln.Multiplex.from_matrices(layers), 0)
    assert fit.memberships.iloc[-2].to_numpy() == pytest.approx(1 / 3, abs=0.05)
    assert fit.memberships.iloc[-1].isna().all()
    assert fit.degrees.iloc[-1] == 0


@pytest.mark.parametrize("options", [{"method": "oracle"}, {"n_shared": 0}, {"sources": []}])
def test_an_empty_target_is_refused_where_nothing_can_be_lent(options):
    net = with_sources(0 * CHANCES, np.random.default_rng(0))
    with pytest.raises(ln.LaminetError, match="has no edges"):
        ln.transfer(net, 0, **options)


def test_a_thin_target_keeps_the_edges_that_persist_from_its_sources():
    rng = np.random.default_rng(0)
    lasting = drawn(CHANCES, rng, 25)
    layers = [np.maximum(lasting, drawn(CHANCES, rng, count)) for count in (2, 60, 60, 60, 60)]
    fit = ln.transfer(ln.Multiplex.from_matrices(layers), 0)
    assert fit.probabilities()[lasting > 0].mean() > 0.2

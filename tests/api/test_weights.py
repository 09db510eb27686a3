"""Results in the units of the weights as they were read."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import laminet as ln
from laminet.estimators.calibration import as_weights, calibration, sampled_edges
from laminet.network.layer import Layer


def heavy_tailed(n_layers=6, n_nodes=150, density=0.6, seed=0):
    """Log-normal weights about a gravity model with two blocs, and their means."""
    rng, shape = np.random.default_rng(seed), (n_nodes, n_nodes)
    sizes, blocs = rng.lognormal(3, 0.8, n_nodes), np.arange(n_nodes) % 2
    means = np.outer(sizes, sizes) * np.where(blocs[:, None] == blocs, 4, 1)
    layers = [
        np.triu(means * rng.lognormal(0, 0.3, shape) * (rng.random(shape) < density), 1)
        for _ in range(n_layers)
    ]
    return [each + each.T for each in layers]


@pytest.mark.parametrize("weighting", ["rank", "log", "linear"])
@pytest.mark.parametrize("method", [ln.fit_memberships, ln.transfer])
def test_hidden_weights_are_predicted_in_total_and_better_than_by_their_mean(method, weighting):
    matrices = heavy_tailed()
    pairs = np.transpose(np.triu_indices(150, 1))[::4]
    net = ln.Multiplex.from_matrices(matrices).weigh_by(weighting).mark_unobserved(0, pairs=pairs)
    fit, truth = method(net, 0, n_communities=2), matrices[0][tuple(pairs.T)]
    predicted = fit.predict(pairs, units="weights")
    assert predicted.sum() == pytest.approx(truth.sum(), rel=0.1)
    assert np.mean((predicted - truth) ** 2) < 0.9 * truth.var()
    np.testing.assert_allclose(fit.probabilities(units="weights")[tuple(pairs.T)], predicted, 1e-4)
    assert fit.predict(pairs).max() <= 1


@pytest.mark.parametrize("weight", [1, 5])
def test_equal_weights_multiply_the_probabilities(weight):
    matrices = ln.simulate.tdcmm(60, 3, seed=1).network.to_matrices()
    fit = ln.transfer(ln.Multiplex.from_matrices([weight * each for each in matrices]), 0)
    for each in (fit, fit.dcmm):
        np.testing.assert_allclose(
            each.probabilities(units="weights"), weight * each.probabilities()
        )


def test_an_unobserved_target_takes_its_units_from_the_sources():
    matrices = heavy_tailed(4, 60)
    net = ln.Multiplex.from_matrices([np.full((60, 60), np.nan), *matrices])
    predicted = ln.transfer(net, 0, n_communities=2).probabilities(units="weights")
    assert np.triu(predicted, 1).sum() == pytest.approx(np.sum(matrices) / 8, rel=0.15)


def test_summaries_alone_give_no_units_and_other_units_are_refused():
    summary = ln.summarize(ln.Multiplex.from_matrices(heavy_tailed(1, 60)), 0, 2, name="theirs")
    fit = ln.transfer(ln.Multiplex.from_matrices([np.zeros((60, 60))]), 0, [summary], 2)
    with pytest.raises(ln.LaminetError, match="have no units"):
        fit.probabilities(units="weights")
    with pytest.raises(ln.LaminetError, match="'prepared', 'weights'"):
        fit.predict([(0, 1)], units="tonnes")


def test_weights_follow_names_and_the_stronger_direction():
    (matrix,), order = heavy_tailed(1, 60), np.random.default_rng(0).permutation(60)
    one_way = np.triu(matrix) + np.tril(matrix) / 2
    nets = [matrix], [one_way[np.ix_(order, order)]]
    plain = ln.fit_memberships(ln.Multiplex.from_matrices(nets[0]), 0, 2)
    shuffled = ln.fit_memberships(ln.Multiplex.from_matrices(nets[1], order), 0, 2)
    pairs = [(a, b) for a in range(5) for b in range(5, 60)]
    found, expected = (fit.predict(pairs, units="weights") for fit in (shuffled, plain))
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@given(st.integers(0, 999), st.integers(1, 60))
def test_a_calibration_never_falls_and_keeps_zero(seed, count):
    rng = np.random.default_rng(seed)
    table = calibration(rng.random(count).round(1), *rng.lognormal(0, 2, (2, count)))
    weights = as_weights(np.linspace(0, 1, 50), table)
    assert weights[0] == 0 and (np.diff(weights) > 0).all()


def test_a_sample_of_edges_keeps_the_total_of_a_heavy_tail():
    upper = np.triu(np.random.default_rng(0).lognormal(0, 3, (300, 300)), 1)
    rows, columns, factors = sampled_edges(Layer.of(csr_array(upper + upper.T)), 2_000)
    assert len(rows) == 2_000
    assert factors @ upper[rows, columns] == pytest.approx(upper.sum(), rel=0.03)


def test_mean_weights_show_polarisation_that_ranks_hide(tmp_path):
    rng, blocs = np.random.default_rng(0), np.arange(40) % 2
    inside, gaps = blocs[:, None] == blocs, np.linspace(2, 9, 6)
    layers = [np.triu(10 + np.where(inside, gap, -gap) + rng.random((40, 40)), 1) for gap in gaps]
    net = ln.Multiplex.from_matrices(layers).mark_unobserved(5, nodes=[0, 1, 2], pairs=[(3, 4)])
    fit = ln.cluster_layers(net, 1, 2)
    for layer, gap in enumerate(gaps):
        expected = 10.5 + gap * np.array([[1, -1], [-1, 1]])
        np.testing.assert_allclose(fit.block_weights[layer], expected, atol=0.1)
    fit.save(tmp_path)
    between = pd.read_csv(tmp_path / "blocks.csv").query("row != column")
    np.testing.assert_allclose(between["mean_weight"], 10.5 - gaps, atol=0.1)

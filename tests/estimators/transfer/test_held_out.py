"""The pairs on which fits are blended and judged, and what is made of them."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array

import laminet as ln
from laminet.core.factors import Factors
from laminet.core.holdout import HeldOut, folds_for
from laminet.core.observed import Observed
from laminet.estimators.transfer.assembly import assemble, reordered
from laminet.estimators.transfer.blend import Fits, Weights, blend
from laminet.estimators.transfer.estimator import LowRankEstimator
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.pairs import held_out_with_sources
from laminet.estimators.transfer.ridge import Normal, source_weights
from laminet.estimators.transfer.sources import Sources
from laminet.estimators.transfer.verdict import judge
from laminet.linalg.operators import Eigenpairs
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.network.unobserved import hiding


def planted(n_nodes, n_sources, **options):
    stack = ln.simulate.tdcmm(n_nodes, n_sources, 3, 3, **options).network.stack
    sources = Sources.of(stack.select(range(1, len(stack))), n_nodes)
    return stack.fetch(0), sources, folds_for(stack.fetch(0), 0)


def sample_of(values):
    zeros = np.zeros(len(values), int)
    return HeldOut(zeros, zeros, zeros, np.ones(len(values)), values)


def test_a_fold_reaches_no_part_of_the_fit_that_predicts_it():
    target, sources, folds = planted(100, 5)
    held = folds.of(*np.indices(target.shape)) == 2
    np.fill_diagonal(held, False)
    flipped = Layer.of(csr_array(np.abs(target.matrix().toarray() - held)))
    estimator = LowRankEstimator.of(sources, [3] * 6, None, 0)
    first, second = (
        estimator.fit(folds.training(Observed.of(layer), 2)) for layer in (target, flipped)
    )
    np.testing.assert_array_equal(first.features.weights, second.features.weights)
    for one, other in zip(first.fits, second.fits, strict=True):
        np.testing.assert_array_equal(one.left, other.left)


def test_a_small_target_gives_each_observed_pair_once():
    target, sources, folds = planted(30, 2)
    target = hiding(target, np.array([0]), np.array([[1, 2]]))
    sample, _ = held_out_with_sources(target, sources.stack, folds, 0)
    assert len(set(zip(sample.rows, sample.columns, strict=True))) == 29 * 28 // 2 - 1
    assert sample.weights.sum() == 29 * 28 // 2 - 1
    assert sample.values.sum() == target.n_entries // 2


def test_a_sample_is_weighted_back_to_its_fold():
    target, sources, folds = planted(4_000, 3, mean_degree=40, degree_spread=20)
    sample, table = held_out_with_sources(target, sources.stack, folds, 0)
    assert len(sample.values) < 120_000
    assert sample.weights.sum() == pytest.approx(4_000 * 3_999 / 10, rel=0.04)
    columns = [sample.values, *table.T]
    for column, layer in zip(columns, [target, *map(sources.stack.fetch, range(3))], strict=True):
        n_edges = np.sum(folds.of(layer.rows(), layer.indices) == 0) / 2
        assert sample.weights @ column == pytest.approx(n_edges, rel=0.05)


def test_a_copy_of_the_target_is_as_dense_whatever_is_hidden_in_either():
    target, _, folds = planted(300, 1)
    rng = np.random.default_rng(0)
    views = [target, hiding(target, np.arange(100)), hiding(target, np.arange(50, 200))]
    views.append(hiding(target, pairs=rng.integers(300, size=(30_000, 2))))
    sources = Sources.of(Stack.of(views), 300)
    for view in views:
        for seen in (Observed.of(view), folds.training(Observed.of(view), 0)):
            assert sources.density_ratios(seen) == pytest.approx(1, abs=0.06)


def normal_for(truth, noise, seed=0):
    rng = np.random.default_rng(seed)
    design = rng.standard_normal((500, len(truth)))
    wanted = design @ truth + noise * rng.standard_normal(500)
    return Normal(design.T @ design, design.T @ wanted, wanted @ wanted, 500)


def test_convex_weights_match_a_general_solver():
    normal = normal_for(np.array([0.3, 0.9, -0.4, 0.2, 0.0]), noise=0.01)
    reference = minimize(
        lambda w: (w @ normal.gram @ w - 2 * normal.cross @ w) / 500,
        np.zeros(5),
        bounds=[(0, 1)] * 5,
        constraints={"type": "ineq", "fun": lambda w: 1 - w.sum()},
        tol=1e-12,
    )
    np.testing.assert_allclose(
        source_weights(normal, np.ones(4), convex=True), reference.x, atol=1e-3
    )


def test_like_sources_get_equal_weights_and_useless_ones_none():
    alike = source_weights(
        normal_for(np.append(0, np.full(20, 0.08)), noise=1), np.ones(20), convex=False
    )
    assert alike[1:] == pytest.approx(0.08, abs=0.02)
    useless = source_weights(
        normal_for(np.append(0.5, np.zeros(20)), noise=1), np.ones(20), convex=False
    )
    assert useless[0] == pytest.approx(0.5, abs=0.15)
    assert not useless[1:].any()


def test_more_sources_than_observations_do_not_fit_noise():
    rng, n_fitted = np.random.default_rng(0), 0
    for _ in range(20):
        design, noise = rng.standard_normal((20, 100)), rng.standard_normal(20)
        normal = Normal(design.T @ design, design.T @ noise, noise @ noise, 20)
        n_fitted += source_weights(normal, np.ones(99), convex=False)[1:].any()
    assert n_fitted == 0


def test_no_pair_is_predicted_by_weights_that_it_chose():
    rng = np.random.default_rng(0)
    sources = (rng.random((200, 3)) < 0.5).astype(np.float32)
    values = np.where(rng.random(200) < 0.9, sources[:, 1], 1 - sources[:, 1]).astype(float)
    fits, used = rng.uniform(0.4, 0.6, (200, 3)), np.ones(200, bool)
    weights, before = blend(sample_of(values), used, fits, sources, np.ones(3), 0)
    assert weights.edges[1] == pytest.approx(0.8, abs=0.1)
    assert sum(weights.fits) + weights.edges.sum() == pytest.approx(1)
    values[7] = 1 - values[7]
    _, after = blend(sample_of(values), used, fits, sources, np.ones(3), 0)
    assert after[7] == before[7]
    assert not np.array_equal(after, before)


def test_the_interval_holds_the_true_reduction_95_times_in_100():
    rng, chances = np.random.default_rng(0), np.linspace(0.1, 0.9, 400)
    flat = np.full(400, 0.5)
    reduction = 1 - np.mean(chances * (1 - chances)) / 0.25
    draws = ((rng.random(400) < chances).astype(float) for _ in range(600))
    intervals = [judge(sample_of(values), flat, chances).interval for values in draws]
    covered = np.mean([low <= reduction <= high for low, high in intervals])
    assert covered == pytest.approx(0.95, abs=0.03)


def test_the_assembled_blend_equals_a_dense_one():
    rng = np.random.default_rng(1)
    whole = planted(25, 2, mean_degree=8)[1].stack
    smooth = [Eigenpairs(np.array([1, -0.2]), rng.uniform(0.3, 0.6, (25, 2))) for _ in range(4)]
    smooth[3].vectors[20:] = 0
    gappy = hiding(whole.fetch(1), np.arange(5), np.array([[7, 9], [8, 20]]))
    sources = Stack.of([whole.fetch(0), gappy, smooth[3]])
    weights = Weights(Fits(0.3, 0.05, 0.05), np.array([0.1, 0.2, 0.3]))
    ratios = np.array([1.5, 0.5, 0.8])
    factors = Fits(*(Factors.symmetric(each.vectors, each.values) for each in smooth[:3]))
    record = assemble(factors, Sources.of(sources, 25), weights, ratios, np.ones(25))
    found = Expectation(record)

    rows, columns = np.triu_indices(25, 1)
    fits = [each.entries(rows, columns) for each in smooth[:3]]
    expected = np.array(weights.fits) @ fits
    observed = [True, gappy.is_observed(rows, columns), columns < 20]
    for at, seen in enumerate(observed):
        values = ratios[at] * sources.fetch(at).entries(rows, columns)
        expected += weights.edges[at] * np.where(seen, values, fits[0])
    np.testing.assert_allclose(found.entries(columns, rows), expected, atol=1e-6)
    np.testing.assert_allclose(found.dense()[rows, columns], expected, atol=1e-6)
    order = rng.permutation(25)
    np.testing.assert_allclose(
        Expectation(reordered(record, order)).dense(), found.dense()[np.ix_(order, order)]
    )


def test_unrelated_sources_are_seldom_said_to_help_a_small_target():
    helped = 0
    for seed in range(100, 120):
        target = ln.simulate.tdcmm(75, 0, seed=seed).network.to_matrices()
        sources = ln.simulate.tdcmm(75, 7, seed=seed + 500).network.to_matrices()
        net = ln.Multiplex.from_matrices([*target, *sources])
        helped += ln.transfer(net, 0, n_communities=3).verdict.helped
    assert helped <= 2


@pytest.mark.parametrize("seed", [2004, 2009, 2014])
def test_sources_that_lend_nothing_are_not_said_to_help(seed):
    own, other = (ln.simulate.tdcmm(75, 8, 3, 2, seed=s).network for s in (seed, seed + 500))
    layers = {name: other.matrix(name) for name in other.layers} | {"target": own.matrix("target")}
    fit = ln.transfer(ln.Multiplex.from_matrices(layers), "target", n_communities=3)
    assert not fit.sources["used"].any()
    assert not fit.verdict.helped

"""The operators and scores of the default, against dense references."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import laminet as ln
from laminet.estimators.clustering.group import Layers
from laminet.estimators.clustering.pooling import as_basis
from laminet.estimators.clustering.subspace import core, fit_subspace, held_out_scores, score
from laminet.network.prepared import prepare


def prepared(matrices):
    layers = Layers.of(prepare(ln.Multiplex.from_matrices(matrices)).stack)
    return layers.contrasts, layers.scale


def gappy(seed, n=12):
    rng = np.random.default_rng(seed)
    A = np.triu((rng.random((n, n)) < 0.6) * rng.uniform(1, 9, (n, n)), 1)
    A[np.triu(rng.random((n, n)) < 0.15, 1)] = np.nan
    A += A.T
    A[seed % n] = A[:, seed % n] = np.nan
    return A


@given(st.integers(0, 10_000))
def test_a_contrast_is_the_layer_less_its_degrees_on_observed_pairs(seed):
    matrices = [gappy(seed), gappy(seed + 1)]
    layers, scale = prepared(matrices)
    contrast, identity = layers.fetch(0), np.eye(12, dtype=np.float32)
    observed = ~np.isnan(matrices[0]) & ~np.eye(12, dtype=bool)
    assert np.array_equal(contrast.observed.mask @ identity, observed)
    left = (
        contrast.observed.layer.matrix().toarray() - np.outer(*[contrast.activity] * 2) * observed
    )
    assert left.sum() == pytest.approx(0, abs=1e-4)
    if contrast.observed.curvature is not None:
        left -= contrast.observed.curvature.dense() * observed
    assert contrast @ identity == pytest.approx(contrast.gain * left, abs=1e-4)
    weighted = contrast.gain * scale.weights[:, None] * left * scale.weights
    assert contrast.row_energies(scale.weights) == pytest.approx((weighted**2).sum(1), abs=1e-3)


@pytest.mark.parametrize(("low", "spread"), [(0.5, 1), (0.02, 1), (0.03, 10)])
def test_noise_has_unit_variance_and_scores_zero(low, spread):
    truth = ln.simulate.dimple(300, 150, 1, 1, low=low, high=1.5 * low, degree_spread=spread)
    layers, scale = prepared(truth.network.to_matrices())
    basis = as_basis(np.random.default_rng(0).standard_normal((300, 4)), scale)
    cores = np.array(layers.map(core, basis=basis))
    assert cores[:, [0, 0, 1, 2], [1, 2, 3, 3]].var() == pytest.approx(1, abs=0.2)
    assert cores[:, :, -1].var() == pytest.approx(1, abs=0.2)
    assert score(cores).mean() == pytest.approx(0, abs=1)


def test_a_held_out_score_is_the_score_in_a_fit_to_the_other_layers():
    layers, scale = prepared(ln.simulate.dimple(60, 6, 1, 3).network.to_matrices())
    start = as_basis(np.random.default_rng(0).standard_normal((60, 2)), scale)
    subspace = fit_subspace(layers, start, scale, n_steps=3)
    scores = held_out_scores(layers, np.zeros(6, int), [subspace], scale)
    others = fit_subspace(layers.select(range(1, 6)), subspace.previous, scale, n_steps=1)
    assert scores[0, 0] == pytest.approx(score(core(layers.fetch(0), others.basis)), rel=1e-3)
    assert scores[0, 0] < score(core(layers.fetch(0), subspace.basis))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import qr

import laminet as ln
from laminet.core.factors import Factors
from laminet.core.holdout import Folds
from laminet.core.observed import Observed
from laminet.core.posterior.cone import section
from laminet.core.posterior.passing import Belief, measure, pass_messages
from laminet.core.posterior.simplex_prior import SimplexPrior
from laminet.core.restriction import restricted_layer
from laminet.core.vertices import cluster_cores, successive_projection
from laminet.estimators.memberships.operators import spectrum_for
from laminet.metrics import membership_error


def observed_draw(truth):
    return Observed.of(truth.network.stack.fetch(0))


@pytest.mark.parametrize("hide", [False, True])
def test_the_truth_is_measured_with_the_noise_that_is_claimed(hide):
    truth = ln.simulate.dcmm(900, 3, mean_degree=40)
    observed = observed_draw(truth)
    if hide:
        observed = Folds.dealt(900, 3, np.random.default_rng(0)).training(observed, 0)
    degrees, zeros = truth.factors @ observed.exposure[:, None], 0 * truth.loadings
    belief = Belief(truth.factors, 1 / truth.degrees, degrees[:, 0], zeros[:, 0], zeros, zeros, 0)
    found, sent = measure(observed, belief), truth.memberships
    misses = found.sums - truth.factors @ (observed.exposure[:, None] * sent)
    second = np.average(np.sum(sent**2, axis=1), weights=truth.degrees)
    assert np.mean(np.sum(misses**2, axis=1) * found.precision) == pytest.approx(second, rel=0.1)


def test_a_measurement_does_not_repeat_what_the_node_itself_sent():
    """In a random graph, A (A f) follows f only because each edge is walked there and back."""
    observed = observed_draw(ln.simulate.dcmm(2000, 1, mean_degree=10))
    first, ones = np.random.default_rng(0).normal(size=(2000, 1)), np.ones(2000)
    second = observed.layer @ first
    nothing = Factors.symmetric(second, np.zeros(1))
    found = measure(observed, Belief(nothing, ones, observed.counts, ones, first, 0 * first, 0))
    assert np.corrcoef((observed.layer @ second)[:, 0], first[:, 0])[0, 1] > 0.5
    assert abs(np.corrcoef(found.sums[:, 0], first[:, 0])[0, 1]) < 0.07


def test_rounds_improve_on_the_eigenvectors():
    truth = ln.simulate.dcmm(3000, 2, mean_degree=7, between=0.1, pure_share=1)
    whole = observed_draw(truth)
    kept = whole.counts > 0
    observed = Observed.of(restricted_layer(whole.layer, kept))
    spectrum, prior = spectrum_for(observed.completed(), 2, 0), SimplexPrior(observed.exposure)
    start = measure(observed, prior.first(section(spectrum, 2, 0), 1 / spectrum.degrees))
    before, after = (
        membership_error(each.belief.messages, truth.memberships[kept])
        for each in (start, pass_messages(observed, prior, start))
    )
    assert after < 0.9 * before


@given(st.integers(0, 99))
def test_successive_projection_of_single_rows_is_pivoted_qr(seed):
    rows = np.random.default_rng(seed).normal(size=(50, 6))
    assert (
        successive_projection(rows, 6)[:, 0].tolist() == qr(rows.T, pivoting=True)[2][:6].tolist()
    )


def test_no_small_cluster_is_lost_among_many():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(80), np.geomspace(8, 120, 80).astype(int))
    rows = np.eye(80)[labels] + rng.normal(0, 0.04, (len(labels), 80))
    found = [np.unique(labels[core]).tolist() for core in cluster_cores(rows, 80, 0)]
    assert sorted(found) == [[label] for label in range(80)]

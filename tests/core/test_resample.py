import numpy as np
import pytest

import laminet as ln
from laminet.core.match import match_communities
from laminet.core.resample import noise_share, resampled, uncertainty


@pytest.mark.parametrize("method", ["auto", "mixed-score"])
def test_intervals_and_stability_are_calibrated(method):
    planted = ln.simulate.dcmm(600, 3, mean_degree=50, between=0.1, seed=4)
    fit = ln.fit_memberships(planted.network, None, 3, method, n_resamples=12)
    found = fit.memberships.to_numpy()
    truth = planted.memberships[:, match_communities(found, planted.memberships)[1]]
    assert 0.85 < np.mean((fit.lower.to_numpy() <= truth) & (truth <= fit.upper.to_numpy())) < 0.97
    assert (fit.upper - fit.lower).mean(axis=None) < 0.3
    right = found.argmax(axis=1) == truth.argmax(axis=1)
    assert right[fit.stability >= 0.9].mean() > 0.93
    assert right[fit.stability < 0.7].mean() < 0.75


def test_a_resample_is_symmetric_and_has_a_quarter_of_the_noise():
    layer = ln.simulate.dcmm(300, 2).network.stack.fetch(0)
    weights = resampled(layer, 0.64, seed=1).matrix()
    assert (weights != weights.T).nnz == 0
    assert weights.data.var() / weights.data.mean() ** 2 == pytest.approx(0.16, rel=0.05)
    assert (weights != resampled(layer, 0.64, seed=2).matrix()).nnz > layer.n_entries / 3


@pytest.mark.parametrize("density", [0.05, 0.7])
def test_the_noise_share_of_coin_flips_is_the_chance_of_no_edge(density):
    planted = ln.simulate.dcmm(400, 1, mean_degree=400 * density, degree_spread=1)
    assert noise_share(planted.network.stack.fetch(0), 1) == pytest.approx(1 - density, abs=0.02)


def test_renumbered_communities_are_no_movement_and_a_lost_node_is_unstable():
    memberships = np.array([[0.9, 0.1], [0.2, 0.8], [0.7, 0.3], [np.nan, np.nan]])
    again = memberships[:, ::-1].copy()
    again[2] = np.nan
    found = uncertainty(memberships, lambda _: again, 5)
    assert found.stability == pytest.approx([1, 1, 0, np.nan], nan_ok=True)
    assert found.lower[:2] == pytest.approx(found.upper[:2])
    assert np.isnan(found.upper[3]).all()

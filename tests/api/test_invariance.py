"""What holds for every method."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import laminet as ln
from laminet.metrics import community_error, membership_error, misassigned

MEMBERSHIP_FITS = {
    "memberships": lambda net: ln.fit_memberships(net, "target"),
    "mixed-score": lambda net: ln.fit_memberships(net, "target", 3, "mixed-score"),
    "transfer": lambda net: ln.transfer(net, "target"),
    "oracle": lambda net: ln.transfer(net, "target", None, 3, 2, "oracle"),
    "non-oracle": lambda net: ln.transfer(net, "target", None, 3, 2, "non-oracle"),
}


def shuffled(net, keep_node_names=True):
    rng = np.random.default_rng(1)
    order, layers = rng.permutation(len(net.nodes)), net.layers[rng.permutation(len(net.layers))]
    matrices = {name: net.matrix(name)[order][:, order] for name in layers}
    return ln.Multiplex.from_matrices(
        matrices, net.nodes[order] if keep_node_names else None
    ), order


@pytest.fixture(scope="module")
def related():
    return ln.simulate.tdcmm(240, 6, scenario="S3", n_harmful=2, seed=8).network


@pytest.mark.parametrize("fit", MEMBERSHIP_FITS.values(), ids=MEMBERSHIP_FITS)
def test_memberships_are_the_same_by_name_in_any_order(related, fit):
    other, order = shuffled(related)
    first, second = fit(related), fit(other)
    assert list(second.memberships.index) == list(other.nodes)
    assert membership_error(second.memberships, first.memberships.iloc[order]) < 1e-12
    assert second.probabilities() == pytest.approx(first.probabilities()[np.ix_(order, order)])
    assert pd.unique(second.communities).tolist() == [0, 1, 2]
    if hasattr(first, "sources"):
        pd.testing.assert_frame_equal(
            second.sources, first.sources.loc[other.layers.drop("target")], check_names=False
        )


@pytest.mark.parametrize("fit", MEMBERSHIP_FITS.values(), ids=MEMBERSHIP_FITS)
def test_memberships_barely_depend_on_what_the_nodes_are_called(related, fit):
    other, order = shuffled(related, keep_node_names=False)
    assert membership_error(fit(other).memberships, fit(related).memberships.iloc[order]) < 0.06


@pytest.mark.parametrize("fit", MEMBERSHIP_FITS.values(), ids=MEMBERSHIP_FITS)
def test_the_record_keeps_its_promises(related, fit):
    found = fit(related)
    H = found.probabilities()
    assert found.memberships.sum(axis=1).to_numpy() == pytest.approx(1)
    assert found.memberships.min(axis=None) >= 0
    assert 0 <= H.min() < H.max() <= 1
    assert np.allclose(H, H.T)
    assert found.predict([(0, 5), ("7", 3)]) == pytest.approx([H[0, 5], H[7, 3]])
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.degrees = None


@pytest.mark.parametrize("method", ["auto", "ssc", "spectral"])
def test_groups_are_the_same_by_name_in_any_order(method):
    net = ln.simulate.dimple(50, 24, seed=3).network
    other, _ = shuffled(net)
    first, second = (ln.cluster_layers(each, 3, 3, method) for each in (net, other))
    assert list(second.groups.index) == list(other.layers)
    assert misassigned(second.groups[net.layers], first.groups) == 0
    assert community_error(second.communities.loc[net.nodes], first.communities) == 0
    for labels in (second.groups, second.communities[0]):
        assert labels.dtype == "Int64"
        assert pd.unique(labels.dropna()).tolist() == [0, 1, 2]

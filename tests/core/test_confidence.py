from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import laminet as ln
from laminet.core.match import match_communities
from laminet.core.posterior.confidence import confidence
from laminet.simulate.sampling import sample_layer


def layers_of(models, seed):
    rng = np.random.default_rng(seed)
    layers = [sample_layer(model, rng) for model in models]
    return ln.Multiplex.assemble(range(len(models[0].degrees)), range(len(models)), layers)


def with_moves(model, count):
    """The first `count` pure nodes are in the next community."""
    moved = np.flatnonzero(model.memberships.max(axis=1) == 1)[:count]
    memberships = model.memberships.copy()
    memberships[moved] = np.roll(memberships[moved], 1, axis=1)
    return replace(model, memberships=memberships), moved


FITS = {
    "default": lambda net, layer: ln.fit_memberships(net, layer, 3),
    "mixed-score": lambda net, layer: ln.fit_memberships(net, layer, 3, "mixed-score"),
    "transfer": lambda net, layer: ln.transfer(net, layer, [2, 3, 4], 3),
    "oracle": lambda net, layer: ln.transfer(net, layer, [2, 3, 4], 3, 2, "oracle"),
}


@given(st.floats(0.5, 1), st.floats(1e-3, 0.3))
def test_between_two_communities_it_is_the_chance_of_being_over_a_half(share, spread):
    found = confidence(np.array([[share, 1 - share], [np.nan] * 2]), np.full((2, 2), spread**2))
    assert found == pytest.approx([norm.sf(0.5, share, spread), np.nan], abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("method", FITS)
@pytest.mark.parametrize("degree", [20, 45])
def test_sure_labels_are_right_and_two_draws_do_not_differ(method, degree):
    truth = ln.simulate.dcmm(600, 3, mean_degree=degree, between=0.12, seed=degree)
    first, second = (FITS[method](layers_of([truth] * 5, 0), layer) for layer in (0, 1))
    order = match_communities(first.memberships.to_numpy(), truth.memberships)[1]
    right = first.communities == truth.memberships[:, order].argmax(axis=1)
    assert right[first.confidence >= 0.9].mean() > 0.93
    assert right[first.confidence < 0.7].mean() < 0.8
    assert (first.confidence >= 0.9).mean() > 0.15
    assert first.compare(second).moves["changed"].mean() <= 0.01


@pytest.mark.parametrize("method", ["default", "mixed-score", "transfer"])
def test_nodes_that_moved_are_caught(method):
    truth = ln.simulate.dcmm(600, 3, mean_degree=40, between=0.12)
    later, moved = with_moves(truth, 50)
    net = layers_of([truth, later, truth, truth, truth], 1)
    changed = FITS[method](net, 0).compare(FITS[method](net, 1)).moves["changed"]
    assert changed[moved].mean() >= 0.8
    assert changed.drop(moved).mean() <= 0.01


def test_no_label_is_sure_in_noise():
    net = ln.simulate.dcmm(500, 1, mean_degree=20).network
    assert (ln.fit_memberships(net, None, 3).confidence >= 0.9).mean() < 0.02


def test_no_label_is_sure_where_several_divisions_are_as_good():
    """Four like communities have no one best division into two, however clear each is."""
    labels = np.arange(400) % 4
    edges = np.random.default_rng(0).random((400, 400)) < np.where(
        labels[:, None] == labels, 0.3, 0.03
    )
    net = ln.Multiplex.from_matrices([np.triu(edges, 1) | np.triu(edges, 1).T])
    assert (ln.fit_memberships(net, None, 2).confidence >= 0.9).mean() < 0.3
    assert (ln.fit_memberships(net, None, 4).confidence >= 0.9).mean() > 0.95


def test_intervals_cover_the_nodes_that_depart_from_the_sources():
    covered = []
    for seed in range(4):
        truth = ln.simulate.dcmm(300, 3, mean_degree=40, between=0.12, seed=seed)
        own = truth.memberships.copy()
        own[:30] = truth.memberships[30:60]
        net = layers_of([replace(truth, memberships=own)] + [truth] * 8, seed)
        fit = ln.transfer(net, 0, n_communities=3, n_resamples=5)
        own = own[:, match_communities(fit.memberships.to_numpy(), own)[1]]
        covered.append(((fit.lower <= own) & (own <= fit.upper))[:30].mean(axis=None))
        assert (fit.upper - fit.lower).mean(axis=None) < 0.25
    assert np.mean(covered) >= 0.85

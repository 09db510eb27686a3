"""The block model's merges, against dense references and planted truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import laminet as ln
from laminet.core.blocks.fitting import path_from, refined, spectral_partition
from laminet.core.blocks.merging import _Blocks, merge_path
from laminet.core.blocks.model import BlockModel, Partition, Totals
from laminet.core.observed import Observed
from laminet.metrics import misassigned


def totals_of(weights, exposures):
    return Totals(weights, exposures, *np.ones((3, len(weights))))


@given(st.integers(0, 10_000), st.integers(3, 7))
def test_each_merge_loses_what_the_poisson_likelihood_loses(seed, k):
    rng = np.random.default_rng(seed)
    halves = rng.uniform(1, 50, (2, 3, k, k))
    totals = totals_of(*(halves + halves.swapaxes(2, 3)))
    blocks = _Blocks(totals)
    for count in range(k, 1, -1):
        a, b = np.sort(rng.choice(count, 2, replace=False))
        parents = np.where(np.arange(count) == b, a, np.arange(count))
        merged = totals.merged(parents - (parents > b))
        loss = sum(blocks.losses())[a, b]
        assert loss == pytest.approx(
            np.sum(totals.log_likelihoods - merged.log_likelihoods), abs=1e-6
        )
        blocks.merge(a, b)
        totals = merged


def planted_totals(kinds, n_layers=4):
    halves = np.random.default_rng(0).uniform(0.05, 0.3, (n_layers, 3, 3))
    exposures = np.full((n_layers, len(kinds), len(kinds)), 2_500.0)
    return (halves + halves.swapaxes(1, 2))[:, kinds][:, :, kinds] * exposures, exposures


def test_communities_with_the_same_rates_are_merged_first():
    kinds = [0, 1, 0, 2, 1]
    path = merge_path(totals_of(*planted_totals(kinds)), *np.full((2, 5), 50.0))
    assert path.upheld() == path.full_rank() == 3
    assert path.parents[2].tolist() == kinds


def test_communities_that_are_never_present_together_do_not_merge_for_that():
    kinds = [0, 1, 0, 2, 1]
    weights, exposures = planted_totals(kinds)
    for each in (weights, exposures):
        each[::2, 0] = each[::2, :, 0] = each[1::2, 1] = each[1::2, :, 1] = 0
    path = merge_path(totals_of(weights, exposures), *np.full((2, 5), 50.0))
    assert path.parents[2].tolist() == kinds


def test_a_block_of_mixed_nodes_is_upheld_but_adds_no_community():
    mixes = np.array([[1, 0], [0, 1], [0.5, 0.5]])
    exposures = np.full((1, 3, 3), 10_000.0)
    weights = exposures * (mixes @ np.array([[0.4, 0.02], [0.02, 0.4]]) @ mixes.T)
    path = merge_path(totals_of(weights, exposures), *np.full((2, 3), 100.0))
    assert (path.upheld(), path.full_rank()) == (3, 2)


@pytest.mark.parametrize("spare", [0, 5])
def test_every_one_of_many_rays_gets_a_community(spare):
    rng, labels = np.random.default_rng(0), np.repeat(range(60), np.arange(60) % 7 * 5 + 6)
    degrees = rng.uniform(1, 9, len(labels))
    points = degrees[:, None] * (np.eye(60)[labels] + 0.03 * rng.standard_normal((len(labels), 60)))
    found = spectral_partition(points, degrees, 60 + spare).labels
    assert len(set(zip(found, labels, strict=True))) == 60 + spare


def test_refinement_mends_a_poor_start_and_finds_no_split_in_noise():
    planted = ln.simulate.dcmm(600, 4, pure_share=1, between=0.1, mean_degree=25)
    model, rng = (
        BlockModel.of(Observed.of(planted.network.stack.fetch(0))),
        np.random.default_rng(0),
    )
    truth = planted.memberships.argmax(axis=1)
    start = np.where(rng.random(600) < 0.5, rng.integers(6, size=600), truth)
    found = refined(model, Partition.of(start, model.degrees), spare=True)
    path = path_from(model, found)
    assert path.upheld() == 4
    assert misassigned(path.parents[3][found.labels], truth) < 0.03

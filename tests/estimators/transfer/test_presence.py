"""Nodes that come and go."""

import numpy as np
import pandas as pd
import pytest

import laminet as ln
from laminet.metrics import adjusted_rand

BLOCS = np.arange(160) % 4
CHANCES = np.where(BLOCS[:, None] == BLOCS, 0.6, 0.1)


def drawn(rng, present):
    upper = np.triu(rng.random(CHANCES.shape) < CHANCES * np.outer(present, present), 1)
    return 1.0 * (upper + upper.T)


@pytest.mark.parametrize("seed", range(3))
def test_a_bloc_that_is_absent_is_no_community(seed):
    rng, present = np.random.default_rng(seed), (BLOCS < 3) & (np.arange(160) >= 20)
    layers = [drawn(rng, present), *(drawn(rng, np.ones(160)) for _ in range(6))]
    fit = ln.transfer(ln.Multiplex.from_matrices(layers), 0)
    assert np.array_equal(fit.present, present)
    assert fit.n_communities == 3
    assert adjusted_rand(fit.communities[BLOCS < 3], BLOCS[BLOCS < 3]) == 1
    assert fit.communities.notna().all()
    assert fit.verdict.n_pairs == 105 * 104 // 2
    assert 0 < fit.probabilities()[~present].min() < fit.probabilities()[~present].max() < 0.01
    assert fit.degrees[~present].max() < 0.05 * fit.degrees[present].min()


def test_a_quiet_node_is_present():
    truth = ln.simulate.tdcmm(600, 10, 3, 3, mean_degree=3, seed=0)
    fit = ln.transfer(truth.network, "target", n_communities=3)
    assert np.sum(truth.network.matrix("target").sum(axis=1) == 0) > 20
    assert fit.present.all()


def test_a_node_with_few_observed_pairs_is_not_taken_for_absent():
    rng = np.random.default_rng(0)
    layers = [drawn(rng, np.ones(160)) for _ in range(5)]
    layers[0][0, 1:4] = layers[0][1:4, 0] = 0
    layers[0][0, 4:] = layers[0][4:, 0] = np.nan
    fit = ln.transfer(ln.Multiplex.from_matrices(layers), 0, n_communities=4)
    assert fit.present[0]
    assert fit.probabilities()[0].mean() == pytest.approx(CHANCES.mean(), rel=0.25)


def test_a_source_counts_only_for_its_own_nodes_also_when_loaded(tmp_path):
    rng, early = np.random.default_rng(1), np.arange(160) < 100
    target, other = drawn(rng, np.ones(160)), drawn(rng, np.ones(160))
    copy = target * np.outer(early, early)
    copy[5, 90:110] = copy[90:110, 5] = np.nan
    net = ln.Multiplex.from_matrices([target, copy, other], rng.permutation(160))
    fit = ln.transfer(net, 0, n_communities=4)
    assert fit.sources.loc[1, "edge_weight"] > 0.9
    assert fit.probabilities()[~early].mean() == pytest.approx(CHANCES.mean(), rel=0.1)
    fit.save(tmp_path)
    np.testing.assert_array_equal(ln.load(tmp_path, net=net).probabilities(), fit.probabilities())


def test_the_general_assembly_of_1955_is_its_members(data):
    edges = pd.read_csv(data / "un_votes/edges.csv.gz").query("layer < 1975")
    members = np.unique(edges.query("layer == 1955")[["from", "to"]])
    fit = ln.transfer(ln.read(edges), 1955)
    assert sorted(fit.present.index[fit.present]) == sorted(members)
    assert fit.communities[members].nunique() == fit.n_communities > 1
    assert fit.verdict.n_pairs <= len(members) * (len(members) - 1) // 2


@pytest.mark.parametrize("seed", range(3))
def test_a_silent_bloc_with_few_edges_elsewhere_keeps_its_community(seed):
    rng, chances = np.random.default_rng(seed), np.where(BLOCS[:, None] == BLOCS, 0.09, 0.003)
    uppers = [np.triu(rng.random(chances.shape) < chances, 1) for _ in range(15)]
    uppers[0] &= np.outer(BLOCS > 0, BLOCS > 0)
    fit = ln.transfer(ln.Multiplex.from_matrices([1.0 * (each | each.T) for each in uppers]), 0)
    assert fit.n_communities == 4
    assert adjusted_rand(fit.communities, BLOCS) > 0.9

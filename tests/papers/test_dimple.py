import numpy as np
import pandas as pd
import pytest
import references
from scipy.sparse import csr_array
from sklearn.linear_model import lars_path_gram

import laminet as ln
from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import Eigenpairs
from laminet.metrics import community_error, misassigned
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.papers.dimple.affinity import centred_eigenpairs, inner_products
from laminet.papers.dimple.communities import group_communities
from laminet.papers.dimple.grouping import group_self_represented
from laminet.papers.dimple.method import sparse_subspace_groups, spectral_groups
from laminet.papers.dimple.self_representation import self_representation


def exact_layers(truth):
    labels = truth.communities[:, truth.groups].T
    return [B[np.ix_(z, z)] for B, z in zip(truth.block_matrices, labels, strict=True)]


@pytest.mark.parametrize("seed", range(3))
def test_exact_probabilities_give_exact_groups_and_communities(seed):
    ranks = [2, 3, 4]
    truth = ln.simulate.dimple(90, 45, 3, ranks, seed=seed)
    layers = list(zip(exact_layers(truth), np.take(ranks, truth.groups), strict=True))
    by_spectra = spectral_groups([top_eigenpairs(P, K) for P, K in layers], 3, 0)[0]
    by_ssc = sparse_subspace_groups([centred_eigenpairs(P, K, 0) for P, K in layers], 3, 0)[0]
    assert misassigned(by_spectra, truth.groups) == misassigned(by_ssc, truth.groups) == 0
    for group, rank in enumerate(ranks):
        members = np.flatnonzero(truth.groups == group)
        stack = Stack.of(Layer.of(csr_array(layers[each][0])) for each in members)
        assert misassigned(group_communities(stack, rank, 0), truth.communities[:, group]) == 0


@pytest.mark.parametrize(
    ("method", "reference"),
    [("spectral", references.spectral_groups), ("ssc", references.ssc_groups)],
)
def test_equals_the_dense_reference(method, reference):
    truth = ln.simulate.dimple(100, 24, 2, [3, 4], low=0.1, high=0.9, omega=0.6, seed=2)
    matrices = [matrix.toarray() for matrix in truth.network.to_matrices()]
    ranks = np.take([3, 4], truth.groups)
    fit = ln.cluster_layers(truth.network, 2, dict(enumerate(ranks)), method)
    groups, affinity = reference(matrices, ranks, 2)
    assert fit.affinity.to_numpy() == pytest.approx(affinity, abs=1e-3)
    assert misassigned(fit.groups, groups) == misassigned(fit.groups, truth.groups) == 0
    for group in range(2):
        members = np.flatnonzero(fit.groups == group)
        labels = references.group_communities([matrices[m] for m in members], ranks[members[0]])
        assert misassigned(fit.communities[group], labels) == 0


def test_the_lasso_on_a_working_set_solves_the_whole_problem():
    gram = np.corrcoef(np.random.default_rng(0).standard_normal((80, 200)))
    weights = np.zeros_like(gram)
    for layer in range(80):
        others = np.delete(np.arange(80), layer)
        target, block = gram[layer, others], gram[np.ix_(others, others)]
        options = {"n_samples": 1, "alpha_min": 0.1 * np.abs(target).max(), "method": "lasso"}
        weights[layer, others] = np.abs(lars_path_gram(target, block, **options)[2][:, -1])
    assert self_representation(gram) == pytest.approx(weights + weights.T, abs=1e-4)


def test_components_beyond_the_number_of_groups_are_merged_by_inner_product():
    truth = np.repeat([0, 1, 0, 1], 2)
    affinity = np.kron(np.eye(4), 1 - np.eye(2))
    gram = np.where(truth[:, None] == truth, -0.4, 0.05) + affinity
    assert misassigned(group_self_represented(affinity, gram, 2, 0), truth) == 0


def test_inner_products_allow_a_layer_with_no_eigenpairs():
    some, none = (
        Eigenpairs(np.array([2.0, -1]), np.eye(3)[:, :2]),
        Eigenpairs(np.zeros(0), np.zeros((3, 0))),
    )
    assert inner_products([some, none, some]).tolist() == [[5, 0, 5], [0, 0, 0], [5, 0, 5]]


def test_block_matrices_are_means_over_observed_pairs():
    truth = ln.simulate.dimple(120, 12, 1, 3, low=0.1, high=0.9, seed=1)
    matrices = [matrix.toarray() for matrix in truth.network.to_matrices()]
    matrices[0][:30, 60:] = matrices[0][60:, :30] = np.nan
    matrices[0][5] = matrices[0][:, 5] = np.nan
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(matrices), 1, 3, "ssc")
    labels = fit.communities[0].to_numpy(int)
    np.fill_diagonal(matrices[0], np.nan)
    means = [
        [np.nanmean(matrices[0][labels == a][:, labels == b]) for a in range(3)] for b in range(3)
    ]
    assert fit.block_matrices[0].to_numpy() == pytest.approx(np.array(means), abs=1e-6)


def test_large_sparse_layers():
    truth = ln.simulate.dimple(5000, 16, 2, 3, low=0.008, high=0.02, omega=0.3, seed=0)
    fit = ln.cluster_layers(truth.network, 2, 3, "ssc")
    assert misassigned(fit.groups, truth.groups) == 0
    assert community_error(fit.communities, truth.communities) < 0.001


def test_the_mice_fall_into_their_four_genotypes(data):
    net = ln.read(data / "mice" / "edgelists").binarize(density=0.2)
    genotypes = pd.read_csv(data / "mice" / "participants.csv", index_col=0)["genotype"]
    truth = genotypes[[name.split("_")[0] for name in net.layers]]
    assert misassigned(ln.cluster_layers(net, 4, 6, "ssc").groups, truth) == 0


@pytest.mark.parametrize("method", ["ssc", "spectral"])
def test_many_copies_of_two_layers(method):
    two = ln.simulate.dimple(60, 2, 2, omega=0.3).network.to_matrices()
    fit = ln.cluster_layers(ln.Multiplex.from_matrices(two * 70), 2, 3, method)
    assert fit.groups.tolist() == [0, 1] * 70

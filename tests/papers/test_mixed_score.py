import numpy as np
import pandas as pd
import pytest
import references
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment

import laminet as ln
from laminet.linalg.eigen import top_eigenpairs
from laminet.linalg.operators import Eigenpairs
from laminet.metrics import membership_error, misassigned, probability_error
from laminet.papers.mixed_score import mixed_score, parameters


def fit(net, count, **options):
    return ln.fit_memberships(net, n_communities=count, method="mixed-score", **options)


def matching(estimate, truth):
    return linear_sum_assignment(np.asarray(truth).T @ np.asarray(estimate), maximize=True)[1]


@given(count=st.integers(1, 8), between=st.sampled_from([0.1, 0.4, 3]), seed=st.integers(0, 999))
def test_exact_probabilities_give_back_the_parameters(count, between, seed):
    truth = ln.simulate.dcmm(240, count, pure_share=0.9, between=between, mean_degree=5, seed=seed)
    H = truth.loadings @ truth.connectivity @ truth.loadings.T
    pairs = top_eigenpairs(H, count)
    if np.abs(pairs.vectors[:, 1:] / pairs.vectors[:, :1]).max(initial=0) > np.log(240):
        return  # The paper's clipping moves such a vertex.
    model = mixed_score(pairs)
    order = matching(model.memberships, truth.memberships)
    assert model.memberships[:, order] == pytest.approx(truth.memberships, abs=1e-6)
    assert model.degrees == pytest.approx(truth.degrees, abs=1e-6)
    assert model.connectivity[np.ix_(order, order)] == pytest.approx(truth.connectivity, abs=1e-6)


@pytest.mark.parametrize("n_nodes", [150, 500])
def test_equals_the_dense_reference(n_nodes):
    net = ln.simulate.dcmm(n_nodes, 3, pure_share=0.8, seed=4).network
    memberships, degrees, P = references.mixed_score(*references.top(net.matrix(0).toarray(), 3))
    found = fit(net, 3)
    assert membership_error(found.memberships, memberships) < 0.02
    assert misassigned(found.communities, memberships.argmax(axis=1)) < 0.01
    loadings = degrees[:, None] * memberships
    assert probability_error(found.probabilities(), np.clip(loadings @ P @ loadings.T, 0, 1)) < 0.02


def citee(data, name):
    return np.loadtxt(data / "citee" / f"{name}.csv", delimiter=",")


def test_citee_correlates_with_the_authors_output(data):
    found = fit(ln.read(data / "citee" / "edges.csv.gz"), 3).memberships.to_numpy()
    theirs = citee(data, "memberships")
    found = found[:, matching(found, theirs)]
    assert min(np.corrcoef(found[:, k], theirs[:, k])[0, 1] for k in range(3)) >= 0.98


def test_given_the_authors_vertices_the_parameters_are_theirs(data):
    leading = citee(data, "degrees") * (citee(data, "memberships") @ citee(data, "b1"))
    pairs = Eigenpairs(citee(data, "eigenvalues"), leading[:, None])
    model = parameters(pairs, citee(data, "ratios"), citee(data, "vertices"))
    assert model.memberships == pytest.approx(citee(data, "memberships"), abs=1e-7)
    assert model.connectivity == pytest.approx(citee(data, "P"), abs=1e-7)


def test_political_blogs(data):
    labels = pd.read_csv(data / "labelled" / "polblog_labels.csv")["label"]
    found = fit(ln.read(data / "labelled" / "polblog_edges.csv"), 2)
    assert misassigned(found.communities, labels) * 1222 <= 65


def test_nodes_outside_the_largest_component_are_set_aside():
    main = ln.simulate.dcmm(100, 2, seed=1).network
    extra = sparse.csr_array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    found = fit(ln.Multiplex.from_matrices([sparse.block_diag([main.matrix(0), extra])]), 2)
    assert found.memberships[100:].isna().all(axis=None)
    assert found.memberships[:100].to_numpy() == pytest.approx(fit(main, 2).memberships.to_numpy())
    assert not found.degrees[100:].any()
    assert not found.probabilities()[100:].any()
    assert "Set aside 2 nodes outside the largest connected component." in found.notes


def test_unobserved_pairs_are_not_taken_for_absent_edges():
    truth = ln.simulate.dcmm(300, 3, seed=2)
    matrix = truth.network.matrix(0).toarray()
    hidden = np.triu(np.random.default_rng(0).random(matrix.shape) < 0.3, 1)
    matrix[hidden | hidden.T] = np.nan
    found = fit(ln.Multiplex.from_matrices([matrix]), 3).probabilities()
    assert found[hidden].mean() == pytest.approx(truth.probabilities()[hidden].mean(), rel=0.05)

import numpy as np
import pytest

import laminet as ln
from laminet.core.bethe import bethe_strengths
from laminet.core.restriction import main_nodes, restricted_layer
from laminet.core.spectrum import regularised_spectrum


def sparse_network(n_nodes, count, degree, between, seed):
    rng, labels = np.random.default_rng(seed), np.arange(n_nodes) % count
    theta = rng.uniform(1, 3, n_nodes)
    chances = np.outer(theta, theta) * np.where(labels[:, None] == labels, 1, between)
    upper = np.triu(rng.random(chances.shape) < chances * degree / chances.sum(axis=1).mean(), 1)
    return ln.Multiplex.from_matrices([upper | upper.T])


@pytest.mark.parametrize(
    ("n_nodes", "count", "degree", "between"),
    [(60, 2, 5, 0.1), (600, 2, 4, 0.15), (600, 2, 4, 8), (60, 1, 5, 1), (600, 1, 3, 1)],
)
def test_communities_at_the_edge_of_the_noise_are_counted(n_nodes, count, degree, between):
    networks = [sparse_network(n_nodes, count, degree, between, seed) for seed in range(10)]
    fits = [ln.fit_memberships(net) for net in networks]
    assert sum(fit.n_communities == count for fit in fits) >= 9
    assert all(("No division" in str(fit)) == (fit.n_communities == 1) for fit in fits)


def test_strengths_are_just_under_those_of_the_whole_hessian():
    layer = sparse_network(150, 2, 5, 0.1, 0).stack.fetch(0)
    layer = restricted_layer(layer, main_nodes(layer)[0])
    edges, degrees = layer.matrix().toarray(), layer.degrees()
    r = np.sqrt(degrees @ degrees / degrees.sum() - 1)
    diagonal = degrees + r**2 - 1
    exact = np.linalg.eigvalsh(r * edges / np.sqrt(np.outer(diagonal, diagonal)))[:-3:-1]
    found = bethe_strengths(layer, regularised_spectrum(layer, 6, 0))
    assert np.all((0.97 * exact < found[:2]) & (found[:2] < exact))
    assert np.sum(found > 1) == np.sum(np.linalg.eigvalsh(np.diag(diagonal) - r * edges) < 0) == 2

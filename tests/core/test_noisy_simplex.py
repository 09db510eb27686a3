import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from laminet.core.posterior.grid import grid
from laminet.core.posterior.noisy_simplex import Cloud, Simplex, clipped, improve, posterior

VERTICES = np.array([[0.0, 0.0], [3.0, 0.0], [1.0, 2.0]])


def noisy_cloud(size, noise, seed=0):
    rng = np.random.default_rng(seed)
    weights = rng.dirichlet(np.ones(3), size)
    weights[: size // 2] = np.eye(3)[rng.integers(3, size=size // 2)]
    variances = noise**2 * rng.uniform(0.3, 1.7, size)
    points = weights @ VERTICES + rng.normal(size=(size, 2)) * np.sqrt(variances)[:, None]
    return weights, Cloud(points, variances)


def test_posterior_means_equal_those_of_the_gaussian_mixture():
    _, cloud = noisy_cloud(6, 0.3)
    simplex, layout = Simplex.at(VERTICES), grid(3)
    spread = np.cov(VERTICES.T, bias=True)
    expected = []
    for point, variance in zip(cloud.points, cloud.variances, strict=True):
        weights, means = [], []
        for at, centre in enumerate(layout.points @ VERTICES):
            blur = (1e-4 if at < 3 else layout.blur) * spread
            total = blur + variance * np.eye(2)
            weights.append(simplex.prior[at] * multivariate_normal.pdf(point, centre, total))
            means.append(centre + blur @ np.linalg.solve(total, point - centre))
        expected.append(np.average(means, axis=0, weights=weights))
    expected = clipped(simplex.barycentric(np.array(expected)))
    assert posterior(simplex, cloud).means == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("stretch", [0.7, 1.3])
def test_em_finds_the_vertices_from_inside_and_from_outside(stretch):
    _, cloud = noisy_cloud(3000, 0.3)
    start = VERTICES.mean(axis=0) + stretch * (VERTICES - VERTICES.mean(axis=0))
    found = improve(Simplex.at(start), cloud, 25)
    assert np.diag(cdist(found.vertices, VERTICES)).max() < 0.08
    assert found.prior[:3].sum() == pytest.approx(0.5, abs=0.1)


def test_em_learns_the_scale_of_the_noise():
    _, cloud = noisy_cloud(3000, 0.2)
    understated = Cloud(cloud.points, cloud.variances / 10)
    found = improve(Simplex.at(VERTICES), understated, 25, inflate=True)
    assert found.inflation == pytest.approx(10, rel=0.2)


def test_posterior_variances_are_the_squared_errors_on_average():
    weights, cloud = noisy_cloud(10_000, 0.4)
    found = posterior(improve(Simplex.at(VERTICES), cloud, 8), cloud)
    squares = np.mean((found.means - weights) ** 2, axis=0)
    assert found.variances.mean(axis=0) == pytest.approx(squares, rel=0.15)


@pytest.mark.parametrize("count", [2, 3, 7, 30, 200])
def test_the_grid_lies_in_the_simplex_and_favours_no_community(count):
    points = grid(count).points
    assert points.min() >= 0
    assert points.sum(axis=1) == pytest.approx(1)
    assert points.mean(axis=0) == pytest.approx(1 / count)
    assert len(points) < 8 * max(count, 120)


def test_a_row_with_nothing_above_zero_is_clipped_to_the_centre():
    rows = np.array([[0.0, 0.0], [-1.0, 0.0], [np.nan, np.nan], [1.5, -0.5]])
    assert clipped(rows).tolist() == [[0.5, 0.5]] * 3 + [[1, 0]]

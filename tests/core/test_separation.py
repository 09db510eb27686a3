import numpy as np
import pytest

from laminet.core.separation import separated_sets
from laminet.metrics import misassigned


@pytest.mark.parametrize(("n_sets", "size", "width"), [(2, 20, 2), (3, 10, 6), (12, 2, 300)])
def test_sets_with_a_gap_between_them_are_found(n_sets, size, width):
    rng, labels = np.random.default_rng(0), np.repeat(range(n_sets), size)
    centres = np.eye(n_sets, width) * (8 + 2 * np.sqrt(width))
    points = centres[labels] + rng.standard_normal((len(labels), width))
    assert misassigned(separated_sets(points), labels) == 0


@pytest.mark.parametrize("cloud", ["round", "long", "uniform", "a walk"])
@pytest.mark.parametrize("width", [2, 200])
def test_one_cloud_is_not_parted(cloud, width):
    def points(rng):
        noise = rng.standard_normal((24, width))
        return {
            "round": noise,
            "long": noise / (1 + np.arange(width)) ** 2,
            "uniform": rng.random(noise.shape),
            "a walk": np.cumsum(noise, axis=0) + rng.standard_normal(noise.shape),
        }[cloud]

    assert sum(separated_sets(points(np.random.default_rng(s))).any() for s in range(40)) <= 2

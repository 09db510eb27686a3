import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laminet.core.presence import present_in


def test_a_busy_node_with_no_edge_is_absent_and_a_quiet_one_is_not():
    means = np.append(np.full(100, 99.0), np.full(100, 2.0))
    counts = np.random.default_rng(0).poisson(means, (6, 200)).astype(np.float32)
    counts[:, 199], counts[2, 0], counts[2, 198], counts[3, 5] = 0, 0, 0, -1
    absent = {tuple(cell) for cell in np.argwhere(~present_in(counts)).tolist()}
    never = np.flatnonzero(~(counts > 0).any(axis=0))
    assert absent == {(2, 0), (3, 5), *((layer, node) for layer in range(6) for node in never)}


@pytest.mark.parametrize("shape", [0.5, 2, 1e6])
def test_nodes_that_are_only_erratic_are_seldom_absent(shape):
    rng = np.random.default_rng(1)
    counts = rng.poisson(5 * rng.gamma(shape, 1 / shape, (20, 500))).astype(np.float32)
    assert (~present_in(counts)).mean() < 0.01


@given(st.integers(0, 999))
def test_the_order_changes_nothing_and_a_node_with_an_edge_is_present(seed):
    rng = np.random.default_rng(seed)
    counts = (rng.poisson(6, (5, 30)) * (rng.random((5, 30)) < 0.7)).astype(np.float32)
    cells = np.ix_(rng.permutation(5), rng.permutation(30))
    assert np.array_equal(present_in(counts[cells]), present_in(counts)[cells])
    assert present_in(counts)[counts > 0].all()

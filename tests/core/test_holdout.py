import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import laminet as ln
from laminet.core.holdout import N_FOLDS, Folds, folds_for, held_out_pairs
from laminet.core.observed import Observed


@given(st.integers(1, 12), st.integers(0, 999))
def test_every_node_has_as_many_pairs_in_each_fold(per_colour, seed):
    n_nodes = N_FOLDS * per_colour
    folds = Folds.dealt(n_nodes, N_FOLDS, np.random.default_rng(seed))
    numbers = folds.of(*np.indices((n_nodes, n_nodes)))
    assert np.array_equal(numbers, numbers.T)
    assert all((np.bincount(row) == per_colour).all() for row in numbers)


def test_training_and_held_out_edges_make_up_the_layer_and_skip_unobserved_pairs():
    net = ln.simulate.dcmm(80).network.mark_unobserved(
        0, nodes=[3], pairs=[(0, k) for k in range(30)]
    )
    layer = net.stack.fetch(0)
    folds = folds_for(layer, 0)
    pairs, training = held_out_pairs(layer, folds, 0), folds.training(Observed.of(layer), 1)
    pairs, whole = pairs[pairs.folds == 1], training.layer.matrix().toarray()
    assert not training.mask.contains(pairs.rows, pairs.columns).any()
    whole[pairs.rows, pairs.columns] = whole[pairs.columns, pairs.rows] = pairs.values
    assert np.array_equal(whole, net.matrix(0).toarray())
    assert 3 not in {*pairs.rows, *pairs.columns}
    assert pairs.columns[pairs.rows == 0].min() >= 30


def test_a_sampled_fold_estimates_the_error_of_the_whole_fold():
    truth = ln.simulate.dcmm(3000, mean_degree=100)
    layer, H = truth.network.stack.fetch(0), truth.probabilities()
    pairs = held_out_pairs(layer, folds_for(layer, 0), 0)
    assert len(pairs) < 100_000
    error = pairs.squared_error(H[pairs.rows, pairs.columns])
    assert error == pytest.approx((H * (1 - H)).mean(), rel=0.02)

import numpy as np
import pytest

import laminet as ln
from laminet.core.holdout import Fold, fold_numbers


def test_folds_are_even_symmetric_and_without_structure():
    rows, columns = np.indices((300, 300)).reshape(2, -1)
    folds = fold_numbers(rows, columns, 5, seed=3).reshape(300, 300)
    assert np.array_equal(folds, folds.T)
    assert np.bincount(folds.ravel()) / folds.size == pytest.approx(0.2, abs=0.01)
    # No eigenvalue stands out of a random mask's semicircle.
    assert np.linalg.norm((folds == 0) - 0.2, 2) < 1.1 * 2 * np.sqrt(300 * 0.16)
    assert (fold_numbers(rows, columns, 5, seed=4) != folds.ravel()).mean() > 0.75


def test_training_and_held_out_edges_make_up_the_layer_and_skip_unobserved_pairs():
    net = ln.simulate.dcmm(80).network.mark_unobserved(
        0, nodes=[3], pairs=[(0, k) for k in range(30)]
    )
    layer, fold = net.stack.fetch(0), Fold(1, 4)
    held_out, whole = fold.held_out(layer), fold.training(layer).matrix().toarray()
    assert not whole[held_out.rows, held_out.columns].any()
    whole[held_out.rows, held_out.columns] = whole[held_out.columns, held_out.rows] = (
        held_out.values
    )
    assert np.array_equal(whole, net.matrix(0).toarray())
    assert 3 not in {*held_out.rows, *held_out.columns}
    assert held_out.columns[held_out.rows == 0].min() >= 30


def test_a_sampled_fold_estimates_the_error_of_the_whole_fold():
    truth = ln.simulate.dcmm(3000, mean_degree=100)
    held_out = Fold(0, 5).held_out(truth.network.stack.fetch(0))
    H = truth.probabilities()
    assert len(held_out.rows) < 200_000
    error = held_out.squared_error(H[held_out.rows, held_out.columns])
    assert error == pytest.approx((H * (1 - H)).mean(), rel=0.02)

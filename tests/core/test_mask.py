import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from laminet.core.factors import Factors
from laminet.core.holdout import Folds
from laminet.core.observed import Observed
from laminet.network.layer import Layer
from laminet.network.unobserved import hiding


def layer_of(matrix):
    upper = np.triu(matrix, 1).astype(float)
    return Layer.of(csr_array(upper + upper.T))


@given(st.integers(2, 25), st.integers(0, 999), st.sampled_from([None, 0, 3, 4]), st.booleans())
def test_masked_product_equals_a_dense_mask(n_nodes, seed, fold, has_two_kinds):
    rng = np.random.default_rng(seed)
    layer = hiding(
        layer_of(rng.random((n_nodes, n_nodes)) < 0.5),
        np.flatnonzero(rng.random(n_nodes) < 0.2),
        rng.integers(n_nodes, size=(n_nodes, 2)),
    )
    folds = Folds.dealt(n_nodes, 5, rng)
    rows, columns = np.indices(layer.shape).reshape(2, -1)
    visible = layer.is_observed(rows, columns) & (rows != columns)
    mask = (visible & (folds.of(rows, columns) != fold)).reshape(layer.shape)
    seen = Observed.of(layer) if fold is None else folds.training(Observed.of(layer), fold)
    if has_two_kinds:
        kinds = rng.integers(2, size=n_nodes)
        seen, mask = seen.barring(kinds, np.eye(2, dtype=bool)), mask & (kinds[:, None] != kinds)

    left, right, block = rng.standard_normal((3, n_nodes, 2))
    expected = (mask * (left @ right.T)) @ block
    found = seen.mask.visible_product(Factors(left, np.eye(2), right), block)
    np.testing.assert_allclose(found, expected, atol=1e-10)
    np.testing.assert_allclose(seen.mask @ block, mask @ block, atol=1e-10)
    np.testing.assert_array_equal(seen.mask.contains(rows, columns), mask.ravel())
    np.testing.assert_array_equal(seen.layer.matrix().toarray(), mask * layer.matrix().toarray())
    np.testing.assert_array_equal(seen.exposure > 0, mask.any(axis=1))


def test_degrees_are_made_up_for_hidden_pairs():
    whole = layer_of(np.ones((50, 50)))
    assert Observed.of(whole).degrees == pytest.approx(49)
    pairs = np.column_stack([np.zeros(30, int), np.arange(1, 31)])
    degrees = Observed.of(hiding(whole, pairs=pairs)).degrees
    assert degrees[0] == pytest.approx(degrees[-1], rel=0.03)

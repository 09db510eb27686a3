"""Equality of whole results: the same types, dtypes and names, and floats bit for bit."""

import dataclasses

import numpy as np
import pandas as pd
from scipy import sparse

from laminet.results.schema import UNSAVED


def assert_identical(found, expected):
    assert type(found) is type(expected), (found, expected)
    if dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            if field.metadata != UNSAVED:
                assert_identical(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, pd.DataFrame | pd.Series | pd.Index):
        _assert_same_pandas(found, expected)
    elif sparse.issparse(expected):
        assert found.nnz == expected.nnz
        assert_identical(found.toarray(), expected.toarray())
    elif isinstance(expected, np.ndarray | np.generic | float | complex):
        _assert_same_array(np.asarray(found), np.asarray(expected))
    elif isinstance(expected, dict):
        assert_identical(list(found.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_identical(*pair)
    else:
        assert found is expected or (found == expected and str(found) == str(expected))


def _assert_same_array(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    if expected.dtype == object:
        assert_identical(found.tolist(), expected.tolist())
    else:
        assert found.tobytes() == expected.tobytes()


def _assert_same_pandas(found, expected):
    if isinstance(expected, pd.DataFrame):
        assert_identical([found.index, found.columns], [expected.index, expected.columns])
        for at in range(expected.shape[1]):
            assert_identical(found.iloc[:, at].rename(at), expected.iloc[:, at].rename(at))
        return
    assert found.dtype == expected.dtype
    _assert_same_array(found.to_numpy(), expected.to_numpy())
    if isinstance(expected, pd.Series):
        assert_identical([found.index, found.name], [expected.index, expected.name])
    else:
        assert_identical(list(found.names), list(expected.names))
        assert getattr(found, "freq", None) == getattr(expected, "freq", None)

"""Results saved by earlier releases still load, and give the same answers."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from exactness import assert_identical

import laminet as ln

SAMPLE = Path(__file__).with_name("sample")
MAKER = runpy.run_path(str(SAMPLE / "make.py"))


@pytest.mark.parametrize("version", [1])
@pytest.mark.parametrize("name", ["memberships", "transfer", "clustering"])
def test_a_sample_loads(version, name):
    path = SAMPLE / f"version-{version}" / f"{name}.npz"
    fit, expected = ln.load(path), json.loads(path.with_suffix(".json").read_text())
    answers = MAKER["answers"](fit)
    for question, answer in expected.items():
        np.testing.assert_allclose(answers[question], answer, rtol=1e-6, atol=1e-12)
    assert_identical(fit.node_attributes.index.tolist(), MAKER["NODES"])
    assert fit.node_attributes.dtypes.astype(str).tolist() == ["Int64", "category"]
    assert fit.layer_attributes.index[0] == MAKER["LAYERS"][0]
    assert "16 nodes" in repr(fit) and "<table>" in fit._repr_html_()

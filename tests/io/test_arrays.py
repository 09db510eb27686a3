import numpy as np
import pytest
import scipy.io
from networks import refusal
from scipy.sparse import csc_array, csr_array, save_npz

import laminet as ln


def stack(n_layers, n_nodes, symmetric=True):
    cells = np.random.default_rng(0).integers(0, 9, (n_layers, n_nodes, n_nodes))
    return np.triu(cells, 1) + np.tril(cells.transpose(0, 2, 1) if symmetric else cells, -1)


def dense(net):
    return np.array([matrix.toarray() for matrix in net.to_matrices()])


def cell_array(items):
    cells = np.empty(len(items), object)
    cells[:] = items
    return cells


@pytest.mark.parametrize("shape", [(3, 5), (5, 5), (1, 4)])
@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("axis", [0, 2])
def test_a_stack_with_its_layers_first_or_last(tmp_path, shape, symmetric, axis):
    layers = stack(*shape, symmetric)
    np.save(tmp_path / "net.npy", np.moveaxis(layers, 0, axis))
    scipy.io.savemat(tmp_path / "net.mat", {"A": np.moveaxis(layers, 0, axis)})
    for name in ("net.npy", "net.mat"):
        np.testing.assert_array_equal(dense(ln.read(tmp_path / name)), layers)


def test_a_cube_that_says_nothing_needs_a_choice(tmp_path):
    cube = np.random.default_rng(0).random((4, 4, 4))
    np.save(tmp_path / "net.npy", cube)
    assert "layer_axis (--layer-axis)" in refusal(tmp_path / "net.npy")
    assert ln.read(tmp_path / "net.npy", layer_axis=2).matrix(3)[0, 1] == cube[0, 1, 3]


LABELS = {"regions": ["z", "NA", "007", "x y"], "subjects": ["s2", "s1"], "age": [30, 40]}


@pytest.mark.parametrize("form", ["npz", "stack", "cells", "struct"])
def test_vectors_beside_the_matrices_name_and_describe_them(tmp_path, form):
    layers, path = stack(2, 4), tmp_path / ("net.npz" if form == "npz" else "net.mat")
    cells = {"A": cell_array([csc_array(layers[0] * 1.0), layers[1]])}
    cells |= LABELS | {"regions": cell_array(LABELS["regions"])}
    if form == "npz":
        np.savez_compressed(path, A=layers, **LABELS)
    else:
        stacked = {"A": np.moveaxis(layers, 0, 2), **LABELS}
        scipy.io.savemat(path, {"stack": stacked, "cells": cells, "struct": {"data": cells}}[form])
    net = ln.read(path)
    np.testing.assert_array_equal(dense(net), layers)
    assert list(net.nodes) == LABELS["regions"]
    assert net.layer_attributes["age"].to_dict() == {"s2": 30, "s1": 40}


def test_a_variable_for_each_layer(tmp_path):
    layers = stack(2, 4)
    scipy.io.savemat(tmp_path / "net.mat", {"A10": layers[1], "A2": layers[0], "n": 4})
    net = ln.read(tmp_path / "net.mat")
    assert list(net.layers) == ["A2", "A10"]
    np.testing.assert_array_equal(dense(net), layers)


def test_sparse_files_in_a_folder(tmp_path):
    layers = stack(3, 4)
    save_npz(tmp_path / "a.npz", csr_array(layers[0]))
    scipy.io.mmwrite(tmp_path / "b.mtx", csr_array(layers[1]), symmetry="symmetric")
    np.savetxt(tmp_path / "c.mat", layers[2])
    np.testing.assert_array_equal(dense(ln.read(tmp_path)), layers)


class Payload:
    def __reduce__(self):
        return pytest.fail, ("A pickle was run.",)


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", cell_array([Payload()]))
    np.savez(tmp_path / "b.npz", A=stack(1, 3), names=cell_array([Payload()]))
    (tmp_path / "c.pkl").write_bytes(b"")
    assert "objects" in refusal(tmp_path / "a.npy")
    assert "pickle" in refusal(tmp_path / "c.pkl")
    assert ln.read(tmp_path / "b.npz").notes == ("Variables not used: 'names'.",)


def test_bad_array_files(tmp_path, write):
    np.savez(tmp_path / "a.npz", x=stack(1, 3)[0], y=stack(1, 4)[0])
    assert "'x' has 3 rows and 'y' has 4" in refusal(tmp_path / "a.npz")
    np.save(tmp_path / "b.npy", np.ones((3, 4)))
    assert "no square matrix" in refusal(tmp_path / "b.npy")
    arrays = {"data": [1.0], "indices": [10**8], "indptr": [0, 1, 1]}
    np.savez(tmp_path / "c.npz", format="csr", shape=[2, 2], **arrays)
    assert "cannot be read as a sparse matrix" in refusal(tmp_path / "c.npz")
    assert "cannot be read as a MATLAB file" in refusal(write(b"MATLAB 7.3 MAT-file", "d.mat"))


def test_damage_to_an_uncompressed_mat_file_does_not_crash_scipy(tmp_path):
    path, matrix = tmp_path / "net.mat", np.eye(3)[::-1]
    names = np.array(["a", "b", "c"], object)
    scipy.io.savemat(path, {"A": matrix, "S": csc_array(matrix), "names": names})
    sound = path.read_bytes()
    # The type of the dense values, that of the sparse indices, and the last index pointer.
    for position in (176, 304, 348):
        path.write_bytes(sound[:position] + b"\0" + sound[position + 1 :])
        assert "cannot be read" in refusal(path)

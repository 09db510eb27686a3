"""The papers' methods as a careful user of SciPy and scikit-learn would write them.

Nothing is dense or of length n²: centring, deflation and sums of squares are operators, and the
lasso runs on a Gram matrix. `Solver()` is ARPACK as it comes. `TUNED` is what someone who had
profiled it would do next: single precision, a loose tolerance, and a thread for each core.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans
from sklearn.linear_model import lars_path_gram
from threadpoolctl import threadpool_limits

from laminet.linalg.operators import Eigenpairs
from laminet.papers.mixed_score import mixed_score


@dataclass(frozen=True)
class Solver:
    dtype: type = np.float64
    tolerance: float = 0
    threads: int = 1

    def top(self, product, size, count, which="LM"):
        operator = LinearOperator((size, size), product, dtype=self.dtype)
        start = np.random.default_rng(0).standard_normal(size).astype(self.dtype)
        return eigsh(operator, count, which=which, v0=start, tol=self.tolerance)

    def each(self, function, items):
        # ARPACK's vectors are too short for threaded BLAS to help.
        with threadpool_limits(1), ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(function, items))


TUNED = Solver(np.float32, 1e-2, os.cpu_count())


def ssc(matrices, n_groups, n_communities, solver):
    """DIMPLE's Algorithms 3 and 2: each layer's group, and a column of labels for each group."""
    matrices = [matrix.astype(solver.dtype, copy=False) for matrix in matrices]
    size, n_layers = matrices[0].shape[0], len(matrices)

    def decompose(matrix):
        def centred(vector):
            image = matrix @ (vector - vector.mean())
            return image - image.mean()

        values, vectors = solver.top(centred, size, n_communities - 1)
        return values / np.linalg.norm(values), vectors

    values, vectors = map(np.hstack, zip(*solver.each(decompose, matrices), strict=True))
    terms = np.outer(values, values) * (vectors.T @ vectors).astype(float) ** 2
    gram = terms.reshape(n_layers, n_communities - 1, n_layers, -1).sum(axis=(1, 3))
    groups = _spectral_clustering(_affinity(gram), n_groups)

    def embed(group):
        members = [matrix for matrix, own in zip(matrices, groups, strict=True) if own == group]
        degrees = sum(matrix.sum(axis=1) for matrix in members)

        def squares(vector):
            return sum(matrix @ (matrix @ vector) for matrix in members) - degrees * vector

        return solver.top(squares, size, n_communities, "LA")[1]

    embeddings = solver.each(embed, range(n_groups))
    return groups, np.column_stack([_kmeans(points, n_communities) for points in embeddings])


def _affinity(gram):
    weights = np.zeros_like(gram)
    for layer in range(len(gram)):
        others = np.delete(np.arange(len(gram)), layer)
        target, block = gram[layer, others], gram[np.ix_(others, others)]
        options = {"n_samples": 1, "alpha_min": 0.1 * np.abs(target).max(), "method": "lasso"}
        weights[layer, others] = np.abs(lars_path_gram(target, block, **options)[2][:, -1])
    return weights + weights.T


def _spectral_clustering(affinity, count):
    scales = affinity.sum(axis=1) ** -0.5
    vectors = np.linalg.eigh(scales[:, None] * affinity * scales)[1][:, -count:]
    return _kmeans(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12), count)


def _kmeans(points, count):
    return KMeans(count, n_init=10, random_state=0).fit_predict(points)


def oracle(matrices, n_communities, n_shared, solver):
    """Oracle TDCMM with the target first. Its last step is laminet's own, so it costs the same."""
    matrices = [matrix.astype(solver.dtype, copy=False) for matrix in matrices]
    target, size = matrices[0], matrices[0].shape[0]
    bases = solver.each(lambda matrix: solver.top(matrix.dot, size, n_communities)[1], matrices)
    stacked = np.hstack(bases)
    shared = np.linalg.qr(stacked @ np.linalg.eigh(stacked.T @ stacked)[1][:, -n_shared:]).Q

    def deflated(vector):
        image = target @ (vector - shared @ (shared.T @ vector))
        return image - shared @ (shared.T @ image)

    n_private = n_communities - n_shared
    private = solver.top(deflated, size, n_private)[1] if n_private else shared[:, :0]
    basis = np.hstack([shared, private]).astype(float)
    values, rotation = np.linalg.eigh(basis.T @ (target @ basis))
    order = np.argsort(-np.abs(values))
    return mixed_score(Eigenpairs(values[order], basis @ rotation[:, order]))

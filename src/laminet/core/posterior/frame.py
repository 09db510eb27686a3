"""The likelihood of noisy points at every point of a grid, as two matrix products."""

import numpy as np

# Pure nodes are allowed a little spread too, so that a cloud without noise has a likelihood.
_PURE_BLUR = 1e-4


class Frame:
    """The simplex's principal axes, along which noise and blur are both independent."""

    def __init__(self, vertices: np.ndarray, blur: float) -> None:
        n_vertices = len(vertices)
        self.origin = vertices.mean(axis=0)
        _, lengths, axes = np.linalg.svd(vertices - self.origin, full_matrices=False)
        self.axes = axes.T
        spread = (lengths**2 + 1e-6 * lengths[0] ** 2 + 1e-12) / n_vertices
        self.blurs = (_PURE_BLUR * spread, blur * spread)
        self.groups = (slice(0, n_vertices), slice(n_vertices, None))  # pure, mixed

    def place(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ self.axes

    def features(self, points: np.ndarray, variances: np.ndarray) -> list[np.ndarray]:
        """For each group, a column for each point. Its product with (μ, -μ²/2, 1, log prior) is the
        log of the joint density at μ."""
        points, variances = points.T.astype(np.float32, order="C"), variances.astype(np.float32)
        features = []
        for blur in self.blurs:
            precisions = 1 / (variances + blur[:, None].astype(np.float32))
            pulls = precisions * points
            constant = np.sum(np.log(precisions) - pulls * points, axis=0) / 2
            features.append(np.vstack([pulls, precisions, constant, np.ones_like(constant)]))
        return features

    def responsibilities(
        self, features: list[np.ndarray], centres: np.ndarray, prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The posterior on the grid up to a factor, as a column for each point; the total of each
        column; and the log-likelihood."""
        terms = np.column_stack([centres, -(centres**2) / 2, np.ones(len(centres)), np.log(prior)])
        logs = np.empty((len(centres), features[0].shape[1]), np.float32)
        for group, each in zip(self.groups, features, strict=True):
            np.matmul(terms[group].astype(np.float32), each, out=logs[group])
        peaks = logs.max(axis=0)
        logs -= peaks
        # The floor keeps clear of subnormal numbers, which are a hundred times slower.
        weights = np.exp(np.maximum(logs, -30, out=logs), out=logs)
        totals = np.ones(len(weights), np.float32) @ weights
        return weights, totals, float(np.sum(peaks + np.log(totals), dtype=np.float64))

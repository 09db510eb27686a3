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
        """For each group, rows whose product with (μ, -μ²/2, 1) is the log density at μ."""
        features = []
        for blur in self.blurs:
            precisions = 1 / (variances[:, None] + blur)
            constant = np.sum(np.log(precisions) - precisions * points**2, axis=1) / 2
            features.append(np.column_stack([precisions * points, precisions, constant]))
        return [each.astype(np.float32) for each in features]

    def responsibilities(
        self, features: list[np.ndarray], centres: np.ndarray, prior: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The posterior on the grid, a column for each point, and the log-likelihood."""
        terms = np.column_stack([centres, -(centres**2) / 2, np.ones(len(centres))])
        logs = np.empty((len(centres), len(features[0])), np.float32)
        for group, each in zip(self.groups, features, strict=True):
            np.matmul(terms[group].astype(np.float32), each.T, out=logs[group])
        logs += np.log(prior).astype(np.float32)[:, None]
        peaks = logs.max(axis=0)
        logs -= peaks
        # The floor keeps clear of subnormal numbers, which are a hundred times slower.
        weights = np.exp(np.maximum(logs, -30, out=logs), out=logs)
        totals = weights.sum(axis=0)
        weights /= totals
        return weights, float(np.sum(peaks + np.log(totals), dtype=np.float64))

"""Mixed-SCORE (Jin, Ke and Luo): the DCMM parameters from the leading eigenpairs of a network."""

import numpy as np

from laminet.core.dcmm import Dcmm
from laminet.errors import LaminetError
from laminet.linalg.operators import Eigenpairs
from laminet.linalg.simplex import nearest_mixtures
from laminet.papers.vertices import hunt_vertices

# Noise can bring 1 / b² to zero or below; it is held to this share of the leading eigenvalue.
_LEAST_STRENGTH = 1e-3
# A ratio to less than this share of the median is mostly rounding, and must not become a vertex.
_RESOLVED = 0.01


def mixed_score(pairs: Eigenpairs, seed: int = 0, kept: np.ndarray | None = None) -> Dcmm:
    """One community for each eigenpair. Only the nodes marked in `kept` are fitted."""
    if kept is not None:
        return mixed_score(Eigenpairs(pairs.values, pairs.vectors[kept]), seed).among(kept)
    if not pairs.values.any():
        raise LaminetError("The network has no edges to fit.")
    ratios = score_ratios(pairs.vectors)
    count = len(pairs.values)
    leading = _leading(pairs.vectors)
    trusted = ratios[leading > _RESOLVED * np.median(leading)]
    vertices = hunt_vertices(trusted, count, seed) if count > 1 else np.zeros((1, 0))
    return parameters(pairs, ratios, vertices)


def score_ratios(vectors: np.ndarray) -> np.ndarray:
    """The later eigenvectors divided by the leading one, which cancels degrees; cut at ±log n."""
    limit = np.log(max(len(vectors), 3))
    return np.clip(vectors[:, 1:] / _leading(vectors)[:, None], -limit, limit)


def parameters(pairs: Eigenpairs, ratios: np.ndarray, vertices: np.ndarray) -> Dcmm:
    """Π, θ and P, given the simplex that the ratios fill."""
    corners = np.column_stack([np.ones(len(vertices)), vertices])
    # The paper prints a minus between the leading eigenvalue and the rest, which is wrong.
    strengths = np.abs(corners**2 @ pairs.values)
    b = np.maximum(strengths, _LEAST_STRENGTH * abs(pairs.values[0])) ** -0.5
    memberships = nearest_mixtures(ratios, vertices) / b
    memberships /= memberships.sum(axis=1, keepdims=True)
    B = b[:, None] * corners
    return Dcmm(memberships, _leading(pairs.vectors) / (memberships @ b), (B * pairs.values) @ B.T)


def _leading(vectors: np.ndarray) -> np.ndarray:
    """The leading vector is positive in theory. In a sample, its smallest entries may not be."""
    return np.maximum(np.abs(vectors[:, 0]), 1e-12)

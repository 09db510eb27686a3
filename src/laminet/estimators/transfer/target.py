"""The target of a transfer, among the nodes that are part of it."""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.normalise import degree_scales
from laminet.core.observed import Observed
from laminet.core.presence import SURE, absence, edge_counts
from laminet.estimators.transfer.sources import Sources
from laminet.linalg.bases import orthonormal


@dataclass(frozen=True, eq=False)
class Target:
    """`observed` is the `whole` among the nodes that are `present`; a fit sees no others.

    A node that was observed and is not present is `absent`. A `possible` one is present, or its
    absence is in doubt. An `evident` one has an edge in some layer.
    """

    whole: Observed
    observed: Observed
    present: np.ndarray
    absent: np.ndarray
    possible: np.ndarray
    evident: np.ndarray

    @classmethod
    def of(cls, whole: Observed, sources: Sources) -> "Target":
        """A node is judged by the edges that the sources expect of it on its visible pairs."""
        chances = absence(edge_counts(whole.layer)[None], sources.activity * whole.exposure)[0]
        present = chances < SURE
        # Nodes fall silent together, so to lose their community takes being sure of all at once.
        possible = 1 - chances > (1 - SURE) / len(present)
        absent = ~present & (whole.exposure > 0)
        mask = replace(whole.mask, present=present)
        observed = Observed(whole.layer, mask) if absent.any() else whole
        return cls(
            whole, observed, present, absent, possible, (whole.counts > 0) | sources.has_edge
        )

    def scales(self, degrees: np.ndarray) -> np.ndarray:
        """What multiplies each node's predictions, given the `degrees` that a fit expects.

        An absent node is there after all with probability under 1 - SURE, and having shown no edge
        it then has d / (1 + d): the posterior mean under an exponential prior of mean d.
        """
        return np.where(self.absent, (1 - SURE) / (1 + degrees), 1) * self.evident

    def n_silent(self, positions: np.ndarray) -> int:
        """How many directions of these positions lie on nodes with too few edges to show them.

        An eigenvalue along u cannot exceed Σ uᵢ² dᵢ / (dᵢ + τ mean(d)). Along a silent direction
        that is under half of what is usual.
        """
        degrees = self.observed.degrees
        scales = degree_scales(degrees) * self.possible
        basis = orthonormal(positions * scales[:, None])
        bounds = np.linalg.eigvalsh(basis.T * (degrees * scales**2) @ basis)
        return int(np.sum(2 * len(bounds) * bounds < bounds.sum()))

    def members(self, n_communities: int) -> np.ndarray:
        """The nodes that shape the communities: those possible, unless they are too few."""
        return self.possible if self.possible.sum() > n_communities else self.evident

"""The target of a transfer, among the nodes that are part of it."""

from dataclasses import dataclass, replace

import numpy as np

from laminet.core.observed import Observed
from laminet.core.presence import SURE, edge_counts, present_in
from laminet.estimators.transfer.sources import Sources


@dataclass(frozen=True, eq=False)
class Target:
    """`observed` is the `whole` among the nodes that are `present`; a fit sees no others.

    A node that was observed and is not present is `absent`. An `evident` one has an edge in some
    layer.
    """

    whole: Observed
    observed: Observed
    present: np.ndarray
    absent: np.ndarray
    evident: np.ndarray

    @classmethod
    def of(cls, whole: Observed, sources: Sources) -> "Target":
        """A node is judged by the edges that the sources expect of it on its visible pairs."""
        present = present_in(edge_counts(whole.layer)[None], sources.activity * whole.exposure)[0]
        absent = ~present & (whole.exposure > 0)
        mask = replace(whole.mask, present=present)
        observed = Observed(whole.layer, mask) if absent.any() else whole
        return cls(whole, observed, present, absent, (whole.counts > 0) | sources.has_edge)

    def scales(self, degrees: np.ndarray) -> np.ndarray:
        """What multiplies each node's predictions, given the `degrees` that a fit expects.

        An absent node is there after all with probability under 1 - SURE, and having shown no edge
        it then has d / (1 + d): the posterior mean under an exponential prior of mean d.
        """
        return np.where(self.absent, (1 - SURE) / (1 + degrees), 1) * self.evident

    def members(self, n_communities: int) -> np.ndarray:
        """The nodes that shape the communities: those present, unless they are too few."""
        return self.present if self.present.sum() > n_communities else self.evident

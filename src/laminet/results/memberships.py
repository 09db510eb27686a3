"""The mixed memberships of one network."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from laminet.core.dcmm import Dcmm
from laminet.core.n_communities import verdict
from laminet.errors import LaminetError
from laminet.estimators.transfer.expectation import Expectation
from laminet.linalg.threads import serial_blas
from laminet.network.layer import Layer
from laminet.network.limits import check_dense
from laminet.network.names import find_pairs, plural
from laminet.results.base import Fit
from laminet.results.comparison import Comparison, compare
from laminet.results.links import link_lines, missing_links
from laminet.results.views.memberships import MembershipViews
from laminet.results.wording import shortened, some_names

_MIXED_BELOW, _STABLE_FROM = 0.6, 0.9


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MembershipFit(MembershipViews, Fit):
    """A fitted DCMM: `memberships` is Π, `degrees` is θ and `connectivity` is P.

    A node with no evidence has missing memberships, degree 0 and probabilities 0. If the layer was
    `weighted`, predictions are expected prepared weights and not probabilities. A fit with
    resamples has the `lower` and `upper` ends of a 90% interval for each membership, and each
    node's `stability`: the share of resamples that kept its largest membership. `edges` is the
    prepared layer, in the order of the nodes.
    """

    layer: Hashable
    memberships: pd.DataFrame
    degrees: pd.Series
    connectivity: pd.DataFrame
    edges: Layer
    weighted: bool
    lower: pd.DataFrame | None = None
    upper: pd.DataFrame | None = None
    stability: pd.Series | None = None
    links: pd.DataFrame | None = None

    @property
    def n_communities(self) -> int:
        return len(self.connectivity)

    @property
    def communities(self) -> pd.Series:
        """Each node's largest membership, as a label."""
        labels = self.memberships.columns[np.nan_to_num(self.memberships.to_numpy()).argmax(axis=1)]
        series = pd.Series(labels, self.memberships.index, "Int64", "community")
        return series.mask(self.memberships.iloc[:, 0].isna())

    @serial_blas()
    def probabilities(self) -> np.ndarray:
        """The n-by-n matrix H, in [0, 1]."""
        check_dense(len(self.degrees), "predict(pairs)")
        return self._model().dense()

    @serial_blas()
    def predict(self, pairs: Any) -> np.ndarray:
        """H for pairs of names: a list of tuples, or the first two columns of a table."""
        return self._model().entries(*find_pairs(self.memberships.index, pairs))

    @serial_blas()
    def missing_links(self, count: int = 20) -> pd.DataFrame:
        """The most probable pairs among those that are absent or unobserved, by name."""
        return missing_links(self._expectation(), self.edges, self.memberships.index, count)

    def with_missing_links(self, count: int) -> Self:
        """This fit with that many `links`, which its summary and its files then include."""
        return replace(self, links=self.missing_links(count)) if count else self

    @serial_blas()
    def compare(self, later: "MembershipFit") -> Comparison:
        """Match the communities of a later fit to these, and list the nodes that moved most."""
        return compare(self.memberships, _checked(later).memberships)

    def matched_to(self, reference: "MembershipFit") -> Self:
        """This fit with its communities numbered as their matches in `reference` are."""
        own = _checked(reference).compare(self).matches["own"]

        def renumbered(table: Any) -> Any:
            return None if table is None else table[own].set_axis(own.index, axis=1)

        return replace(
            self,
            memberships=renumbered(self.memberships),
            connectivity=renumbered(renumbered(self.connectivity).T).T,
            lower=renumbered(self.lower),
            upper=renumbered(self.upper),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"memberships": self.memberships, "connectivity": self.connectivity}
        if self.lower is not None and self.upper is not None:
            ends = [self.lower.add_prefix("lower "), self.upper.add_prefix("upper ")]
            tables["uncertainty"] = pd.concat([self.stability, *ends], axis=1)
        return tables if self.links is None else {**tables, "missing_links": self.links}

    def findings(self) -> list[str]:
        title = (
            f"Layer {shortened(self.layer)}: {plural(len(self.degrees), 'node')} in "
            f"{plural(self.n_communities, 'community')} (method {self.settings['method']})"
        )
        return [title, *self._estimate_lines(), *link_lines(self.links)]

    def _estimate_lines(self) -> list[str]:
        return [*self._community_lines(), *self._size_lines(), *self._stability_lines()]

    def _model(self) -> Dcmm:
        parts = (self.memberships, self.degrees, self.connectivity)
        return Dcmm(*(part.to_numpy() for part in parts))

    def _expectation(self) -> Expectation:
        return Expectation.of(self._model())

    def _community_lines(self) -> list[str]:
        strongest, labels = self.memberships.max(axis=1), self.communities
        order = np.argsort(-(strongest * self.degrees).fillna(0).to_numpy(), kind="stable")
        labels, strongest = labels.iloc[order], strongest.iloc[order]
        members = {k: labels.index[labels.eq(k).fillna(False)] for k in self.memberships}
        lines = [
            f"  Community {k} ({plural(len(names), 'node')}): {some_names(names)}"
            for k, names in members.items()
        ]
        if len(mixed := strongest.index[strongest < _MIXED_BELOW]):
            lines.append(f"  Mixed, with under {_MIXED_BELOW:.0%} in any one: {some_names(mixed)}")
        if len(unplaced := labels.index[labels.isna()]):
            lines.append(f"  Not placed: {some_names(unplaced)}")
        if self.weighted:
            lines.append("  The layer is weighted: predictions are expected weights, as prepared.")
        return lines

    def _size_lines(self) -> list[str]:
        evidence = self.evidence.get("n_communities")
        if evidence is None or "gap" not in evidence:
            return []
        return [f"  {verdict(evidence, self.n_communities)}"]

    def _stability_lines(self) -> list[str]:
        if self.stability is None:
            return []
        unstable = self.stability[self.stability < _STABLE_FROM].sort_values(kind="stable").index
        n_placed = self.stability.count()
        line = (
            f"  {n_placed - len(unstable):,} of {plural(n_placed, 'node')} "
            f"kept their community in at least {_STABLE_FROM:.0%} of resamples"
        )
        return [f"{line}; least sure: {some_names(unstable)}" if len(unstable) else f"{line}."]


def _checked(fit: object) -> MembershipFit:
    if not isinstance(fit, MembershipFit):
        raise LaminetError(
            f"A {type(fit).__name__} has no memberships to match; "
            "give a result of fit_memberships or transfer."
        )
    return fit

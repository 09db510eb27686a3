"""The mixed memberships of a target network, estimated with the help of sources."""

from dataclasses import dataclass, fields, replace
from typing import Any

import pandas as pd

from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.verdict import Verdict
from laminet.network.names import plural
from laminet.results.memberships import MembershipFit
from laminet.results.views.memberships import TransferViews
from laminet.results.wording import some_names


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TransferFit(TransferViews, MembershipFit):
    """A `MembershipFit` of the target, with a row of `sources` for each source: `score` and `used`.

    `shared` and `private` are orthonormal bases of the two parts of the target's subspace.

    The default method adds each source's `weight` in the communities and its `edge_weight`, and a
    `verdict` from held-out pairs. Its predictions come from `expectation`, which holds more than
    ΘΠPΠᵀΘ; `dcmm` is that part alone.
    """

    sources: pd.DataFrame
    shared: pd.DataFrame
    private: pd.DataFrame
    verdict: Verdict | None = None
    expectation: Expectation | None = None

    @property
    def n_shared(self) -> int:
        return self.shared.shape[1]

    @property
    def dcmm(self) -> MembershipFit:
        """The same memberships, with predictions from ΘΠPΠᵀΘ and nothing else."""
        shared = {each.name: getattr(self, each.name) for each in fields(MembershipFit)}
        return replace(MembershipFit(**shared), links=None)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {**super().tables(), "sources": self.sources}

    def _estimate_lines(self) -> list[str]:
        return [*super()._estimate_lines(), *self._verdict_lines(), *self._source_lines()]

    def _model(self) -> Any:
        return self.expectation or super()._model()

    def _expectation(self) -> Expectation:
        return self.expectation or super()._expectation()

    def _size_lines(self) -> list[str]:
        lines, table = super()._size_lines(), self.evidence.get("n_communities")
        if table is not None and not lines:
            lines.append(f"  With the sources' help, the data chose {self.n_communities}.")
        if "n_shared" in self.evidence:
            lines.append(f"  Held-out pairs chose a shared dimension of {self.n_shared}.")
        return lines

    def _verdict_lines(self) -> list[str]:
        if self.expectation is None:
            return []
        if (verdict := self.verdict) is None:
            return ["There were too few sources or pairs to test whether transfer helps."]
        low, high = verdict.interval
        unclear = "Transfer did harm" if high < 0 else "Transfer made no clear difference"
        return [
            f"{'Transfer helped' if verdict.helped else unclear}: the squared error on "
            f"{plural(verdict.n_pairs, 'held-out pair')} is {verdict.error_with_sources:.4g} with "
            f"the sources and {verdict.error_alone:.4g} without "
            f"(95% interval for the reduction: {_percent(low)} to {_percent(high)})."
        ]

    def _source_lines(self) -> list[str]:
        used = self.sources[self.sources["used"]]
        line = f"Borrowed from {len(used):,} of {plural(len(self.sources), 'source')}"
        if "weight" not in used:
            nearest = used["score"].sort_values(ascending=False, kind="stable").index
            return [f"{line}, nearest first: {some_names(nearest)}." if len(used) else f"{line}."]
        parts = {"Communities": used["weight"], "Single edges": used["edge_weight"]}
        lines = [_shares(what, weights) for what, weights in parts.items() if weights.any()]
        if not lines and self.verdict is not None:
            gain = "the gain comes from" if self.verdict.helped else "the fit uses at most"
            return [f"No source lent its communities or edges; {gain} their degrees."]
        is_weighted = len(used) > 0 and (used["score"].any() or used["edge_weight"].any())
        how = ", weighted by how well they fit the target" if is_weighted else ""
        return [f"{line}{how}.", *lines]


def _percent(share: float) -> str:
    """Most of a sparse network's error is chance, so a real gain can be a small share of it."""
    return f"{share:.0%}" if abs(share) >= 0.1 else f"{100 * share:.2g}%"


def _shares(what: str, weights: pd.Series) -> str:
    ordered = weights[weights > 0].sort_values(ascending=False, kind="stable")
    share = f"{weights.sum():.0%} through the sources"
    return f"  {what} ({share}), heaviest first: {some_names(ordered.index)}"

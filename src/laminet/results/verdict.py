"""Whether the sources helped."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    """Mean squared errors on held-out pairs, and the standard error of their difference.

    `interval` is a 95% interval for the share of the error that the sources removed.
    `error_plain` is that of the best plain copy of one source, or of the sources' mean.
    """

    error_alone: float
    error_with_sources: float
    standard_error: float
    interval: tuple[float, float]
    n_pairs: int
    error_plain: float | None = None

    @property
    def gain(self) -> float:
        return self.error_alone - self.error_with_sources

    @property
    def helped(self) -> bool:
        return self.interval[0] > 0

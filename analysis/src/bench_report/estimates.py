"""Figures with their intervals, by the rules of bench_mpi."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

LEAST_FOR_AN_INTERVAL = 6


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None = None

    def is_above(self, bound: float) -> bool:
        return self.interval is not None and self.interval[0] > bound

    def is_below(self, bound: float) -> bool:
        return self.interval is not None and self.interval[1] < bound

    def over(self, other: "Estimate") -> "Estimate":
        """The interval spans the ratios of the ends."""
        if self.interval is None or other.interval is None:
            return Estimate(self.value / other.value)
        ends = (self.interval[0] / other.interval[1], self.interval[1] / other.interval[0])
        return Estimate(self.value / other.value, ends)

    def as_factor(self) -> str:
        if self.interval is None:
            return f"{self.value:.2f}x"
        low, high = self.interval
        digits = 3 if 1 < low < 1.005 or 0.995 < high < 1 else 2  # or it would seem to hold 1
        return f"{self.value:.2f}x ({low:.{digits}f}-{high:.{digits}f})"


def median_of(samples: Sequence[float]) -> Estimate:
    """With its order-statistic 95% interval."""
    ordered, n = sorted(samples), len(samples)
    if n < LEAST_FOR_AN_INTERVAL:
        return Estimate(median(ordered))
    spread = 1.96 * math.sqrt(n)
    low, high = max(math.floor((n - spread) / 2), 1), min(math.ceil(1 + (n + spread) / 2), n)
    return Estimate(median(ordered), (ordered[low - 1], ordered[high - 1]))


def pooled(launches: Sequence[Estimate]) -> Estimate:
    """The median launch. The interval holds every launch's figure, and a typical launch's own interval.

    Samples of one launch share its placement and its pages, so merging them would feign precision.
    """
    values = [launch.value for launch in launches]
    intervals = [launch.interval for launch in launches if launch.interval]
    if not intervals and len(values) < LEAST_FOR_AN_INTERVAL:
        return Estimate(median(values))
    ends = [median(end) for end in zip(*intervals, strict=True)]
    return Estimate(median(values), (min(values + ends), max(values + ends)))

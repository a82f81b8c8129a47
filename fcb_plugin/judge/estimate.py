"""A figure across blocks: every point, the median, and an interval that assumes no distribution."""

from collections.abc import Sequence
from math import comb
from statistics import median

import msgspec

from ..model.figure import Figure

WANTED_COVERAGE = 0.95


class Estimate(msgspec.Struct, frozen=True, omit_defaults=True):
    #: One for each accepted block, in the same order for every row.
    points: tuple[float | None, ...]
    median: float | None
    interval: tuple[float, float] | None
    #: The chance that the interval covers the true median.
    coverage: float | None
    reason: str | None = None

    @property
    def known(self) -> list[float]:
        """The points, unless the figure is withheld."""
        return [] if self.median is None else [p for p in self.points if p is not None]


def coverage(blocks: int, trimmed: int = 0) -> float:
    """Of the range that is left when `trimmed` points are passed over at each end."""
    return 1 - sum(comb(blocks, k) for k in range(trimmed + 1)) / (1 << blocks - 1)


def estimate(figures: Sequence[Figure]) -> Estimate:
    """Withheld if any block lacks the figure, since the rest would be a biased sample."""
    points = tuple(None if figure.value is None else float(figure.value) for figure in figures)
    values = sorted(point for point in points if point is not None)
    if not points or len(values) < len(points):
        reason = next((f.reason for f in figures if f.value is None), "no block was accepted")
        return Estimate(points, None, None, None, reason)
    if len(values) == 1:
        return Estimate(points, values[0], None, None, "one block gives no interval")
    count, trimmed = len(values), 0
    while coverage(count, trimmed + 1) >= WANTED_COVERAGE:
        trimmed += 1
    interval = values[trimmed], values[-1 - trimmed]
    return Estimate(points, median(values), interval, coverage(count, trimmed))


def ratio(row: Estimate, baseline: Estimate) -> Estimate:
    """Taken within each block."""
    return estimate(
        [
            Figure(mine / theirs)
            if mine is not None and theirs is not None and theirs > 0
            else Figure(None, row.reason or "the baseline has no positive value")
            for mine, theirs in zip(row.points, baseline.points, strict=True)
        ]
    )

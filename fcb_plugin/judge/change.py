"""Whether one figure changed between two sets of blocks: the exact Mann-Whitney test."""

from functools import cache
from itertools import accumulate, count
from math import comb, exp, log
from statistics import median
from typing import Literal, NamedTuple

from ..model.measures import MEASURES
from ..model.plan import Plan

#: The chance of any false alarm in a whole comparison.
ALPHA = 0.05

Verdict = Literal["better", "worse", "no detectable difference", "too few blocks"]


class Change(NamedTuple):
    verdict: Verdict
    #: The Hodges-Lehmann shift: a fraction of the old value, or else a plain difference.
    size: float
    relative: bool
    interval: tuple[float, float] | None


def blocks_needed(comparisons: int) -> int:
    """The fewest, on each side, at which complete separation would be significant."""
    return next(n for n in count(1) if 2 / comb(2 * n, n) <= ALPHA / comparisons)


@cache
def _excluded(m: int, n: int, comparisons: int) -> int:
    """How many of the m x n differences fall at or beyond each end of the interval."""
    # The counts of U are the coefficients of the Gaussian binomial (m + n choose m).
    ways = [1] + [0] * (m * n // 2)
    for i in range(1, m + 1):
        for u in range(len(ways) - 1, n + i - 1, -1):
            ways[u] -= ways[u - n - i]
        for u in range(i, len(ways)):
            ways[u] += ways[u - i]
    orders = comb(m + n, m)
    return sum(2 * tail / orders <= ALPHA / comparisons for tail in accumulate(ways))


def change(
    old: list[float], new: list[float], measure: str, comparisons: int, plan: Plan
) -> Change:
    """A change counts when its interval excludes zero and its size exceeds the plan's margins."""
    relative = measure != "unserved_share" and min(*old, *new) > 0
    scale = log if relative else float
    shifts = sorted(scale(after) - scale(before) for before in old for after in new)

    def shown(shift: float) -> float:
        return exp(shift) - 1 if relative else shift

    size = shown(median(shifts))
    if not (excluded := _excluded(len(old), len(new), comparisons)):
        return Change("too few blocks", size, relative, None)
    low, high = shown(shifts[excluded - 1]), shown(shifts[-excluded])
    base = abs(median(old))
    least = max(plan.floor(measure), plan.margin * base)
    verdict: Verdict = "no detectable difference"
    if (low > 0 or high < 0) and abs(size) * (base if relative else 1) > least:
        verdict = "better" if size * MEASURES[measure].direction > 0 else "worse"
    return Change(verdict, size, relative, (low, high))

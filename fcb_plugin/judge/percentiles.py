"""Exact nearest-rank percentiles."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from ..model.figure import Distribution

Ranks = Mapping[str, Fraction]


def _ranks(text: str) -> Ranks:
    return {rank: Fraction(rank) / 100 for rank in text.split()}


USUAL = _ranks("50 99 99.9 100")
#: Enough to draw a curve out to the tail.
FINE = _ranks("0 10 25 50 75 90 95 98 99 99.5 99.8 99.9 99.95 99.99 99.999 100")


def position(share: Fraction, count: int) -> int:
    """The index, in sorted order, of the least value with `share` of all at or below it."""
    return max(-(-count * share.numerator // share.denominator) - 1, 0)


def distribution(values: NDArray[Any], if_empty: str, ranks: Ranks = USUAL) -> Distribution:
    """Sorts `values` in place."""
    if not len(values):
        return Distribution(0, None, if_empty)
    values.sort()
    found = {rank: int(values[position(share, len(values))]) for rank, share in ranks.items()}
    return Distribution(len(values), found)

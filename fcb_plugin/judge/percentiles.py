"""Exact nearest-rank percentiles."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.figure import Distribution
from ..model.tables import Ints

Ranks = Mapping[str, Fraction]


def _ranks(text: str) -> Ranks:
    return {rank: Fraction(rank) / 100 for rank in text.split()}


USUAL = _ranks("50 99 99.9 100")
#: Enough to draw a curve out to the tail.
FINE = _ranks("0 10 25 50 75 90 95 98 99 99.5 99.8 99.9 99.95 99.99 99.999 100")


def position(share: Fraction, count: int) -> int:
    """The index, in sorted order, of the least value with `share` of all at or below it."""
    return max(-(-count * share.numerator // share.denominator) - 1, 0)


def _settle(values: NDArray[Any], places: list[int]) -> None:
    """Gives these places the values that a sort would, in linear time.

    One place at a time, since numpy vectorises only that.
    """
    if places:
        pivot = min(places, key=lambda place: abs(2 * place - len(values)))
        values.partition(pivot)
        _settle(values[:pivot], [place for place in places if place < pivot])
        _settle(values[pivot + 1 :], [place - pivot - 1 for place in places if place > pivot])


def distribution(values: NDArray[Any], if_empty: str, ranks: Ranks = USUAL) -> Distribution:
    """Reorders `values` in place."""
    if not len(values):
        return Distribution(0, None, if_empty)
    places = {rank: position(share, len(values)) for rank, share in ranks.items()}
    _settle(values, list(places.values()))
    return Distribution(len(values), {rank: int(values[place]) for rank, place in places.items()})


def weighted(values: Ints, repeats: Ints, if_empty: str) -> Distribution:
    """The distribution of `np.repeat(values, repeats)`, without making it."""
    if not (count := int(repeats.sum())):
        return Distribution(0, None, if_empty)
    order = np.argsort(values)
    places = [position(share, count) for share in USUAL.values()]
    found = values[order[np.searchsorted(np.cumsum(repeats[order]), places, "right")]]
    return Distribution(count, dict(zip(USUAL, found.tolist(), strict=True)))

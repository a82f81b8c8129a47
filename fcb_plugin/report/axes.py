"""Chart axes: where a value falls, from 0 to 1, and the round values to label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from ..model.measures import Unit
from .quantities import quantity

_MOST_TICKS = 7


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    log: bool = False

    def place(self, value: float) -> float:
        scale = log10 if self.log else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


def fitted(title: str, values: Iterable[float], unit: Unit, log: bool = True) -> Axis:
    """Logarithmic if asked and every value is positive. Otherwise linear, and including zero."""
    values = list(values) or [1.0]
    low, high = min(values), max(values)
    if log := log and low > 0:
        decades = range(floor(log10(low)) - 1, ceil(log10(high)) + 2)
        steps = (1,) if high > 50 * low else (1, 2, 5)
        rounds = [step * 10.0**decade for decade in decades for step in steps]
        low, high = max(r for r in rounds if r < low), min(r for r in rounds if r > high)
        marks = [r for r in rounds if low <= r <= high]
        marks = marks[:: ceil(len(marks) / _MOST_TICKS)]
    else:
        low, high = min(low, 0), max(high, 0)
        span = high - low or 1
        magnitude = 10.0 ** floor(log10(span / 5))
        step = next(m * magnitude for m in (1, 2, 5, 10) if 5 * m * magnitude >= span)
        marks = [n * step for n in range(floor(low / step), floor(high / step) + 2)]
        low, high = marks[0], marks[-1]
    ticks = [(mark, quantity(mark, unit, short=True)) for mark in marks]
    return Axis(title + (" (log)" if log else ""), low, high, ticks, log)


def percentile_axis(samples: int) -> Axis:
    """A percentile p stands at 1 / (1 - p), so each nine takes the same room."""
    nines = max(1, ceil(log10(samples)))
    labels = ["0", "90", "99", *(f"99.{'9' * n}" for n in range(1, nines))]
    ticks = [(10.0**n, f"{labels[n]}%") for n in range(nines + 1)]
    return Axis("percentile (log), ending at the worst sample", 1, 10.0**nines, ticks, log=True)


def lanes(count: int) -> Axis:
    return Axis("", count - 0.5, -0.5, [])

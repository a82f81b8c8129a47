"""Numbers with sensible units, to three significant figures."""

from math import floor, log10

from ..judge.estimate import Estimate
from ..model.measures import Unit

WITHHELD = "n/a"

_SCALES: dict[Unit, list[tuple[float, str]]] = {
    "ns": [(1, " ns"), (1e3, " µs"), (1e6, " ms"), (1e9, " s")],
    "/s": [(1, "/s"), (1e3, "k/s"), (1e6, "M/s")],
    "share": [(0.01, "%")],
    "bytes": [(1, " B"), (2**10, " KiB"), (2**20, " MiB"), (2**30, " GiB")],
    "count": [(1, ""), (1e3, "k"), (1e6, "M")],
    "index": [(1, "")],
}


def _scale(value: float, unit: Unit) -> tuple[float, str]:
    """The largest that leaves a one before the point, once rounded."""
    fitting = [scale for scale in _SCALES[unit] if abs(value) >= 0.9995 * scale[0]]
    return (fitting or _SCALES[unit][:1])[-1]


def _digits(value: float) -> str:
    if not value:
        return "0"
    rounded = float(f"{value:.3g}")
    return f"{rounded:.{max(0, 2 - floor(log10(abs(rounded))))}f}"


def quantity(value: float | None, unit: Unit, short: bool = False) -> str:
    """`short` drops trailing zeros, for round numbers such as an axis's."""
    if value is None:
        return WITHHELD
    size, suffix = _scale(value, unit)
    digits = _digits(value / size)
    return (digits.rstrip("0").rstrip(".") if short and "." in digits else digits) + suffix


def worth_showing(estimate: Estimate) -> bool:
    """The interval of two blocks misses the median as often as not."""
    return (estimate.coverage or 0) > 0.5


def interval(estimate: Estimate, unit: Unit) -> str:
    """In the unit of the median, which stands beside it."""
    if estimate.interval is None or estimate.median is None or not worth_showing(estimate):
        return ""
    size, _ = _scale(estimate.median or estimate.interval[1], unit)
    return "..".join(_digits(end / size) for end in estimate.interval)


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"

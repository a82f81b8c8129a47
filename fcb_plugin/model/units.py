"""Values as a person types them. Each parser raises ValueError with the remedy."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

US, MS, SECOND = 10**3, 10**6, 10**9

_TIME = {"ns": 1, "us": US, "µs": US, "\N{GREEK SMALL LETTER MU}s": US, "ms": MS}
_TIME |= {"s": SECOND, "sec": SECOND, "min": 60 * SECOND}
_MULTIPLES = {"": 1, "k": 10**3, "K": 10**3, "M": 10**6}
_QUANTITY = re.compile(r"\s*(\d[\d_]{0,24}(?:\.\d{0,24})?|\.\d{1,24})\s*(\D*?)\s*")


def _quantity(value: Any, units: dict[str, Any], example: str) -> Fraction:
    match = _QUANTITY.fullmatch(value) if isinstance(value, str) else None
    if match is None or (unit := "".join(match[2].split())) not in units:
        raise ValueError(f"{value!r} is not {example}")
    return Fraction(match[1].replace("_", "")) * Fraction(units[unit])


def duration(least: str, most: str) -> Callable[[Any], int]:
    """Whole nanoseconds."""

    def parse(value: Any) -> int:
        example = 'a duration; write a number and ns, us, ms, s or min, such as "250us"'
        low, given, high = (_quantity(text, _TIME, example) for text in (least, value, most))
        if not low <= given <= high:
            raise ValueError(f"{value!r} is out of range; use {least} to {most}")
        return round(given)

    return parse


def rate(value: Any) -> float:
    """Events a second."""
    units = {
        f"{prefix}/{unit}": Fraction(multiple * SECOND, length)
        for prefix, multiple in _MULTIPLES.items()
        for unit, length in _TIME.items()
    }
    parsed = _quantity(value, units, 'a rate; write it like "500/s", "10k/s" or "2/ms"')
    if not parsed:
        raise ValueError(f"{value!r} sends nothing; use a rate above zero")
    return float(parsed)


def share(value: Any) -> float:
    """A fraction of one, from a percentage."""
    parsed = _quantity(value, {"%": Fraction(1, 100)}, 'a percentage; write it like "2.5%"')
    if parsed > 1:
        raise ValueError(f"{value!r} is more than the whole; use 0% to 100%")
    return float(parsed)


def whole(least: int, most: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if type(value) is not int or not least <= value <= most:
            raise ValueError(f"got {value!r}; write a whole number from {least:,} to {most:,}")
        return value

    return parse


def number(least: float, most: float) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        if type(value) not in (int, float) or not least <= value <= most:
            raise ValueError(f"got {value!r}; write a number from {least} to {most}")
        return float(value)

    return parse


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"got {value!r}; write some text in quotes")
    return value.strip()


def label(value: Any) -> str:
    """The name of a row or workload. Commas separate names on the command line."""
    name = text(value)
    if len(name) > 64 or "," in name or not name.isprintable():
        raise ValueError(f"{name!r} cannot be a name; use up to 64 printable characters, no comma")
    return name


def one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"got {value!r}; use one of {', '.join(choices)}")
        return str(value)

    return parse


def cpu_list(value: Any) -> tuple[int, ...]:
    """The kernel's own notation: 0,2-5."""
    cpus: set[int] = set()
    for part in str(value).split(","):
        match = re.fullmatch(r"\s*(\d{1,4})(?:-(\d{1,4}))?\s*", part)
        if match is None or int(match[2] or match[1]) < int(match[1]):
            raise ValueError(f'{value!r} is not a list of CPUs; write it like "2,3" or "2-5"')
        cpus.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(cpus))

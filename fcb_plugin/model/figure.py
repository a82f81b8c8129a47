"""Derived values. What is unknown is null with a reason."""

import msgspec

from .run import Counter


class Figure(msgspec.Struct, frozen=True, omit_defaults=True):
    value: int | float | None
    reason: str | None = None


def quotient(numerator: int, denominator: int, reason: str) -> Figure:
    """Withheld unless the denominator is positive."""
    return Figure(numerator / denominator) if denominator > 0 else Figure(None, reason)


class Distribution(msgspec.Struct, frozen=True, omit_defaults=True):
    """Exact nearest-rank percentiles, keyed by their rank as text: "50", "99.9", "100"."""

    count: int
    percentiles: dict[str, int] | None
    reason: str | None = None

    def at(self, rank: str) -> Figure:
        return Figure(self.percentiles[rank]) if self.percentiles else Figure(None, self.reason)


class Metrics(msgspec.Struct, frozen=True, kw_only=True):
    """All that is derived from one run. Times are nanoseconds."""

    counts: dict[str, int]
    figures: dict[str, Figure]
    open: dict[str, Distribution]
    closed: dict[str, Distribution]
    #: (start of a slice of the window, p99 of `ready_to_progress` for its intents): the
    #: open loops' if there are any, or else the closed loops' samples.
    timeline: list[tuple[int, int]]
    tick_lateness: Distribution
    edge_error: dict[str, int]
    counters: dict[str, Counter]
    #: These two are diagnostics. They reach outside the window.
    rusage_switches: int
    cleanup: int

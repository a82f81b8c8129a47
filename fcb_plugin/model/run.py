"""The raw record of one run. Instants are CLOCK_MONOTONIC nanoseconds."""

import msgspec

from .schedule import Schedule
from .tables import CLOSED_SAMPLE, RECEIVED, RELEASE, SAMPLE, TOTALS, Ints, Table

USER, USER_AND_KERNEL, KERNEL = "user", "user+kernel", "kernel"
#: The domain in which each in-window counter must have been taken.
DOMAINS = {
    "instructions": USER,
    "cycles": USER,
    "task_clock": USER_AND_KERNEL,
    "process_cpu": USER_AND_KERNEL,
    "context_switches": KERNEL,
}
#: The edges between which the counters' totals were taken.
COUNTER_EDGES = ("enable", "cutoff")


class Counter(msgspec.Struct, frozen=True, omit_defaults=True):
    """A reading, or null with the reason and any errno."""

    value: int | None
    domain: str
    time_enabled: int = 0
    time_running: int = 0
    errno: str | None = None
    reason: str | None = None


class Edge(msgspec.Struct, frozen=True):
    """When something was meant to happen, and the clock before and after it."""

    intended: int
    before: int
    after: int

    @property
    def error(self) -> int:
        return max(self.after - self.intended, self.intended - self.before)


class Result(msgspec.Struct, frozen=True, eq=False):
    """What the row wrote. Only its shape has been checked; its truth is the audit's business."""

    entities: int
    samples_dropped: int
    totals: Table
    ticks: Table
    samples: Table
    closed_samples: Table

    @property
    def served(self) -> Ints:
        totals = self.totals
        served: Ints = totals["admitted"] + totals["not_possessed"] + totals["stale_generation"]
        return served


class RawRun(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    row: str
    schedule_sha256: str
    carriers: tuple[int, ...]
    realtime_source: bool
    t0: int
    deadline: int
    releases: Table
    #: What was done to the counters in a timed run, and any disturbance that a control planted.
    edges: dict[str, Edge]
    counters: dict[str, Counter]
    peak_memory: int | None
    rusage_switches: int
    cleanup: int
    result: Result

    def fits(self, schedule: Schedule) -> bool:
        """Whether its tables have the shapes that a run of `schedule` leaves."""
        result = self.result
        shapes = (
            (self.releases, RELEASE, len(schedule.ticks)),
            (result.ticks, RECEIVED, len(schedule.ticks)),
            (result.totals, TOTALS, len(schedule.loci)),
            (result.samples, SAMPLE, len(schedule.intents)),
            (result.closed_samples, CLOSED_SAMPLE, len(result.closed_samples)),
        )
        shaped = all(table.dtype == dtype and len(table) == rows for table, dtype, rows in shapes)
        return shaped and 0 <= self.t0 < self.deadline < 2**62

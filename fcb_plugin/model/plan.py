"""What a campaign will run and how it will be judged, fixed before its first run."""

from typing import Annotated, Literal

import msgspec

from . import units
from .fields import list_of, struct_of
from .measures import WAITS
from .units import MS, SECOND, US
from .workload import Workload

GATES = ("source_lateness", "window", "replay", "conservation", "counters", "cutoff")
#: From best to least. Each level names the counters that a run must have.
COUNTER_LEVELS = {
    "hardware": ("instructions", "cycles", "task_clock"),
    "software": ("task_clock",),
    "none": ("process_cpu",),
}
SIDES = ("B", "2B")

TIER_A_ROWS = ("linux", "go", "beam", "seastar", "computedriven-policy")
TIER_A_WORKLOADS = ("solo", "steady", "burst", "mixed", "hogs", "churn", "crowd", "overload")
TIER_A_WINDOW = 2 * SECOND
TIER_A_REPEATS = 5

Kind = Literal["smoke", "battery", "test"]
Limit = Annotated[int, units.duration("1ns", "60s")]


class Tolerances(msgspec.Struct, frozen=True):
    """The defaults are the official ones."""

    source_p99: Limit = 250 * US
    source_max: Limit = 5 * MS
    edge: Limit = 2 * MS


OFFICIAL = Tolerances()
DEVELOPMENT = Tolerances(source_p99=5 * MS, source_max=50 * MS, edge=20 * MS)


class Rules(msgspec.Struct, frozen=True):
    """What one run is audited against."""

    tolerances: Tolerances
    counters: str


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """A plan file sets the annotated fields, and names its workloads. Times are nanoseconds."""

    kind: Kind
    official: bool = False
    rows: Annotated[tuple[str, ...], list_of(units.label)]
    #: Rows that were asked for by name must run. Others are skipped where they are not installed.
    rows_required: bool = False
    workloads: Annotated[tuple[Workload, ...], list_of(units.text)]
    window: Annotated[int, units.duration("10ms", "300s")] = TIER_A_WINDOW
    repeats: Annotated[int, units.whole(1, 200)] = TIER_A_REPEATS
    spares: Annotated[int, units.whole(0, 200)] = 3
    seed: Annotated[int, units.whole(0, 2**31 - 1)] = 1
    #: None takes the best that each host has.
    counters: Annotated[str | None, units.one_of(*COUNTER_LEVELS)] = None
    #: The carriers. None lets each host choose.
    cpus: Annotated[tuple[int, ...] | None, units.cpu_list] = None
    tolerances: Annotated[Tolerances, struct_of(Tolerances)] = DEVELOPMENT
    #: A smaller relative difference is a tie.
    margin: Annotated[float, units.share] = 0.05
    #: The same for shares of the demand, as an absolute difference.
    unserved_margin: Annotated[float, units.share] = 0.005
    #: And for gaps and tails, whose smallest values are set by the host's interrupts.
    wait_margin: Annotated[int, units.duration("0ms", "60s")] = MS
    gates: tuple[str, ...] = GATES

    def __post_init__(self) -> None:
        if not (self.rows and self.workloads):
            raise ValueError("a plan needs at least one row and one workload")

    def floor(self, measure: str) -> float:
        """The absolute difference up to which two values of a measure tie."""
        if measure == "unserved_share":
            return self.unserved_margin
        return self.wait_margin if measure in WAITS else 0

    def workload(self, name: str) -> Workload:
        return next(workload for workload in self.workloads if workload.name == name)

"""A workload: groups of Loci and the demand on them. See docs/workloads.md."""

from math import gcd
from typing import Annotated

import msgspec

from . import units
from .fields import FieldError, list_of, struct_of
from .measures import AXES, CLOSED_AXES, OPEN_AXES
from .schedule import DEFAULT_SAMPLE_EVERY, FASTEST_TRANSITION

MAX_LOCI = 1_000_000
MAX_INTENTS = 10_000_000
MAX_CLOSED_SAMPLES = 50_000_000
#: A closed loop's script has this many steps, so a share of it is a whole percentage.
SCRIPT_LENGTH = 100

Share = Annotated[float, units.share]


class Group(msgspec.Struct, frozen=True, kw_only=True):
    loci: Annotated[int, units.whole(1, MAX_LOCI)]
    long: Share = 0.0
    long_rounds: Annotated[int, units.whole(2, 1_000_000)] = 40_000
    moves: Share = 0.0


class ClosedGroup(Group, frozen=True, kw_only=True):
    def __post_init__(self) -> None:
        for field, value in (("long", self.long), ("moves", self.moves)):
            if round(value * SCRIPT_LENGTH, 9) % 1:
                problem = f"a script has {SCRIPT_LENGTH} steps; use a whole percentage"
                raise FieldError(field, problem)


class OpenGroup(Group, frozen=True, kw_only=True):
    #: For the whole group, on each carrier.
    rate: Annotated[float, units.rate]
    arrivals: Annotated[str, units.one_of("poisson", "even")] = "poisson"
    burst_every: Annotated[int | None, units.duration("100us", "60s")] = None
    skew: Annotated[float, units.number(0, 4)] = 0.0
    not_possessed: Share = 0.0
    stale_generation: Share = 0.0

    def __post_init__(self) -> None:
        if round(self.not_possessed + self.stale_generation, 9) > 1:
            problem = "with not_possessed it comes to more than 100%; lower one of them"
            raise FieldError("stale_generation", problem)


class Workload(msgspec.Struct, frozen=True, kw_only=True):
    name: Annotated[str, units.label]
    description: Annotated[str, units.text] = ""
    tick: Annotated[int, units.duration("100us", "1s")] = units.MS
    sample_every: Annotated[int, units.whole(1, 10**9)] = DEFAULT_SAMPLE_EVERY
    axes: Annotated[tuple[str, ...], list_of(units.one_of(*AXES))] = ()
    open: Annotated[tuple[OpenGroup, ...], list_of(struct_of(OpenGroup))] = ()
    closed: Annotated[tuple[ClosedGroup, ...], list_of(struct_of(ClosedGroup))] = ()

    def __post_init__(self) -> None:
        if not self.loci:
            raise FieldError("open", "there are no Loci; add an [[open]] or [[closed]] table")
        if self.loci > MAX_LOCI:
            raise FieldError("loci", f"{self.loci:,} in all; use at most {MAX_LOCI:,}")
        if gcd(self.sample_every, SCRIPT_LENGTH) != 1:
            problem = "would sample only some steps of the script; use one ending in 1, 3, 7 or 9"
            raise FieldError("sample_every", problem)
        for position, group in enumerate(self.open):
            if (group.burst_every or 0) % self.tick:
                raise FieldError(f"open[{position}].burst_every", "use a multiple of tick")
        for axis in self.axes:
            if (axis in OPEN_AXES and not self.open) or (axis in CLOSED_AXES and not self.closed):
                raise FieldError("axes", f"no Locus of this workload has a {axis}; remove it")
        if "cost" in self.axes and self._row_picks_the_mix:
            raise FieldError("axes", "a row can choose which groups it serves; remove cost")

    @property
    def loci(self) -> int:
        return sum(group.loci for group in (*self.open, *self.closed))

    @property
    def _row_picks_the_mix(self) -> bool:
        return bool(self.closed) and len(self.open) + len(self.closed) > 1

    @property
    def frontier_axes(self) -> tuple[str, ...]:
        """The declared axes, plus those without which dropping or starving work would pay."""
        usual = ["p99"] * bool(self.open) + ["cost"] * (not self._row_picks_the_mix)
        needed = ["unserved_share"] * bool(self.open)
        needed += ["throughput", "longest_wait"] * bool(self.closed)
        return tuple(dict.fromkeys([*(self.axes or usual), *needed]))

    def volume(self, window: int, carriers: int) -> float:
        """The open-loop intents expected in one run."""
        return sum(group.rate for group in self.open) * carriers * window / units.SECOND

    def check_load(self, window: int, carriers: int) -> None:
        """Refuse, before anything is generated, a load that cannot be run for B = `window`."""
        if (intents := self.volume(2 * window, carriers)) > MAX_INTENTS:
            problem = f"{intents:,.0f} intents in a 2B run, and the limit is {MAX_INTENTS:,}"
            raise FieldError("open.rate", f"{problem}; lower the rate, window or carriers")
        if self.open and self.volume(window, carriers) < 1:
            raise FieldError("open.rate", "less than one intent in a B run; raise it or the window")
        if self.open and max(self.tick, *(g.burst_every or 0 for g in self.open)) > window:
            raise FieldError("tick, burst_every", "longer than the window; shorten it")
        samples = 2 * window * carriers // FASTEST_TRANSITION // self.sample_every
        if self.closed and samples > MAX_CLOSED_SAMPLES:
            problem = f"needs room for {samples:,} samples, and the limit is {MAX_CLOSED_SAMPLES:,}"
            raise FieldError("sample_every", f"{problem}; raise it, or shorten the window")

"""Which counters a host offers, and those of one run."""

import time
from collections.abc import Callable, Mapping

from ..host.topology import pmu_type
from ..judge.host_gates import counter_problems
from ..model.plan import COUNTER_LEVELS
from ..model.run import USER_AND_KERNEL, Counter
from ..model.units import US
from ..process.tree import Tree
from . import perf
from .source import pinned

#: Nanoseconds after t0, the name of its edge, and what to do then.
Timed = tuple[int, str, Callable[[], object]]

# A cutoff with warm caches is about three times as quick, so one is tried just beforehand. With
# more threads than this, the trial would not be over in time to pay for itself.
_WARM_UP_LEAD, _WARM_UP_THREADS = 500 * US, 2000


def probe(carriers: tuple[int, ...], level: str = "hardware") -> dict[str, Counter]:
    """Counts a moment of this thread on a carrier: a group can open and never be scheduled."""
    with pinned(carriers[0]), perf.Group(0, wanted_events(carriers, level)) as group:
        group.enable()
        until = time.thread_time() + 0.001
        while time.thread_time() < until:
            pass
        group.disable()
        return group.read()


def level_problems(carriers: tuple[int, ...], level: str) -> list[str]:
    return [] if level == "none" else counter_problems(probe(carriers, level), level, began=True)


def best_level(carriers: tuple[int, ...]) -> str:
    return next(level for level in COUNTER_LEVELS if not level_problems(carriers, level))


def wanted_events(carriers: tuple[int, ...], level: str) -> dict[str, perf.Event]:
    """No more than the level needs, since a group is scheduled whole or not at all."""
    names = () if level == "none" else (*COUNTER_LEVELS[level], "context_switches")
    return {name: event for name, event in perf.events(pmu_type(carriers)).items() if name in names}


def left_out(carriers: tuple[int, ...], level: str) -> dict[str, Counter]:
    """The null reading of each event that the level does not open, with its errno if it has one."""
    wanted = wanted_events(carriers, level)
    others = {name: e for name, e in perf.events(pmu_type(carriers)).items() if name not in wanted}
    unused = f"not counted with --fcb-counters {level}"
    with perf.Group(0, others) as group:
        return {
            name: counter if counter.value is None else Counter(None, counter.domain, reason=unused)
            for name, counter in group.read().items()
        }


class Meter:
    """The perf group and the processes' CPU clocks, started and stopped together."""

    def __init__(self, group: perf.Group, tree: Tree) -> None:
        self._group, self._tree = group, tree
        self._totals = b""
        self._first: Mapping[int, int] = {}
        self._last: Mapping[int, int] = {}

    def jobs(self, window: int) -> list[Timed]:
        jobs: list[Timed] = [(0, "enable", self.enable)]
        if window > _WARM_UP_LEAD and len(self._tree.threads()) <= _WARM_UP_THREADS:
            jobs.append((window - _WARM_UP_LEAD, "warm_up", self.cut_off))
        return [*jobs, (window, "cutoff", self.cut_off), (window, "disable", self.disable)]

    def enable(self) -> None:
        self._group.enable()
        self._first = self._tree.cpu_times()

    def cut_off(self) -> None:
        """Fixes the totals. A read interrupts each carrier once; disabling, once per thread."""
        self._totals = self._group.snapshot()
        self._last = self._tree.cpu_times()

    def disable(self) -> None:
        self._group.disable()

    def read(self) -> dict[str, Counter]:
        counted = self._group.read(self._totals)
        if self._first.keys() == self._last.keys():
            cpu = Counter(sum(self._last.values()) - sum(self._first.values()), USER_AND_KERNEL)
        else:
            cpu = Counter(None, USER_AND_KERNEL, reason="a process of the row ended in the window")
        return counted | {"process_cpu": cpu}

"""The gates that blame the host. Each yields its problems."""

from collections.abc import Iterator, Mapping

from ..model.figure import Distribution
from ..model.plan import COUNTER_LEVELS, Tolerances
from ..model.run import COUNTER_EDGES, DOMAINS, Counter, RawRun
from ..model.schedule import Schedule
from .percentiles import distribution


def tick_lateness(schedule: Schedule, raw: RawRun) -> Distribution:
    return distribution(raw.releases["written"] - raw.t0 - schedule.ticks["at"], "no tick was due")


def _over(what: str, actual: float, limit: int) -> Iterator[str]:
    if actual > limit:
        yield f"{what} {actual / 1000:,.0f} us, over the tolerance of {limit / 1000:,.6g} us"


def source_lateness(schedule: Schedule, raw: RawRun, tolerances: Tolerances) -> Iterator[str]:
    if late := tick_lateness(schedule, raw).percentiles:
        yield from _over("p99 lateness was", late["99"], tolerances.source_p99)
        yield from _over("the latest tick left after", late["100"], tolerances.source_max)
    if (raw.releases["release"] < raw.t0 + schedule.ticks["at"]).any():
        yield "a tick left before its nominal instant"


def cutoff(window: int, raw: RawRun, tolerances: Tolerances) -> Iterator[str]:
    for name, intended in zip(COUNTER_EDGES, (raw.t0, raw.t0 + window), strict=True):
        edge = raw.edges.get(name)
        if edge is None or edge.intended != intended:
            yield f"the {name} edge was not armed for its end of the window"
        else:
            yield from _over(f"the {name} edge was off by", edge.error, tolerances.edge)
    if raw.deadline != raw.t0 + window:
        yield "the row's deadline was not the end of the window"


def counters(raw: RawRun, level: str) -> Iterator[str]:
    began = raw.result.served.any() or raw.result.totals["inflight"].any()
    yield from counter_problems(raw.counters, level, bool(began))


def counter_problems(readings: Mapping[str, Counter], level: str, began: bool) -> list[str]:
    problems = []
    for name in COUNTER_LEVELS[level]:
        counter = readings.get(name, Counter(None, DOMAINS[name], reason="it was not opened"))
        if counter.value is None:
            problems.append(f"{name} is missing ({counter.errno or 'no errno'}): {counter.reason}")
        elif counter.domain != DOMAINS[name]:
            problems.append(f"{name} was counted in {counter.domain}, not {DOMAINS[name]}")
        elif counter.time_running != counter.time_enabled:
            problems.append(
                f"{name} ran for {counter.time_running:,} of the {counter.time_enabled:,} ns that "
                "it was enabled; stop other users of the PMU, such as the NMI watchdog"
            )
        elif counter.value <= 0 and began:
            problems.append(f"{name} read {counter.value} although work began")
    return problems

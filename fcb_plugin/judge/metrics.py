"""Everything that is derived from one audited run. Linear in the open-loop samples."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.figure import Distribution, Figure, Metrics, quotient
from ..model.run import RawRun
from ..model.schedule import Schedule
from ..model.tables import COUNT_COLUMNS, Ints, Mask, Table
from ..model.transition import RESOLUTIONS, Outcome
from ..model.units import SECOND
from .host_gates import tick_lateness
from .percentiles import FINE, USUAL, distribution, position, weighted

TIMELINE_SLICES = 40
NO_OPEN, NO_CLOSED = "no open-loop intent was released", "the workload has no closed loop"


def derive(schedule: Schedule, raw: RawRun) -> Metrics:
    totals = raw.result.totals
    is_open = ~schedule.closed
    counts = {column: int(totals[column].sum()) for column in (*COUNT_COLUMNS, "unserved")}
    counts["served"] = int(raw.result.served.sum())
    counts["inflight_at_deadline"] = int(totals["inflight"].sum())
    counts["released"] = released = int(schedule.loci["intents"][is_open].sum())
    unresolved = released - int(raw.result.served[is_open].sum())
    admitted = raw.result.samples["outcome"] == Outcome.ADMITTED
    populations, timeline = _open_latencies(schedule, raw, admitted, released)
    progress = populations["ready_to_progress"]
    figures = {
        "throughput": quotient(counts["admitted"] * SECOND, schedule.window or 0, "a drained run"),
        "p50": progress.at("50"),
        "p99": progress.at("99"),
        "p999": progress.at("99.9"),
        "max": progress.at("100"),
        "unserved_share": quotient(unresolved, released, NO_OPEN),
        "unserved_tail": _open_tail(schedule, raw) if released else Figure(None, NO_OPEN),
        "peak_memory": Figure(raw.peak_memory, None if raw.peak_memory else "/proc gave no VmHWM"),
    }
    closed, closed_figures = _closed(schedule, raw)
    return Metrics(
        counts=counts,
        figures=figures | closed_figures | _long_work(schedule, raw, admitted),
        open=populations,
        closed=closed,
        timeline=timeline if is_open.any() else _closed_timeline(schedule, raw),
        tick_lateness=tick_lateness(schedule, raw),
        edge_error={name: edge.error for name, edge in raw.edges.items()},
        counters=raw.counters,
        rusage_switches=raw.rusage_switches,
        cleanup=raw.cleanup,
    )


def _open_latencies(
    schedule: Schedule, raw: RawRun, admitted: Mask, released: int
) -> tuple[dict[str, Distribution], list[tuple[int, int]]]:
    samples, ticks = raw.result.samples, schedule.ticks
    outcome = samples["outcome"].astype(np.int8)
    # No latency exceeds the window, and 32-bit values partition about twice as fast.
    narrow = np.uint32 if raw.deadline - raw.t0 < 2**32 else np.int64

    def since(per_tick: Ints, times: NDArray[Any]) -> NDArray[Any]:
        waits = schedule.per_intent(per_tick.astype(narrow))
        np.subtract(times, waits, out=waits, dtype=narrow, casting="unsafe")
        return waits

    def none(kind: str) -> str:
        return f"no open-loop intent was {kind}" if released else NO_OPEN

    nominal = ticks["at"] + raw.t0
    release, received = raw.releases["release"], raw.result.ticks["received"]
    resolution = since(nominal, samples["t_complete"])
    progress = resolution[admitted]
    per_tick = np.add.reduceat(admitted, np.append(0, ticks["end"])[:-1], dtype=np.int64)
    timeline = _timeline(progress, ticks["at"], per_tick, schedule.window)
    found = {"ready_to_progress": distribution(progress, none("admitted"), FINE)}
    found["resolution"] = distribution(resolution[outcome != Outcome.UNRESOLVED], none("resolved"))
    for name, kind in RESOLUTIONS.items():
        if kind != Outcome.ADMITTED:
            found[name] = distribution(resolution[outcome == kind], none(f"refused as {name}"))
    del resolution, progress
    for name, origin in (("ready_to_begin", nominal), ("queueing", received)):
        found[name] = distribution(since(origin, samples["t_begin"])[admitted], none("admitted"))
    for name, waits in (("source_lateness", release - nominal), ("ingress", received - release)):
        found[name] = weighted(waits, per_tick, none("admitted"))
    return found, timeline


def _timeline(
    progress: NDArray[Any], at: Ints, per_tick: Ints, window: int | None
) -> list[tuple[int, int]]:
    """`progress` is in release order. Each slice of it is reordered in place."""
    if window is None:
        return []
    starts = np.arange(TIMELINE_SLICES + 1) * window // TIMELINE_SLICES
    bounds = np.append(0, np.cumsum(per_tick))[np.searchsorted(at, starts)]
    points = []
    for start, (low, high) in zip(starts.tolist(), pairwise(bounds.tolist()), strict=False):
        if high > low:
            rank = position(USUAL["99"], high - low)
            progress[low:high].partition(rank)
            points.append((start, int(progress[low + rank])))
    return points


def _first_and_later(raw: RawRun) -> tuple[Table, Table]:
    """A closed Locus's first sample measures its start, and stands apart."""
    samples = raw.result.closed_samples
    return samples[samples["number"] == 0], samples[samples["number"] != 0]


def _closed_timeline(schedule: Schedule, raw: RawRun) -> list[tuple[int, int]]:
    _, later = _first_and_later(raw)
    later = later[np.argsort(later["t_ready"])]
    waits, ready = later["t_complete"] - later["t_ready"], later["t_ready"] - raw.t0
    return _timeline(waits, ready, np.ones_like(ready), schedule.window)


def _open_tail(schedule: Schedule, raw: RawRun) -> Figure:
    """The longest wait that was still running at the deadline."""
    waiting = np.flatnonzero(raw.result.samples["outcome"] == Outcome.UNRESOLVED)
    oldest = waiting[~schedule.closed[schedule.intents["locus"][waiting]]][:1]
    due = schedule.ticks["at"][schedule.tick_of(oldest)]
    return Figure(int((raw.deadline - raw.t0 - due).max(initial=0)))


def _closed(schedule: Schedule, raw: RawRun) -> tuple[dict[str, Distribution], dict[str, Figure]]:
    members = np.flatnonzero(schedule.closed)
    if not len(members):
        names = ("largest_gap", "closed_tail", "longest_wait", "fairness")
        return {}, dict.fromkeys(names, Figure(None, NO_CLOSED))
    totals = raw.result.totals[members]
    start_events = schedule.by_locus[schedule.first[members]]
    started = raw.t0 + schedule.ticks["at"][schedule.tick_of(start_events)]
    first, later = _first_and_later(raw)
    start = first["t_complete"] - started[np.searchsorted(members, first["locus"])]
    none = "no closed-loop transition was sampled"
    populations = {
        "start": distribution(start, none),
        "ready_to_progress": distribution(later["t_complete"] - later["t_ready"], none, FINE),
        "ready_to_begin": distribution(later["t_begin"] - later["t_ready"], none),
    }
    admitted = totals["admitted"]
    waiting_since = np.where(admitted > 0, totals["last_progress"], started)
    tail = int((raw.deadline - waiting_since).max(initial=0))
    gap = int(totals["largest_gap"].max())
    shares = admitted.tolist()
    squares = len(shares) * sum(share * share for share in shares)
    return populations, {
        "largest_gap": Figure(gap) if max(shares) > 1 else Figure(None, "none progressed twice"),
        "closed_tail": Figure(tail),
        "longest_wait": Figure(max(gap, tail, int(start.max(initial=0)))),
        "fairness": quotient(sum(shares) ** 2, squares, "no closed Locus progressed"),
    }


def _scripted(schedule: Schedule, raw: RawRun, per_step: Ints | Mask) -> int:
    """The sum of a value for each script step, over all admitted closed-loop transitions."""
    loci = schedule.loci[schedule.closed]
    start, length = loci["script_start"], loci["script_length"]
    laps, rest = np.divmod(raw.result.totals["admitted"][schedule.closed], length)
    before = np.append(0, np.cumsum(per_step))
    lap = before[start + length] - before[start]
    return int((laps * lap + before[start + rest] - before[start]).sum())


def _long_work(schedule: Schedule, raw: RawRun, admitted: Mask) -> dict[str, Figure]:
    """The mix that was served and the speed of its arithmetic, which are not the scheduler's."""
    chosen = np.flatnonzero(admitted & (schedule.intents["rounds"] > 1))
    rounds, scripted = schedule.intents["rounds"][chosen], schedule.steps["rounds"]
    long = len(chosen) + _scripted(schedule, raw, scripted > 1)
    share = quotient(long, int(raw.result.totals["admitted"].sum()), "nothing was admitted")
    if not long:
        return {"long_share": share, "time_per_round": Figure(None, "no LONG work was admitted")}

    # Two upper bounds. The fastest LONG is tight unless every one was preempted, and then the
    # carriers were busy with them, which makes the other tight.
    all_rounds = int(rounds.sum()) + _scripted(schedule, raw, scripted)
    busy = (raw.deadline - raw.t0) * len(raw.carriers) / all_rounds
    samples, closed = raw.result.samples[chosen], raw.result.closed_samples
    owners = schedule.loci[closed["locus"]]
    sampled = scripted[owners["script_start"] + closed["number"] % owners["script_length"]]
    fastest = np.append(
        (samples["t_complete"] - samples["t_begin"]) / rounds,
        ((closed["t_complete"] - closed["t_begin"]) / sampled)[sampled > 1],
    )
    return {"long_share": share, "time_per_round": Figure(float(fastest.min(initial=busy)))}

"""Runs made up without a row, and their metrics worked out the slow and obvious way."""

from math import ceil

import numpy as np

from fcb_plugin.api import MS, Intent, Schedule
from fcb_plugin.model import tables
from fcb_plugin.model.replay import replay
from fcb_plugin.model.run import RawRun, Result
from fcb_plugin.model.tables import table

T0 = 1000 * MS


def invent(schedule, served, release, ingress, queueing, service):
    """The first `served` intents of each Locus resolve as the model says, after these waits."""
    totals, outcomes = replay(schedule, np.asarray(served))
    totals["unserved"] = schedule.loci["intents"] - served
    released = T0 + schedule.ticks["at"] + release
    begin = schedule.per_intent(released + ingress) + queueing
    times = {"t_begin": begin * (outcomes > 0), "t_complete": (begin + service) * (outcomes > 0)}
    result = Result(
        entities=len(totals),
        samples_dropped=0,
        totals=totals,
        ticks=table(tables.RECEIVED, len(released), received=released + ingress),
        samples=table(tables.SAMPLE, len(outcomes), outcome=outcomes, **times),
        closed_samples=table(tables.CLOSED_SAMPLE, 0),
    )
    return RawRun(
        row="invented",
        schedule_sha256="",
        carriers=(0,),
        realtime_source=False,
        t0=T0,
        deadline=T0 + schedule.window,
        releases=table(tables.RELEASE, len(released), release=released, written=released + 1),
        edges={},
        counters={},
        peak_memory=1 << 20,
        rusage_switches=0,
        cleanup=0,
        result=result,
    )


def bulk(records):
    """A run of this many admitted SHORT intents, on 256 Loci, over a second."""
    rng = np.random.default_rng(records)
    intents = table(tables.INTENT, records, locus=rng.integers(256, size=records), rounds=1)
    at = np.arange(records) * 1000 // records * MS
    schedule = Schedule.assemble(256, at, intents, [], 1, 1000 * MS)
    waits = rng.lognormal(10, 1, records).astype(np.int64) % MS
    return schedule, invent(schedule, schedule.loci["intents"], 5000, 9000, waits, 60)


def small(events):
    """From (tick, Locus, holder, generation) tuples, in a window of 10 ms."""
    demand = [(tick * MS, locus, Intent(*handle)) for tick, locus, *handle in events]
    return Schedule.of(demand, window=10 * MS)


def naive_populations(schedule, raw):
    found = {}
    tick = 0
    for number, (outcome, begin, complete) in enumerate(raw.result.samples.tolist()):
        while number >= schedule.ticks["end"][tick]:
            tick += 1
        nominal = raw.t0 + schedule.ticks["at"][tick]
        release, received = raw.releases["release"][tick], raw.result.ticks["received"][tick]
        waits = {"resolution": complete - nominal} if outcome else {}
        if outcome == 1:
            waits |= {"ready_to_progress": complete - nominal, "ready_to_begin": begin - nominal}
            waits |= {"source_lateness": release - nominal, "ingress": received - release}
            waits |= {"queueing": begin - received}
        elif outcome:
            waits["not_possessed" if outcome == 2 else "stale_generation"] = complete - nominal
        for name, wait in waits.items():
            found.setdefault(name, []).append(int(wait))
    return found


def naive_percentile(values, rank):
    """The least value with at least `rank` per cent of the values at or below it."""
    needed = ceil(round(len(values) * float(rank) / 100, 9))
    return min(v for v in values if sum(other <= v for other in values) >= needed)

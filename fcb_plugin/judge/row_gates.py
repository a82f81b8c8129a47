"""The gates that blame the row. Each yields its problems: the rule, where, expected and actual."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..model.replay import replay
from ..model.run import RawRun
from ..model.schedule import FASTEST_TRANSITION, Schedule
from ..model.tables import COUNT_COLUMNS, STATE_COLUMNS, Ints, Mask
from ..model.transition import RESOLUTIONS, Intent, Outcome


def _first(broken: Mask) -> list[int]:
    """The first offender, if there is one, to loop over."""
    return [int(broken.argmax())] if broken.any() else []


def _intent(schedule: Schedule, number: int) -> str:
    locus, *fields = schedule.intents[number].tolist()
    position = np.count_nonzero(schedule.intents["locus"][:number] == locus)
    return f"Locus {locus}, its intent {position} (number {number}, {Intent(*fields)})"


def _in_order(raw: RawRun, among: Mask, **times: Ints | int) -> Iterator[tuple[int, str]]:
    """Each time must be no later than the next."""
    for early, late in pairwise(times):
        for at in _first(among & (times[early] > times[late])):
            a, b = (int(np.broadcast_to(times[n], among.shape)[at]) - raw.t0 for n in (early, late))
            yield at, f"expected {early} <= {late}, got t0{a:+,} ns and t0{b:+,} ns"


def window(schedule: Schedule, raw: RawRun) -> Iterator[str]:
    received = raw.result.ticks["received"]
    sent = np.ones(len(received), bool)
    for tick, problem in _in_order(raw, sent, release=raw.releases["release"], receipt=received):
        yield f"tick {tick}: {problem}"
    handed = schedule.per_intent(np.maximum(received, raw.releases["release"]))
    yield from _open_window(schedule, raw, handed)
    yield from _closed_window(schedule, raw, handed)
    yield from _inflight(schedule, raw, handed)


def _open_window(schedule: Schedule, raw: RawRun, handed: Ints) -> Iterator[str]:
    samples, order = raw.result.samples, schedule.by_locus
    resolved = samples["outcome"] != Outcome.UNRESOLVED
    begin, complete = samples["t_begin"], samples["t_complete"]
    for number, problem in _in_order(
        raw, resolved, receipt=handed, t_begin=begin, t_complete=complete, deadline=raw.deadline
    ):
        yield f"{_intent(schedule, number)}: {problem}"
    order = order[resolved[order]]
    locus = schedule.intents["locus"][order]
    for at, problem in _in_order(
        raw,
        locus[1:] == locus[:-1],
        previous_t_complete=complete[order[:-1]],
        t_begin=begin[order[1:]],
    ):
        yield f"{_intent(schedule, order[at + 1])} was served out of turn: {problem}"


def _next_handed(schedule: Schedule, handed: Ints, position: Ints) -> Ints:
    """When each Locus was handed its intent at `position`. Never, if it has no such intent."""
    due = (position >= 0) & (position < schedule.loci["intents"])
    when = np.full(len(due), np.iinfo(np.int64).max)
    when[due] = handed[schedule.by_locus[(schedule.first + position)[due]]]
    return when


def _closed_window(schedule: Schedule, raw: RawRun, handed: Ints) -> Iterator[str]:
    totals, samples = raw.result.totals, raw.result.closed_samples
    started = _next_handed(schedule, handed, np.zeros(len(totals), np.int64))
    last, gap = totals["last_progress"], totals["largest_gap"]
    progressed = schedule.closed & (totals["admitted"] > 0)
    for locus, problem in _in_order(
        raw, progressed, receipt=started, last_progress=last, deadline=raw.deadline
    ):
        yield f"Locus {locus}: {problem}"
    samples = samples[(samples["locus"] >= 0) & (samples["locus"] < len(totals))]
    owner, first = samples["locus"], samples["number"] == 0
    ready = np.where(first, started[owner], samples["t_ready"])
    for at, problem in _in_order(
        raw,
        np.ones(len(samples), bool),
        receipt=started[owner],
        t_ready=ready,
        t_begin=samples["t_begin"],
        t_complete=samples["t_complete"],
        last_progress=last[owner],
    ):
        yield f"Locus {owner[at]}, transition {samples['number'][at]}: {problem}"
    least = np.zeros(len(totals), np.int64)
    np.maximum.at(least, owner[~first], (samples["t_complete"] - ready)[~first])
    most = np.where(progressed, last - started, 0)
    for locus in _first(schedule.closed & ((gap < least) | (gap > most))):
        expected = f"{least[locus]:,} to {most[locus]:,} ns"
        yield f"Locus {locus}: expected a largest_gap of {expected}, got {gap[locus]:,}"


def _inflight(schedule: Schedule, raw: RawRun, handed: Ints) -> Iterator[str]:
    totals, entities = raw.result.totals, raw.result.entities
    count, entity = totals["inflight"], totals["inflight_entity"]
    for locus in _first((count < 0) | (count > 1)):
        yield f"Locus {locus}: expected at most 1 in flight, got {count[locus]}"
    flying = count != 0
    for locus, problem in _in_order(
        raw,
        flying,
        receipt=_next_handed(schedule, handed, np.where(schedule.closed, 0, raw.result.served)),
        inflight_begin=totals["inflight_begin"],
        deadline=raw.deadline,
    ):
        yield f"Locus {locus}, in flight: {problem}"
    for locus in _first(flying & (totals["inflight_complete"] <= raw.deadline)):
        early = raw.deadline - int(totals["inflight_complete"][locus])
        yield f"Locus {locus}: called in flight, but completed {early:,} ns before the deadline"
    for locus in _first(flying & ((entity < 0) | (entity >= entities))):
        yield f"Locus {locus}: in flight on entity {entity[locus]}, of only {entities}"
    ids, counts = np.unique(entity[flying], return_counts=True)
    for at in _first(counts > 1):
        yield f"entity {ids[at]}: expected at most 1 in flight, got {counts[at]}"


def _impossible_counts(schedule: Schedule, raw: RawRun) -> Iterator[str]:
    """Checked first, so that an absurd count is never replayed."""
    totals, released = raw.result.totals, schedule.loci["intents"]
    fastest = (schedule.window or 0) // FASTEST_TRANSITION
    most = np.where(schedule.closed, fastest, released)
    counts = {column: totals[column] for column in RESOLUTIONS} | {"served": raw.result.served}
    for name, count in counts.items():
        for locus in _first((count < 0) | (count > most)):
            yield f"Locus {locus}: expected {name} to be 0 to {most[locus]:,}, got {count[locus]:,}"
    if (closed := counts["served"][schedule.closed].sum()) > fastest * len(raw.carriers):
        yield f"{closed:,} closed-loop transitions cannot fit in the window"


def replayed(schedule: Schedule, raw: RawRun) -> Iterator[str]:
    if impossible := list(_impossible_counts(schedule, raw)):
        yield f"cannot be replayed: {impossible[0]}"
        return
    totals, served, reported = raw.result.totals, raw.result.served, raw.result.samples["outcome"]
    model, outcomes = replay(schedule, served)
    for number in _first((reported != outcomes) & (reported != 0) & (outcomes != 0)):
        expected = f"outcome {outcomes[number]} ({Outcome(outcomes[number]).name.lower()})"
        yield f"{_intent(schedule, number)}: expected {expected}, got {reported[number]}"
    columns = (*COUNT_COLUMNS, *STATE_COLUMNS)
    wrong = np.flatnonzero(np.any([model[column] != totals[column] for column in columns], axis=0))
    if not len(wrong):
        return
    # The shortest history that went wrong is the nearest to the cause.
    locus = int(wrong[served[wrong].argmin()])
    where = f"Locus {locus}, after {served[locus]:,} intents"
    if served[locus] and not schedule.closed[locus]:
        last = schedule.by_locus[schedule.first[locus] + served[locus] - 1]
        where = f"after {_intent(schedule, last)}"
    for column in columns:
        if (expected := model[column][locus]) != (actual := totals[column][locus]):
            form = "#010x" if column == "digest" or column.startswith("word") else ","
            yield f"{where}: expected {column} {expected:{form}}, got {actual:{form}}"


def conservation(schedule: Schedule, raw: RawRun) -> Iterator[str]:
    if impossible := list(_impossible_counts(schedule, raw)):
        yield impossible[0]
        return
    result, is_open = raw.result, ~schedule.closed
    totals, served, released = result.totals, result.served, schedule.loci["intents"]
    inflight, unserved = totals["inflight"], totals["unserved"]
    for locus in _first(is_open & ((served + inflight + unserved != released) | (unserved < 0))):
        yield (
            f"Locus {locus}: {released[locus]} intents were released, but the row accounts for "
            f"{served[locus]} served + {inflight[locus]} in flight + {unserved[locus]} unserved"
        )
    outcome, order = result.samples["outcome"], schedule.by_locus
    due = schedule.leading(np.where(is_open, served, 0))
    for at in _first(due != (outcome[order] != Outcome.UNRESOLVED)):
        problem = "was served, but has no sample" if due[at] else "has a sample, but was not served"
        yield f"{_intent(schedule, order[at])} {problem}"
    for column, kind in RESOLUTIONS.items():
        sampled = np.bincount(schedule.intents["locus"][outcome == kind], minlength=len(totals))
        for locus in _first(is_open & (sampled != totals[column])):
            yield f"Locus {locus}: {totals[column][locus]} {column}, but {sampled[locus]} samples"
    yield from _closed_samples(schedule, raw)


def _closed_samples(schedule: Schedule, raw: RawRun) -> Iterator[str]:
    result, every = raw.result, schedule.sample_every
    if result.samples_dropped:
        yield f"the sample buffer was full: {result.samples_dropped:,} were dropped"
    due = np.where(schedule.closed, -(-result.totals["admitted"] // every), 0)
    owner, number = result.closed_samples["locus"], result.closed_samples["number"]
    if len(owner) != due.sum():
        yield f"expected {due.sum():,} closed-loop samples (one in {every}), got {len(owner):,}"
        return
    order = np.lexsort((number, owner))
    owners = np.repeat(np.arange(len(due)), due)
    numbers = (np.arange(len(owners)) - (np.cumsum(due) - due)[owners]) * every
    for at in _first((owner[order] != owners) | (number[order] != numbers)):
        yield f"Locus {owners[at]}: expected a sample of transition {numbers[at]}, and found none"

"""Seeded schedules from workloads."""

from hashlib import sha256

import numpy as np

from .schedule import Schedule
from .tables import INTENT, STEP, Ints, Table, table
from .transition import MASK, RESIDENCIES
from .units import SECOND
from .workload import SCRIPT_LENGTH, ClosedGroup, OpenGroup, Workload

#: LONG arguments come from a pool this small, so the replay does each one's work once.
LONG_POOL = 16


def seeded(*keys: object) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(sha256(repr(keys).encode()).digest()))


def generate(workload: Workload, window: int, carriers: int, seed: int, block: int = 0) -> Schedule:
    """Closed Loci are numbered first. Take `.until(B)` of the 2B schedule for its pair."""
    rng = seeded(seed, workload.name, block)
    scripts, first = [], 0
    for closed in workload.closed:
        scripts.append((range(first, first + closed.loci), _script(closed, rng)))
        first += closed.loci
    instants = [np.zeros(first, np.int64)]
    parts = [table(INTENT, first, locus=np.arange(first), rounds=1)]
    for group in workload.open:
        instants.append(_arrivals(group, group.burst_every or workload.tick, window, carriers, rng))
        parts.append(_intents(group, len(instants[-1]), first, rng))
        first += group.loci
    at, intents = np.concatenate(instants), np.concatenate(parts)
    order = np.argsort(at, kind="stable")
    return Schedule.assemble(
        first, at[order], intents.take(order), scripts, workload.sample_every, window
    )


def _script(group: ClosedGroup, rng: np.random.Generator) -> Table:
    long = rng.permutation(SCRIPT_LENGTH) < round(group.long * SCRIPT_LENGTH)
    return table(
        STEP,
        SCRIPT_LENGTH,
        arg=np.where(long, np.cumsum(long) % LONG_POOL, rng.integers(MASK, size=SCRIPT_LENGTH)),
        rounds=np.where(long, group.long_rounds, 1),
        move=rng.permutation(SCRIPT_LENGTH) < round(group.moves * SCRIPT_LENGTH),
    )


def _arrivals(
    group: OpenGroup, period: int, window: int, carriers: int, rng: np.random.Generator
) -> Ints:
    instants = np.arange(0, window, period, dtype=np.int64)
    mean = group.rate * carriers * period / SECOND
    if group.arrivals == "poisson":
        return np.repeat(instants, rng.poisson(mean, len(instants)))
    due = np.ceil(np.round(mean * np.arange(len(instants) + 1), 6)).astype(np.int64)
    return np.repeat(instants, np.diff(due))


def _intents(group: OpenGroup, count: int, first: int, rng: np.random.Generator) -> Table:
    popularity = np.arange(1.0, group.loci + 1) ** -group.skew
    locus = rng.choice(group.loci, count, p=popularity / popularity.sum())
    long = rng.random(count) < group.long
    move = rng.random(count) < group.moves
    fate = rng.random(count)
    not_possessed = fate < group.not_possessed
    stale = ~not_possessed & (fate < group.not_possessed + group.stale_generation)

    # An intent's right handle follows from the admitted moves of its Locus before it.
    order = np.argsort(locus, kind="stable")
    moved = (move & ~not_possessed & ~stale)[order]
    before: Ints = np.cumsum(moved) - moved
    generation = np.empty(count, np.int64)
    generation[order] = before - before[np.searchsorted(locus[order], locus[order])]
    return table(
        INTENT,
        count,
        locus=first + locus,
        holder=(generation + not_possessed) % RESIDENCIES,
        generation=(generation - stale) & MASK,
        arg=rng.integers(np.where(long, LONG_POOL, MASK)),
        rounds=np.where(long, group.long_rounds, 1),
        move=move,
    )

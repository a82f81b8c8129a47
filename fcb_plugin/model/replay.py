"""The model's state after a known number of intents, vectorised along time.

Every update in the transition is a sum, and no summand depends on the words. So `work` is needed
once per distinct intent, and a running sum does the rest.
"""

from functools import lru_cache
from math import lcm

import numpy as np
from numpy.typing import NDArray

from . import transition
from .schedule import Schedule
from .tables import TOTALS, WORD_COLUMNS, Ints, Table, table
from .transition import INCREMENT, MASK, MULTIPLIER, RESIDENCIES, RESOLUTIONS, WORDS, Outcome

Words = NDArray[np.uint32]

# A closed loop is replayed in chunks that stay inside a 512 KB cache.
_CHUNK = 28_000
# A running sum down this many rows is that many whole-row additions, which SIMD does well.
_DEPTH = 8
# For this few arguments, numpy's overhead on each round costs more than plain integers do.
_FEW = 8
_SHIFT, _MULTIPLIER, _INCREMENT = (np.array(n, np.uint32) for n in (16, MULTIPLIER, INCREMENT))


def replay(schedule: Schedule, served: Ints) -> tuple[Table, Ints]:
    """Each Locus's state and counts after its first `served` intents, and each intent's outcome."""
    loci = len(schedule.loci)
    totals = table(TOTALS, loci)
    words = _mix(np.arange(1, WORDS * loci + 1, dtype=np.uint32)).reshape(loci, WORDS)
    outcomes = _replay_open(schedule, np.where(schedule.closed, 0, served), words, totals)
    starts = schedule.loci["script_start"]
    for start in np.unique(starts[schedule.closed]):
        members = np.flatnonzero(schedule.closed & (starts == start))
        _replay_closed(schedule.script(members[0]), members, served, words, totals)
    totals["generation"] = totals["moves"] & MASK
    totals["residency"] = totals["moves"] % RESIDENCIES
    totals["transition"] = totals["admitted"] & MASK
    totals["digest"] &= MASK
    for column, values in zip(WORD_COLUMNS, words.T, strict=True):
        totals[column] = values
    return totals, outcomes


def _mix(x: Words, scratch: Words | None = None) -> Words:
    """In place."""
    x ^= np.right_shift(x, _SHIFT, scratch)
    x *= _MULTIPLIER
    x ^= np.right_shift(x, _SHIFT, scratch)
    return x


def _iterate(args: Words, rounds: int) -> Words:
    scratch = np.empty_like(args)
    for _ in range(rounds):
        args += _INCREMENT
        _mix(args, scratch)
    return args


@lru_cache(maxsize=128)
def _long_work(pool: bytes, rounds: int) -> Words:
    """Cached, because every run of a workload draws its LONG arguments from one small pool."""
    args = np.frombuffer(pool, np.uint32)
    if len(args) <= _FEW:
        return np.array([transition.work(arg, rounds) for arg in args.tolist()], np.uint32)
    return _iterate(args.copy(), rounds)


def _work(args: Ints, rounds: Ints) -> Words:
    done = _iterate(args.astype(np.uint32), 1)
    for count in np.unique(rounds[rounds != 1]).tolist():
        chosen = rounds == count
        pool, which = np.unique(args[chosen].astype(np.uint32), return_inverse=True)
        done[chosen] = _long_work(pool.tobytes(), count)[which]
    return done


def _admitted_moves(intents: Table) -> Ints:
    """The one sequential part: a move counts only if it names the generation so far."""
    moved = np.zeros(len(intents), np.int64)
    moves = np.flatnonzero(intents["move"])
    generations: dict[int, int] = {}
    for index, (locus, holder, generation, *_) in zip(moves, intents[moves].tolist(), strict=True):
        if generation == generations.get(locus, 0) and holder == generation % RESIDENCIES:
            generations[locus] = generation + 1
            moved[index] = 1
    return moved


def _restarting(values: Ints, lengths: Ints) -> Ints:
    """The sum of the values before each one, starting again at each group."""
    before: Ints = np.concatenate([[0], np.cumsum(values)])
    at_start: Ints = np.repeat(before[np.cumsum(lengths) - lengths], lengths)
    return before[:-1] - at_start


def _replay_open(schedule: Schedule, served: Ints, words: Words, totals: Table) -> Ints:
    numbers = schedule.by_locus[schedule.leading(served)]
    intents = schedule.intents.take(numbers)
    moved = _admitted_moves(intents)
    generation = _restarting(moved, served)
    outcome = np.full(len(intents), Outcome.ADMITTED, np.int64)
    outcome[intents["generation"] != generation] = Outcome.STALE_GENERATION
    outcome[intents["holder"] != generation % RESIDENCIES] = Outcome.NOT_POSSESSED
    locus = np.ascontiguousarray(intents["locus"])
    for column, kind in RESOLUTIONS.items():
        totals[column] = np.bincount(locus[outcome == kind], minlength=len(totals))
    totals["moves"] = np.bincount(locus[moved == 1], minlength=len(totals))

    # Lay each Locus's transitions out in rows of eight, so that a column is one word's history.
    admitted = outcome == Outcome.ADMITTED
    count = totals["admitted"]
    rank = _restarting(np.ones(count.sum(), np.int64), count)
    heights = -(-count // WORDS)
    top = np.cumsum(heights) - heights
    place = np.repeat(top * WORDS, count) + rank
    sums = np.zeros((heights.sum() + 1, WORDS), np.uint32)
    work = _work(intents["arg"][admitted], intents["rounds"][admitted])
    sums[1:].reshape(-1)[place] = work ^ rank.astype(np.uint32)
    np.cumsum(sums, axis=0, out=sums)
    words -= sums[top]
    written = (sums[1:] + np.repeat(words, heights, axis=0)).reshape(-1)[place]
    words += sums[top + heights]
    folded = np.cumsum(_mix(written + generation[admitted].astype(np.uint32)), dtype=np.int64)
    totals["digest"] = np.diff(np.concatenate([[0], folded])[np.cumsum(count)], prepend=0)

    outcomes = np.zeros(len(schedule.intents), np.int64)
    outcomes[numbers] = outcome
    return outcomes


def _replay_closed(script: Table, members: Ints, served: Ints, words: Words, totals: Table) -> None:
    """Loci that share a script share its running sums, and differ only in their first words."""
    period = lcm(WORDS * _DEPTH, len(script))
    size = period * max(1, _CHUNK // period)
    # index[d, w, c] is the transition that writes word w for the (c * _DEPTH + d)th time.
    index = np.arange(size, dtype=np.uint32).reshape(-1, _DEPTH, WORDS).transpose(1, 2, 0).copy()
    line = index % len(script)
    counts = served[members]
    # A step that no Locus completed may be far too long to work out.
    reached = np.arange(len(script)) < counts.max()
    work = _work(script["arg"], np.where(reached, script["rounds"], 1))[line]
    moves = np.concatenate([[0], np.cumsum(np.resize(script["move"], size))])
    generation = moves[index].astype(np.uint32)
    sums, value, scratch = (np.empty_like(index) for _ in range(3))
    carry = np.zeros(WORDS, np.uint32)

    totals["admitted"][members] = counts
    totals["moves"][members] = counts // size * moves[-1] + moves[counts % size]
    running = [(n, count) for n, count in zip(members, counts.tolist(), strict=True) if count]
    digests = totals["digest"]
    for base in range(0, counts.max(), size):
        np.add(index, base & MASK, out=sums)
        sums ^= work
        for depth in range(1, _DEPTH):
            sums[depth] += sums[depth - 1]
        above = np.cumsum(sums[-1], axis=1, dtype=np.uint32)
        above -= sums[-1]
        above += carry[:, None]
        sums += above
        earlier_moves = np.uint32(base // size * int(moves[-1]) & MASK)
        for locus, count in running:
            left = count - base
            if left > size:
                np.add(sums, generation, out=value)
                value += (words[locus] + earlier_moves)[:, None]
                digests[locus] += _mix(value, scratch).sum(dtype=np.uint32)
                continue
            width = -(-left // (WORDS * _DEPTH))
            history, generations = (
                part[:, :, :width].transpose(2, 0, 1).reshape(-1)[:left]
                for part in (sums, generation)
            )
            last = history + generations + np.resize(words[locus] + earlier_moves, left)
            digests[locus] += _mix(last).sum(dtype=np.uint32)
            words[locus] += np.roll(np.concatenate([carry, history])[-WORDS:], left)
        running = [(locus, count) for locus, count in running if count > base + size]
        carry = sums[-1, :, -1].copy()

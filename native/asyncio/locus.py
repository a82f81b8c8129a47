"""The transition and the boundary law. These are the same whatever schedules them."""

from time import monotonic_ns
from typing import NamedTuple

from wire import Run

MASK = 0xFFFF_FFFF
LATE, INFLIGHT, ADMITTED, NOT_POSSESSED, STALE_GENERATION = -2, -1, 1, 2, 3


class State(NamedTuple):
    generation: int
    residency: int
    transition: int
    digest: int
    words: list[int]


def mix(x: int) -> int:
    x = (x ^ x >> 16) * 0x045D_9F3B & MASK
    return x ^ x >> 16


def apply(s: State, holder: int, generation: int, step: tuple[int, ...]) -> tuple[int, State]:
    if holder != s.residency:
        return NOT_POSSESSED, s
    if generation != s.generation:
        return STALE_GENERATION, s
    w, rounds, move = step
    for _ in range(rounds):
        w = mix(w + 0x9E37_79B9 & MASK)
    words = s.words.copy()
    slot = s.transition % 8
    words[slot] = words[slot] + (w ^ s.transition) & MASK
    digest = s.digest + mix(words[slot] + generation & MASK) & MASK
    handle = generation + move & MASK, (holder + move) % 4
    return ADMITTED, State(*handle, s.transition + 1 & MASK, digest, words)


class Locus:
    def __init__(self, run: Run, number: int) -> None:
        self.run, self.number, self.script = run, number, run.script(number)
        self.state = State(0, 0, 0, 0, [mix(8 * number + j + 1) for j in range(8)])
        self.resolved = dict.fromkeys((ADMITTED, NOT_POSSESSED, STALE_GENERATION), 0)
        self.moves = self.unserved = self.largest_gap = self.last_progress = 0
        self.inflight = (0, 0, 0, 0)

    def attempt(self, holder: int, generation: int, step: tuple[int, ...]) -> tuple[int, int, int]:
        """The clock never goes back, so after the deadline every later intent is late too."""
        begin = monotonic_ns()
        if begin > self.run.deadline:
            return LATE, 0, 0
        outcome, state = apply(self.state, holder, generation, step)
        complete = monotonic_ns()
        if complete > self.run.deadline:
            self.inflight = (self.inflight[0] + 1, self.number, begin, complete)
            return INFLIGHT, 0, 0
        self.resolved[outcome] += 1
        if outcome == ADMITTED:
            self.state = state
            self.moves += step[2]
        return outcome, begin, complete

    def serve(self, number: int) -> None:
        """One open-loop intent."""
        intent = self.run.intents[number]
        sample = self.attempt(intent[1], intent[2], intent[3:])
        if sample[0] == LATE:
            self.unserved += 1
        elif sample[0] != INFLIGHT:
            self.run.keep_sample(number, sample)

    def cycle(self) -> bool:
        """One closed-loop transition. False once the deadline has stopped the Locus."""
        done = self.resolved[ADMITTED]
        step = self.script[done % len(self.script)]
        outcome, begin, complete = self.attempt(self.state.residency, self.state.generation, step)
        if outcome != ADMITTED:
            return False
        ready, self.last_progress = self.last_progress, complete
        if ready:
            self.largest_gap = max(self.largest_gap, complete - ready)
        if done % self.run.sample_every == 0:
            self.run.keep_closed_sample((self.number, done, ready, begin, complete))
        return True

    def totals(self) -> list[int]:
        """The Locus's row of the result."""
        counts = [*self.resolved.values(), self.moves, self.unserved]
        progress = [self.largest_gap, self.last_progress]
        return [*self.state[:4], *self.state.words, *counts, *progress, *self.inflight]

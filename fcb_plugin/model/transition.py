"""The class-S transition, as plainly as it can be written. Everything else is held to this."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

MASK = 0xFFFF_FFFF
MULTIPLIER = 0x045D_9F3B
INCREMENT = 0x9E37_79B9
WORDS = 8
RESIDENCIES = 4


class Outcome(IntEnum):
    UNRESOLVED = 0
    ADMITTED = 1
    NOT_POSSESSED = 2
    STALE_GENERATION = 3


#: Each resolution under the name of the column that counts it.
RESOLUTIONS = {outcome.name.lower(): outcome for outcome in Outcome if outcome}


class Intent(NamedTuple):
    """A request for one transition. SHORT work is one round; LONG is more."""

    holder: int = 0
    generation: int = 0
    arg: int = 0
    rounds: int = 1
    move: int = 0


class Step(NamedTuple):
    """One line of a closed loop's script. The Locus supplies its own current handle."""

    arg: int = 0
    rounds: int = 1
    move: int = 0


@dataclass(frozen=True)
class State:
    words: tuple[int, ...]
    generation: int = 0
    residency: int = 0
    transition: int = 0
    digest: int = 0


def mix(x: int) -> int:
    x &= MASK
    x ^= x >> 16
    x = x * MULTIPLIER & MASK
    return x ^ x >> 16


def work(arg: int, rounds: int) -> int:
    for _ in range(rounds):
        arg = mix(arg + INCREMENT)
    return arg


def start(locus: int) -> State:
    return State(tuple(mix(WORDS * locus + j + 1) for j in range(WORDS)))


def step(state: State, intent: Intent) -> tuple[Outcome, State]:
    if intent.holder != state.residency:
        return Outcome.NOT_POSSESSED, state
    if intent.generation != state.generation:
        return Outcome.STALE_GENERATION, state
    words = list(state.words)
    slot = state.transition % WORDS
    words[slot] = words[slot] + (work(intent.arg, intent.rounds) ^ state.transition) & MASK
    return Outcome.ADMITTED, replace(
        state,
        words=tuple(words),
        digest=state.digest + mix(words[slot] + state.generation) & MASK,
        transition=state.transition + 1 & MASK,
        generation=state.generation + intent.move & MASK,
        residency=(state.residency + intent.move) % RESIDENCIES,
    )

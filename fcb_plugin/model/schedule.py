"""The demand of one run: which Locus is asked for what, and when."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .tables import INTENT, LOCUS, STEP, TICK, Ints, Mask, Table, table
from .transition import MASK, Intent, Step

#: No real row completes a transition faster, since each takes two clock reads.
FASTEST_TRANSITION = 10
DEFAULT_SAMPLE_EVERY = 1009


def _within(values: Ints, low: int, high: int) -> bool:
    return bool(values.min(initial=low) >= low and values.max(initial=high) <= high)


@dataclass(frozen=True, eq=False)
class Schedule:
    """Times are nanoseconds after t0. A `window` of None makes a drained run."""

    loci: Table
    ticks: Table
    intents: Table
    steps: Table
    sample_every: int
    window: int | None

    def __post_init__(self) -> None:
        """Schedules also come from users' tests and from receipts, so nothing is assumed."""
        tables = (self.loci, self.ticks, self.intents, self.steps)
        if tuple(part.dtype for part in tables) != (LOCUS, TICK, INTENT, STEP):
            raise ValueError("a table of the schedule has the wrong columns")
        locus, ends = self.intents["locus"], np.append(0, self.ticks["end"])
        start, length = self.loci["script_start"], self.loci["script_length"]
        if not _within(locus, 0, len(self.loci) - 1):
            raise ValueError("an intent is for a Locus that does not exist")
        counts = np.bincount(locus, minlength=len(self.loci))
        rules = {
            "sample_every and the window are positive": min(self.sample_every, self.window or 1)
            > 0,
            "ticks rise from t0": (np.diff(self.ticks["at"], prepend=-1) > 0).all(),
            "ticks cover the intents": (np.diff(ends) > 0).all() and ends[-1] == len(locus),
            "Loci count their intents": np.array_equal(counts, self.loci["intents"]),
            "scripts lie among the steps": _within(
                np.concatenate([start, length, start + length]), 0, len(self.steps)
            ),
            "a closed Locus has its start event and no other": (counts[self.closed] == 1).all(),
            "a closed loop has a window": self.window is not None or not self.closed.any(),
            "arg and rounds fit in 32 bits, rounds is 1 or more, and move is 0 or 1": all(
                _within(part[column], low, high)
                for part in (self.intents, self.steps)
                for column, low, high in (("arg", 0, MASK), ("rounds", 1, MASK), ("move", 0, 1))
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError(f"in a schedule, {broken[0]}")

    @classmethod
    def assemble(
        cls,
        loci: int,
        at: Ints,
        intents: Table,
        scripts: Sequence[tuple[range, Table]],
        sample_every: int,
        window: int | None,
    ) -> Self:
        """From intents in release order, each one's nominal instant, and the closed ranges."""
        rows = table(LOCUS, loci, intents=np.bincount(intents["locus"], minlength=loci))
        start = 0
        for members, script in scripts:
            rows["script_start"][members.start : members.stop] = start
            rows["script_length"][members.start : members.stop] = len(script)
            start += len(script)
        instants, counts = np.unique(at, return_counts=True)
        ticks = table(TICK, len(instants), at=instants, end=np.cumsum(counts))
        steps = np.concatenate([table(STEP, 0), *(script for _, script in scripts)])
        return cls(rows, ticks, intents, steps, sample_every, window)

    @classmethod
    def of(
        cls,
        demand: Iterable[tuple[int, int, Intent]] = (),
        *,
        closed: Mapping[int, Sequence[Step]] | None = None,
        start_at: int = 0,
        sample_every: int = DEFAULT_SAMPLE_EVERY,
        window: int | None = None,
    ) -> Self:
        """From `(instant, Locus, intent)` triples, and a script for each closed Locus."""
        closed = closed or {}
        starts = [(start_at, locus, Intent()) for locus in closed]
        events = sorted([*starts, *demand], key=lambda event: event[0])
        at = np.array([instant for instant, _, _ in events], np.int64)
        intents = np.array([(locus, *intent) for _, locus, intent in events], INTENT)
        scripts = [(range(n, n + 1), np.array(list(s), STEP)) for n, s in closed.items()]
        loci = int(intents["locus"].max(initial=0)) + 1
        return cls.assemble(loci, at, intents, scripts, sample_every, window)

    def until(self, window: int) -> Self:
        """The prefix that a shorter window releases."""
        ticks = self.ticks[self.ticks["at"] < window]
        intents = self.intents[: ticks["end"].max(initial=0)]
        loci = self.loci.copy()
        loci["intents"] = np.bincount(intents["locus"], minlength=len(loci))
        return type(self)(loci, ticks, intents, self.steps, self.sample_every, window)

    def sample_capacity(self, carriers: int) -> int:
        """More closed-loop samples than any real row can produce."""
        closed = int(self.closed.sum())
        most = min(carriers, closed) * (self.window or 0) // FASTEST_TRANSITION
        return most // self.sample_every + closed

    def script(self, locus: int) -> Table:
        start, length, _ = self.loci[locus].tolist()
        return self.steps[start : start + length]

    def per_intent(self, per_tick: np.ndarray[Any, Any]) -> Ints:
        """Spread a value for each tick over that tick's intents."""
        return np.repeat(per_tick, np.diff(self.ticks["end"], prepend=0))

    def tick_of(self, intents: Ints) -> Ints:
        return np.searchsorted(self.ticks["end"], intents, side="right")

    @cached_property
    def closed(self) -> Mask:
        return self.loci["script_length"].astype(np.bool_)

    @cached_property
    def by_locus(self) -> Ints:
        """Intent numbers, grouped by Locus, each group in release order."""
        narrow = self.intents["locus"].astype(np.min_scalar_type(len(self.loci)))
        return np.argsort(narrow, kind="stable")

    @cached_property
    def first(self) -> Ints:
        """Where each Locus's group starts in `by_locus`."""
        counts: Ints = self.loci["intents"]
        return np.cumsum(counts) - counts

    def leading(self, counts: Ints) -> Mask:
        """Marks, along `by_locus`, the first `counts[locus]` intents of each Locus."""
        return np.arange(len(self.intents)) < np.repeat(self.first + counts, self.loci["intents"])

"""The schedule reader and the result writer."""

import gc
import os
import struct
from array import array
from collections.abc import Iterable
from pathlib import Path

VERSION = 1
PING, ARM, TICK, END = 1, 2, 3, 4
MESSAGE = struct.Struct("<3q")


class Run:
    def __init__(self) -> None:
        with Path(os.environ["FCB_SCHEDULE"]).open("rb") as file:

            def table(rows: int, columns: int) -> list[tuple[int, ...]]:
                return list(struct.iter_unpack(f"<{columns}q", file.read(8 * rows * columns)))

            _, version, loci, ticks, intents, steps, every, capacity = table(1, 8)[0]
            if version != VERSION:
                raise SystemExit(f"the schedule has version {version}, not {VERSION}")
            self.loci = table(loci, 3)
            self.tick_ends = [end for (end,) in table(ticks, 1)]
            self.intents = table(intents, 6)
            self.steps = table(steps, 3)
        # The schedule is the harness's data: the collector need not walk it during the window.
        gc.freeze()
        self.sample_every, self.capacity = every, capacity
        self.t0 = self.deadline = self.dropped = 0
        self.received = array("q", bytes(8 * ticks))
        self.samples = bytearray(24 * intents)
        self.closed_samples = array("q")

    def script(self, locus: int) -> list[tuple[int, ...]]:
        start, length, _ = self.loci[locus]
        return self.steps[start : start + length]

    def keep_sample(self, number: int, sample: tuple[int, int, int]) -> None:
        struct.pack_into("<3q", self.samples, 24 * number, *sample)

    def keep_closed_sample(self, sample: tuple[int, ...]) -> None:
        if len(self.closed_samples) < 5 * self.capacity:
            self.closed_samples.extend(sample)
        else:
            self.dropped += 1

    def write_result(self, entities: int, totals: Iterable[list[int]]) -> None:
        header = [VERSION, entities, len(self.closed_samples) // 5, self.dropped]
        with Path(os.environ["FCB_RESULT"]).open("wb") as file:
            file.write(b"FCBRESLT")
            file.writelines(array("q", words) for words in (header, *totals))
            file.writelines((self.received, self.samples, self.closed_samples))

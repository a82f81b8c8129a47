"""One asyncio task per Locus, fed through a queue. This file is the scheduler under test."""

import asyncio
import sys
from time import monotonic_ns

from locus import Locus
from wire import ARM, END, MESSAGE, PING, TICK, VERSION, Run

Inbox = asyncio.Queue[int | None]


async def entity(locus: Locus, inbox: Inbox) -> None:
    """Offers to yield between transitions, never inside one."""
    while (number := await inbox.get()) is not None:
        if locus.script:
            while locus.cycle():
                await asyncio.sleep(0)
        else:
            locus.serve(number)
            if not inbox.empty():
                await asyncio.sleep(0)


async def main() -> None:
    run = Run()
    loci = [Locus(run, number) for number in range(len(run.loci))]
    inboxes = [Inbox() for _ in loci]
    entities = asyncio.gather(*map(entity, loci, inboxes))
    reader = asyncio.StreamReader()
    loop = asyncio.get_running_loop()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    print("READY", VERSION, flush=True)

    released = 0
    while True:
        try:
            kind, a, b = MESSAGE.unpack(await reader.readexactly(MESSAGE.size))
        except asyncio.IncompleteReadError:
            return
        if kind == PING:
            print("CLOCK", monotonic_ns(), flush=True)
        elif kind == ARM:
            run.t0, run.deadline = a, b
        elif kind == TICK:
            run.received[a] = monotonic_ns()
            for number in range(released, run.tick_ends[a]):
                inboxes[run.intents[number][0]].put_nowait(number)
            released = run.tick_ends[a]
        elif kind == END:
            for inbox in inboxes:
                inbox.put_nowait(None)
            await entities
            run.write_result(len(loci), (locus.totals() for locus in loci))
            print("DONE", flush=True)


if __name__ == "__main__":
    asyncio.run(main())

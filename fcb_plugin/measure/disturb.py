"""Things that a control does to a run on purpose. Each is recorded in the run's `edges`."""

import os
import signal
import time
from collections.abc import Callable
from typing import NamedTuple

from ..errors import HostError
from ..process.tree import Tree


class Disturbance(NamedTuple):
    name: str
    #: Nanoseconds after t0.
    at: int
    act: Callable[[Tree], None]


def freeze(at: int) -> Disturbance:
    """Stops the row. Every thread has stopped by the edge's `after`."""

    def act(tree: Tree) -> None:
        for pid in tree.pids:
            os.kill(pid, signal.SIGSTOP)
        until = time.monotonic() + 10
        while not tree.stopped():
            if time.monotonic() > until:
                raise HostError("the row did not stop within 10 s of SIGSTOP; try a quieter host")
            time.sleep(0.0002)

    return Disturbance("freeze", at, act)


def thaw(at: int) -> Disturbance:
    """Lets a frozen row go on. Nothing has run before the edge's `before`."""

    def act(tree: Tree) -> None:
        for pid in tree.pids:
            os.kill(pid, signal.SIGCONT)

    return Disturbance("thaw", at, act)


def stall(at: int, length: int) -> Disturbance:
    """Holds up the source, and with it any tick or counter edge that falls due."""
    return Disturbance("stall", at, lambda _: time.sleep(length / 1e9))

"""The source: does each thing at its instant, and stamps the clock before and after."""

import gc
import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic_ns, sleep

import numpy as np

from ..model.tables import Ints
from ..model.units import US

#: A sleep can overrun by about this much, so the source wakes early and spins for the rest.
SPIN = 500 * US
PRIORITY = 50

Job = tuple[int, Callable[[], object]]


@contextmanager
def pinned(cpu: int) -> Iterator[None]:
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [cpu])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def undisturbed(cpu: int) -> Iterator[bool]:
    """Pins this thread and holds the collector off. Yields whether it got a real-time policy."""
    with pinned(cpu), ExitStack() as undo:
        if gc.isenabled():
            gc.disable()
            undo.callback(gc.enable)
        realtime = False
        before = os.sched_getscheduler(0), os.sched_getparam(0)
        with suppress(PermissionError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
            undo.callback(os.sched_setscheduler, 0, *before)
            realtime = True
        yield realtime


def perform(jobs: Iterable[Job], spin: int) -> Ints:
    """Runs jobs that come in time order. Returns a (before, after) pair for each."""
    stamps = array("q")
    previous = 0
    for due, act in jobs:
        # The kernel throttles a real-time thread that never sleeps, so short ticks spin for less.
        wake = due - min(spin, (due - previous) // 2)
        previous = due
        if (before := monotonic_ns()) < wake:
            sleep((wake - before) / 1e9)
        while before < due:
            before = monotonic_ns()
        act()
        after = monotonic_ns()
        stamps.append(before)
        stamps.append(after)
    return np.array(stamps, np.int64).reshape(-1, 2)

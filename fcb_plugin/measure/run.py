"""One run: start the row, arm the window, be its source, and collect what it wrote."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from heapq import merge
from operator import itemgetter
from pathlib import Path
from time import monotonic_ns

import numpy as np

from ..errors import HostError, ProtocolError, RowFaultError
from ..host import lock
from ..model.provenance import Placement
from ..model.run import Edge, RawRun, Result
from ..model.schedule import Schedule
from ..model.tables import RELEASE, Table, table
from ..model.units import MS, SECOND
from ..process.child import spawn
from ..process.tree import Tree
from ..rows import wire
from ..rows.build import Built
from . import perf, source
from .conversation import Conversation
from .counters import Meter, Timed, left_out, wanted_events
from .disturb import Disturbance

#: From arming to t0: long enough for a runtime to finish spinning after the handshake.
LEAD = 10 * MS
#: The deadline of a drained run, which is never reached.
FAR = 86_400 * SECOND
_SCRATCH_REMEDY = "free some space there, or set TMPDIR"


def measure(
    row: Built,
    schedule: Schedule,
    placement: Placement,
    counters: str,
    disturbances: Sequence[Disturbance] = (),
) -> RawRun:
    """Raises RowFaultError if the row crashes, hangs or breaks the protocol."""
    carriers, timed = placement.carriers, schedule.window is not None
    argv, env = row.command(carriers)
    # Loading and writing take longer for a large schedule.
    timeout = row.record.manifest.timeout / SECOND + len(schedule.intents) / 50_000
    with lock.exclusive(), _scratch(schedule, len(carriers)) as (folder, schedule_sha256):
        env |= {"FCB_SCHEDULE": str(folder / "schedule"), "FCB_RESULT": str(folder / "result")}
        with (
            spawn(argv, folder, env, carriers, scratch=True) as child,
            perf.Group(child.pid, wanted_events(carriers, counters) if timed else {}) as group,
        ):
            talk = Conversation(row.name, child, timeout)
            with talk.phase("start"):
                child.release()
                talk.expect("READY")
                tree = Tree(child.warden_pid)
            with talk.phase("handshake"):
                talk.prove_clock()
                _check_confined(tree, carriers)

            meter = Meter(group, tree)
            extras: list[Timed] = [(d.at, d.name, partial(d.act, tree)) for d in disturbances]
            extras += meter.jobs(schedule.window) if schedule.window else []
            extras.sort(key=itemgetter(0))
            with talk.phase("window"), source.undisturbed(placement.source) as realtime:
                t0 = monotonic_ns() + LEAD
                deadline = t0 + (schedule.window or FAR)
                talk.send(wire.ARM, t0, deadline)
                jobs = {name: (t0 + at, act) for at, name, act in extras}
                spin = 0 if placement.shared else source.SPIN
                releases, edges = _drive(talk.input, schedule, t0, jobs, spin)

            with talk.phase("window"):
                if child.stderr_backed_up():
                    raise ProtocolError("it flooded its stderr, which nobody reads in the window")
                tree = Tree(child.warden_pid)
                _check_confined(tree, carriers)
                peak_memory = tree.peak_memory()
            with talk.phase("cleanup"):
                ended = monotonic_ns()
                talk.send(wire.END)
                talk.expect("DONE")
                cleanup = monotonic_ns() - ended
                talk.prove_clock()
                talk.part()
            with talk.phase("result"):
                result = _read_result(folder / "result", schedule, len(carriers))
            return RawRun(
                row=row.name,
                schedule_sha256=schedule_sha256,
                carriers=carriers,
                realtime_source=realtime,
                t0=t0,
                deadline=deadline,
                releases=releases,
                edges=edges,
                counters=left_out(carriers, counters) | meter.read() if timed else {},
                peak_memory=peak_memory,
                rusage_switches=child.rusage_switches,
                cleanup=cleanup,
                result=result,
            )


@contextmanager
def _scratch(schedule: Schedule, carriers: int) -> Iterator[tuple[Path, str]]:
    """A folder that holds the schedule file, and that file's hash."""
    try:
        with tempfile.TemporaryDirectory(prefix="fcb-") as name:
            data = wire.encode_schedule(schedule, carriers)
            Path(name, "schedule").write_bytes(data)
            written = sha256(data).hexdigest()
            del data
            try:
                yield Path(name), written
            except RowFaultError:
                # A row's fault is final, so it must not be blamed for the host's full disk.
                if shutil.disk_usage(name).free < 1 << 16:
                    raise HostError(f"{Path(name).parent} is full; {_SCRATCH_REMEDY}") from None
                raise
    except OSError as error:
        remedy = f"check `ulimit -n`, and {tempfile.gettempdir()}: {_SCRATCH_REMEDY}"
        raise HostError(f"cannot run a row: {error}; {remedy}") from None


def _drive(
    pipe: int, schedule: Schedule, t0: int, others: dict[str, source.Job], spin: int
) -> tuple[Table, dict[str, Edge]]:
    """Sends the ticks, with the other jobs among them. At a shared instant the tick goes last."""
    nominal = schedule.ticks["at"] + t0
    ticks = (
        (due, partial(os.write, pipe, wire.MESSAGE.pack(wire.TICK, number, 0)))
        for number, due in enumerate(map(int, nominal))
    )
    stamps = source.perform(merge(others.values(), ticks, key=itemgetter(0)), spin)
    dues = [due for due, _ in others.values()]
    places = np.searchsorted(nominal, dues) + np.arange(len(dues))
    edges = zip(others, dues, stamps[places].tolist(), strict=True)
    sent = np.delete(stamps, places, axis=0)
    releases = table(RELEASE, len(sent), release=sent[:, 0], written=sent[:, 1])
    return releases, {name: Edge(due, *pair) for name, due, pair in edges}


def _check_confined(tree: Tree, carriers: tuple[int, ...]) -> None:
    if outside := tree.allowed_cpus() - set(carriers):
        raise ProtocolError(f"it left its carriers {list(carriers)} for CPUs {sorted(outside)}")


def _read_result(path: Path, schedule: Schedule, carriers: int) -> Result:
    if not path.is_file():
        raise ProtocolError("it said DONE without writing the file that FCB_RESULT names")
    most = wire.result_size(schedule, schedule.sample_capacity(carriers))
    if (size := path.stat().st_size) > most:
        raise ProtocolError(f"the result is long: {size:,} bytes, and at most {most:,} can be due")
    return wire.decode_result(path.read_bytes(), schedule)

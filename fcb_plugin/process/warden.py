"""Runs one command, and ends it and all its descendants when the harness lets go or dies.

A process of its own, because nothing inside the harness can act after a SIGKILL. As a subreaper it
inherits every orphan, so forking or leaving the process group is no escape. It signals only its
own unreaped children, whose ids cannot have passed to another process.

usage: warden.py LIFELINE REPORT GATE CPUS SCRATCH COMMAND...
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36
IGNORED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE, signal.SIGXFSZ)


def become(command: list[str], cpus: str, gate: int) -> None:
    """Waits at the gate before exec, so that counters opened meanwhile see every thread."""
    try:
        os.setpgid(0, 0)
        if cpus:
            os.sched_setaffinity(0, map(int, cpus.split(",")))
        for number in IGNORED:
            signal.signal(number, signal.SIG_DFL)
        if os.read(gate, 1):
            os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"cannot start {command[0]}: {error.strerror}\n".encode())
    finally:
        os._exit(127)


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 (pathlib is slow to load)
        with suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def main() -> None:
    lifeline, report, gate = map(int, sys.argv[1:4])
    cpus, scratch, *command = sys.argv[4:]
    for descriptor in (lifeline, report, gate):
        os.set_inheritable(descriptor, False)
    for number in IGNORED:
        signal.signal(number, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def tell(*numbers: int) -> None:
        with suppress(BrokenPipeError):
            os.write(report, " ".join(map(str, numbers)).encode() + b"\n")

    def reap(*_: object) -> bool:
        """True while any child is alive."""
        with suppress(ChildProcessError):
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = ended
                if pid == child:
                    tell(os.waitstatus_to_exitcode(status), usage.ru_nvcsw + usage.ru_nivcsw)
            return True
        return False

    if (child := os.fork()) == 0:
        become(command, cpus, gate)
    os.closerange(0, 3)
    tell(child)
    signal.signal(signal.SIGCHLD, reap)
    reap()
    orderly = os.read(lifeline, 1)

    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    while reap():
        for pid in children():
            for kill in (os.killpg, os.kill):
                with suppress(OSError):
                    kill(pid, signal.SIGKILL)
        signal.sigtimedwait([signal.SIGCHLD], 0.1)
    if scratch and not orderly:
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main()

"""What /proc says about the live processes of a row."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil


class Tree:
    def __init__(self, warden_pid: int) -> None:
        self.pids = [p.pid for p in psutil.Process(warden_pid).children(recursive=True)]

    def threads(self) -> list[Path]:
        return [task for pid in self.pids for task in Path(f"/proc/{pid}/task").glob("[0-9]*")]

    def cpu_times(self) -> dict[int, int]:
        times = {}
        for pid in self.pids:
            try:  # noqa: SIM105 (this runs inside a counter edge, where suppress is too slow)
                # The id that clock_getcpuclockid gives.
                times[pid] = time.clock_gettime_ns(~pid << 3 | 2)
            except OSError:
                pass
        return times

    def allowed_cpus(self) -> set[int]:
        cpus: set[int] = set()
        for thread in self.threads():
            with suppress(ProcessLookupError):
                cpus |= os.sched_getaffinity(int(thread.name))
        return cpus

    def peak_memory(self) -> int | None:
        """VmHWM starts again at exec. ru_maxrss would include what was inherited at fork."""
        peaks = []
        for pid in self.pids:
            with suppress(OSError):
                peaks += re.findall(rb"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes())
        return sum(map(int, peaks)) * 1024 if peaks else None

    def stopped(self) -> bool:
        for thread in self.threads():
            with suppress(OSError):
                if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] not in b"TZ":
                    return False
        return True

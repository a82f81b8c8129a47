"""Reads the host, and changes nothing."""

import os
import platform
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ..model.provenance import Fingerprint
from ..paths import ROOT, build_cache
from .preflight import Activity, Place
from .topology import SYS, read_text

_KERNEL_THREADS = 2


def fingerprint() -> Fingerprint:
    cpuinfo = read_text(Path("/proc/cpuinfo")) or ""
    models = re.findall(r"^(?:model name|CPU implementer|CPU part)\s*: (.*)", cpuinfo, re.MULTILINE)
    family = re.findall(r"^(cpu family|model)\s*: (\d+)", cpuinfo, re.MULTILINE)
    parts = dict.fromkeys([*models, *(f"{key} {value}" for key, value in family)])
    return Fingerprint(
        cpu_model=", ".join(parts) or None,
        architecture=platform.machine(),
        online_cpus=os.sysconf("SC_NPROCESSORS_ONLN"),
        physical_cores=psutil.cpu_count(logical=False),
        memory_gib=round(psutil.virtual_memory().total / 2**30),
        kernel=platform.release(),
    )


def settings(cpu: int) -> dict[str, str | None]:
    cpus = SYS / "devices/system/cpu"
    files = {
        "governor": cpus / f"cpu{cpu}/cpufreq/scaling_governor",
        "boost": cpus / "cpufreq/boost",
        "no_turbo": cpus / "intel_pstate/no_turbo",
        "smt": cpus / "smt/control",
        "idle_driver": cpus / "cpuidle/current_driver",
        "clocksource": SYS / "devices/system/clocksource/clocksource0/current_clocksource",
        "transparent_hugepages": SYS / "kernel/mm/transparent_hugepage/enabled",
    }
    return {name: read_text(file) for name, file in files.items()}


def cpu_quota(
    membership: Path = Path("/proc/self/cgroup"), top: Path = SYS / "fs/cgroup"
) -> float | str:
    """The tightest quota on this process's control group or any above it."""
    lines = read_text(membership)
    if lines is None or not top.is_dir():
        return "unknown"
    quotas = []
    for line in lines.splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            folder = top / ("cpu" if controllers else "") / group
            first = [
                read_text(folder / f"cpu.cfs_{part}_us") or "-1" for part in ("quota", "period")
            ]
            limit, period = (read_text(folder / "cpu.max") or " ".join(first)).split()
            if limit not in ("max", "-1"):
                quotas.append(int(limit) / int(period))
    return min(quotas) if quotas else "none"


def places(receipts: Path) -> list[Place]:
    folders = [
        ("scratch", "TMPDIR", Path(tempfile.gettempdir())),
        ("build", "XDG_CACHE_HOME", build_cache()),
        ("Cargo", "CARGO_HOME", Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")),
        ("receipts", "--fcb-receipts", receipts),
    ]
    if target := os.environ.get("CARGO_TARGET_DIR"):
        folders.append(("Cargo target", "CARGO_TARGET_DIR", Path(target)))
    mounts = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    found = []
    for role, setting, given in folders:
        path = given.resolve()
        lineage = [path, *path.parents]
        system = next((mounts[folder] for folder in lineage if folder in mounts), None)
        free = shutil.disk_usage(next(folder for folder in lineage if folder.exists())).free
        in_tree = role != "receipts" and path.is_relative_to(ROOT)
        found.append(Place(role, str(path), setting, system, free, in_tree))
    return found


def _process_times() -> dict[int, tuple[str, float]]:
    times = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error), process.oneshot():
            if process.pid != os.getpid() and process.ppid() != _KERNEL_THREADS:
                times[process.pid] = process.name(), sum(process.cpu_times()[:2])
    return times


def _busy_times() -> dict[int, float]:
    stat = read_text(Path("/proc/stat")) or ""
    busy = {}
    for number, fields in re.findall(r"^cpu(\d+) (.*)", stat, re.MULTILINE):
        user, nice, system, _idle, _iowait, irq, softirq, steal = map(int, fields.split()[:8])
        busy[int(number)] = (user + nice + system + irq + softirq + steal) / os.sysconf(
            "SC_CLK_TCK"
        )
    return busy


class Watch:
    """Other processes' use of the CPUs, from now on."""

    def __init__(self) -> None:
        self._since, self._first = time.monotonic(), _process_times()

    def activity(self, idle_for: float) -> Activity:
        """Stays idle for a while, so that whatever the CPUs do meanwhile is someone else's."""
        first = _busy_times()
        time.sleep(idle_for)
        cpus = {
            cpu: (busy - first.get(cpu, busy)) / idle_for for cpu, busy in _busy_times().items()
        }
        elapsed = time.monotonic() - self._since
        processes: dict[str, float] = {}
        for pid, (name, used) in _process_times().items():
            share = (used - self._first.get(pid, (name, 0))[1]) / elapsed
            processes[name] = processes.get(name, 0) + share
        return Activity(cpus, processes)

"""A perf event group on one process and every thread that it will start, through ctypes alone."""

import ctypes
import errno
import fcntl
import os
import platform
import struct
from collections.abc import Mapping
from typing import NamedTuple, Self

from ..model.run import DOMAINS, KERNEL, Counter

HARDWARE, SOFTWARE = 0, 1

_SYSCALLS = {"x86_64": 298, "aarch64": 241, "riscv64": 241}
_DISABLED, _INHERIT, _EXCLUDE_KERNEL, _EXCLUDE_HV = 1, 2, 32, 64
_READ_TIMES_AND_GROUP = 1 | 2 | 8
_CLOEXEC = 8
_ENABLE, _DISABLE = 0x2400, 0x2401
#: perf_event_attr as far as its first published size.
_ATTRIBUTES = struct.Struct("=IIQ16xQQ16x")

_NO_EVENT = "this host has no such event; use one with a PMU, or --fcb-counters software"
_REMEDIES = {
    errno.ENOENT: _NO_EVENT,
    errno.ENODEV: _NO_EVENT,
    errno.EOPNOTSUPP: _NO_EVENT,
    errno.EACCES: "not permitted; set kernel.perf_event_paranoid to 2 (to 1 for context switches)",
    errno.EPERM: "not permitted; allow perf_event_open in the container's seccomp profile",
    errno.EMFILE: "too many open files; raise `ulimit -n`",
}

_libc = ctypes.CDLL(None, use_errno=True)


class Event(NamedTuple):
    type: int
    config: int
    domain: str


def events(pmu: int = 0) -> dict[str, Event]:
    """On a hybrid CPU, `pmu` is the type of the carriers' own PMU."""
    codes = {
        "instructions": (HARDWARE, pmu << 32 | 1),
        "cycles": (HARDWARE, pmu << 32 | 0),
        "task_clock": (SOFTWARE, 1),
        "context_switches": (SOFTWARE, 3),
    }
    return {name: Event(*code, DOMAINS[name]) for name, code in codes.items()}


def open_event(event: Event, pid: int, leader: int) -> int:
    # Excluding the kernel needs no privilege and does not filter the task clock, but it would
    # turn context switches into a false zero.
    flags = _INHERIT | (0 if event.domain == KERNEL else _EXCLUDE_KERNEL | _EXCLUDE_HV)
    flags |= _DISABLED if leader < 0 else 0
    fields = (event.type, _ATTRIBUTES.size, event.config, _READ_TIMES_AND_GROUP, flags)
    attributes = ctypes.create_string_buffer(_ATTRIBUTES.pack(*fields), _ATTRIBUTES.size)
    if (number := _SYSCALLS.get(platform.machine())) is None:
        raise OSError(errno.ENOSYS, f"perf_event_open is not known for {platform.machine()}")
    arguments = map(ctypes.c_long, (pid, -1, leader, _CLOEXEC))
    descriptor: int = _libc.syscall(ctypes.c_long(number), attributes, *arguments)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def unavailable(event: Event, error: OSError) -> Counter:
    code = error.errno or 0
    reason = _REMEDIES.get(code, error.strerror)
    return Counter(None, event.domain, errno=errno.errorcode.get(code), reason=reason)


class Group:
    """Opened disabled. The events that could not be opened read as null."""

    def __init__(self, pid: int, wanted: Mapping[str, Event]) -> None:
        self._wanted = wanted
        self._missing: dict[str, Counter] = {}
        self._opened: dict[str, int] = {}
        self._leader = -1
        for name, event in wanted.items():
            try:
                self._opened[name] = open_event(event, pid, self._leader)
            except OSError as error:
                self._missing[name] = unavailable(event, error)
            self._leader = next(iter(self._opened.values()), -1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for descriptor in self._opened.values():
            os.close(descriptor)

    # Members follow their leader. The group flag would walk every thread once per member.
    def enable(self) -> None:
        if self._opened:
            fcntl.ioctl(self._leader, _ENABLE, 0)

    def disable(self) -> None:
        if self._opened:
            fcntl.ioctl(self._leader, _DISABLE, 0)

    def snapshot(self) -> bytes:
        """The totals so far, left undecoded so that taking them is quick."""
        return os.read(self._leader, 8 * (3 + len(self._opened))) if self._opened else b""

    def read(self, snapshot: bytes | None = None) -> dict[str, Counter]:
        counters = dict(self._missing)
        if self._opened:
            _, enabled, running, *values = memoryview(snapshot or self.snapshot()).cast("Q")
            for name, value in zip(self._opened, values, strict=True):
                counters[name] = Counter(value, self._wanted[name].domain, enabled, running)
        return {name: counters[name] for name in self._wanted}

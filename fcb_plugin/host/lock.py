"""One timed run at a time on a host, with other FCB work held off.

Timing takes the lock exclusively. Other work (builds, tests, reports) shares it. A waiting timer
holds a turnstile, so sharers cannot starve it. An FCB process that is started by a holder locks
the next level down instead, where it meets its siblings and not its own parent.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache

from ..errors import HostError

_LEVEL = "FCB_LOCK_LEVEL"
_level = int(os.environ.get(_LEVEL, "0"))
_held = fcntl.LOCK_UN


@cache
def _file(name: str) -> int:
    """In /tmp whatever TMPDIR says, and only ever read, so that every user meets the same lock."""
    path = f"/tmp/fcb-{name}-{_level}.lock"
    try:
        with suppress(FileExistsError):
            created = os.open(path, os.O_CREAT | os.O_EXCL)
            os.fchmod(created, 0o444)
            os.close(created)
        return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        raise HostError(f"cannot open the host lock: {error}; make it readable") from None


def _switch(mode: int) -> None:
    global _held
    if mode == _held:
        return
    fcntl.flock(_file("host"), fcntl.LOCK_UN)
    _held = fcntl.LOCK_UN
    if mode != fcntl.LOCK_UN:
        try:
            fcntl.flock(_file("turnstile"), fcntl.LOCK_EX)
            fcntl.flock(_file("host"), mode)
        finally:
            fcntl.flock(_file("turnstile"), fcntl.LOCK_UN)
        _held = mode
    os.environ[_LEVEL] = str(_level + (mode != fcntl.LOCK_UN))


@contextmanager
def _holding(mode: int) -> Iterator[None]:
    before = _held
    try:
        _switch(mode)
        yield
    finally:
        _switch(before)


def exclusive() -> AbstractContextManager[None]:
    return _holding(fcntl.LOCK_EX)


def shared() -> AbstractContextManager[None]:
    return _holding(fcntl.LOCK_EX if _held == fcntl.LOCK_EX else fcntl.LOCK_SH)


def released() -> AbstractContextManager[None]:
    """For waiting on another process, which may need the lock."""
    return _holding(fcntl.LOCK_UN)

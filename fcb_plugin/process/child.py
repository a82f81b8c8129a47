"""A command under a warden, with bounded reads of what it prints."""

import fcntl
import os
import select
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import HostError

#: This much of the end of standard error is kept. A flood costs no more memory than a trickle.
TAIL = 4096
LONGEST_LINE = 256
_PIPE_BYTES = 1 << 20
_WARDEN = Path(__file__).with_name("warden.py")
_LIMITS = "raise `ulimit -u` (processes) or `ulimit -n` (files)"


class Child:
    pid: int
    #: Its exit code, or minus the signal that ended it. None while it runs.
    status: int | None = None
    #: Context switches over its whole life. Set with `status`.
    rusage_switches: int

    def __init__(self, warden: "subprocess.Popen[bytes]", report: int, gate: int) -> None:
        assert warden.stdin
        assert warden.stdout
        assert warden.stderr
        self.warden_pid, self._report, self._gate = warden.pid, report, gate
        self.stdin = warden.stdin
        self._stdout, self._stderr = warden.stdout.fileno(), warden.stderr.fileno()
        self._heard = dict.fromkeys((self._stdout, self._stderr, report), b"")
        self._open = set(self._heard)
        for pipe in (self.stdin, self._stderr):
            with suppress(PermissionError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        os.set_blocking(self.stdin.fileno(), False)
        self._listen(lambda: bool(self._heard[report]), 60)
        if not self._heard[report]:
            self._listen(lambda: self._stderr not in self._open, 1)
            cause = self.stderr.rpartition("\n")[2]
            raise HostError(f"cannot start a process: {cause}; {_LIMITS}")
        self.pid = int(self._heard[report].split()[0])

    def release(self) -> None:
        """Let the command exec."""
        os.write(self._gate, b"!")

    @property
    def stderr(self) -> str:
        return self._heard[self._stderr].decode(errors="replace").strip()

    @property
    def ending(self) -> str:
        if self.status is None:
            return "was still running, and was killed"
        if self.status < 0:
            return f"was ended by signal {-self.status} ({signal.strsignal(-self.status)})"
        return f"exited with status {self.status}"

    def stderr_backed_up(self) -> bool:
        """Whether so much waits unread that the command may have blocked on writing more."""
        waiting = fcntl.ioctl(self._stderr, termios.FIONREAD, bytes(4))
        capacity = fcntl.fcntl(self._stderr, fcntl.F_GETPIPE_SZ)
        return int.from_bytes(waiting, sys.byteorder) >= capacity // 2

    def read_line(self, timeout: float) -> bytes | None:
        """None if the time ran out, or the command ended, before it finished a line."""

        def whole() -> bool:
            heard = self._heard[self._stdout]
            return b"\n" in heard or len(heard) >= LONGEST_LINE

        self._listen(lambda: whole() or self._stdout not in self._open, timeout)
        if not whole():
            return None
        line, _, self._heard[self._stdout] = self._heard[self._stdout].partition(b"\n")
        return line

    def wait(self, timeout: float) -> None:
        self._listen(lambda: False, timeout)

    def _listen(self, enough: Callable[[], bool], timeout: float) -> None:
        until = time.monotonic() + timeout
        while not enough():
            ended = self._report not in self._open or self.status is not None
            poll = select.poll()
            for pipe in self._open:
                if pipe != self._stdout or len(self._heard[pipe]) < LONGEST_LINE:
                    poll.register(pipe, select.POLLIN)
            left = until - time.monotonic()
            events = poll.poll(0 if ended else max(left, 0) * 1000)
            for pipe, _ in events:
                self._take(pipe)
            if left <= 0 or (ended and not events):
                return

    def _take(self, pipe: int) -> None:
        data = os.read(pipe, LONGEST_LINE if pipe == self._stdout else _PIPE_BYTES)
        if not data:
            self._open.remove(pipe)
        self._heard[pipe] = (self._heard[pipe] + data)[-TAIL:]
        if pipe == self._report and len(words := self._heard[pipe].split()) == 3:
            self.status, self.rusage_switches = int(words[1]), int(words[2])


@contextmanager
def spawn(
    argv: Iterable[str],
    folder: Path,
    env: Mapping[str, str],
    cpus: Iterable[int] = (),
    *,
    scratch: bool = False,
) -> Iterator[Child]:
    """Starts `argv`, held before exec. Leaving the block ends it and all that it started.

    With `scratch`, the warden removes `folder` should the harness die.
    """
    with ExitStack() as ours:
        try:
            with ExitStack() as theirs:

                def pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
                    ends = os.pipe()
                    reader.callback(os.close, ends[0])
                    writer.callback(os.close, ends[1])
                    return ends

                lifeline, report, gate = pipe(theirs, ours), pipe(ours, theirs), pipe(theirs, ours)
                passed = (lifeline[0], report[1], gate[0])
                settings = [*map(str, passed), ",".join(map(str, cpus)), str(folder) * scratch]
                warden = subprocess.Popen(
                    [sys.executable, "-I", "-S", _WARDEN, *settings, *argv],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    env=env,
                    pass_fds=passed,
                    start_new_session=True,
                )
        except OSError as error:
            raise HostError(f"cannot start a process: {error.strerror}; {_LIMITS}") from None
        with warden:
            try:
                yield Child(warden, report[0], gate[1])
            finally:
                with suppress(BrokenPipeError):
                    os.write(lifeline[1], b"!")


def run_shell(
    command: str, folder: Path, env: Mapping[str, str], timeout: float
) -> tuple[str | None, str]:
    """How the command failed, or None, and the end of all that it printed."""
    with spawn(["/bin/sh", "-c", f"exec >&2 </dev/null\n{command}"], folder, env) as child:
        child.release()
        child.wait(timeout)
        return child.ending if child.status != 0 else None, child.stderr

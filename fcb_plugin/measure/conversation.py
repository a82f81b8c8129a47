"""The harness's side of the row protocol, phase by phase."""

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic_ns

from ..errors import ProtocolError, RowFaultError
from ..process.child import Child
from ..rows import wire

PINGS = 4
_STDERR_LINES = 12
#: Below these a runtime may fail to start through no fault of its own.
_LOW_LIMITS = {"-u": (resource.RLIMIT_NPROC, 2048), "-n": (resource.RLIMIT_NOFILE, 256)}


class Conversation:
    def __init__(self, row: str, child: Child, timeout: float) -> None:
        self._row, self._child, self._timeout = row, child, timeout
        self.input = child.stdin.fileno()

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Reports any breach with the row, the phase, its exit status and its last words."""
        try:
            yield
        except ProtocolError as error:
            raise self._fault(name, str(error)) from None
        except BlockingIOError:
            raise self._fault(name, "it stopped reading its input") from None
        except (BrokenPipeError, ProcessLookupError):
            raise self._fault(name, "it closed its input") from None

    def _fault(self, phase: str, problem: str) -> RowFaultError:
        self._child.wait(0.2)
        lines = [f"row {self._row} failed in phase {phase}: {problem}. It {self._child.ending}."]
        for option, (which, low) in _LOW_LIMITS.items():
            if 0 <= (limit := resource.getrlimit(which)[0]) < low:
                lines.append(f"`ulimit {option}` is only {limit}; raise it and try again.")
        tail = self._child.stderr.splitlines()[-_STDERR_LINES:]
        lines += ["The end of its stderr:" if tail else "Its stderr was empty."]
        message = "\n".join(lines + [f"  {line}" for line in tail])
        # The message goes into the receipt, which names no user.
        return RowFaultError(message.replace(f"{Path.home()}/", "~/"))

    def send(self, kind: int, a: int = 0, b: int = 0) -> None:
        os.write(self.input, wire.MESSAGE.pack(kind, a, b))

    def expect(self, word: str) -> int:
        until = monotonic_ns() + self._timeout * 1e9
        if (line := self._child.read_line(self._timeout)) is not None:
            return wire.parse_reply(line, word)
        waited = f" within {self._timeout:.3g} s" if monotonic_ns() >= until else ""
        raise ProtocolError(f"it did not say {word}{waited}")

    def prove_clock(self) -> None:
        """The row's reading must fall between two of ours, every time."""
        for _ in range(PINGS):
            before = monotonic_ns()
            self.send(wire.PING)
            theirs = self.expect("CLOCK")
            if not before <= theirs <= (after := monotonic_ns()):
                raise ProtocolError(
                    f"its clock is not CLOCK_MONOTONIC in nanoseconds: "
                    f"expected {before} to {after}, got {theirs}"
                )

    def part(self) -> None:
        self._child.stdin.close()
        self._child.wait(self._timeout)
        if self._child.status != 0:
            raise ProtocolError("it did not exit cleanly when its input closed")

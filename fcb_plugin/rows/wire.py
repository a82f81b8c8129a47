"""The bytes of the row protocol. See docs/protocol.md."""

import re
import struct

import numpy as np

from ..errors import ProtocolError
from ..model.run import Result
from ..model.schedule import Schedule
from ..model.tables import CLOSED_SAMPLE, RECEIVED, SAMPLE, TOTALS

VERSION = 1
PING, ARM, TICK, END = 1, 2, 3, 4
MESSAGE = struct.Struct("<3q")

_SCHEDULE_HEADER = struct.Struct("<8s7q")
_RESULT_HEADER = struct.Struct("<8s4q")
_RESULT_TABLES = (TOTALS, RECEIVED, SAMPLE, CLOSED_SAMPLE)


def encode_schedule(schedule: Schedule, carriers: int) -> bytes:
    tables = (schedule.loci, schedule.ticks["end"], schedule.intents, schedule.steps)
    sampling = (schedule.sample_every, schedule.sample_capacity(carriers))
    header = _SCHEDULE_HEADER.pack(b"FCBSCHED", VERSION, *map(len, tables), *sampling)
    return b"".join([header, *(np.ascontiguousarray(table).data for table in tables)])


def parse_reply(line: bytes, expected: str) -> int:
    """The number after READY or CLOCK. DONE has none."""
    pattern, form = {
        "READY": (rb"READY (%d)" % VERSION, f"READY {VERSION}"),
        "CLOCK": (rb"CLOCK (-?\d+)", "CLOCK <nanoseconds>"),
        "DONE": (rb"DONE()", "DONE"),
    }[expected]
    if match := re.fullmatch(pattern, line.strip()):
        return int(match[1] or 0)
    raise ProtocolError(f"expected `{form}` on standard output, got {line[:80]!r}")


def _rows(schedule: Schedule, closed_samples: int) -> tuple[int, ...]:
    return len(schedule.loci), len(schedule.ticks), len(schedule.intents), closed_samples


def result_size(schedule: Schedule, closed_samples: int) -> int:
    sizes = zip(_RESULT_TABLES, _rows(schedule, closed_samples), strict=True)
    return _RESULT_HEADER.size + sum(dtype.itemsize * rows for dtype, rows in sizes)


def decode_result(data: bytes, schedule: Schedule) -> Result:
    if len(data) < _RESULT_HEADER.size:
        raise ProtocolError(f"the result is short: {len(data)} bytes, less than its header")
    magic, version, entities, closed_samples, dropped = _RESULT_HEADER.unpack_from(data)
    if (magic, version) != (b"FCBRESLT", VERSION):
        found = f"{magic!r} and {version}"
        raise ProtocolError(f"the result must start with FCBRESLT and {VERSION}, not {found}")
    expected = result_size(schedule, max(closed_samples, 0))
    if closed_samples < 0 or len(data) != expected:
        raise ProtocolError(
            f"the result is {'short' if len(data) < expected else 'long'}: {len(data):,} bytes, "
            f"and with {closed_samples:,} closed-loop samples it should have {expected:,}"
        )
    tables, offset = [], _RESULT_HEADER.size
    for dtype, rows in zip(_RESULT_TABLES, _rows(schedule, closed_samples), strict=True):
        tables.append(np.frombuffer(data, dtype, rows, offset))
        offset += tables[-1].nbytes
    return Result(entities, dropped, *tables)

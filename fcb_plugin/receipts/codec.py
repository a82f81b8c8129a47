"""The files of a receipt, as bytes: JSON for records, and compressed MessagePack for tables."""

from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard

from ..errors import ReceiptError
from ..judge.records import FORMAT
from ..model.tables import Table, layout

T = TypeVar("T")

#: Above the largest run that the limits on workloads allow.
MAX_UNPACKED = 3 << 30
#: No real table shrinks more than this, so a small file cannot claim a huge size.
_MAX_RATIO = 50_000


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def to_json(record: object) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def from_json(data: bytes, kind: type[T], name: object) -> T:
    try:
        if (found := msgspec.json.decode(data, type=_Versioned).format) != FORMAT:
            raise ReceiptError(f"{name}: format {found}, and this FCB reads {FORMAT}; upgrade FCB")
        return msgspec.json.decode(data, type=kind)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise ReceiptError(f"{name}: damaged ({error}); restore it from a copy") from None


def _pack_table(table: Table) -> tuple[tuple[str, ...], list[bytes]]:
    """Each column as differences, with like bytes together: instants then shrink about sixfold."""
    names = table.dtype.names or ()
    deltas = (np.diff(table[name], prepend=0) for name in names)
    return names, [column.view(np.uint8).reshape(-1, 8).T.tobytes() for column in deltas]


def _unpack_table(_: type, packed: Any) -> Table:
    names, columns = packed
    table = np.empty(min(map(len, columns)) // 8, layout(*names))
    for name, column in zip(names, columns, strict=True):
        planes = np.frombuffer(column, np.uint8).reshape(8, len(table))
        table[name] = np.cumsum(planes.T.copy().view("<i8"))
    return table


def pack(record: object) -> bytes:
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    return compressor.compress(msgspec.msgpack.encode(record, enc_hook=_pack_table))


def unpack(data: bytes, kind: type[T], name: object) -> T:
    try:
        if not 0 <= zstandard.frame_content_size(data) <= min(MAX_UNPACKED, _MAX_RATIO * len(data)):
            raise ValueError("it claims an impossible size")
        return msgspec.msgpack.decode(zstandard.decompress(data), type=kind, dec_hook=_unpack_table)
    except (ValueError, RecursionError, msgspec.DecodeError, zstandard.ZstdError) as error:
        raise ReceiptError(f"{name}: damaged ({error}); restore it from a copy") from None

"""A receipt's folder. A file in it is either whole or absent."""

import os
import secrets
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from ..errors import ReceiptError
from ..paths import default_receipts
from .codec import from_json

T = TypeVar("T")


def fresh_name(kind: str) -> str:
    """Sorts by time."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    return f"{stamp}-{nanoseconds // 10**6:03}{secrets.token_hex(2)}-{kind}"


def write(path: Path, data: bytes) -> str:
    """Returns the SHA-256 of what it wrote."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_relative_to(default := default_receipts()):
                (default / ".gitignore").write_text("*\n")
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        remedy = "free some space there, or choose a folder that you can write to"
        raise ReceiptError(f"cannot write {path}: {error.strerror}; {remedy}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
    return sha256(data).hexdigest()


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise ReceiptError(f"{path}: missing") from None
    except OSError as error:
        raise ReceiptError(f"{path}: {error.strerror}") from None


def load(path: Path, kind: type[T]) -> T:
    return from_json(read(path), kind, path)

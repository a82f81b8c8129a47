"""Reads the files that users write, so that every complaint names the file."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError

MAX_BYTES = 1 << 20


@contextmanager
def blaming(source: Path | str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than 1 MiB; check that this is the right file")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Escaped, a pasted no-break space or curly quote shows for what it is.
        number = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = f" in {text.split(chr(10))[int(number[1]) - 1][:100]!a}" if number else ""
        hint = 'use plain spaces; text and units need straight quotes, as in tick = "1ms"'
        raise InputError(f"{path}: not valid TOML: {error}{line}; {hint}") from None

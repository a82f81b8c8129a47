"""Which FCB this is: the same source hash from a checkout and from the wheel built of it."""

import subprocess
from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

from . import __version__
from .model.provenance import Source
from .paths import INSTALLED, PACKAGE, ROOT, SHIPPED_TESTS

_NOT_SOURCE = {"__pycache__", "target", "node_modules", "Cargo.lock"}


def source_files(folder: Path, *without: str) -> Iterator[Path]:
    """Every file below `folder`, leaving out hidden ones and what tools leave behind."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _NOT_SOURCE or path.name in without:
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / "pyvenv.cfg").exists():
            yield from source_files(path)


def digest(files: Mapping[str, bytes]) -> str:
    listing = [(name, sha256(content).hexdigest()) for name, content in sorted(files.items())]
    return sha256(repr(listing).encode()).hexdigest()


def git(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "-C", str(ROOT), *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True)
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, "", f"cannot run git: {error.strerror}")


def in_checkout() -> bool:
    return not INSTALLED and (ROOT / ".git").exists()


@cache
def source() -> Source:
    files = {str(p.relative_to(PACKAGE)): p.read_bytes() for p in source_files(PACKAGE, "bundle")}
    for folder in (ROOT / "native", *SHIPPED_TESTS):
        files |= {str(p.relative_to(ROOT)): p.read_bytes() for p in source_files(folder)}
    if not in_checkout():
        return Source(__version__, digest(files))
    head, status = git("rev-parse", "--verify", "HEAD"), git("status", "--porcelain")
    clean = not (head.returncode or status.returncode or status.stdout)
    return Source(__version__, digest(files), head.stdout.strip() or None, clean)

"""Builds rows in a cache outside the source tree, keyed by sources, commands and toolchain."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from ..errors import BuildError, HostError, RowUnavailableError
from ..identity import digest, source_files
from ..model.provenance import RowBuild
from ..paths import build_cache, search_path
from ..process.child import run_shell
from .catalogue import Row

BUILD_TIMEOUT = 900
#: A row sees only these of the user's variables, so that no unrecorded GOGC or ERL_FLAGS tunes it.
_INHERITED = ("HOME", "LANG", "LD_LIBRARY_PATH", "TMPDIR")


@dataclass(frozen=True)
class Built:
    folder: Path
    record: RowBuild

    @property
    def name(self) -> str:
        return self.record.manifest.name

    def command(self, carriers: tuple[int, ...]) -> tuple[list[str], dict[str, str]]:
        """The arguments and the environment that start the row on these CPUs."""
        values = {
            "{carriers}": str(len(carriers)),
            "{cpus}": ",".join(map(str, carriers)),
            "{python}": sys.executable,
            "{build}": str(self.folder),
        }

        def fill(text: str) -> str:
            for placeholder, value in values.items():
                text = text.replace(placeholder, value)
            return text

        manifest = self.record.manifest
        argv = list(manifest.run)
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env |= {"PATH": search_path(), "FCB_CARRIERS": str(len(carriers))}
        for flag in manifest.flags:
            argv += flag.args
            env |= {name: fill(value) for name, value in flag.env.items()}
        return [fill(word) for word in argv], env


def _shell(command: str, folder: Path) -> tuple[str | None, str]:
    command = command.replace("{python}", shlex.quote(sys.executable))
    return run_shell(command, folder, os.environ | {"PATH": search_path()}, BUILD_TIMEOUT)


_probe = cache(_shell)


def toolchain(row: Row) -> tuple[str, ...]:
    """The first line from each of the row's version commands."""
    lines = []
    for command in row.manifest.version:
        failure, output = _probe(command, row.folder)
        lines.append(output.strip().partition("\n")[0])
        if failure:
            raise RowUnavailableError(f"`{command}` failed: {lines[-1]}. {row.manifest.install}")
    return tuple(lines)


def why_unavailable(row: Row) -> str | None:
    try:
        toolchain(row)
    except RowUnavailableError as error:
        return str(error)
    return None


@cache
def build(row: Row) -> Built:
    versions = toolchain(row)
    files, own = row.sources()
    sources = digest(files)
    key = sha256(repr((sources, row.manifest.build, versions)).encode()).hexdigest()[:24]
    top = build_cache() / key
    stamp = top / ".built"
    try:
        with FileLock(top.with_suffix(".lock")):
            if not stamp.exists():
                _compile(row, files, top, top / own)
                made = {str(path.relative_to(top)): path.read_bytes() for path in source_files(top)}
                (top / ".building").write_text(digest(made))
                (top / ".building").rename(stamp)
    except OSError as error:
        remedy = "set XDG_CACHE_HOME to a writable folder with free space"
        raise HostError(f"cannot build row {row.name}: {error}; {remedy}") from None
    return Built(top / own, RowBuild(row.manifest, versions, sources, stamp.read_text()))


def _compile(row: Row, files: dict[str, bytes], top: Path, folder: Path) -> None:
    shutil.rmtree(top, ignore_errors=True)
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(content)
        (top / name).chmod(0o755)
    for command in row.manifest.build:
        failure, output = _shell(command, folder)
        if failure:
            raise BuildError(f"row {row.name} failed to build: `{command}` {failure}\n{output}")
